//! The two steps of an atomic write: fill a file beside the target, then rename it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use midwire_policy::digest::sha256;
use tempfile::NamedTempFile;

use super::in_use;

/// An owner-only file beside `path` that holds `content` on disk. It is deleted unless committed.
///
/// Earlier attempts at `path` are deleted first. Should one's writer still run, its commit fails
/// and harms nothing.
pub fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    remove_unfinished(path);
    create_synced(path, content)
}

/// [`stage`] for a caller that writes and syncs the content itself.
pub fn stage_empty(path: &Path) -> io::Result<NamedTempFile> {
    remove_unfinished(path);
    create(path, b"")
}

/// Puts a staged file in place, so that it survives a power cut.
pub fn commit(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    rename(staged, path)?;
    // Windows and some file systems cannot sync a folder.
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        let _ = folder.sync_all();
    }
    Ok(())
}

/// Gives a staged file the mode and owner, or the access list, of the file that it will replace.
pub fn copy_access(from: &Path, staged: &NamedTempFile) -> io::Result<()> {
    let metadata = fs::metadata(from)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let ours = staged.as_file().metadata()?;
        if (ours.uid(), ours.gid()) != (metadata.uid(), metadata.gid()) {
            fchown(staged.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
        }
    }
    #[cfg(windows)]
    if let Err(error) = super::windows::copy_access_list(from, staged.path()) {
        // Not every drive has access lists, and the user can still read and write the file.
        tracing::warn!(path = ?from, %error, "cannot copy the access list");
    }
    staged.as_file().set_permissions(metadata.permissions())
}

/// The staged versions of `path` that a killed process left. They may hold a config's secrets.
pub fn unfinished(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let prefix = name_prefix(path);
    let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok());
    (entries.into_iter().flatten().flatten())
        .filter(move |entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        .map(|entry| entry.path())
}

fn remove_unfinished(path: &Path) {
    for attempt in unfinished(path) {
        if let Err(error) = fs::remove_file(&attempt) {
            tracing::warn!(path = ?attempt, %error, "cannot remove an unfinished write");
        }
    }
}

/// A hash, since the name itself may be as long as a name can be.
fn name_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".midwire-{}-", &sha256(name.as_bytes())[..16])
}

pub(super) fn create(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let (prefix, mut builder) = (name_prefix(path), tempfile::Builder::new());
    #[cfg(unix)]
    let mut file = builder.prefix(&prefix).tempfile_in(folder)?;
    #[cfg(windows)]
    let mut file = builder.prefix(&prefix).make_in(folder, super::windows::create_private_file)?;
    file.write_all(content)?;
    Ok(file)
}

pub(super) fn create_synced(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let file = create(path, content)?;
    file.as_file().sync_all()?;
    Ok(file)
}

pub(super) fn rename(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    // Closed first: Linux refuses to run a program that is open for writing.
    let mut staged = staged.into_temp_path();
    in_use::rename(&staged, path)?;
    staged.disable_cleanup(true);
    Ok(())
}
