//! Atomic writes and locks.
//!
//! A file is replaced whole, so its readers need no lock. Everything made here is for its owner
//! alone. Choose the write by what the file is:
//!
//! | File | Write |
//! | --- | --- |
//! | State that can be rebuilt | [`save`], [`replace`] |
//! | State that must survive a power cut | [`save_durably`], [`replace_durably`] |
//! | A key | [`create_once`] |
//! | One that the user may edit or link | [`write_private`] |
//! | One that needs work between writing and renaming | [`stage`], then [`commit`] |

mod access;
mod in_use;
mod lock;
mod staged;
mod stamp;
#[cfg(windows)]
mod windows;

use std::path::Path;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::access::{create_private_dir, owner_only};
pub use self::in_use::{rename, retry_while_in_use};
pub use self::lock::{is_locked, lock, lock_within};
pub use self::staged::{commit, copy_access, stage, stage_empty, unfinished};
pub use self::stamp::Stamp;
#[cfg(windows)]
pub use self::windows::user_sid;

/// `None` for a file that is missing or damaged.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?)
        // The error's text may quote the file, so only its position is logged.
        .inspect_err(|error| tracing::warn!(?path, line = error.line(), "ignored a damaged file"))
        .ok()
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
/// replaced, not followed. Several writers may run at once, and the last one wins.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    staged::rename(staged::create(path, content)?, path)
}

/// [`replace`], but after a power cut the file is the old one or the new one.
pub fn replace_durably(path: &Path, content: &[u8]) -> io::Result<()> {
    commit(staged::create_synced(path, content)?, path)
}

/// The file is never there in part, and one that exists is never replaced.
pub fn create_once(path: &Path, content: &[u8]) -> io::Result<()> {
    staged::create_synced(path, content)?.persist_noclobber(path)?;
    Ok(())
}

/// Durably replaces `path`, or the file that it links to. Like [`stage`], it is for one writer at
/// a time.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    commit(stage(&path, content)?, &path)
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
    fn an_unfinished_write_is_found_by_its_name_and_removed_by_the_next() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("abc");
        let (_, left) = stage(&path, b"secret").unwrap().keep().unwrap();
        // SHA-256 of "abc" begins so. A later release has to find this one's files.
        assert!(left.to_string_lossy().contains(".midwire-ba7816bf8f01cfea-"));
        assert_eq!(unfinished(&path).collect::<Vec<_>>(), [left]);
        write_private(&path, b"1").unwrap();
        assert_eq!((unfinished(&path).count(), load(&path)), (0, Some(1)));
    }
}
