//! Claude Desktop's logs.
//!
//! `mcp-server-NAME.log` has `TIME [NAME] [LEVEL] TEXT`, and between those the server's stderr as it
//! came. `mcp.log` has `TIME [LEVEL] [NAME] TEXT` for all servers, and no stderr.

use std::collections::BTreeMap;
use std::mem;
use std::sync::LazyLock;

use midwire_capture::{Exit, Start};
use midwire_protocol::{Direction, Micros, Shape};
use regex::bytes::Regex;

use super::{claude_messages, failed_start, note, pattern, stderr, time};
use crate::import::error::ImportError;
use crate::import::lines;
use crate::import::payload::Payload;
use crate::import::run::Run;
use crate::import::source::Source;
use crate::import::stage::StagingArea;

const EDITOR: &str = "Claude Desktop";
const SUMMARIES: &str = "This Claude Desktop logs only the method and id of a message, so tool names, \
    arguments, results and tool errors are missing.";
const STARTING: &str = "Initializing server...";
const COMMAND: &str = "Using MCP server command: ";
const MESSAGES: [(&str, Direction); 2] = [
    ("Message from client: ", Direction::ToServer),
    ("Message from server: ", Direction::ToClient),
];
/// No other program's log has these.
const MARKS: [&str; 6] = [
    STARTING,
    COMMAND,
    "Message from ",
    "Server started and connected",
    "Server transport closed",
    "Client transport closed",
];
/// A longer note goes on as stderr.
const LONGEST_NOTE: usize = 64 << 10;

const STAMP: &str = r"(?<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)";
const NAME: &str = r"\[(?<name>.{1,200}?)\]";
const LEVEL: &str = r"\[(?<level>debug|info|warn|error)\]";
static OF_ONE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{STAMP} {NAME} {LEVEL} ")));
static OF_ALL: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{STAMP} {LEVEL} {NAME} ")));
/// A string as Node prints it.
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\]"#));

struct Entry<'a> {
    /// Stderr that had no newline at its end.
    before: &'a [u8],
    t: Micros,
    server: String,
    is_warning: bool,
    text: &'a [u8],
}

impl<'a> Entry<'a> {
    fn parse(line: &'a [u8], is_of_all: bool) -> Option<Self> {
        let parts = if is_of_all { &OF_ALL } else { &OF_ONE }.captures(line)?;
        let heading = parts.get(0)?;
        let text = line[heading.end()..].trim_ascii_end();
        Some(Self {
            before: line[..heading.start()].trim_ascii_end(),
            t: time(&parts["time"]).ok()?,
            server: String::from_utf8_lossy(&parts["name"]).into(),
            is_warning: matches!(&parts["level"], b"warn" | b"error"),
            text: text.strip_suffix(b" { metadata: undefined }").unwrap_or(text),
        })
    }

    fn is_marked(&self) -> bool {
        MARKS.iter().any(|mark| self.text.starts_with(mark.as_bytes()))
    }
}

/// The log, ready to be read, if `head` is the beginning of one.
pub fn detect(head: &[u8]) -> Option<Log> {
    head.split(|byte| *byte == b'\n').find_map(|line| {
        [true, false].into_iter().find_map(|is_of_all| {
            let Entry { t, server, .. } = Entry::parse(line, is_of_all)
                .filter(|entry| entry.before.is_empty() && entry.is_marked())?;
            Some(Log { is_of_all, servers: BTreeMap::new(), server, t, note: None })
        })
    })
}

pub struct Log {
    is_of_all: bool,
    servers: BTreeMap<String, Server>,
    /// Of the latest entry. Stderr has neither a name nor a time of its own.
    server: String,
    t: Micros,
    /// A note whose further lines are being read, and whether it is a warning.
    note: Option<(String, bool)>,
}

impl Log {
    pub fn read(mut self, source: &Source, stage: &mut StagingArea) -> Result<(), ImportError> {
        lines::for_each(source, |line| self.line(line, stage))?;
        self.end_note(stage)?;
        self.servers.values_mut().try_for_each(|server| server.flush(stage))
    }

    fn line(&mut self, line: &[u8], stage: &mut StagingArea) -> Result<(), ImportError> {
        // A server's own log lines can look like Claude's.
        let is_claudes = |entry: &Entry| {
            entry.is_marked()
                || (entry.before.is_empty() && (self.is_of_all || entry.server == self.server))
        };
        let Some(entry) = Entry::parse(line, self.is_of_all).filter(is_claudes) else {
            return self.plain_line(line, stage);
        };
        self.plain_line(entry.before, stage)?;
        self.end_note(stage)?;
        (self.server, self.t) = (entry.server, entry.t);
        for (mark, dir) in MESSAGES {
            if let Some(logged) = entry.text.strip_prefix(mark.as_bytes()) {
                return self.current().message(stage, entry.t, dir, logged);
            }
        }
        self.note = Some((String::from_utf8_lossy(entry.text).into(), entry.is_warning));
        if self.is_of_all || entry.text.ends_with(b"{") { Ok(()) } else { self.end_note(stage) }
    }

    fn plain_line(&mut self, line: &[u8], stage: &mut StagingArea) -> Result<(), ImportError> {
        let t = self.t;
        match &mut self.note {
            _ if line.trim_ascii().is_empty() => Ok(()),
            Some((note, _)) => {
                note.push('\n');
                note.push_str(&String::from_utf8_lossy(line));
                let is_whole = line.starts_with(b"}") || note.len() > LONGEST_NOTE;
                if is_whole { self.end_note(stage) } else { Ok(()) }
            }
            None if self.is_of_all => {
                self.current().run.keep(stage, t, EDITOR, &String::from_utf8_lossy(line))
            }
            None => stderr(&mut self.current().run, stage, t, line),
        }
    }

    fn end_note(&mut self, stage: &mut StagingArea) -> Result<(), ImportError> {
        let Some((text, is_warning)) = self.note.take() else { return Ok(()) };
        let t = self.t;
        self.current().note(stage, t, is_warning, &text)
    }

    fn current(&mut self) -> &mut Server {
        self.servers.entry(self.server.clone()).or_insert_with_key(|name| {
            let client = Some("claude-desktop".into());
            let start = Start { client, name: name.clone(), ..Start::default() };
            Server { run: Run::new(self.t, start), twin: None }
        })
    }
}

struct Server {
    run: Run,
    /// Claude Desktop can start a server twice at once, and logs both under the one name.
    twin: Option<Run>,
}

impl Server {
    fn message(
        &mut self,
        stage: &mut StagingArea,
        t: Micros,
        dir: Direction,
        logged: &[u8],
    ) -> Result<(), ImportError> {
        let summary = claude_messages::summarized(logged);
        let is_summary = summary.is_some();
        let payload = summary.unwrap_or_else(|| claude_messages::payload(logged));
        if self.run.is_ended_by(&payload) {
            self.twin.iter_mut().try_for_each(|twin| twin.flush(stage))?;
            let next = self.run.next(t);
            self.twin = Some(mem::replace(&mut self.run, next));
        }
        let run = self.run_of(dir, &payload);
        if is_summary {
            stage.counts.remarks.insert(SUMMARIES);
            run.keep(stage, t, EDITOR, &String::from_utf8_lossy(logged))?;
        }
        run.send(stage, t, dir, &payload)
    }

    /// The twin gets the replies that it waits for, and a request whose id is in use.
    fn run_of(&mut self, dir: Direction, payload: &Payload) -> &mut Run {
        let twin = self.twin.as_mut().filter(|twin| !twin.has_exited);
        let (Some(twin), Some(message)) = (twin, payload.first()) else { return &mut self.run };
        let is_twins = match message.shape() {
            Shape::Reply => twin.awaits(dir.reversed(), message.id.as_ref()),
            _ => self.run.awaits(dir, message.id.as_ref()),
        };
        if is_twins { twin } else { &mut self.run }
    }

    fn note(
        &mut self,
        stage: &mut StagingArea,
        t: Micros,
        is_warning: bool,
        text: &str,
    ) -> Result<(), ImportError> {
        if text.starts_with(STARTING) && (self.run.has_traffic() || self.run.has_exited) {
            self.flush(stage)?;
            (self.run, self.twin) = (self.run.next(t), None);
        }
        let launch = text.strip_prefix(COMMAND).and_then(|rest| rest.split_once(" with "));
        if let Some((command, details)) = launch.filter(|_| !self.run.has_answered) {
            let paths = listed(details, "paths: [");
            let separator = if paths.iter().any(|path| path.contains('\\')) { ";" } else { ":" };
            self.run.start.command = command.into();
            self.run.start.args = listed(details, "args: [");
            self.run.start.path = (!paths.is_empty()).then(|| paths.join(separator));
            return Ok(());
        }
        note(&mut self.run, stage, t, EDITOR, is_warning, text)?;
        let closed = text.starts_with("Server transport closed").then(Exit::default);
        failed_start(text).or(closed).map_or(Ok(()), |exit| self.run.exit(stage, t, exit))
    }

    fn flush(&mut self, stage: &mut StagingArea) -> Result<(), ImportError> {
        self.twin.iter_mut().chain([&mut self.run]).try_for_each(|run| run.flush(stage))
    }
}

/// The strings of the list that `opening` begins, in an object as Node prints it.
fn listed(object: &str, opening: &str) -> Vec<String> {
    let list = object.split_once(opening).map_or("", |(_, list)| list);
    let strings = QUOTED.find_iter(list.as_bytes()).take_while(|token| token.len() > 1);
    strings.map(|token| list[token.start() + 1..token.end() - 1].replace(r"\\", r"\")).collect()
}
