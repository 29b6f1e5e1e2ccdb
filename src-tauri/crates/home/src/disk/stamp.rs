//! Tells that a file has changed, without reading it.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

/// A file's length, and when it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub modified: Option<SystemTime>,
    length: u64,
}

impl Stamp {
    /// `None` if no file can be seen there.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    pub fn of(file: &Metadata) -> Self {
        Self { modified: file.modified().ok(), length: file.len() }
    }
}
