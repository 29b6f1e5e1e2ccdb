//! What `wraps.json` knows of every config that was ever changed, also those that are whole again.

use std::fs;
use std::path::{Path, PathBuf};

use midwire_editors::{GitExclude, Wrapping};
use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct Records {
    pub files: Vec<Record>,
}

#[derive(Deserialize)]
pub struct Record {
    pub path: PathBuf,
    pub backup: Option<PathBuf>,
    pub git_exclude: Option<GitExclude>,
    #[serde(default)]
    moves: Vec<Move>,
}

#[derive(Deserialize)]
struct Move {
    after: String,
}

impl Records {
    pub fn path(wrapping: &Wrapping) -> PathBuf {
        wrapping.roots().home.join("wraps.json")
    }

    /// Fails, with the reason, when the file is damaged or from a later release.
    pub fn load(wrapping: &Wrapping) -> Result<Self, String> {
        wrapping.wrapped_files().map_err(|error| error.to_string())?;
        let Ok(bytes) = fs::read(Self::path(wrapping)) else { return Ok(Self::default()) };
        serde_json::from_slice(&bytes).map_err(|error| error.to_string())
    }

    /// The servers' text as the last move behind the gateway left it.
    pub fn last_move(&self, config: &Path) -> Option<&str> {
        let record = self.files.iter().find(|record| record.path == config)?;
        Some(&record.moves.last()?.after)
    }
}
