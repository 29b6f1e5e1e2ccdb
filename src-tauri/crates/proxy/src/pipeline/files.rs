//! The files that a user may edit while a proxy runs: `settings.json` and `rules.json`.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use midwire_capture::Home;
use midwire_policy::jsonc;
use serde::Deserialize;

use crate::Rulebook;

/// The list of servers whose retries are guarded.
pub const DUPLICATE_GUARD_KEY: &str = "duplicate_guard";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    pub duplicate_guard: Vec<String>,
}

pub(super) struct Files {
    home: Home,
    settings: Watched,
    rules: Watched,
}

impl Files {
    pub fn new(home: &Home) -> Self {
        let watch = |path| Watched { path, stamp: None };
        Self {
            home: home.clone(),
            settings: watch(home.settings()),
            rules: watch(Rulebook::path(home)),
        }
    }

    /// `None` when the file is as it was, or broken. The app names that fault.
    pub fn new_preferences(&mut self) -> Option<Preferences> {
        if !self.settings.has_changed() {
            return None;
        }
        let Some(_) = self.settings.stamp else { return Some(Preferences::default()) };
        jsonc::parse(&fs::read_to_string(&self.settings.path).ok()?).ok()
    }

    pub fn new_rules(&mut self) -> Option<Rulebook> {
        self.rules.has_changed().then(|| Rulebook::load(&self.home))
    }

    /// Has both read again: a change can be too quick for a file's time to show.
    pub fn distrust(&mut self) {
        for file in [&mut self.settings, &mut self.rules] {
            file.stamp = file.stamp.map(|_| (SystemTime::UNIX_EPOCH, u64::MAX));
        }
    }
}

struct Watched {
    path: PathBuf,
    /// The time and the length that it had when it was last read.
    stamp: Option<(SystemTime, u64)>,
}

impl Watched {
    fn has_changed(&mut self) -> bool {
        let stamp =
            fs::metadata(&self.path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
        std::mem::replace(&mut self.stamp, stamp) != stamp
    }
}
