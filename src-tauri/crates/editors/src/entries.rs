//! Changes to one config other than wrapping: planned, previewed, then applied.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::apply::{self, Books, Rewrite};
use crate::config::Config;
use crate::discovery::Location;
use crate::document::Document;
use crate::gateway::file::{GatewayFile, install_gateway_file, own_path};
use crate::gateway::{register, undo};
use crate::ledger::{Ledger, Move};
use crate::lock::EditorLock;
use crate::splice::LaunchText;
use crate::table::Program;
use crate::view::{
    ConfigFault, ConfigFaultKind, ConfigNotice, ConfigNoticeKind, EntryAction, EntryChange,
    EntryPlan, FilePlan, RecordDepth, SkippedServer, WrapAction,
};
use crate::{Error, Wrapping, change, clients, diff, git, logging, mcp_entry};

/// A change as worked out in memory.
pub(crate) struct Draft {
    pub new: Document,
    /// The config was made by the change that is being undone.
    pub removes_file: bool,
    pub servers: Vec<String>,
    pub skipped: Vec<SkippedServer>,
    pub notices: Vec<ConfigNotice>,
    pub gateway: Option<GatewayFile>,
    pub booking: Booking,
}

/// What the ledger has to learn.
pub(crate) enum Booking {
    Nothing,
    Moved(Move),
    Undone,
    McpAdded(Move),
    McpRemoved,
    Rewrapped { name: String, from: LaunchText, to: LaunchText },
}

impl Draft {
    /// One that changes nothing yet.
    pub fn of(old: &Document) -> Result<Self, ConfigFault> {
        Ok(Self {
            new: old.with_text(&old.text)?,
            removes_file: false,
            servers: Vec::new(),
            skipped: Vec::new(),
            notices: Vec::new(),
            gateway: None,
            booking: Booking::Nothing,
        })
    }

    pub fn caution(&mut self, message: impl Into<String>) {
        self.notices.push(ConfigNotice::new(ConfigNoticeKind::Caution, message));
    }
}

impl Wrapping {
    /// Changes nothing.
    pub fn plan_entries(&self, change: &EntryChange) -> Result<EntryPlan, Error> {
        Ok(self.prepare(change, &self.ledger_for(change.action.direction())?)?.0)
    }

    /// Makes the change, if it is still the one that was previewed with `token`.
    pub fn apply_entries(&self, change: &EntryChange, token: &str) -> Result<EntryPlan, Error> {
        let (_lock, mut books) = self.open_books(change.action.direction())?;
        let location = self.location_of(change);
        let _editor_lock = EditorLock::take(&location.path, location.client)
            .map_err(|fault| Error::Refused { path: location.path.clone(), fault })?;
        let (plan, config, draft) = self.prepare(change, &books.ledger)?;
        let refused = |fault| Error::Refused { path: plan.file.path.clone(), fault };
        if plan.file.token != token {
            return Err(refused(apply::changed_since_preview()));
        }
        if !plan.file.hunks.is_empty() {
            write(&plan.file, &config, draft, &mut books).map_err(refused)?;
        }
        Ok(plan)
    }

    /// The config that a client's id stands for: one that exists, a global one first.
    /// None for a client that is not in the table.
    pub fn config_of(&self, client: &str, project: &Path) -> Option<PathBuf> {
        let mut paths = self.roots().configs_of(client, project);
        let place = paths.iter().position(|path| path.exists()).unwrap_or(0);
        (place < paths.len()).then(|| paths.swap_remove(place))
    }

    /// What starts the gateway on `file`, for a config that Midwire does not edit.
    pub fn gateway_program(&self, file: &Path, client: &str) -> Program {
        self.proxy().gateway(&file.to_string_lossy(), client)
    }

    /// Makes the program and the gateway file that a refusal's entry names, and returns the file.
    pub fn prepare_gateway_by_hand(&self, change: &EntryChange) -> Result<PathBuf, Error> {
        let location = self.location_of(change);
        let config = Config::read_or_begin(&location)
            .map_err(|fault| Error::Refused { path: location.path.clone(), fault })?;
        let file = own_path(&self.roots().home, config.document.client.id, &location.path);
        self.make_stable_copy()?;
        install_gateway_file(&file).map(|_| file)
    }

    /// Sets how a gateway file, or one of its upstreams, is logged. None leaves it to the default.
    pub fn set_gateway_logging(
        &self,
        path: &Path,
        upstream: Option<&str>,
        record: Option<RecordDepth>,
        redact_parameters: Option<bool>,
    ) -> Result<(), Error> {
        let _lock = self.lock()?;
        let file = GatewayFile::read(path)
            .and_then(|file| file.set_logging(upstream, record, redact_parameters).map(|()| file))
            .map_err(|fault| Error::Refused { path: path.into(), fault })?;
        file.save().map_err(|cause| Error::Io { verb: "write", path: path.into(), cause })
    }

    fn location_of(&self, change: &EntryChange) -> Location {
        let mut location = self.roots().locate(&change.path);
        location.client = location.client.or(change.client.as_deref().and_then(clients::by_id));
        location
    }

    fn prepare(
        &self,
        change: &EntryChange,
        ledger: &Ledger,
    ) -> Result<(EntryPlan, Config, Draft), Error> {
        let location = self.location_of(change);
        let refused = |fault| Error::Refused { path: location.path.clone(), fault };
        let config = Config::read_or_begin(&location).map_err(refused)?;
        let draft = self.draft(&config, &change.action, ledger).map_err(refused)?;

        let direction = change.action.direction();
        let mut hasher = DefaultHasher::new();
        let gateway = draft.gateway.as_ref().map(GatewayFile::content);
        (config.document.previewed(), draft.new.previewed(), gateway).hash(&mut hasher);
        let backup = change::backup_path(&location.path);
        let needs_backup = config.exists && direction == WrapAction::Wrap;
        let plan = EntryPlan {
            file: FilePlan {
                path: location.path.clone(),
                editor: config.document.client.editor(),
                servers: draft.servers.clone(),
                notices: [config.notices(direction), draft.notices.clone()].concat(),
                hunks: diff::hunks(&config.document, &draft.new),
                git_exclude: git::missing_exclude(&backup).filter(|_| needs_backup),
                backup: (needs_backup && !backup.is_file()).then_some(backup),
                token: format!("{:016x}", hasher.finish()),
            },
            gateway_file: draft.gateway.as_ref().map(|file| file.path.clone()),
            skipped: draft.skipped.clone(),
        };
        Ok((plan, config, draft))
    }

    fn draft(
        &self,
        config: &Config,
        action: &EntryAction,
        ledger: &Ledger,
    ) -> Result<Draft, ConfigFault> {
        let refuse = |message: String| Err(ConfigFault::new(ConfigFaultKind::Shape, message));
        if let Some(fault) = config.fault(action.direction()) {
            return Err(fault);
        }
        if config.location.is_managed() {
            return refuse("An administrator manages this file.".into());
        }
        let (home, old) = (&self.roots().home, &config.document);
        match action {
            EntryAction::Register { servers } => {
                register::draft(config, servers.as_deref(), home, self.proxy())
            }
            EntryAction::Unregister => {
                let known = ledger.file(&config.location.path);
                undo::draft(config, known.map_or(&[], |file| &file.moves), home)
            }
            EntryAction::AddMcp => mcp_entry::add(config, self.proxy()),
            EntryAction::RemoveMcp => {
                let known = ledger.file(&config.location.path);
                mcp_entry::remove(config, known.and_then(|file| file.mcp.as_ref()))
            }
            EntryAction::SetLogging { server, logging } => logging::draft(config, server, *logging),
            EntryAction::Add { name, .. } if old.entry(name).is_some() => {
                refuse(format!("An entry is named \"{name}\" already."))
            }
            EntryAction::Add { name, command, args } => {
                let program =
                    Program { command: command.clone(), args: args.clone(), ..Program::default() };
                let new = old.with_entry(name, &program)?;
                Ok(Draft { new, servers: vec![name.clone()], ..Draft::of(old)? })
            }
        }
    }
}

impl EntryAction {
    /// The way out asks less of the config and of Midwire's own folder than the way in.
    fn direction(&self) -> WrapAction {
        match self {
            Self::Unregister | Self::RemoveMcp => WrapAction::Unwrap,
            _ => WrapAction::Wrap,
        }
    }
}

/// A server is always written to its new file before it leaves the old one.
fn write(
    plan: &FilePlan,
    config: &Config,
    draft: Draft,
    books: &mut Books,
) -> Result<(), ConfigFault> {
    let Draft { new, removes_file, gateway, booking, .. } = draft;
    let removes_mcp = matches!(booking, Booking::McpRemoved);
    let is_undo = removes_mcp || matches!(booking, Booking::Undone);
    let old = &config.document;
    let rewrite = Rewrite {
        path: &plan.path,
        old: config.exists.then(|| old.content_with(&old.text)),
        new: new.content_with(&new.text),
        backup: plan.backup.as_ref(),
        git_exclude: plan.git_exclude.as_ref(),
    };
    rewrite.write(books, |books| {
        let record = books.ledger.file_mut(&plan.path);
        match booking {
            Booking::Undone | Booking::McpRemoved => return Ok(()),
            Booking::McpAdded(step) => record.mcp = Some(step),
            Booking::Nothing => {}
            Booking::Moved(step) => {
                if crate::gateway::registered_file(old).is_none() {
                    // Left by an interrupted run, or by a gateway that was taken out by hand.
                    record.moves.clear();
                }
                record.moves.push(step);
            }
            Booking::Rewrapped { name, from, to } => {
                if let Some(entry) = record.entries.get_mut(&name).filter(|it| it.wrapped == from) {
                    entry.wrapped = to;
                }
            }
        }
        if let Some(file) = &gateway {
            file.save().map_err(|error| apply::write_fault(&file.path, &error))?;
        }
        books.save()
    })?;

    // The config is whole again, so what cannot be tidied does no harm.
    if is_undo {
        if removes_file {
            fs::remove_file(&plan.path).ok();
        }
        if let Some(file) = gateway {
            if file.is_empty() { fs::remove_file(&file.path) } else { file.save() }.ok();
        }
        if books.is_writable {
            let record = books.ledger.file_mut(&plan.path);
            if removes_mcp {
                record.mcp = None;
            } else {
                record.moves.clear();
            }
            books.save().ok();
        }
    }
    Ok(())
}
