//! The files that a session's stages depend on. None is read or written under the interceptor's lock.

mod config;
mod notes;
mod watched;

use std::sync::{Arc, OnceLock};

use midwire_capture::{SessionId, Start};
use midwire_editors::{Roots, ToolRules};
use midwire_home::Home;
use midwire_policy::filter::Flag;
use parking_lot::Mutex;

use self::config::ConfigFiles;
use self::notes::NoteFiles;
use super::interceptor::InterceptorConfig;
use super::session::{Attempts, NoteChanges, OtherNotes};
use super::stages::{Config, Stages};

/// Says something on stderr, without blocking.
pub type Notice = Arc<dyn Fn(String) + Send + Sync>;

pub struct SessionFiles {
    pub home: Home,
    pub session: SessionId,
    start: Start,
    /// Locked until what was read is applied, so that an older reading never replaces a newer one.
    config: Mutex<ConfigFiles>,
    /// Opened when a stage first asks about retries.
    notes: OnceLock<NoteFiles>,
    notice: Notice,
}

impl SessionFiles {
    pub fn new(home: Home, session: SessionId, start: Start, notice: Notice) -> Self {
        let config = Mutex::new(ConfigFiles::new(&home));
        Self { home, session, start, config, notes: OnceLock::new(), notice }
    }

    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// Reads breakpoints, rules and settings. `apply` also gets the apps that set the breakpoints.
    pub fn reload(&self, apply: impl FnOnce(&InterceptorConfig, Vec<SessionId>)) {
        let mut files = self.config.lock();
        files.reload(&self.home, &self.session, &self.start.name, &*self.notice);
        let breakpoints = files.config.breakpoints.iter();
        let apps = breakpoints.filter_map(|breakpoint| SessionId::parse(breakpoint.app.as_ref()?));
        apply(&self.for_interceptor(&files.config), apps.collect());
    }

    /// Calls `apply` if the rules or the settings have changed.
    pub fn refresh(&self, apply: impl FnOnce(&InterceptorConfig)) {
        let mut files = self.config.lock();
        if files.refresh(&self.home, &*self.notice) {
            apply(&self.for_interceptor(&files.config));
        }
    }

    /// It only hands them to another thread.
    pub fn share_notes(&self, changes: NoteChanges) {
        if let Some(files) = self.notes.get() {
            files.save_later(changes);
        }
    }

    pub fn other_notes(&self) -> Vec<OtherNotes> {
        self.notes.get().map(NoteFiles::of_others).unwrap_or_default()
    }

    pub fn editor_rules(&self, client: &str, server: &str) -> Option<ToolRules> {
        let roots = Roots::of_this_user(self.home.root(), self.home.is_default()).ok()?;
        Some(ToolRules::read(&roots, client, server))
    }

    /// Returns when the last notes are saved.
    pub fn finish(&self) {
        self.notes.get().into_iter().for_each(NoteFiles::finish);
    }

    fn for_interceptor(&self, config: &Config) -> InterceptorConfig {
        if self.start.hooks {
            return InterceptorConfig::of_hook(&config.rulebook);
        }
        let stages = Stages::new(config, &self.start.name);
        let attempts = stages.ask(Flag::Retry).then(|| self.no_attempts_yet()).flatten();
        InterceptorConfig { stages, attempts, options: config.options.clone() }
    }

    fn no_attempts_yet(&self) -> Option<Attempts> {
        if self.notes.get().is_none() {
            match NoteFiles::open(&self.home, &self.session, &self.start) {
                Ok(files) => _ = self.notes.set(files),
                Err(error) => (self.notice)(format!("retries are not guarded: {error}")),
            }
        }
        self.notes.get().map(|files| Attempts::new(files.secret.clone()))
    }
}
