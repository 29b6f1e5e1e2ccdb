//! What `wraps.json` knows of every config that was ever changed, also those that are whole again.

use std::path::{Path, PathBuf};

use midwire_editors::{ChangedConfig, WRAPS_FILE, Wrapping};

#[derive(Default)]
pub struct Records {
    pub files: Vec<ChangedConfig>,
}

impl Records {
    pub fn path(wrapping: &Wrapping) -> PathBuf {
        wrapping.roots().home.join(WRAPS_FILE)
    }

    /// Fails, with the reason, when the file is damaged or from a later release.
    pub fn load(wrapping: &Wrapping) -> Result<Self, String> {
        wrapping.changed_configs().map(|files| Self { files }).map_err(|error| error.to_string())
    }

    /// The files that named Midwire when they were last seen, and are no longer there.
    pub fn gone(&self) -> impl Iterator<Item = &Path> {
        let in_use = self.files.iter().filter(|record| {
            !record.wrapped.is_empty() || record.last_move.is_some() || record.with_mcp.is_some()
        });
        in_use.map(|record| &*record.path).filter(|path| matches!(path.try_exists(), Ok(false)))
    }

    /// The servers' text as adding `midwire mcp` left it.
    pub fn with_mcp(&self, config: &Path) -> Option<&str> {
        self.files.iter().find(|record| record.path == config)?.with_mcp.as_deref()
    }

    /// The servers' text as the last move behind the gateway left it.
    pub fn last_move(&self, config: &Path) -> Option<&str> {
        self.files.iter().find(|record| record.path == config)?.last_move.as_deref()
    }
}
