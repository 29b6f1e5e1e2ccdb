//! A server's output channel in VS Code: `2026-05-04 10:00:00.000 [debug] [editor -> server] {…}`.

use std::sync::LazyLock;

use midwire_capture::{Exit, Start};
use midwire_protocol::{Direction, Json, Micros};
use regex::bytes::Regex;

use super::{failed_start, note, pattern, stderr, time};
use crate::import::error::ImportError;
use crate::import::lines;
use crate::import::payload::Payload;
use crate::import::run::Run;
use crate::import::source::Source;
use crate::import::stage::StagingArea;

const EDITOR: &str = "VS Code";
const NO_ZONE: &str = "Its times have no zone, and were read as UTC.";
const NO_MESSAGES: &str =
    "VS Code logs messages only when the channel's log level is Debug or Trace.";
const STDERR: &str = "[server stderr]";
const STATE: &str = "Connection state: ";
/// The last two are from the first releases with MCP.
const MESSAGES: [(&str, Direction); 4] = [
    ("[editor -> server] ", Direction::ToServer),
    ("[server -> editor] ", Direction::ToClient),
    ("[Client Says] ", Direction::ToServer),
    ("[Server Says] ", Direction::ToClient),
];

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}) \[(trace|debug|info|warning|error)\] ?(.*)",
    )
});

/// When the log begins, if `head` is the beginning of one.
pub fn detect(head: &[u8]) -> Option<Micros> {
    let mut entries =
        head.split(|byte| *byte == b'\n').filter_map(|line| LINE.captures(line)).peekable();
    let started = time(&entries.peek()?[1]).ok()?;
    let marks = MESSAGES.map(|(mark, _)| mark);
    let is_marked = |text: &[u8]| {
        marks.iter().chain(&[STDERR, STATE]).any(|mark| text.starts_with(mark.as_bytes()))
    };
    entries.any(|entry| is_marked(&entry[3])).then_some(started)
}

pub fn read(source: &Source, stage: &mut StagingArea, started: Micros) -> Result<(), ImportError> {
    let mut log = Log { run: begin(started, ""), t: started, is_shown: false, has_messages: false };
    lines::for_each(source, |line| log.line(line, stage))?;
    stage.counts.remarks.insert(NO_ZONE);
    stage.counts.remarks.extend((!log.has_messages).then_some(NO_MESSAGES));
    log.run.flush(stage)
}

fn begin(t: Micros, name: &str) -> Run {
    let mut run = Run::new(t, Start { name: name.into(), ..Start::default() });
    run.likely_client = Some("vscode");
    run
}

struct Log {
    run: Run,
    t: Micros,
    /// The latest entry went among the stderr, and so do its further lines.
    is_shown: bool,
    has_messages: bool,
}

impl Log {
    fn line(&mut self, line: &[u8], stage: &mut StagingArea) -> Result<(), ImportError> {
        let Some(entry) = LINE.captures(line) else {
            return match line.trim_ascii() {
                [] => Ok(()),
                _ if self.is_shown => stderr(&mut self.run, stage, self.t, line),
                // What stands above a pasted log is no session of its own.
                _ if self.run.start.name.is_empty() && !self.run.has_traffic() => {
                    stage.counts.unrelated += 1;
                    Ok(())
                }
                _ => self.run.keep(stage, self.t, EDITOR, &String::from_utf8_lossy(line)),
            };
        };
        let (_, [stamp, level, text]) = entry.extract();
        self.t = time(stamp)?;
        self.is_shown = matches!(level, b"warning" | b"error");
        for (mark, dir) in MESSAGES {
            if let Some(message) = text.strip_prefix(mark.as_bytes()) {
                return self.message(dir, &Payload::new(message), stage);
            }
        }
        if let Some(line) = text.strip_prefix(STDERR.as_bytes()) {
            return stderr(&mut self.run, stage, self.t, line.strip_prefix(b" ").unwrap_or(line));
        }
        self.note(String::from_utf8_lossy(text).trim_end(), stage)
    }

    fn message(
        &mut self,
        dir: Direction,
        payload: &Payload,
        stage: &mut StagingArea,
    ) -> Result<(), ImportError> {
        if self.run.is_ended_by(payload) {
            self.run.flush(stage)?;
            self.run = self.run.next(self.t);
        }
        self.has_messages = true;
        self.run.send(stage, self.t, dir, payload)
    }

    fn note(&mut self, text: &str, stage: &mut StagingArea) -> Result<(), ImportError> {
        let t = self.t;
        let is_host = text.ends_with(" extension host");
        if let Some(name) = text.strip_prefix("Starting server ").filter(|_| !is_host) {
            self.run.flush(stage)?;
            self.run = begin(t, name);
        } else if let Some(name) = text.strip_prefix("Stopping server ") {
            self.run.start.name = name.into();
        } else if let Some(command_line) = text.strip_prefix("Server command line: ") {
            let mut words = command_line.split_whitespace().map(String::from);
            self.run.start.command = words.next().unwrap_or_default();
            self.run.start.args = words.collect();
            return Ok(());
        } else if let Some(quoted) = text.strip_prefix("Failed to parse message: ") {
            let line = Json::new(quoted).as_str().unwrap_or(quoted.into());
            let line = Payload::Stray(line.trim_end_matches(['\r', '\n']).as_bytes());
            return self.run.send(stage, t, Direction::ToClient, &line);
        }
        let connection = text.strip_prefix(STATE).unwrap_or_default();
        let error = connection.strip_prefix("Error ");
        self.is_shown |= error.is_some();
        note(&mut self.run, stage, t, EDITOR, self.is_shown, text)?;
        match error {
            Some(error) => self.run.exit(stage, t, exit(error)),
            None if connection == "Stopped" => self.run.exit(stage, t, Exit::default()),
            None => Ok(()),
        }
    }
}

fn exit(error: &str) -> Exit {
    let code = error.strip_prefix("Process exited with code ").and_then(|code| {
        // Windows has codes that only fit without a sign.
        code.parse().ok().or_else(|| code.parse().ok().map(u32::cast_signed))
    });
    failed_start(error).unwrap_or(Exit { code, ..Exit::default() })
}
