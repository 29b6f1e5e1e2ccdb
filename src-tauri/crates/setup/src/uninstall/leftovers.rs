//! The files that Midwire made, in the order in which they go.

use std::path::{Path, PathBuf};
use std::{fs, io};

use midwire_editors::{WRAPS_FILE, delete_backup, stable_copy};
use midwire_home::{GuardList, Home, OptionList, Rulebook, disk};
use midwire_proxy::oauth;
use midwire_share::destinations::Destinations;
use midwire_share::sync;
use serde::Serialize;
use ts_rs::TS;

use super::survey::Survey;
use crate::command_path::{self, PathChange};
use crate::configs::Setup;
use crate::text_file;

/// Files and folders of the home that hold tokens or keys. A feature that stores any lists it here.
const TOKEN_STORES: &[&str] = &[oauth::NOTES];

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Leftover {
    pub path: PathBuf,
    /// What it is, in a few words.
    pub label: &'static str,
    #[serde(skip)]
    kind: Kind,
    /// The user's key for sync, without which the store is lost, and the last valid safeguards,
    /// which stay with the rules and the settings.
    #[serde(skip)]
    spared: Vec<PathBuf>,
}

#[derive(Debug)]
enum Kind {
    Backup {
        config: PathBuf,
    },
    GitExclude {
        line: String,
    },
    Private,
    /// Kept while there are obstacles: logs may be the only record of a project's folder, and the
    /// sync key may be among these files.
    Recordings,
    /// The destinations of sync, with their credentials.
    Connection,
    /// Its files may point to entries of the keychain, which go first.
    Tokens,
    Bookkeeping,
    /// Kept as long as the stable copy, since it is how the user runs the removal again.
    OnPath(PathChange),
    StableCopy,
}

pub fn list(setup: &Setup, survey: &Survey, with_recordings: bool) -> Vec<Leftover> {
    let wrapping = setup.wrapping();
    let home = &wrapping.roots().home;
    let mut found: Vec<Leftover> = Vec::new();
    let last_valid =
        [Rulebook::last_valid_path, GuardList::last_valid_path, OptionList::last_valid_path];
    let last_valid = last_valid.map(|path_in| path_in(setup.home()));
    let spared: Vec<_> = sync_key(setup.home()).into_iter().chain(last_valid).collect();
    let mut add = |label, path: PathBuf, kind| {
        // The `Path` variable may name a folder that is gone.
        let exists = matches!(kind, Kind::OnPath(_)) || path.symlink_metadata().is_ok();
        if exists && found.iter().all(|leftover| leftover.path != path) {
            found.push(Leftover { path, label, kind, spared: spared.clone() });
        }
    };
    // First, so that the worker is gone before its files are.
    if sync::is_connected(setup.home()).unwrap_or(false) {
        add("Sync's destinations in", home.join("settings.json"), Kind::Connection);
    }
    let mut written = vec![stable_copy::path(wrapping), home.join(WRAPS_FILE)];
    for config in &survey.configs {
        written.extend(fs::canonicalize(&config.path));
        written.extend(midwire_editors::backup_paths(&config.path));
        for backup in &config.spare_backups {
            add("Backup", backup.clone(), Kind::Backup { config: config.path.clone() });
        }
    }
    for path in written.iter().flat_map(|path| disk::unfinished(path)) {
        add("Unfinished write", path, Kind::Private);
    }
    for file in survey.configs.iter().filter_map(|config| config.gateway_file.clone()) {
        add("Gateway file", file, Kind::Bookkeeping);
    }
    for exclude in survey.changed.iter().filter_map(|config| config.git_exclude.clone()) {
        // A backup that stays must stay out of git too.
        let mut kept = survey.configs.iter().flat_map(|config| &config.needed_backups);
        if !kept.any(|backup| exclude.applies_to(backup)) {
            add("Midwire's line in", exclude.file, Kind::GitExclude { line: exclude.line });
        }
    }
    add("Stored tokens, in the keychain too", home.join(oauth::TOKENS), Kind::Tokens);
    for store in TOKEN_STORES {
        add("Stored credentials", home.join(store), Kind::Private);
    }
    if with_recordings {
        add("Recordings", home.join(Home::SESSIONS), Kind::Recordings);
        add("Fingerprints and caches in", home.join(Home::STATE), Kind::Recordings);
    }
    add("Control sockets", home.join(Home::RUN), Kind::Bookkeeping);
    add("List of wraps", home.join(WRAPS_FILE), Kind::Bookkeeping);
    for change in command_path::made(setup) {
        let (label, path) = change.describe();
        add(label, path.into(), Kind::OnPath(change));
    }
    add("Midwire's proxy", stable_copy::path(wrapping), Kind::StableCopy);
    found
}

impl Leftover {
    /// Whether it has to stay while these files are not dealt with.
    pub(super) fn is_needed_by(&self, obstacles: &[super::Obstacle]) -> bool {
        match &self.kind {
            Kind::Backup { config } => obstacles.iter().any(|obstacle| obstacle.path == *config),
            Kind::Private | Kind::Connection | Kind::Tokens => false,
            Kind::GitExclude { .. }
            | Kind::Recordings
            | Kind::Bookkeeping
            | Kind::OnPath(_)
            | Kind::StableCopy => !obstacles.is_empty(),
        }
    }

    pub(super) fn remove(&self, setup: &Setup) -> io::Result<()> {
        match &self.kind {
            Kind::GitExclude { line } => text_file::remove_line(&self.path, line),
            Kind::Tokens => {
                oauth::empty_keychain(&self.path).map_err(io::Error::other)?;
                fs::remove_dir_all(&self.path)
            }
            Kind::Connection => sync::disconnect(setup.home()).map(drop).map_err(io::Error::other),
            Kind::OnPath(change) => change.undo(),
            Kind::StableCopy => stable_copy::remove(setup.wrapping()),
            Kind::Private | Kind::Recordings | Kind::Bookkeeping => {
                remove_all(&self.path, &self.spared)
            }
            Kind::Backup { .. } => delete_backup(&self.path),
        }
    }
}

pub fn sync_key(home: &Home) -> Option<PathBuf> {
    Some(Destinations::load(home).ok()?.store?.key_file)
}

/// Proxies that still run add and remove files meanwhile. What they add stays, and is no failure.
fn remove_all(path: &Path, spared: &[PathBuf]) -> io::Result<()> {
    let remove = || match path.symlink_metadata()?.file_type() {
        kind if kind.is_dir() => {
            let entries: Vec<_> = fs::read_dir(path)?.collect::<io::Result<_>>()?;
            entries.iter().try_for_each(|entry| remove_all(&entry.path(), spared))?;
            fs::remove_dir(path)
        }
        _ if spared.iter().any(|kept| kept.starts_with(path)) => Ok(()),
        // It removes only the link. On Windows, `remove_file` cannot when that leads to a folder.
        kind if kind.is_symlink() && path.is_dir() => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    };
    remove().or_else(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::DirectoryNotEmpty => Ok(()),
        _ => Err(error),
    })
}
