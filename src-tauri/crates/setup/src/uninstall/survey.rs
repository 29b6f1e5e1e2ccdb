//! Every config that Midwire has touched, has been shown, or has recorded a server of.

use std::path::{Path, PathBuf};

use midwire_editors::{ChangedConfig, ConfigRemoval, WRAPS_FILE, hook_files, removal};

use super::Obstacle;
use crate::configs::{self, Setup};

pub struct Survey {
    /// What `wraps.json` knows, also of configs that are whole again.
    pub changed: Vec<ChangedConfig>,
    pub configs: Vec<ConfigRemoval>,
    /// Midwire's own files that cannot be read, and so may hide a config or a credential.
    unreadable: Vec<Obstacle>,
}

impl Survey {
    /// `folders` are looked in, beside every place that Midwire knows.
    pub fn of(setup: &Setup, folders: &[PathBuf]) -> Self {
        let (wrapping, home) = (setup.wrapping(), setup.home());
        let mut unreadable = Vec::new();
        let changed = wrapping.changed_configs().unwrap_or_else(|error| {
            let path = home.root().join(WRAPS_FILE);
            unreadable.push(Obstacle { path, reason: error.to_string() });
            Vec::new()
        });
        let (remembered, picked) = configs::remembered(home).unwrap_or_else(|error| {
            let reason = format!(
                "It cannot be read, so Midwire cannot take the credentials of sync out of it, nor \
                 find the configs that it lists. {error}."
            );
            unreadable.push(Obstacle { path: home.settings(), reason });
            Default::default()
        });

        let mut paths: Vec<_> = changed.iter().map(|config| config.path.clone()).collect();
        paths.extend(picked);
        let folders = [folders, &remembered, &setup.recorded_folders()].concat();
        paths.extend(wrapping.roots().discover(&folders));
        paths.extend(hook_files::paths(wrapping));
        Self { configs: removal::plan(wrapping, &paths), changed, unreadable }
    }

    pub fn obstacles(&self) -> Vec<Obstacle> {
        let configs = self.configs.iter().filter_map(|config| {
            Some(Obstacle { path: config.path.clone(), reason: config.obstacle.clone()? })
        });
        self.unreadable.iter().cloned().chain(configs).collect()
    }

    /// The configs that named Midwire when they were last seen, and are no longer there.
    pub fn gone(&self) -> impl Iterator<Item = &Path> {
        let in_use = self.changed.iter().filter(|config| config.is_in_use);
        in_use.map(|config| &*config.path).filter(|path| matches!(path.try_exists(), Ok(false)))
    }
}
