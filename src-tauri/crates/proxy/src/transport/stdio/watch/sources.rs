//! Which files under a watched path count as the server's code, and which of them have changed.
//!
//! Nothing says who wrote a file. So in a folder only code counts, and no data, log or cache.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use midwire_home::disk::Stamp;

/// How many files and folders are looked at.
pub const MOST_ENTRIES: usize = 20_000;

const CODE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cjs", "class", "clj", "cpp", "cs", "cts", "dart", "dll", "ex", "exe", "exs", "fs",
    "go", "h", "hs", "jar", "java", "js", "jsx", "kt", "lua", "mjs", "mts", "php", "pl", "ps1",
    "py", "r", "rb", "rs", "scala", "sh", "swift", "toml", "ts", "tsx", "wasm", "zig",
];
const CODE_NAMES: &[&str] = &[".env", "go.mod", "package.json", "requirements.txt"];
/// Hidden folders are left out too.
const SKIPPED_FOLDERS: &[&str] =
    &["__pycache__", "logs", "node_modules", "obj", "site-packages", "target", "venv"];

/// The code under a path at one moment.
#[derive(Default)]
pub struct Sources {
    files: BTreeMap<PathBuf, Stamp>,
    pub folders: Vec<PathBuf>,
    /// There was more than [`MOST_ENTRIES`].
    pub is_cut: bool,
}

impl Sources {
    /// A `root` that is a file counts whatever its name.
    pub fn scan(root: &Path) -> Self {
        let mut sources = Self::default();
        match fs::metadata(root) {
            Ok(metadata) if metadata.is_dir() => sources.add_tree(root),
            Ok(metadata) => sources.add_file(root.into(), &metadata),
            Err(_) => {}
        }
        sources
    }

    /// As in the middle of a build that first deletes its output.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Returns whether there was such a file.
    pub fn forget_written(&mut self, during: Range<SystemTime>) -> bool {
        let before = self.files.len();
        self.files.retain(|_, stamp| !stamp.modified.is_some_and(|time| during.contains(&time)));
        self.files.len() < before
    }

    /// Each file that came, changed or went, with the time at which it was written.
    pub fn changes_since<'a>(
        &'a self,
        old: &'a Self,
    ) -> impl Iterator<Item = (&'a PathBuf, Option<SystemTime>)> {
        let written = self.files.iter().filter(|(path, stamp)| old.files.get(*path) != Some(stamp));
        let removed = old.files.keys().filter(|path| !self.files.contains_key(*path));
        written.map(|(path, stamp)| (path, stamp.modified)).chain(removed.map(|path| (path, None)))
    }

    fn add_tree(&mut self, root: &Path) {
        self.folders.push(root.into());
        let (mut scanned, mut entries) = (0, 0);
        while let Some(folder) = self.folders.get(scanned) {
            scanned += 1;
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                entries += 1;
                if entries > MOST_ENTRIES {
                    self.is_cut = true;
                    return;
                }
                let path = entry.path();
                // A link to a folder is not followed, since it could lead in a circle.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    self.folders.extend((!is_skipped(&entry.file_name())).then_some(path));
                } else if let Ok(metadata) = fs::metadata(&path)
                    && (is_code(&path) || is_program(&path, &metadata))
                {
                    self.add_file(path, &metadata);
                }
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, metadata: &Metadata) {
        self.files.insert(path, Stamp::of(metadata));
    }
}

/// Whether an event at `path` is worth a scan. It goes by the name, since the file may be gone.
pub fn may_concern(root: &Path, path: &Path) -> bool {
    let Ok(within) = path.strip_prefix(root) else { return root.starts_with(path) };
    let is_in_skipped = within.parent().is_some_and(|folder| folder.iter().any(is_skipped));
    !is_in_skipped && (within.extension().is_none() || is_code(within) || path.is_dir())
}

fn is_skipped(folder: &OsStr) -> bool {
    folder.to_str().is_some_and(|name| name.starts_with('.') || SKIPPED_FOLDERS.contains(&name))
}

/// Editors hide their temporary copies, which may keep the extension.
fn is_code(path: &Path) -> bool {
    let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase();
    let extension = name.rsplit_once('.').filter(|_| !name.starts_with('.'));
    CODE_NAMES.contains(&name.as_str())
        || extension.is_some_and(|(_, extension)| CODE_EXTENSIONS.contains(&extension))
}

#[cfg(unix)]
fn is_program(path: &Path, metadata: &Metadata) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.extension().is_none() && metadata.is_file() && metadata.permissions().mode() & 0o111 != 0
}

/// Its extension says so.
#[cfg(not(unix))]
fn is_program(_: &Path, _: &Metadata) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_folder_only_code_counts() {
        let folder = tempfile::tempdir().unwrap();
        let code = [".env", "dist/index.js", "server.py"];
        let other = [
            ".#server.py",
            ".git/a.sh",
            "__pycache__/a.pyc",
            "a.log",
            "node_modules/a.js",
            "a.json",
        ];
        for name in code.iter().chain(&other) {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, "").unwrap();
            assert_eq!(may_concern(folder.path(), &path), code.contains(name), "{name}");
        }
        let found: Vec<_> = Sources::scan(folder.path()).files.into_keys().collect();
        assert_eq!(found, code.map(|name| folder.path().join(name)));
        assert!(!Sources::scan(&folder.path().join("a.json")).is_empty());
    }
}
