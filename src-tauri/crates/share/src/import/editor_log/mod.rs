//! The text logs of editors, in which messages stand among the editor's notes and the server's stderr.

pub mod claude;
mod claude_messages;
pub mod vscode;

use midwire_capture::{Body, Exit, Stderr};
use midwire_protocol::Micros;
use regex::bytes::Regex;

use super::error::ImportError;
use super::run::Run;
use super::stage::StagingArea;
use super::values::{checked_time, instant};

#[expect(clippy::expect_used, reason = "the patterns are constants, which the tests compile")]
fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?s-u){source}")).expect("a valid pattern")
}

fn time(stamp: &[u8]) -> Result<Micros, ImportError> {
    checked_time(str::from_utf8(stamp).ok().and_then(instant), "time")
}

fn stderr(
    run: &mut Run,
    stage: &mut StagingArea,
    t: Micros,
    line: &[u8],
) -> Result<(), ImportError> {
    run.write(stage, t, Body::Stderr(Stderr::new(line)))
}

/// An editor's warnings and errors are shown among the stderr. Its other notes are only kept.
fn note(
    run: &mut Run,
    stage: &mut StagingArea,
    t: Micros,
    editor: &str,
    is_warning: bool,
    text: &str,
) -> Result<(), ImportError> {
    if is_warning {
        stderr(run, stage, t, format!("{editor}: {text}").as_bytes())
    } else {
        run.keep(stage, t, editor, text)
    }
}

/// From Node's error for a command that cannot be run, such as `spawn npx ENOENT`.
fn failed_start(error: &str) -> Option<Exit> {
    let (command, code) = error.lines().next()?.strip_prefix("spawn ")?.split_once(" E")?;
    let code = code.split(' ').next()?;
    let cause = match code {
        "NOENT" => "No such file or directory".into(),
        "ACCES" => "Permission denied".into(),
        _ => format!("E{code}"),
    };
    let error = format!("{}{command}: {cause}", Exit::CANNOT_START);
    Some(Exit { error: Some(error), ..Exit::default() })
}
