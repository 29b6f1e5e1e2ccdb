//! Inspecting configs, and wrapping and unwrapping their servers.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::apply::store::WrapStore;
use crate::apply::{hook_status, stable_copy};
use crate::catalog::UNKNOWN;
use crate::changes::change::Change;
use crate::changes::journal::{ChangedConfig, WrapJournal};
use crate::changes::{backup, gateway, mcp_entry, wrap};
use crate::model::config::Config;
use crate::model::discovery::{Location, Roots};
use crate::model::entry_details::EntryDetails;
use crate::model::entry_layout::EntryLayout;
use crate::model::environment::{self, Endpoint, Environment, ServerTrace};
use crate::model::invocation::Proxy;
use crate::model::mistakes;
use crate::paths::{absolute, distinct};
use crate::view::{
    ConfigError, ConfigFile, FilePlan, FileResult, Mistake, RefusedFile, ServerChoice, WrapAction,
    WrapPlan,
};

/// The program that wrapped entries are pointed at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProxyPath {
    /// A copy of the sidecar in the home folder.
    Stable,
    /// The sidecar where it is now.
    Local,
}

/// Inspects and changes one user's configs.
#[derive(Clone)]
pub struct Wrapping {
    roots: Roots,
    proxy: Proxy,
    /// What the stable copy is made from. None when entries point at the sidecar itself.
    stable_source: Option<PathBuf>,
}

impl Wrapping {
    /// `sidecar` is this build's `midwire` program. Nothing is read or written yet.
    pub fn new(roots: Roots, sidecar: &Path, proxy_path: ProxyPath) -> Result<Self, Error> {
        let unicode = |path: PathBuf| {
            path.into_os_string().into_string().map_err(|path| Error::NotUnicode(path.into()))
        };
        let (program, stable_source) = match proxy_path {
            ProxyPath::Stable => (stable_copy::path_in(&roots.home), Some(sidecar.to_owned())),
            ProxyPath::Local => (absolute(sidecar), None),
        };
        let home = (!roots.home_is_default).then(|| unicode(roots.home.clone())).transpose()?;
        Ok(Self { roots, proxy: Proxy { program: unicode(program)?, home }, stable_source })
    }

    /// The same, for a user who also works in these folders.
    #[must_use]
    pub fn with_projects(&self, folders: Vec<PathBuf>) -> Self {
        let mut wider = self.clone();
        wider.roots.projects.extend(folders);
        wider
    }

    pub fn roots(&self) -> &Roots {
        &self.roots
    }

    /// The files in any folder that were wrapped and still exist.
    pub fn wrapped_files(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(WrapJournal::load(&self.roots.home)?
            .wrapped_files()
            .filter(|path| path.exists())
            .collect())
    }

    /// Fails when `wraps.json` is damaged or from a later release.
    pub fn changed_configs(&self) -> Result<Vec<ChangedConfig>, Error> {
        Ok(WrapJournal::load(&self.roots.home)?.changed_configs())
    }

    /// Reads each file, once however many of the paths lead to it.
    pub fn inspect(&self, paths: &[PathBuf]) -> Vec<ConfigFile> {
        let read = |path: &PathBuf| describe(self.roots.locate(path), &self.proxy);
        distinct(paths).into_iter().map(read).collect()
    }

    /// How each entry of a config is written. Empty for a file that cannot be read.
    pub fn entry_layouts(&self, path: &Path) -> Vec<EntryLayout> {
        let config = Config::read(&self.roots.locate(path));
        config.map(|config| EntryLayout::of_entries(&config.document)).unwrap_or_default()
    }

    pub fn entry_details(&self, path: &Path) -> EntryDetails {
        EntryDetails::of(Config::read(&self.roots.locate(path)).ok())
    }

    /// The errors in how a config's entries are written. Empty for a file that cannot be read.
    pub fn mistakes(&self, path: &Path) -> Vec<Mistake> {
        let config = Config::read(&self.roots.locate(path));
        config.map(|config| mistakes::in_document(&config.document)).unwrap_or_default()
    }

    /// The `env` of the one entry in these files that stands for a recorded server.
    pub fn environment(&self, paths: &[PathBuf], trace: &ServerTrace) -> Option<Environment> {
        environment::find(&self.roots, &self.readable(paths), trace)
    }

    /// The URL and headers of the one entry in these files that stands for a recorded server.
    pub fn endpoint(&self, paths: &[PathBuf], trace: &ServerTrace) -> Option<Endpoint> {
        environment::endpoint(&self.roots, &self.readable(paths), trace)
    }

    /// The name, URL and headers of each HTTP server that the plan of a wrap takes from the editor.
    pub fn endpoints(&self, plan: &FilePlan) -> Vec<(String, Endpoint)> {
        let config = Config::read(&self.roots.locate(&plan.path));
        config.map(|config| environment::endpoints(&config, &plan.servers)).unwrap_or_default()
    }

    /// Changes nothing.
    pub fn plan(&self, action: WrapAction, choices: &[ServerChoice]) -> Result<WrapPlan, Error> {
        let journal = self.journal_for(action)?;
        let (mut files, mut refused) = (Vec::new(), Vec::new());
        for ServerChoice { path, servers } in choices {
            let location = self.roots.locate(path);
            match self.prepare_wrap(action, &location, servers, &journal) {
                Ok(change) => files.extend(change.as_ref().map(Change::preview)),
                Err(error) => refused.push(RefusedFile { path: location.path, error }),
            }
        }
        Ok(WrapPlan { action, proxy: self.proxy.program.clone().into(), files, refused })
    }

    /// Makes exactly the previewed changes. A file that fails stops no other.
    pub fn apply(&self, plan: &WrapPlan) -> Result<Vec<FileResult>, Error> {
        if plan.files.is_empty() {
            return Ok(Vec::new());
        }
        let (_lock, mut store) = self.open_store(plan.action)?;
        let results = plan.files.iter().map(|file| {
            self.apply_to(plan.action, file, &mut store).unwrap_or_else(|error| FileResult {
                path: file.path.clone(),
                editor: file.editor.clone(),
                servers: Vec::new(),
                backup: None,
                error: Some(error),
            })
        });
        Ok(results.collect())
    }

    /// Brings the stable copy up to this build, or back, if configs may point at it.
    pub fn refresh_stable_copy(&self) -> Result<(), Error> {
        let is_in_use = stable_copy::path_in(&self.roots.home).exists()
            || self.wrapped_files().is_ok_and(|files| !files.is_empty())
            || hook_status::are_any_installed(self);
        if !is_in_use {
            return Ok(());
        }
        self.make_stable_copy()?;
        self.save_moves_beside_configs()
    }

    /// The journal may know moves of which there is no copy outside the home folder.
    fn save_moves_beside_configs(&self) -> Result<(), Error> {
        let _lock = self.lock()?;
        for record in WrapJournal::load(&self.roots.home).unwrap_or_default().files() {
            let copy = backup::moves_path(&record.path);
            if record.path.exists() && !copy.exists() {
                backup::save_moves(&record.path, &record.moves).map_err(|cause| Error::Io {
                    verb: "write",
                    path: copy,
                    cause,
                })?;
            }
        }
        Ok(())
    }

    /// Makes the stable copy again. The caller holds the lock.
    pub(crate) fn restore_stable_copy(&self) -> Result<(), Error> {
        let is_missing = !stable_copy::path_in(&self.roots.home).exists();
        let sidecar = self.stable_source.as_ref().filter(|_| is_missing);
        sidecar.map_or(Ok(()), |sidecar| stable_copy::refresh(&self.roots.home, sidecar))
    }

    /// For entries that the user writes, which need the stable copy too.
    pub fn make_stable_copy(&self) -> Result<(), Error> {
        let Some(sidecar) = &self.stable_source else { return Ok(()) };
        let _lock = self.lock()?;
        stable_copy::refresh(&self.roots.home, sidecar)
    }

    fn readable(&self, paths: &[PathBuf]) -> Vec<Config> {
        let read = |path: &PathBuf| Config::read(&self.roots.locate(path)).ok();
        distinct(paths).into_iter().filter_map(read).collect()
    }

    fn prepare_wrap(
        &self,
        action: WrapAction,
        location: &Location,
        servers: &[String],
        journal: &WrapJournal,
    ) -> Result<Option<Change>, ConfigError> {
        let config = Config::read(location)?;
        let draft = wrap::draft(action, &config, servers, &self.proxy, journal)?;
        Ok(draft.map(|draft| Change::new(config, draft)))
    }

    fn apply_to(
        &self,
        action: WrapAction,
        file: &FilePlan,
        store: &mut WrapStore,
    ) -> Result<FileResult, ConfigError> {
        let location = self.roots.locate(&file.path);
        let prepare =
            |journal: &WrapJournal| self.prepare_wrap(action, &location, &file.servers, journal);
        let Change { draft, backup, .. } = store.apply(&location, &file.token, prepare)?;
        let config = Config::of(location.clone(), draft.document);
        let changed = draft.servers.iter().filter_map(|name| config.document.entry(name));
        Ok(FileResult {
            path: location.path,
            editor: config.document.client.editor(),
            servers: changed.map(|entry| config.server(entry, &self.proxy)).collect(),
            backup: backup.path,
            error: None,
        })
    }

    pub(crate) fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    pub(crate) fn journal_for(&self, action: WrapAction) -> Result<WrapJournal, Error> {
        match action {
            WrapAction::Wrap => WrapJournal::load(&self.roots.home),
            WrapAction::Unwrap => Ok(WrapJournal::load(&self.roots.home).unwrap_or_default()),
        }
    }

    /// Takes the lock. For a wrap, it also makes the stable copy.
    pub(crate) fn open_store(
        &self,
        action: WrapAction,
    ) -> Result<(Option<File>, WrapStore), Error> {
        let home = self.roots.home.clone();
        let opened = self.lock().and_then(|lock| Ok((lock, WrapJournal::load(&home)?)));
        let (lock, journal) = match (opened, action) {
            (Ok((lock, journal)), _) => (Some(lock), journal),
            (Err(error), WrapAction::Wrap) => return Err(error),
            // Unwrapping must not depend on the state of Midwire's own folder.
            (Err(_), WrapAction::Unwrap) => (None, WrapJournal::load(&home).unwrap_or_default()),
        };
        if let (WrapAction::Wrap, Some(sidecar)) = (action, &self.stable_source) {
            stable_copy::refresh(&home, sidecar)?;
        }
        let store = WrapStore { home, journal, is_writable: lock.is_some() };
        Ok((lock, store))
    }

    /// Waits for the change that is under way, and keeps others off until the file is dropped.
    pub fn lock(&self) -> Result<File, Error> {
        let home = &self.roots.home;
        midwire_home::Home::at(home).lock("wraps").map_err(|cause| Error::Io {
            verb: "write to",
            path: home.clone(),
            cause,
        })
    }
}

fn describe(location: Location, proxy: &Proxy) -> ConfigFile {
    let read = Config::read(&location);
    let gateway = read.as_ref().ok().and_then(|config| gateway::registered_file(&config.document));
    let mcp_entry =
        read.as_ref().ok().and_then(|config| mcp_entry::find(&config.document)).map(Into::into);
    let (client, notices, error, servers) = match read {
        Ok(config) => (
            config.document.client,
            config.notices(WrapAction::Wrap),
            config.refusal(WrapAction::Wrap),
            config.document.entries.iter().map(|entry| config.server(entry, proxy)).collect(),
        ),
        Err(error) => (location.client.unwrap_or(UNKNOWN), Vec::new(), Some(error), Vec::new()),
    };
    ConfigFile {
        path: location.path,
        editor: client.editor(),
        scope: location.scope,
        notices,
        error,
        servers,
        gateway,
        mcp_entry,
    }
}
