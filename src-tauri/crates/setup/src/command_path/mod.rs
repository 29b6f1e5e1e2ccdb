//! Puts `midwire` on the user's `PATH`, with no administrator rights, and takes it off again.
//!
//! Every [`PathChange`] leads to the stable copy, and is known by that. So no list of them is
//! kept, and nothing of anyone else's can be taken for one.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;
use std::path::{Path, PathBuf};

use midwire_editors::stable_copy;
use midwire_home::command;
use midwire_traffic::{Failure, FailureCode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::configs::{Setup, SetupError};

/// One way to let a terminal find the stable copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export)]
pub enum PathChange {
    /// A symbolic link, in a folder of the user's that is on the `PATH` already.
    Link { link: PathBuf, target: PathBuf },
    /// A line at the end of the shell's start-up file.
    Line { file: PathBuf, line: String },
    /// A folder at the end of the user's `Path` variable, on Windows.
    Variable { folder: PathBuf },
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export)]
pub enum PathState {
    /// Midwire has made these changes.
    Added {
        changes: Vec<PathChange>,
    },
    /// A terminal finds this program, which a package manager or the user put there.
    Found {
        program: PathBuf,
    },
    Offered {
        change: PathChange,
    },
    /// Midwire does not know how this shell adds a folder.
    UnknownShell {
        folder: PathBuf,
    },
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct CommandPath {
    /// What runs Midwire in a terminal.
    pub command: String,
    pub state: PathState,
    /// For showing paths with `~`.
    pub user_home: PathBuf,
}

/// Changes nothing, but starts the login shell to learn its `PATH`.
pub fn examine(setup: &Setup, sidecar: &Path) -> CommandPath {
    let (stable_copy, user_home) = places(setup);
    let path = system::terminal_path(&stable_copy);
    let changes = made(setup);
    let state = if !changes.is_empty() {
        PathState::Added { changes }
    } else if let Some(program) = command::find_on(&path) {
        PathState::Found { program }
    } else if let Some(change) = system::offer(&stable_copy, user_home, &path) {
        PathState::Offered { change }
    } else {
        PathState::UnknownShell { folder: folder_of(&stable_copy).into() }
    };
    // The sidecar of an AppImage is gone once the app has quit.
    let program = if stable_copy.is_file() { &stable_copy } else { sidecar };
    CommandPath { command: command::name_on(&path, program), state, user_home: user_home.into() }
}

/// Makes the change that was `shown`, if it is still the one on offer.
pub fn add(setup: &Setup, shown: &PathChange) -> Result<(), Failure> {
    let (stable_copy, user_home) = places(setup);
    let offer = system::offer(&stable_copy, user_home, &system::terminal_path(&stable_copy));
    if offer.as_ref() != Some(shown) || !made(setup).is_empty() {
        let message = "Your PATH or its files changed meanwhile, so nothing was added.";
        return Err(Failure::new(FailureCode::BadFile, message));
    }
    setup.wrapping().make_stable_copy().map_err(SetupError::from)?;
    system::make(shown).map_err(|error| shown.failure(&error))
}

pub fn remove(setup: &Setup) -> Result<(), Failure> {
    made(setup).iter().try_for_each(|change| change.undo().map_err(|error| change.failure(&error)))
}

/// The changes that are in place.
pub(crate) fn made(setup: &Setup) -> Vec<PathChange> {
    let (stable_copy, user_home) = places(setup);
    system::made(&stable_copy, user_home)
}

impl PathChange {
    pub(crate) fn undo(&self) -> io::Result<()> {
        system::undo(self)
    }

    /// A label, and the path that it speaks of.
    pub(crate) fn describe(&self) -> (&'static str, &Path) {
        match self {
            Self::Link { link, .. } => ("Link to the command", link),
            Self::Line { file, .. } => ("Midwire's PATH line in", file),
            Self::Variable { folder } => ("Your Path's entry for", folder),
        }
    }

    fn failure(&self, error: &io::Error) -> Failure {
        let verb = match self {
            Self::Link { .. } | Self::Line { .. } => "change",
            Self::Variable { .. } => "change your Path's entry for",
        };
        Failure::io(verb, self.describe().1, error)
    }
}

/// The stable copy, and the user's home folder.
fn places(setup: &Setup) -> (PathBuf, &Path) {
    (stable_copy::path(setup.wrapping()), &setup.wrapping().roots().user_home)
}

fn folder_of(program: &Path) -> &Path {
    program.parent().unwrap_or(program)
}
