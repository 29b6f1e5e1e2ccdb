//! Moka's records, in its logs and its exports.

use midwire_capture::{Body, Exit, Start, Stderr};
use midwire_protocol::{Direction, Json, MILLISECOND, Micros};

use super::document::{DocumentHeader, Heading};
use super::error::ImportError;
use super::stage::{DraftId, StagingArea, Translate};
use super::values::{checked_time, message, raw_line, text, texts};

pub const EXPORT_VERSION: u32 = 1;

/// The signals that have one number on Linux and macOS.
#[rustfmt::skip]
const SIGNALS: [(&str, i32); 11] = [
    ("SIGHUP", 1), ("SIGINT", 2), ("SIGQUIT", 3), ("SIGILL", 4), ("SIGTRAP", 5), ("SIGABRT", 6),
    ("SIGFPE", 8), ("SIGKILL", 9), ("SIGSEGV", 11), ("SIGPIPE", 13), ("SIGTERM", 15),
];

/// Its logs look like ours, but count milliseconds: as microseconds, these times are before 1974.
pub fn wrote(log: &DocumentHeader) -> bool {
    let t = log.t.as_ref().and_then(serde_json::Value::as_f64);
    log.proxy.is_some() || t.is_some_and(|t| (1e11..1e14).contains(&t))
}

#[derive(Default)]
pub struct Translator {
    heading: Heading,
    draft: Option<DraftId>,
    has_server_spoken: bool,
    /// Why the server could not be started.
    failure: Option<String>,
}

impl Translator {
    pub fn of_export(heading: Heading) -> Self {
        Self { heading, ..Self::default() }
    }

    /// `record` is the `start`, or the first record where that is missing.
    fn begin(
        &mut self,
        t: Micros,
        record: Json,
        stage: &mut StagingArea,
    ) -> Result<DraftId, ImportError> {
        let [client, name, command, args, cwd] =
            record.fields(["client", "name", "command", "args", "cwd"]);
        let start = Start {
            client: text(client).or_else(|| self.heading.client.clone()),
            name: text(name).or_else(|| self.heading.name.clone()).unwrap_or_default(),
            command: text(command).unwrap_or_default(),
            args: texts(args),
            cwd: text(cwd).unwrap_or_default(),
            redacted: self.heading.redacted,
            ..Start::default()
        };
        (self.has_server_spoken, self.failure) = (false, None);
        Ok(*self.draft.insert(stage.begin_with(t, start, None)?))
    }

    fn direction(&mut self, dir: Option<Json>) -> Result<Direction, ImportError> {
        match text(dir).as_deref() {
            Some("out") => Ok(Direction::ToServer),
            Some("in") => {
                self.has_server_spoken = true;
                Ok(Direction::ToClient)
            }
            _ => Err(ImportError::Field("dir")),
        }
    }
}

impl Translate for Translator {
    fn record(&mut self, line: &str, stage: &mut StagingArea) -> Result<(), ImportError> {
        let record = Json::new(line);
        let [kind, t, dir, msg, words, error, code, signal] =
            record.fields(["type", "t", "dir", "msg", "text", "message", "code", "signal"]);
        let kind = text(kind).ok_or(ImportError::Field("type"))?;
        let t = checked_time(t.and_then(|t| t.as_i64()?.checked_mul(MILLISECOND)), "t")?;
        let draft = match self.draft {
            Some(draft) if kind != "start" => draft,
            _ => self.begin(t, record, stage)?,
        };
        let words = text(words).ok_or(ImportError::Field("text"));
        match &*kind {
            "start" => Ok(()),
            "msg" => {
                let payload = msg.ok_or(ImportError::Field("msg"))?;
                stage.write(draft, t, message(self.direction(dir)?, payload))
            }
            "raw" => stage.write(draft, t, raw_line(self.direction(dir)?, &words?)),
            "stderr" => {
                let words = words?;
                let line = words.strip_suffix('\n').unwrap_or(&words);
                stage.write(draft, t, Body::Stderr(Stderr::new(line.as_bytes())))
            }
            "error" => {
                let error = text(error).ok_or(ImportError::Field("message"))?;
                if self.has_server_spoken {
                    let line = format!("moka: {error}");
                    return stage.write(draft, t, Body::Stderr(Stderr::new(line.as_bytes())));
                }
                self.failure = Some(error);
                stage.write(
                    draft,
                    t,
                    Body::Exit(Exit { error: self.failure.clone(), ..Exit::default() }),
                )
            }
            // The failure has ended the session already.
            "exit" if self.failure.is_some() && !self.has_server_spoken => {
                stage.keep(draft, t, "moka", record)
            }
            "exit" => {
                let exit = Exit { code: number(code), signal: signal_number(signal), error: None };
                stage.write(draft, t, Body::Exit(exit))
            }
            _ => stage.keep(draft, t, "moka", record),
        }
    }
}

fn number(value: Option<Json>) -> Option<i32> {
    value?.as_i64()?.try_into().ok()
}

fn signal_number(signal: Option<Json>) -> Option<i32> {
    let Some(name) = text(signal) else { return number(signal) };
    SIGNALS.iter().find(|(known, _)| *known == name).map(|(_, number)| *number)
}
