//! Where configs are. Only the places in the table of clients are looked at.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::Error;
use crate::clients::{CLIENTS, Client, Place};
use crate::view::ConfigScope;

/// The folders that everything is found from.
#[derive(Debug, Clone)]
pub struct Roots {
    pub user_home: PathBuf,
    /// `~/.config`, `~/Library/Application Support` or `%APPDATA%`.
    pub config_dir: PathBuf,
    /// `%LOCALAPPDATA%\Packages` on Windows, and none elsewhere.
    pub packages_dir: Option<PathBuf>,
    /// Midwire's own home folder, absolute.
    pub home: PathBuf,
    /// A proxy finds `home` without being told.
    pub home_is_default: bool,
}

impl Roots {
    /// The roots of the user who runs this process.
    pub fn of_this_user(home: &Path, home_is_default: bool) -> Result<Self, Error> {
        Ok(Self {
            user_home: dirs::home_dir().ok_or(Error::NoUserHome)?,
            config_dir: dirs::config_dir().ok_or(Error::NoUserHome)?,
            packages_dir: dirs::data_local_dir()
                .filter(|_| cfg!(windows))
                .map(|local| local.join("Packages")),
            home: absolute(home),
            home_is_default,
        })
    }

    /// The global configs that exist, then those of each project folder.
    pub fn discover(&self, folders: &[PathBuf]) -> Vec<PathBuf> {
        let global =
            CLIENTS.iter().flat_map(|client| client.global).flat_map(|&place| self.paths(place));
        let project = folders.iter().flat_map(|folder| {
            CLIENTS.iter().flat_map(|client| client.project).map(|path| below(folder, path))
        });
        // A dangling link is listed, so that it is reported and not silently missed.
        global.chain(project).filter(|path| path.symlink_metadata().is_ok()).collect()
    }

    /// Where a client's global configs may be, then those of a project.
    pub(crate) fn configs_of(&self, client: &Client, project: &Path) -> Vec<PathBuf> {
        let global = client.global.iter().flat_map(|&place| self.paths(place));
        global.chain(client.project.iter().map(|path| below(project, path))).collect()
    }

    /// What a path alone says of a file.
    pub(crate) fn locate(&self, path: &Path) -> Location {
        let path = absolute(path);
        let is_global =
            |client: &&Client| client.global.iter().any(|&place| self.paths(place).contains(&path));
        let in_project = |client: &&Client| client.project.iter().any(|end| path.ends_with(end));
        let is_recognised = |client: &&Client| {
            let global = client.global.iter().map(|place| place.tail());
            global.chain(client.recognised.iter().copied()).any(|end| path.ends_with(end))
        };
        let (client, scope) = if let Some(client) = CLIENTS.iter().find(is_global) {
            (Some(client), ConfigScope::Global)
        } else if let Some(client) = CLIENTS.iter().find(in_project) {
            (Some(client), ConfigScope::Project)
        } else {
            (CLIENTS.iter().find(is_recognised), ConfigScope::Other)
        };
        let packaged = self.packages_dir.as_ref().is_some_and(|dir| path.starts_with(dir));
        Location { path, client, scope, packaged }
    }

    fn paths(&self, place: Place) -> Vec<PathBuf> {
        match place {
            Place::Home(path) => vec![below(&self.user_home, path)],
            Place::Config(path) => vec![below(&self.config_dir, path)],
            Place::Packaged { family, path } => (self.packages_dir.iter())
                .flat_map(fs::read_dir)
                .flatten()
                .flatten()
                .filter(|package| package.file_name().to_string_lossy().starts_with(family))
                .map(|package| below(&below(&package.path(), "LocalCache/Roaming"), path))
                .collect(),
        }
    }
}

impl Place {
    fn tail(self) -> &'static str {
        match self {
            Self::Home(path) | Self::Config(path) | Self::Packaged { path, .. } => path,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Location {
    pub path: PathBuf,
    pub client: Option<&'static Client>,
    pub scope: ConfigScope,
    pub packaged: bool,
}

impl Location {
    /// An administrator's file, whose allow lists wrapping would defeat.
    pub fn is_managed(&self) -> bool {
        ["managed-mcp.json", "gemini-cli/settings.json", "GeminiCli/settings.json"]
            .iter()
            .any(|end| self.path.ends_with(end))
    }
}

/// Keeps the first path to each file: editors share configs through links.
pub(crate) fn distinct<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
    let mut seen = HashSet::new();
    paths.into_iter().filter(|path| seen.insert(resolved(path))).collect()
}

/// The file itself, behind any links.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| absolute(path))
}

/// Leaves links alone where it can, since a link's name tells whose config it is.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let last_step_up = path
        .ancestors()
        .find(|ancestor| ancestor.components().next_back() == Some(Component::ParentDir));
    let tidied = last_step_up.and_then(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(dunce::canonicalize(start).ok()?.components().chain(rest.components()).collect())
    });
    tidied.unwrap_or(path)
}

/// Joins with this system's separator.
fn below(folder: &Path, path: &str) -> PathBuf {
    path.split('/').fold(folder.to_owned(), |joined, part| joined.join(part))
}
