//! One stdio session, from the command line to the exit status.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::mpsc;
use std::{env, io, iter};

use midwire_capture::{Exit, FORMAT_VERSION, Home, Limits, Start};

use crate::os::{self, Group, Signals};
use crate::pipeline::{Pipeline, Recording};
use crate::supervisor::{Event, Supervisor, reporter, say};
use crate::{MaintenanceWatch, derive_name};

/// The exit codes that shells use.
const NOT_FOUND: u8 = 127;
const CANNOT_START: u8 = 126;

/// What to run, and how to record it.
#[derive(Clone, Debug)]
pub struct Relay {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub client: Option<String>,
    /// Derived from the command when absent.
    pub name: Option<String>,
    /// Without one, traffic passes unrecorded.
    pub home: Option<Home>,
    pub limits: Limits,
    /// Hold everything from the first message on.
    pub intercept: bool,
}

/// Runs the server between this process's standard streams, and ends as the server did.
///
/// It takes over the process's signals, so call it once, before any other thread exists. If a
/// signal kills the server, this does not return.
pub fn relay(relay: &Relay) -> ExitCode {
    let signals = Signals::take_over();
    // The server first: it starts up while the log is created.
    let spawn = || Group::spawn(&relay.program, &relay.args, &signals);
    let spawned = spawn();

    let (sender, events) = mpsc::channel();
    let start = relay.start_record();
    let Relay { home, limits, intercept, .. } = relay.clone();
    let report = reporter(&sender);
    let recording = Recording { home, start: start.clone(), limits, intercept };
    let pipeline = Pipeline::open(recording, move |notice| report(Event::Notice(notice)));

    let supervised = spawned.and_then(|spawned| {
        let supervisor = Supervisor::start(spawned, &signals, &pipeline, sender)?;
        let _watch = relay.home.clone().map(|home| MaintenanceWatch::start(home, None));
        supervisor.run(&events, spawn)
    });
    let outcome = supervised.map_err(|error| (exit_code(&error), explain(&start, &error)));
    pipeline.finish(match outcome.clone() {
        Ok(status) => Exit { code: status.code(), signal: os::signal_of(status), error: None },
        Err((code, error)) => Exit { code: Some(code.into()), signal: None, error: Some(error) },
    });

    for event in events.try_iter() {
        if let Event::Notice(notice) = event {
            say(&notice);
        }
    }
    match outcome {
        Ok(status) => os::exit_like(status),
        Err((code, error)) => {
            say(&error);
            code.into()
        }
    }
}

impl Relay {
    fn start_record(&self) -> Start {
        let text = |word: &OsString| word.to_string_lossy().into_owned();
        let command: Vec<_> = iter::once(&self.program).chain(&self.args).cloned().collect();
        Start {
            v: FORMAT_VERSION,
            client: self.client.clone(),
            name: self.name.clone().unwrap_or_else(|| derive_name(&command)),
            command: text(&self.program),
            args: self.args.iter().map(text).collect(),
            cwd: text(&env::current_dir().unwrap_or_default().into()),
            path: env::var_os("PATH").as_ref().map(text),
            midwire: Some(env!("CARGO_PKG_VERSION").into()),
            redacted: false,
        }
    }
}

fn exit_code(error: &io::Error) -> u8 {
    if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_START }
}

/// Names the folder and the `PATH`, because an editor's are seldom those of the user's shell.
fn explain(start: &Start, error: &io::Error) -> String {
    let Start { command, cwd, path, .. } = start;
    let is_bare = !command.contains(std::path::is_separator);
    let advice = match error.kind() {
        io::ErrorKind::NotFound if is_bare => " Give its full path in the editor's config.",
        io::ErrorKind::NotFound if std::path::Path::new(command).exists() => {
            " The file exists, so its interpreter is missing: check its first line and its line ends."
        }
        io::ErrorKind::PermissionDenied => " Check that it is an executable file.",
        _ => "",
    };
    let path = path.as_deref().unwrap_or("(not set)");
    format!("cannot start \"{command}\": {error}.{advice}\n  folder: {cwd}\n  PATH: {path}")
}
