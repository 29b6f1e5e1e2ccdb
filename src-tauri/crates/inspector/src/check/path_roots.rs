//! The folders that differ from one machine to the next: the project and the user's home.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What every library escapes in the path of a `file:` URI.
const ESCAPED_IN_URI: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathRoot {
    Project,
    Home,
}

pub struct PathRoots {
    /// The first of each root is the one that is filled in.
    folders: Vec<(PathRoot, String)>,
    /// Every way to write them, the longest first.
    spellings: Vec<(PathRoot, String)>,
}

impl PathRoots {
    /// Where a check runs.
    pub fn at(folder: &Path) -> Self {
        let home = env::home_dir();
        let project = repository(folder, home.as_deref()).unwrap_or(folder);
        Self::new(&[project.into()], home)
    }

    /// Where a server was recorded. An editor may start it in any folder, so the files on its
    /// command line show the project too.
    pub fn of_server(folder: &Path, program: &str, arguments: &[String]) -> Self {
        let home = env::home_dir();
        let repository = |path| repository(path, home.as_deref());
        let mut projects: Vec<PathBuf> = Vec::new();
        if home.as_deref() != Some(folder) && folder.parent().is_some() {
            projects.push(repository(folder).unwrap_or(folder).into());
        }
        let scripts = arguments.iter().map(Path::new);
        for script in scripts.filter(|path| path.is_absolute() && path.is_file()) {
            if !projects.iter().any(|project| script.starts_with(project)) {
                projects.extend(repository(script).or(script.parent()).map(Into::into));
            }
        }
        if projects.is_empty() && Path::new(program).is_absolute() {
            projects.extend(repository(Path::new(program)).map(Into::into));
        }
        Self::new(&projects, home)
    }

    pub fn new(projects: &[PathBuf], home: Option<PathBuf>) -> Self {
        let projects = projects.iter().map(|project| (PathRoot::Project, project.clone()));
        let mut folders = Vec::new();
        for (root, folder) in projects.chain(home.map(|home| (PathRoot::Home, home))) {
            let real = dunce::canonicalize(&folder).ok();
            for path in [Some(folder), real].into_iter().flatten() {
                folders.push((root, path.to_string_lossy().trim_end_matches(['/', '\\']).into()));
            }
        }
        let spell = |(root, folder): &(PathRoot, String)| {
            [folder.clone(), folder.replace('\\', "/"), in_uri(folder)].map(|text| (*root, text))
        };
        let mut spellings: Vec<_> = folders.iter().flat_map(spell).collect();
        spellings.sort_by_key(|(_, spelling)| Reverse(spelling.len()));
        spellings.dedup();
        Self { folders, spellings }
    }

    /// The path to put after the text `before`.
    pub fn path(&self, root: PathRoot, before: &str) -> Option<String> {
        let (_, folder) = self.folders.iter().find(|(other, _)| *other == root)?;
        Some(if before.ends_with("file://") { in_uri(folder) } else { folder.clone() })
    }

    /// The length of the path of `root`, if `text` starts with it.
    pub fn length_at(&self, root: PathRoot, text: &str) -> Option<usize> {
        let mut spellings = self.spellings.iter().filter(|(other, _)| *other == root);
        spellings.find(|(_, path)| text.starts_with(path)).map(|(_, path)| path.len())
    }

    /// The root whose whole path starts `text`, with its length. `/home/al` is not in `/home/alex`.
    pub fn starting(&self, text: &str) -> Option<(PathRoot, usize)> {
        self.spellings.iter().find_map(|(root, path)| {
            let after = text.strip_prefix(path).filter(|_| !path.is_empty())?;
            let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name);
            (!goes_on).then_some((*root, path.len()))
        })
    }
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-')
}

/// A home that is itself in git, for its dotfiles, is not a project.
fn repository<'a>(path: &'a Path, home: Option<&Path>) -> Option<&'a Path> {
    let mut folders = path.ancestors().take_while(|folder| Some(*folder) != home);
    folders.find(|folder| folder.is_absolute() && folder.join(".git").exists())
}

fn in_uri(folder: &str) -> String {
    let path = folder.replace('\\', "/");
    let root = if path.is_empty() || path.starts_with('/') { "" } else { "/" };
    format!("{root}{}", utf8_percent_encode(&path, ESCAPED_IN_URI))
}
