//! Taking Midwire out of configs altogether, with one change for each file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Wrapping;
use crate::apply::hook_files;
use crate::changes::change::Change;
use crate::changes::draft::Draft;
use crate::changes::gateway::{ConfigState, undo};
use crate::changes::journal::{FileRecord, WrapJournal};
use crate::changes::{backup, hooks, mcp_entry, wrap};
use crate::model::config::Config;
use crate::model::discovery::Location;
use crate::model::document::Document;
use crate::model::entry::Entry;
use crate::model::invocation;
use crate::paths::distinct;
use crate::view::{ConfigError, ConfigNotice, ConfigNoticeKind, FilePlan, WrapAction};

/// What removing Midwire does to one config.
#[derive(Default)]
pub struct ConfigRemoval {
    pub path: PathBuf,
    /// None when the file stays as it is.
    pub change: Option<FilePlan>,
    /// Why the config needs Midwire even so.
    pub obstacle: Option<String>,
    /// The gateway file whose servers come back. It is left for the caller to delete, since a
    /// later config may name it too.
    pub gateway_file: Option<PathBuf>,
    /// Backups that hold no server which the config lacks.
    pub spare_backups: Vec<PathBuf>,
    /// Backups that may hold the only copy of a server.
    pub needed_backups: Vec<PathBuf>,
}

/// Changes nothing. A file is listed once, however many of the paths lead to it.
pub fn plan(wrapping: &Wrapping, paths: &[PathBuf]) -> Vec<ConfigRemoval> {
    let journal = WrapJournal::load(&wrapping.roots().home).unwrap_or_default();
    let plan_one = |path: &PathBuf| {
        prepare_removal(wrapping, &locate_any(wrapping, path, &journal), &journal).0
    };
    distinct(paths).into_iter().map(plan_one).collect()
}

/// Makes exactly the planned changes. A file that fails gets an obstacle and stops no other.
pub fn apply(wrapping: &Wrapping, removals: &mut [ConfigRemoval]) -> Result<(), crate::Error> {
    if removals.iter().all(|removal| removal.change.is_none()) {
        return Ok(());
    }
    let (_lock, mut store) = wrapping.open_store(WrapAction::Unwrap)?;
    // A copy of a project may be restored from its original's record, as in the preview.
    let journal = store.journal.clone();
    for removal in removals {
        let Some(plan) = &removal.change else { continue };
        let location = locate_any(wrapping, &plan.path, &journal);
        let prepare = |_: &WrapJournal| Ok(prepare_removal(wrapping, &location, &journal).1);
        if let Err(error) = store.apply(&location, &plan.token, prepare) {
            removal.obstacle = Some(error.message);
        }
    }
    Ok(())
}

/// As a file of hooks if it is one, and otherwise as a config of servers.
fn locate_any(wrapping: &Wrapping, path: &Path, journal: &WrapJournal) -> Location {
    match hook_files::at(wrapping, path, journal) {
        Some(file) => hook_files::locate(wrapping, file, path),
        None => wrapping.roots().locate(path),
    }
}

fn prepare_removal(
    wrapping: &Wrapping,
    location: &Location,
    journal: &WrapJournal,
) -> (ConfigRemoval, Option<Change>) {
    let path = &location.path;
    let backups = backup::backup_paths(path).into_iter().filter(|backup| backup.is_file());
    let untouched = |obstacle| ConfigRemoval {
        path: path.clone(),
        obstacle,
        needed_backups: backups.clone().collect(),
        ..ConfigRemoval::default()
    };
    let config = match Config::read(location) {
        Ok(config) => config,
        Err(error) => {
            let needs_midwire = may_need_midwire(wrapping, path, journal);
            return (untouched(needs_midwire.then_some(error.message)), None);
        }
    };
    let state = ConfigState { journal, config: &config };
    let record = state.record();
    let had_moves = !record.moves.is_empty();
    let mut draft = match draft_removal(wrapping, &state, record) {
        Ok(draft) => draft,
        Err(error) => return (untouched(Some(error.message)), None),
    };
    let gateway_file = draft.gateway.take().map(|gateway| gateway.path().clone());
    let is_change =
        had_moves || !draft.set_aside.is_empty() || draft.document.text() != config.document.text();
    if let Some(error) = config.refusal(WrapAction::Unwrap).filter(|_| is_change) {
        return (untouched(Some(error.message)), None);
    }

    let needs_midwire = names_proxy(wrapping, draft.document.text())
        || draft.document.entries.iter().any(starts_midwire);
    let (spare_backups, needed_backups) =
        backups.partition(|backup| is_spare(backup, &draft.document));
    let change = is_change.then(|| Change::new(config, draft));
    let removal = ConfigRemoval {
        path: path.clone(),
        change: change.as_ref().map(preview),
        obstacle: needs_midwire
            .then(|| "It names Midwire's proxy in a way that must be removed by hand.".into()),
        gateway_file,
        spare_backups,
        needed_backups,
    };
    (removal, change)
}

/// Newest change first, which is the order that gives the same bytes back.
fn draft_removal(
    wrapping: &Wrapping,
    state: &ConfigState,
    record: FileRecord,
) -> Result<Draft, ConfigError> {
    let mut draft = Draft::new(state.config, record, WrapAction::Unwrap)?;
    let hook_file = hook_files::at(wrapping, &draft.path, state.journal);
    if let Some(file) = hook_file.filter(|file| hooks::are_newest_change(&draft, file)) {
        hooks::remove(&mut draft, file)?;
    }
    if mcp_entry::is_newest_change(&draft) {
        mcp_entry::remove(&mut draft)?;
    }
    undo::unregister(&mut draft, state, wrapping.proxy())?;
    mcp_entry::remove(&mut draft)?;
    if let Some(file) = hook_file {
        hooks::remove(&mut draft, file)?;
    }

    let FileRecord { entries: records, hooks, .. } = std::mem::take(&mut draft.record);
    draft.record.hooks = hooks;
    let wrapped: Vec<_> =
        draft.document.entries.iter().filter(|entry| entry.wrapped().is_some()).collect();
    let names: Vec<_> = wrapped.iter().map(|entry| entry.name.clone()).collect();
    draft.document = wrap::unwrapped(&draft.document, &wrapped, &records)?;
    for name in &names {
        draft.note_change(name);
    }
    if let Some(file) = hook_file {
        hooks::restore_blank(&mut draft, file)?;
    }
    Ok(draft)
}

/// Whether a config that cannot be parsed may still start Midwire. A blank or missing one does
/// not.
pub(super) fn may_need_midwire(wrapping: &Wrapping, path: &Path, journal: &WrapJournal) -> bool {
    match fs::read(path) {
        Ok(bytes) if bytes.trim_ascii().is_empty() => false,
        // Without the zeros, UTF-16 reads like UTF-8 for this purpose.
        Ok(bytes) => {
            journal.file(path).is_some_and(|record| record.is_in_use() || record.has_hooks())
                || names_proxy(wrapping, &String::from_utf8_lossy(&bytes).replace('\0', ""))
        }
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

/// It goes by the text, so that it also finds entries written by hand, and paths that begin
/// with a variable.
fn names_proxy(wrapping: &Wrapping, text: &str) -> bool {
    let text = text.replace("\\\\", "/").replace("\\/", "/").replace('\\', "/");
    let home = wrapping.roots().home.file_name().unwrap_or_default().to_string_lossy();
    // Other letters may be written as escapes.
    let home = home.rsplit(|letter: char| !letter.is_ascii()).next().unwrap_or_default();
    text.contains(&format!("{home}/bin/midwire"))
}

fn preview(change: &Change) -> FilePlan {
    let mut plan = change.preview();
    plan.notices.extend(change.draft.skipped.iter().map(|skipped| {
        let message = format!("\"{}\" does not come back. {}", skipped.name, skipped.reason);
        ConfigNotice::new(ConfigNoticeKind::Caution, message)
    }));
    plan
}

fn starts_midwire(entry: &Entry) -> bool {
    entry.launch.as_ref().is_some_and(invocation::starts_midwire)
}

/// Whether `config` has every server of the backup.
fn is_spare(backup: &Path, config: &Document) -> bool {
    let text = fs::read_to_string(backup).ok();
    let backup = text.and_then(|text| Document::parse(&text, Some(config.client)).ok());
    backup.is_some_and(|backup| {
        backup.entries.iter().all(|entry| {
            let is_midwires_own = starts_midwire(entry) && entry.wrapped().is_none();
            is_midwires_own || config.entry(&entry.name).is_some()
        })
    })
}
