//! Starts an entry as it is now, the way its editor would, so that a fix can be tried at once.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use midwire_capture::{Body, LogName, Privacy, Record};
use midwire_home::Home;
use midwire_policy::redact::Redactor;
use midwire_protocol::{Direction, Json};
use midwire_traffic::{Failure, FailureCode};

use super::server::{self, ServerUnderCheck};
use super::{TestStart, repeated_keys};
use crate::configs::attribution::EntryRef;
use crate::configs::{self, Setup};
use crate::launch::{Launch, Opening, Server, login_shell};

const STDERR_LINES: usize = 200;
const HANDSHAKE_LINES: usize = 20;
const LINE_CHARS: usize = 4000;

/// The server is ended after its handshake, and nothing of it enters the history.
pub fn test_start(
    home: &Home,
    setup: &Setup,
    sidecar: &Path,
    entry: &EntryRef,
) -> Result<TestStart, Failure> {
    let servers = server::list(home, setup, &configs::scan(setup));
    let checked = servers.into_iter().find(|server| server.entry == *entry).ok_or_else(|| {
        let message = format!("{} is not wrapped in {}.", entry.server, entry.file.display());
        Failure::new(FailureCode::NotFound, message)
    })?;
    // Midwire and the editor may read a repeated key differently, so the test would prove nothing.
    if let Some(repeat) =
        checked.layout.as_ref().and_then(|layout| repeated_keys::finding(&entry.file, layout))
    {
        let message = format!("{} {}", repeat.summary, repeat.advice);
        return Err(Failure::new(FailureCode::BadFile, message));
    }
    let origin = match checked.started {
        Some(_) => format!("Started as {} last did", checked.editor_label()),
        None => "No start is recorded, so an editor's folder and PATH may differ from these".into(),
    };
    let mut launch = launch(checked)?;

    // A temporary home keeps the test out of the history, and away from the user's breakpoints.
    let cannot = |cause: String| Failure::new(FailureCode::Io, format!("No test start: {cause}"));
    let scratch = tempfile::tempdir().map_err(|error| cannot(error.to_string()))?;
    let home =
        Home::locate(Some(scratch.path().into())).map_err(|error| cannot(error.to_string()))?;
    let mut outcome = Server::start(&home, sidecar, &launch).map(drop);
    let mut transcript = Transcript::read(&home);
    // A server that speaks only the newer revision refuses `initialize`.
    if outcome.is_err() && transcript.is_answered {
        launch.opening = Opening::modern();
        let home = Home::locate(Some(scratch.path().join("modern")))
            .map_err(|error| cannot(error.to_string()))?;
        let handshake_reply =
            Server::start(&home, sidecar, &launch).map(|server| server.handshake_reply);
        if handshake_reply.is_ok_and(|reply| Json::new(&reply).get("result").is_some()) {
            (outcome, transcript) = (Ok(()), Transcript::read(&home));
        }
    }

    let described = launch.describe();
    let verdict = match &outcome {
        Ok(()) => format!("{} started and answered the handshake.", launch.name),
        // The lines after the first are the end of stderr, which the transcript has whole.
        Err(failure) if !transcript.stderr.is_empty() => {
            failure.message.lines().next().unwrap_or_default().into()
        }
        Err(failure) => failure.message.clone(),
    };
    let mut test = TestStart {
        has_started: outcome.is_ok(),
        verdict,
        command: described.command,
        folder: described.folder,
        path: launch.path.clone(),
        conditions: format!("{origin}. {}.", described.environment),
        handshake: transcript.handshake,
        stderr: transcript.stderr.into(),
    };
    mask_variables(&mut test, &launch);
    redact(&mut test, &launch);
    Ok(test)
}

fn launch(checked: ServerUnderCheck) -> Result<Launch, Failure> {
    let refuse = |why: String| {
        let message = format!("{} cannot be started: {why}.", checked.entry.server);
        Err(Failure::new(FailureCode::BadRequest, message))
    };
    if checked.origin.is_some() {
        return refuse("it is an HTTP server, which runs elsewhere".into());
    }
    if !checked.folder.is_dir() {
        return refuse(format!("its folder {} is gone", checked.folder.display()));
    }
    if checked.command.iter().any(|word| word.contains("${input:")) {
        return refuse("its command has an input that only the editor can ask for".into());
    }
    Ok(Launch {
        client: None,
        path: checked.path().or_else(|| login_shell::widen(None)),
        name: checked.entry.server,
        command: checked.command,
        folder: checked.folder,
        environment: checked.environment,
        opening: Opening::default(),
        roots: None,
        is_imported: false,
        privacy: Privacy::default(),
        gateway: None,
    })
}

/// Replaces each value of `env` with its name, because a failing server often prints its settings.
fn mask_variables(test: &mut TestStart, launch: &Launch) {
    /// Shorter values, such as `1` and `true`, occur in any text by chance.
    const SHORTEST_SECRET: usize = 6;
    let mut values: Vec<_> =
        (launch.environment.iter().flat_map(|environment| &environment.values))
            .filter(|(name, value)| name != "PATH" && value.len() >= SHORTEST_SECRET)
            .collect();
    values.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let output = test.stderr.iter_mut().chain(&mut test.handshake);
    for text in output.chain([&mut test.verdict, &mut test.command]) {
        for (name, value) in &values {
            for line in value.lines().filter(|line| line.len() >= SHORTEST_SECRET) {
                *text = text.replace(line, &format!("<{name}>"));
            }
        }
    }
}

/// Redacts first and shortens long lines second, because a secret that is cut in half is not
/// recognised.
fn redact(test: &mut TestStart, launch: &Launch) {
    let redactor = Redactor::for_credentials(&launch.credentials());
    // As one text, so that a block or a key is seen whole.
    test.stderr = redactor.redact_text(&test.stderr.join("\n")).lines().map(String::from).collect();
    for text in test.handshake.iter_mut().chain([&mut test.verdict, &mut test.command]) {
        *text = redactor.redact_text(text).into_owned();
    }
    for text in test.stderr.iter_mut().chain(&mut test.handshake).chain([&mut test.verdict]) {
        if let Some((end, _)) = text.char_indices().nth(LINE_CHARS) {
            text.replace_range(end.., "…");
        }
    }
}

#[derive(Default)]
struct Transcript {
    handshake: Vec<String>,
    stderr: VecDeque<String>,
    is_answered: bool,
}

impl Transcript {
    fn read(home: &Home) -> Self {
        let mut transcript = Self::default();
        let logs = LogName::list(home).unwrap_or_default();
        for log in logs.iter().filter_map(|name| File::open(name.path(home)).ok()) {
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                if let Some(record) = Record::decode(&line) {
                    transcript.add(&record.body);
                }
            }
        }
        transcript
    }

    fn add(&mut self, body: &Body) {
        let is_opening = !self.is_answered && self.handshake.len() < HANDSHAKE_LINES;
        match body {
            Body::Stderr(stderr) => {
                self.stderr.extend(stderr.text.lines().map(String::from));
                self.stderr.drain(..self.stderr.len().saturating_sub(STDERR_LINES));
            }
            Body::Msg { dir: Direction::ToClient, text, .. } if is_opening => {
                self.is_answered = text.contains(midwire_proxy::control::OPENING_ID);
                self.handshake.push(format!("< {text}"));
            }
            Body::Msg { text, .. } if is_opening => self.handshake.push(format!("> {text}")),
            Body::Raw(raw) if is_opening => self.handshake.push(format!("< {}", raw.text)),
            _ => {}
        }
    }
}
