//! Notices that a file has changed, without reading it.

use std::fs::{self, Metadata};
use std::path::PathBuf;

use midwire_home::disk::Stamp;

pub struct Watched {
    path: PathBuf,
    /// How it was when it was last read.
    seen: Option<State>,
}

impl Watched {
    pub fn new(path: PathBuf) -> Self {
        Self { path, seen: None }
    }

    /// Makes it count as changed: a change can be too quick for a file's time to show.
    pub fn invalidate(&mut self) {
        self.seen = None;
    }

    pub fn has_changed(&mut self) -> bool {
        let state = match fs::metadata(&self.path) {
            Ok(file) => State::of(&file),
            Err(_) if self.path.is_symlink() => State::DanglingLink,
            Err(_) => State::Missing,
        };
        self.seen.replace(state) != Some(state)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Missing,
    DanglingLink,
    File { stamp: Stamp, identity: (u64, u32) },
}

impl State {
    /// The inode and the mode tell of a link that was pointed elsewhere, and of fixed permissions.
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.mode())
        };
        #[cfg(not(unix))]
        let identity = (0, 0);
        Self::File { stamp: Stamp::of(file), identity }
    }
}
