//! The one writer of configs. Its order of steps leaves a working config after each of them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use midwire_home::disk;

use crate::apply::editor_lock::EditorLock;
use crate::changes::backup;
use crate::changes::change::Change;
use crate::changes::draft::{Draft, GatewayChange};
use crate::changes::journal::WrapJournal;
use crate::model::config::check_size;
use crate::model::discovery::Location;
use crate::model::git;
use crate::paths::resolved;
use crate::view::{ConfigError, ConfigErrorKind, WrapAction};

/// Writes changes, and records them in the journal. The caller holds the journal's lock.
pub(crate) struct WrapStore {
    pub home: PathBuf,
    pub journal: WrapJournal,
    /// False when `wraps.json` could not be read or locked, and so must not be overwritten.
    pub is_writable: bool,
}

impl WrapStore {
    /// Takes the editor's lock, has `prepare` work the change out again, and writes it if it is
    /// still the one that was previewed with `token`.
    pub fn apply(
        &mut self,
        location: &Location,
        token: &str,
        prepare: impl FnOnce(&WrapJournal) -> Result<Option<Change>, ConfigError>,
    ) -> Result<Change, ConfigError> {
        let _editor_lock = EditorLock::take(&location.path, location.client)?;
        let change = (prepare(&self.journal)?.filter(|change| change.token() == token))
            .ok_or_else(changed_since_preview)?;
        if change.is_empty {
            return Ok(change);
        }
        if change.config.document.text() == change.draft.document.text() {
            self.write_records(&change.draft)?;
        } else {
            self.write_config(&change)?;
        }
        tracing::debug!(path = %location.path.display(), "changed a config");
        if change.draft.direction == WrapAction::Unwrap {
            self.tidy_up(&change);
        }
        Ok(change)
    }

    fn write_config(&mut self, change: &Change) -> Result<(), ConfigError> {
        let Change { config, draft, backup: planned, .. } = change;
        // None when the file is missing or blank.
        let old = config.exists.then(|| config.document.content());
        let new = draft.document.content();
        check_size(&new)?;
        let target = resolved(&draft.path);
        // Staged first, so that a folder that cannot be written is found before anything changes.
        let staged = stage(&target, &new, config.exists)
            .map_err(|error| ConfigError::of_write(&target, &error))?;
        if let Some(exclude) = &planned.git_exclude {
            git::add_exclude(exclude)
                .map_err(|error| ConfigError::of_write(&exclude.file, &error))?;
        }
        if let (Some(path), Some(old)) = (&planned.path, &old) {
            backup::write(path, old.as_bytes())
                .map_err(|error| ConfigError::of_write(path, &error))?;
        }

        let record = self.journal.file_mut(&draft.path);
        record.backup = planned.path.clone().or(record.backup.take());
        record.git_exclude = planned.git_exclude.clone().or(record.git_exclude.take());
        self.write_records(draft)?;

        let is_blank = || fs::read(&target).unwrap_or_default().trim_ascii().is_empty();
        if !old.as_ref().map_or_else(is_blank, |old| holds(&target, old)) {
            return Err(changed_since_preview());
        }
        disk::commit(staged, &target).map_err(|error| ConfigError::of_write(&target, &error))?;
        if !holds(&draft.path, &new) {
            let message =
                "Another program rewrote the file at once. Quit the editor and try again.";
            return Err(ConfigError::new(ConfigErrorKind::Changed, message));
        }
        Ok(())
    }

    /// What must be on disk before the config changes: a server is always written to its new
    /// place before it leaves the old one.
    fn write_records(&mut self, draft: &Draft) -> Result<(), ConfigError> {
        let path = &draft.path;
        backup::set_aside(path, &draft.set_aside)
            .map_err(|error| ConfigError::of_write(&backup::set_aside_path(path), &error))?;
        if draft.direction == WrapAction::Unwrap {
            return Ok(());
        }
        save_moves(draft)
            .map_err(|error| ConfigError::of_write(&backup::moves_path(path), &error))?;
        if let Some(GatewayChange::Write(file)) = &draft.gateway {
            file.save().map_err(|error| ConfigError::of_write(&file.path, &error))?;
        }
        self.save_journal(draft)
    }

    /// Runs after the config is restored, so a file that cannot be removed here does no harm.
    fn tidy_up(&mut self, Change { config, draft, .. }: &Change) {
        if config.exists && draft.removes_file() {
            fs::remove_file(&draft.path).ok();
        }
        if let Some(GatewayChange::Delete(file)) = &draft.gateway {
            fs::remove_file(file).ok();
        }
        save_moves(draft).ok();
        if self.is_writable {
            self.save_journal(draft).ok();
        }
    }

    fn save_journal(&mut self, draft: &Draft) -> Result<(), ConfigError> {
        let known = self.journal.file_mut(&draft.path);
        known.entries.clone_from(&draft.record.entries);
        known.moves.clone_from(&draft.record.moves);
        known.mcp.clone_from(&draft.record.mcp);
        known.hooks = draft.record.hooks.clone().or(known.hooks.take());
        (self.journal.save(&self.home))
            .map_err(|error| ConfigError::new(ConfigErrorKind::WriteFailed, error.to_string()))
    }
}

fn save_moves(draft: &Draft) -> io::Result<()> {
    if draft.saves_moves { backup::save_moves(&draft.path, &draft.record.moves) } else { Ok(()) }
}

fn stage(target: &Path, content: &str, had_content: bool) -> io::Result<tempfile::NamedTempFile> {
    if !had_content && !target.exists() {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        return disk::stage(target, content.as_bytes());
    }
    let staged = disk::stage(target, content.as_bytes())?;
    disk::copy_access(target, &staged).map(|()| staged)
}

fn changed_since_preview() -> ConfigError {
    let message = "The file changed after the preview, so it was left as it is. Try again.";
    ConfigError::new(ConfigErrorKind::Changed, message)
}

fn holds(path: &Path, content: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| bytes == content.as_bytes())
}
