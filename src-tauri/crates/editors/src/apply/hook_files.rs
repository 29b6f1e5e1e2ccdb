//! Installing and uninstalling Midwire's hooks: planned, previewed, then applied.

use std::path::{Path, PathBuf};

use crate::apply::removal;
use crate::catalog::hooks::{HookFile, HookFormat};
use crate::catalog::{HOOK_FILES, hook_file};
use crate::changes::change::Change;
use crate::changes::draft::Draft;
use crate::changes::hooks::{self, Wanted};
use crate::changes::journal::WrapJournal;
use crate::model::config::Config;
use crate::model::discovery::Location;
use crate::paths::{distinct, resolved};
use crate::view::{
    ConfigError, ConfigScope, FilePlan, FileResult, RefusedFile, WrapAction, WrapPlan,
};
use crate::{Error, Wrapping};

/// Changes nothing. `Wrap` installs the hooks of the `agents`, and `Unwrap` uninstalls them.
pub fn plan(wrapping: &Wrapping, action: WrapAction, agents: &[String]) -> Result<WrapPlan, Error> {
    let journal = wrapping.journal_for(action)?;
    let (mut files, mut refused) = (Vec::new(), Vec::new());
    for file in HOOK_FILES.iter().filter(|file| agents.iter().any(|id| id == file.client.id)) {
        let paths = match action {
            WrapAction::Wrap => wrapping.roots().paths(file.path),
            WrapAction::Unwrap => paths_of(wrapping, file, &journal),
        };
        for path in paths {
            match prepare_change(wrapping, action, file, &path, &journal) {
                Ok(None) => {}
                Ok(Some(change)) => {
                    files.push(FilePlan { editor: file.editor(), ..change.preview() });
                }
                Err(_)
                    if action == WrapAction::Unwrap
                        && !removal::may_need_midwire(wrapping, &path, &journal) => {}
                Err(error) => refused.push(RefusedFile { path, error }),
            }
        }
    }
    Ok(WrapPlan { action, proxy: wrapping.proxy().program.clone().into(), files, refused })
}

/// Makes exactly the previewed changes. A file that fails stops no other.
pub fn apply(wrapping: &Wrapping, plan: &WrapPlan) -> Result<Vec<FileResult>, Error> {
    if plan.files.is_empty() {
        return Ok(Vec::new());
    }
    let (_lock, mut store) = wrapping.open_store(plan.action)?;
    let results = plan.files.iter().filter_map(|FilePlan { path, editor, token, .. }| {
        let file = hook_file(&editor.id)?;
        let prepare =
            |journal: &WrapJournal| prepare_change(wrapping, plan.action, file, path, journal);
        let applied = store.apply(&locate(wrapping, file, path), token, prepare);
        Some(FileResult {
            path: path.clone(),
            editor: file.editor(),
            servers: Vec::new(),
            backup: applied.as_ref().ok().and_then(|change| change.backup.path.clone()),
            error: applied.err(),
        })
    });
    Ok(results.collect())
}

/// The files that exist and may have Midwire's hooks, or once had.
pub fn paths(wrapping: &Wrapping) -> Vec<PathBuf> {
    let journal = WrapJournal::load(&wrapping.roots().home).unwrap_or_default();
    HOOK_FILES.iter().flat_map(|file| paths_of(wrapping, file, &journal)).collect()
}

/// The agent whose hooks go into the file at `path`.
pub(crate) fn at(
    wrapping: &Wrapping,
    path: &Path,
    journal: &WrapJournal,
) -> Option<&'static HookFile> {
    let target = resolved(path);
    HOOK_FILES
        .iter()
        .find(|file| paths_of(wrapping, file, journal).iter().any(|own| resolved(own) == target))
}

/// The variable that moves an agent's folder may have had another value at the time.
fn paths_of(wrapping: &Wrapping, file: &HookFile, journal: &WrapJournal) -> Vec<PathBuf> {
    let usual = file.path.leaves().into_iter().flat_map(|spec| wrapping.roots().paths(spec));
    let recorded = journal
        .files()
        .iter()
        .filter(|record| record.hooks.as_ref().is_some_and(|hooks| hooks.agent == file.client.id));
    let paths: Vec<_> = usual.chain(recorded.map(|record| record.path.clone())).collect();
    distinct(&paths).into_iter().filter(|path| path.exists()).cloned().collect()
}

pub(crate) fn locate(wrapping: &Wrapping, file: &HookFile, path: &Path) -> Location {
    let location = wrapping.roots().locate(path);
    Location { client: Some(file.client), scope: ConfigScope::Global, ..location }
}

pub(crate) fn read(
    wrapping: &Wrapping,
    file: &HookFile,
    path: &Path,
) -> Result<Config, ConfigError> {
    let config = Config::read_or_begin(&locate(wrapping, file, path))?;
    if file.format != HookFormat::Module {
        config.document.source.root()?;
    }
    Ok(config)
}

pub(crate) fn wanted<'a>(wrapping: &'a Wrapping, file: &'static HookFile) -> Wanted<'a> {
    Wanted { file, proxy: wrapping.proxy(), system: wrapping.roots().system }
}

/// None when the file is as wanted already.
fn prepare_change(
    wrapping: &Wrapping,
    action: WrapAction,
    file: &'static HookFile,
    path: &Path,
    journal: &WrapJournal,
) -> Result<Option<Change>, ConfigError> {
    let config = read(wrapping, file, path)?;
    let mut draft = Draft::new(&config, journal.file(path).cloned().unwrap_or_default(), action)?;
    // The copy may hold moves that the journal has lost.
    draft.saves_moves = false;
    match action {
        WrapAction::Wrap => hooks::add(&mut draft, &wanted(wrapping, file))?,
        WrapAction::Unwrap => {
            hooks::remove(&mut draft, file)?;
            hooks::restore_blank(&mut draft, file)?;
        }
    }
    if draft.document.text() == config.document.text() {
        return Ok(None);
    }
    config.refusal(action).map_or_else(|| Ok(Some(Change::new(config, draft))), Err)
}
