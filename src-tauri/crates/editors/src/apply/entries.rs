//! Changes to one config other than wrapping: planned, previewed, then applied.

use std::path::{Path, PathBuf};

use crate::changes::change::Change;
use crate::changes::draft::{Draft, GatewayChange};
use crate::changes::gateway::{ConfigState, register, undo};
use crate::changes::gateway_file::{GatewayFile, install_gateway_file, own_path};
use crate::changes::journal::WrapJournal;
use crate::changes::{backup, logging, mcp_entry};
use crate::model::config::Config;
use crate::model::discovery::Location;
use crate::model::program::Program;
use crate::paths::absolute;
use crate::view::{
    ConfigError, ConfigErrorKind, EntryAction, EntryChange, EntryPlan, RecordDepth, WrapAction,
};
use crate::{Error, Wrapping, catalog};

/// Changes nothing.
pub fn plan(wrapping: &Wrapping, change: &EntryChange) -> Result<EntryPlan, Error> {
    let journal = wrapping.journal_for(change.action.direction())?;
    let prepared =
        prepare_change(wrapping, change, &journal).map_err(|error| change.refused(error))?;
    Ok(entry_plan(&change.action, &prepared))
}

/// Makes the change, if it is still the one that was previewed with `token`.
pub fn apply(wrapping: &Wrapping, change: &EntryChange, token: &str) -> Result<EntryPlan, Error> {
    let (_lock, mut store) = wrapping.open_store(change.action.direction())?;
    let prepare = |journal: &WrapJournal| prepare_change(wrapping, change, journal).map(Some);
    let applied = (store.apply(&location_of(wrapping, change), token, prepare))
        .map_err(|error| change.refused(error))?;
    let needs_proxy = applied.draft.document.entries.iter().any(|entry| entry.wrapped().is_some());
    if change.action == EntryAction::Unregister && needs_proxy {
        // Servers come back wrapped, and the proxy may have been deleted with the home folder.
        wrapping.restore_stable_copy()?;
    }
    Ok(entry_plan(&change.action, &applied))
}

/// The config that a client's id stands for: one that exists, a global one first.
/// None for a client that is not in the table.
pub fn config_of(wrapping: &Wrapping, client: &str, project: &Path) -> Option<PathBuf> {
    let mut paths = wrapping.roots().configs_of(client, &[project.into()]);
    let index = paths.iter().position(|path| path.exists()).unwrap_or(0);
    (index < paths.len()).then(|| paths.swap_remove(index))
}

/// What starts the gateway on `file`, for a config that Midwire does not edit.
pub fn gateway_program(wrapping: &Wrapping, file: &Path, client: &str) -> Program {
    wrapping.proxy().gateway(&file.to_string_lossy(), client)
}

/// Makes the program and the gateway file that a refusal's entry names, and returns the file.
pub fn prepare_gateway_by_hand(
    wrapping: &Wrapping,
    change: &EntryChange,
) -> Result<PathBuf, Error> {
    let location = location_of(wrapping, change);
    let config = Config::read_or_begin(&location)
        .map_err(|error| Error::Refused { path: location.path.clone(), error })?;
    let file = own_path(&wrapping.roots().home, config.document.client.id, &location.path);
    wrapping.make_stable_copy()?;
    install_gateway_file(&file).map(|_| file)
}

/// Sets how a gateway file, or one of its upstreams, is logged. None leaves it to the default.
pub fn set_gateway_logging(
    wrapping: &Wrapping,
    path: &Path,
    upstream: Option<&str>,
    record: Option<RecordDepth>,
    redact_parameters: Option<bool>,
) -> Result<(), Error> {
    let _lock = wrapping.lock()?;
    let file = GatewayFile::read(path)
        .and_then(|file| file.set_logging(upstream, record, redact_parameters).map(|()| file))
        .map_err(|error| Error::Refused { path: path.into(), error })?;
    file.save().map_err(|cause| Error::Io { verb: "write", path: path.into(), cause })
}

fn location_of(wrapping: &Wrapping, change: &EntryChange) -> Location {
    let mut location = wrapping.roots().locate(&change.path);
    location.client = location.client.or(change.client.as_deref().and_then(catalog::by_id));
    location
}

fn prepare_change(
    wrapping: &Wrapping,
    change: &EntryChange,
    journal: &WrapJournal,
) -> Result<Change, ConfigError> {
    let config = Config::read_or_begin(&location_of(wrapping, change))?;
    let direction = change.action.direction();
    if let Some(error) = config.refusal(direction) {
        return Err(error);
    }
    let state = ConfigState { journal, config: &config };
    let mut draft = Draft::new(&config, state.record(), direction)?;
    let had_moves = !draft.record.moves.is_empty();
    draft_action(wrapping, &mut draft, &change.action, &state)?;
    draft
        .gateway
        .take_if(|gateway| matches!(gateway, GatewayChange::Delete(file) if state.is_shared(file)));

    let forgets_moves = had_moves && draft.record.moves.is_empty();
    let is_empty = draft.document.text() == config.document.text()
        && draft.gateway.is_none()
        && !forgets_moves;
    let mut prepared = Change::new(config, draft);
    prepared.is_empty = is_empty;
    Ok(prepared)
}

fn draft_action(
    wrapping: &Wrapping,
    draft: &mut Draft,
    action: &EntryAction,
    state: &ConfigState,
) -> Result<(), ConfigError> {
    let refuse = |message: String| Err(ConfigError::new(ConfigErrorKind::Shape, message));
    if state.config.location.is_managed() {
        return refuse("An administrator manages this file.".into());
    }
    match action {
        EntryAction::Register { servers } => {
            register::register(draft, servers.as_deref(), state, wrapping.proxy())
        }
        EntryAction::Unregister => undo::unregister(draft, state, wrapping.proxy()),
        EntryAction::AddMcp => mcp_entry::add(draft, wrapping.proxy()),
        EntryAction::RemoveMcp => mcp_entry::remove(draft),
        EntryAction::SetLogging { server, logging } => logging::set(draft, server, *logging),
        EntryAction::Add { name, .. } if draft.document.entry(name).is_some() => {
            refuse(format!("An entry is named \"{name}\" already."))
        }
        EntryAction::Add { name, command, args } => {
            let program =
                Program { command: command.clone(), args: args.clone(), ..Program::default() };
            draft.document = draft.document.with_entry(name, &program)?;
            draft.note_change(name);
            Ok(())
        }
    }
}

fn entry_plan(action: &EntryAction, change: &Change) -> EntryPlan {
    let draft = &change.draft;
    let moves_servers = matches!(action, EntryAction::Register { .. }) && !draft.servers.is_empty();
    EntryPlan {
        file: change.preview(),
        is_empty: change.is_empty,
        gateway_file: draft.gateway.as_ref().map(|gateway| gateway.path().clone()),
        copy: moves_servers.then(|| backup::moves_path(&draft.path)),
        skipped: draft.skipped.clone(),
        opt_in: draft.opt_in.clone(),
    }
}

impl EntryChange {
    fn refused(&self, error: ConfigError) -> Error {
        Error::Refused { path: absolute(&self.path), error }
    }
}

impl EntryAction {
    /// A change that takes Midwire out is allowed even if `wraps.json` is damaged or locked.
    fn direction(&self) -> WrapAction {
        match self {
            Self::Unregister | Self::RemoveMcp => WrapAction::Unwrap,
            _ => WrapAction::Wrap,
        }
    }
}
