//! `wraps.json`: which files were changed, and the text that each wrap replaced.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::discovery::resolved;
use crate::splice::LaunchText;
use crate::view::GitExclude;
use crate::{Error, disk};

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ledger {
    version: u32,
    files: Vec<FileRecord>,
}

/// Outlives its last entry, so that the backup and the exclude line can still be found.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    pub path: PathBuf,
    pub backup: Option<PathBuf>,
    pub git_exclude: Option<GitExclude>,
    pub entries: BTreeMap<String, EntryRecord>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
}

/// One move of servers behind the gateway.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Move {
    /// The table of servers, or the whole text if it had none. None when there was no file.
    pub before: Option<String>,
    pub after: String,
    pub entries: Vec<MovedEntry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MovedEntry {
    pub name: String,
    /// Its key and value as they were written.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct EntryRecord {
    pub original: LaunchText,
    pub wrapped: LaunchText,
}

impl Default for Ledger {
    fn default() -> Self {
        Self { version: VERSION, files: Vec::new() }
    }
}

impl Ledger {
    pub fn load(home: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let path = path_in(home);
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => return Err(Error::Io { verb: "read", path, cause }),
        };
        let damaged = |cause| Error::DamagedLedger { path: path.clone(), cause };
        if serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.version > VERSION {
            return Err(Error::NewerLedger { path });
        }
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    pub fn save(&self, home: &Path) -> Result<(), Error> {
        let path = path_in(home);
        serde_json::to_string_pretty(self)
            .map_err(io::Error::from)
            .and_then(|text| disk::write_private(&path, (text + "\n").as_bytes()))
            .map_err(|cause| Error::Io { verb: "write", path, cause })
    }

    pub fn file(&self, path: &Path) -> Option<&FileRecord> {
        self.position(path).map(|position| &self.files[position])
    }

    pub fn file_mut(&mut self, path: &Path) -> &mut FileRecord {
        let position = self.position(path).unwrap_or_else(|| {
            self.files.push(FileRecord { path: path.to_owned(), ..FileRecord::default() });
            self.files.len() - 1
        });
        &mut self.files[position]
    }

    pub fn wrapped_files(self) -> impl Iterator<Item = PathBuf> {
        self.files
            .into_iter()
            .filter(|file| !file.entries.is_empty() || !file.moves.is_empty())
            .map(|file| file.path)
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let target = resolved(path);
        self.files.iter().position(|file| resolved(&file.path) == target)
    }
}

fn path_in(home: &Path) -> PathBuf {
    home.join("wraps.json")
}
