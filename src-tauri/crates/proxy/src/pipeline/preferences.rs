//! What a proxy needs of `settings.json`.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use midwire_capture::Home;
use serde::Deserialize;

/// The list of servers whose retries are guarded.
pub const DUPLICATE_GUARD_KEY: &str = "duplicate_guard";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    pub duplicate_guard: Vec<String>,
}

pub(super) struct PreferencesFile {
    path: PathBuf,
    /// The time and the length that it had when it was last read.
    stamp: Option<(SystemTime, u64)>,
}

impl PreferencesFile {
    pub fn new(home: &Home) -> Self {
        Self { path: home.root().join("settings.json"), stamp: None }
    }

    /// `None` when the file is as it was, or broken. The app names that fault.
    pub fn read_if_changed(&mut self) -> Option<Preferences> {
        let stamp =
            fs::metadata(&self.path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return None;
        }
        let text =
            if stamp.is_some() { fs::read_to_string(&self.path).ok()? } else { String::new() };
        let options = jsonc_parser::ParseOptions::default();
        let parsed = jsonc_parser::parse_to_serde_value::<Option<Preferences>>(
            text.trim_start_matches('\u{feff}'),
            &options,
        );
        parsed.ok().map(Option::unwrap_or_default)
    }
}
