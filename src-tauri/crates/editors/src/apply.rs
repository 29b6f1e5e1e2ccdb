//! Putting a change on disk, in an order that leaves a working config after every step.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::change::Change;
use crate::discovery::resolved;
use crate::ledger::Ledger;
use crate::view::{ConfigFault, ConfigFaultKind, WrapAction};
use crate::{disk, git};

/// Where a change is recorded. The caller holds the lock.
pub(crate) struct Books {
    pub home: PathBuf,
    pub ledger: Ledger,
    /// False when `wraps.json` could not be read or locked, and so must not be overwritten.
    pub is_writable: bool,
}

pub(crate) fn write(change: &mut Change, books: &mut Books) -> Result<(), ConfigFault> {
    let path = &change.old.location.path;
    let target = resolved(path);
    let old = change.old.document.content_with(&change.old.document.text);
    let new = change.new.content_with(&change.new.text);

    // Staged first, so that a folder that cannot be written is found before anything changes.
    let staged = disk::stage(&target, new.as_bytes())
        .and_then(|staged| disk::copy_access(&target, &staged).map(|()| staged))
        .map_err(|error| write_fault(&target, &error))?;
    if let Some(exclude) = &change.git_exclude {
        git::add_exclude(exclude).map_err(|error| write_fault(&exclude.file, &error))?;
    }
    if let Some(backup) = &change.backup {
        disk::stage(backup, old.as_bytes())
            .and_then(|staged| disk::commit(staged, backup))
            .map_err(|error| write_fault(backup, &error))?;
    }

    let record = books.ledger.file_mut(path);
    record.backup = change.backup.clone().or(record.backup.take());
    record.git_exclude = change.git_exclude.clone().or(record.git_exclude.take());
    if change.action == WrapAction::Wrap {
        record.entries.append(&mut change.records);
        (books.ledger.save(&books.home))
            .map_err(|error| ConfigFault::new(ConfigFaultKind::WriteFailed, error.to_string()))?;
    }

    if !holds(&target, &old) {
        return Err(changed_since_preview());
    }
    disk::commit(staged, &target).map_err(|error| write_fault(&target, &error))?;
    if !holds(path, &new) {
        let message = "Another program rewrote the file at once. Quit the editor and try again.";
        return Err(ConfigFault::new(ConfigFaultKind::Changed, message));
    }

    if change.action == WrapAction::Unwrap && books.is_writable {
        books.ledger.file_mut(path).entries.retain(|name, _| !change.servers.contains(name));
        // A record that stays behind is harmless: it counts only for an entry that matches it.
        books.ledger.save(&books.home).ok();
    }
    Ok(())
}

pub(crate) fn changed_since_preview() -> ConfigFault {
    let message = "The file changed after the preview, so it was left as it is. Try again.";
    ConfigFault::new(ConfigFaultKind::Changed, message)
}

fn holds(path: &Path, content: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| bytes == content.as_bytes())
}

fn write_fault(path: &Path, error: &io::Error) -> ConfigFault {
    let message = format!("Cannot write {}: {}.", path.display(), error.kind());
    ConfigFault::new(ConfigFaultKind::WriteFailed, message)
}
