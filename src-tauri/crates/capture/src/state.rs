//! The small files that Midwire's processes share, and the locks that their writers take.
//!
//! A file is replaced whole, so readers need no lock. Everything made here is for its owner alone.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

const READER_PATIENCE: Duration = Duration::from_secs(2);
const RETRY_EVERY: Duration = Duration::from_millis(2);

/// `None` for a file that is missing or damaged.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// [`replace`] with JSON.
pub fn save(path: &Path, content: &impl Serialize) -> io::Result<()> {
    replace(path, &serde_json::to_vec(content)?)
}

/// [`replace_durably`] with JSON.
pub fn save_durably(path: &Path, content: &impl Serialize) -> io::Result<()> {
    replace_durably(path, &serde_json::to_vec(content)?)
}

/// Does not wait for the disk, so a power cut may leave the file empty. A link at `path` is
/// replaced, not followed.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    rename(stage(path, content)?, path)
}

/// After a power cut the file is the old one or the new one.
pub fn replace_durably(path: &Path, content: &[u8]) -> io::Result<()> {
    let file = stage(path, content)?;
    file.as_file().sync_all()?;
    rename(file, path)?;
    // Windows and some file systems cannot sync a folder.
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        let _ = folder.sync_all();
    }
    Ok(())
}

/// For keys: the file is never there in part, and one that exists is never replaced.
pub fn create_once(path: &Path, content: &[u8]) -> io::Result<()> {
    let file = stage(path, content)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(())
}

fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    file.write_all(content)?;
    Ok(file)
}

fn rename(mut file: NamedTempFile, path: &Path) -> io::Result<()> {
    let deadline = Instant::now() + READER_PATIENCE;
    while let Err(refused) = file.persist(path) {
        // Windows does not replace a file while a proxy or a virus scanner is reading it.
        let is_in_use = cfg!(windows) && refused.error.kind() == io::ErrorKind::PermissionDenied;
        if !is_in_use || Instant::now() >= deadline {
            return Err(refused.error);
        }
        file = refused.file;
        thread::sleep(RETRY_EVERY);
    }
    Ok(())
}

/// Waits until no other thread or process holds the lock, and holds it until the file is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = owner_only().create(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// [`lock`], but it gives up with `WouldBlock`.
pub fn lock_within(path: &Path, patience: Duration) -> Result<File, TryLockError> {
    let file = owner_only().create(true).open(path).map_err(TryLockError::Error)?;
    let deadline = Instant::now() + patience;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                thread::sleep(RETRY_EVERY);
            }
            outcome => return outcome.map(|()| file),
        }
    }
}

/// Asking holds the lock for a moment.
pub fn is_locked(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    // Closing would not do while a child between fork and exec shares the file.
    let _ = file.unlock();
    is_held
}

/// Creates the folder, and those above it if need be.
pub fn create_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options with which a new file is readable by its owner alone.
pub fn owner_only() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_whole_and_a_key_never() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.json");
        assert_eq!(load::<u8>(&path), None);
        create_once(&path, b"1").unwrap();
        assert_eq!(create_once(&path, b"2").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(load(&path), Some(1));
        save_durably(&path, &3).unwrap();
        assert_eq!(load(&path), Some(3));
        replace(&path, b"{").unwrap();
        assert_eq!(load::<u8>(&path), None);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_lock_has_one_holder_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.lock");
        let held = lock(&path).unwrap();
        assert!(matches!(lock_within(&path, 2 * RETRY_EVERY), Err(TryLockError::WouldBlock)));
        drop(held);
        lock_within(&path, Duration::ZERO).unwrap();
    }
}
