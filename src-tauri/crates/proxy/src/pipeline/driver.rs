//! Runs the interceptor: gives it a lock, the time and the facts that it asks for, and carries out
//! what it decides.
//!
//! Under the lock, the only I/O is appending to the log, which keeps records in the order of the
//! decisions. Files are read, and peers are written to, without it. So a peer that does not read
//! blocks one direction, and never a controller.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::time::SystemTime;
use std::{env, io, process, thread};

use midwire_capture::{Body, Limits, SessionId, SessionLock, Start, now};
use midwire_editors::ToolRules;
use midwire_home::Home;
use midwire_protocol::Direction::{self, ToClient, ToServer};
use midwire_protocol::{Json, MILLISECOND, Message, Micros};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::channel::Channels;
use super::files::{Notice, SessionFiles};
use super::interceptor::{HoldRecord, Interceptor, Output, ProcessRequest};
use super::session::{Facts, Need, Session};
use crate::control::Apps;
use crate::drift::DriftWatch;
use crate::lines::Lines;
use crate::on_demand::Cache;
use crate::recorder::Recorder;
use crate::server_state::ServerState;
use crate::threads::spawn;

/// Files edited by hand are looked at with the traffic, so that an idle proxy needs no timer.
const REFRESH_INTERVAL: Micros = 500 * MILLISECOND;

pub struct Driver {
    interceptor: Mutex<Interceptor>,
    /// A hold or a restart may have ended.
    changed: Condvar,
    pub channels: Channels,
    pub recorder: Arc<Recorder>,
    /// `None` without a home.
    pub files: Option<SessionFiles>,
    /// The session is one call of an agent's hook.
    pub is_hook: bool,
    drift: DriftWatch,
    pub limits: Limits,
    pub notice: Notice,
    /// Set by the owner of a server's process.
    pub request_process: OnceLock<Box<dyn Fn(ProcessRequest) + Send + Sync>>,
    refreshed_at: AtomicI64,
    /// Apps whose exit or reconnection a thread waits for.
    awaited_apps: Mutex<BTreeSet<SessionId>>,
}

impl Driver {
    pub fn new(
        start: Start,
        limits: Limits,
        recorder: Arc<Recorder>,
        files: Option<SessionFiles>,
        drift: DriftWatch,
        notice: Notice,
    ) -> Arc<Self> {
        let user_home = env::home_dir().map(|home| home.to_string_lossy().into());
        let id = files.as_ref().map(|files| files.session().clone());
        let is_hook = start.hooks;
        let session = Session::new(id, start, limits.line, user_home);
        Arc::new(Self {
            interceptor: Mutex::new(Interceptor::new(session, process::id())),
            changed: Condvar::new(),
            channels: Channels::new(|direction| {
                recorder.tap(Lines::messages(direction, limits.line))
            }),
            recorder,
            files,
            is_hook,
            drift,
            limits,
            notice,
            request_process: OnceLock::new(),
            refreshed_at: now().into(),
            awaited_apps: Mutex::default(),
        })
    }

    /// Looks at the interceptor. Inputs go through [`Self::step`] or [`Self::run`].
    pub fn read<T>(&self, look: impl FnOnce(&Interceptor) -> T) -> T {
        look(&self.interceptor.lock())
    }

    pub fn wait_while(&self, must_wait: impl Fn(&Interceptor) -> bool) {
        self.changed.wait_while(&mut self.interceptor.lock(), |interceptor| must_wait(interceptor));
    }

    pub fn await_restart(&self) {
        self.wait_while(|interceptor| interceptor.is_restarting);
    }

    /// Gives the interceptor an input that needs only the time, and has its lines delivered.
    pub fn run<T>(self: &Arc<Self>, input: impl FnOnce(&mut Interceptor, Micros) -> T) -> T {
        let mut interceptor = self.lock_for_input();
        let value = input(&mut interceptor, now());
        self.carry_out(&mut interceptor);
        self.unlock(interceptor);
        let _ = self.flush(None);
        value
    }

    /// Gives it an input once a server is there to send to, and has its lines delivered.
    pub fn run_after_restart<T>(
        self: &Arc<Self>,
        input: impl FnMut(&mut Interceptor, &Facts) -> Result<T, Need>,
    ) -> T {
        let value = self.step_after(|interceptor| interceptor.is_restarting, input);
        let _ = self.flush(None);
        value
    }

    /// Gives it an input. What it sends is recorded and queued, for the caller to [`Self::flush`].
    pub fn step<T>(
        self: &Arc<Self>,
        input: impl FnMut(&mut Interceptor, &Facts) -> Result<T, Need>,
    ) -> T {
        self.step_after(|_| false, input)
    }

    /// [`Self::step`], once `must_wait` is false.
    pub fn step_after<T>(
        self: &Arc<Self>,
        must_wait: impl Fn(&Interceptor) -> bool,
        input: impl FnMut(&mut Interceptor, &Facts) -> Result<T, Need>,
    ) -> T {
        let mut interceptor = self.lock_for_input();
        let value = self.supply_facts(&mut interceptor, must_wait, input);
        self.unlock(interceptor);
        value
    }

    fn lock_for_input(&self) -> MutexGuard<'_, Interceptor> {
        // A hook that waits while Midwire is removed must not bring the home back with its release.
        if self.is_hook && self.files.as_ref().is_some_and(|files| !files.home.root().is_dir()) {
            self.recorder.finish(None);
        }
        self.interceptor.lock()
    }

    /// Repeats `input` until it has every fact that it needs.
    fn supply_facts<T>(
        self: &Arc<Self>,
        interceptor: &mut MutexGuard<Interceptor>,
        must_wait: impl Fn(&Interceptor) -> bool,
        mut input: impl FnMut(&mut Interceptor, &Facts) -> Result<T, Need>,
    ) -> T {
        let mut facts = Facts::default();
        loop {
            while must_wait(interceptor) {
                self.changed.wait(interceptor);
                facts = Facts::default();
            }
            facts.now = now();
            let outcome = input(interceptor, &facts);
            self.carry_out(interceptor);
            match outcome {
                Ok(value) => return value,
                Err(need) => MutexGuard::unlocked(interceptor, || self.look_up(need, &mut facts)),
            }
        }
    }

    fn look_up(&self, need: Need, facts: &mut Facts) {
        let files = self.files.as_ref();
        match need {
            Need::OpenApps => {
                facts.apps = Some(files.map(|files| Apps::read(&files.home)).unwrap_or_default());
            }
            Need::OtherNotes => {
                facts.other_notes = Some(files.map_or_else(Vec::new, SessionFiles::other_notes));
            }
            Need::Subscriptions => {
                let open = self.recorder.server_state(ServerState::unanswered).into_iter();
                facts.subscriptions = Some(open.filter_map(|open| open.subscription).collect());
            }
            Need::EditorRules { client, server } => {
                let rules = files.and_then(|files| files.editor_rules(client, &server));
                facts.editor_rules = Some(rules.unwrap_or_else(ToolRules::unknown));
            }
            Need::Drift(tool) => {
                let is_drifted = self.drift.is_drifted(&tool);
                facts.drift.push((tool, is_drifted));
            }
        }
    }

    fn unlock(self: &Arc<Self>, mut interceptor: MutexGuard<Interceptor>) {
        while interceptor.standby.has_due_lines() {
            self.supply_facts(&mut interceptor, |_| false, Interceptor::take_due_lines);
        }
        if interceptor.holds.has_unrecorded() {
            self.supply_facts(
                &mut interceptor,
                |_| false,
                |interceptor, facts| interceptor.releases().release_unrecorded(facts),
            );
        }
        drop(interceptor);
        self.changed.notify_all();
    }

    fn carry_out(self: &Arc<Self>, interceptor: &mut Interceptor) {
        if let Some(cache) = self.recorder.cache.get() {
            cache.switch(interceptor.session().options.on_demand);
        }
        if let Some(request_process) = self.request_process.get()
            && interceptor.take_watch_change()
        {
            let path = interceptor.session().options.watch.clone();
            request_process(ProcessRequest::Watch(path, SystemTime::now()));
        }
        self.channels.set_gates(interceptor.update_gates(), || {
            for output in interceptor.take_outputs() {
                self.perform(output, interceptor);
            }
        });
    }

    fn perform(self: &Arc<Self>, output: Output, interceptor: &mut Interceptor) {
        let lines = |direction| Lines::messages(direction, self.limits.line);
        match output {
            Output::Record(direction, line, handling) => {
                self.recorder.append(&[lines(direction).frame_or_line(&line).handled(handling)]);
            }
            Output::RecordHold(number, direction, line, handling) => {
                let body = lines(direction).frame_or_line(&line).handled(Some(handling));
                let log = self.recorder.append_findable(body);
                interceptor
                    .holds
                    .set_record(number, log.map(|log| HoldRecord { log, time: now() }));
            }
            Output::RecordRelease(release) => self.recorder.append(&[Body::Release(release)]),
            Output::Send(direction, line) => self.channels.get(direction).queue.push(line),
            // Nobody waits for a call that was given up on.
            Output::Reply(waiter, reply) => _ = waiter.send(reply),
            Output::Discovery { request, reply } => {
                let parse = |text| Message::parse(Json::new(text));
                if let (Some(request), Some(reply)) = (parse(&request), parse(&reply)) {
                    self.drift.observe(&request, &reply);
                }
            }
            Output::ListingFailed => self.drift.note_failed_listing(),
            Output::Process(request) => {
                if let Some(request_process) = self.request_process.get() {
                    request_process(request);
                }
            }
            Output::ShareNotes(changes) => {
                if let Some(files) = &self.files {
                    files.share_notes(changes);
                }
            }
            Output::AwaitApp(app) => self.reload_after(app, SessionLock::wait_for_release),
            Output::AwaitReturn(app, left) => {
                self.reload_after(app, move |_, _| thread::sleep(left));
            }
            Output::StartTimer(hold) => self.expire_later(hold),
            Output::StartDelay(hold, delay) => self.after("delay", delay, move |driver| {
                driver.run_after_restart(|interceptor, facts| {
                    interceptor.releases().end_delay(hold, facts)
                });
            }),
        }
    }

    /// Has what is queued written. `feeding` is the caller's own direction, whose error it gets.
    pub fn flush(self: &Arc<Self>, feeding: Option<Direction>) -> io::Result<()> {
        let mut outcome = Ok(());
        for direction in [ToServer, ToClient] {
            let channel = self.channels.get(direction);
            if feeding == Some(direction) {
                outcome = channel.flush();
            } else if channel.queue.has_pending() && feeding == Some(ToServer) {
                // As a server would, it stops reading from a client that does not read.
                let _ = channel.flush();
            } else if channel.queue.has_pending() {
                let driver = Arc::clone(self);
                // The direction's own thread notices a receiver that is gone.
                self.spawn("flush", move || _ = driver.channels.get(direction).flush());
            }
        }
        outcome
    }

    /// Reads all config again, and ends the holds that waited for something that is gone.
    pub fn reload(self: &Arc<Self>) {
        let Some(files) = &self.files else { return };
        self.await_restart();
        files.reload(|config, apps| {
            self.run_after_restart(|interceptor, facts| interceptor.reload(config, facts));
            self.step(|interceptor, facts| interceptor.releases().await_apps(&apps, facts));
        });
    }

    /// Reads the rules and the settings again, if their files have changed.
    pub fn refresh_config(self: &Arc<Self>) {
        if let Some(files) = &self.files {
            files.refresh(|config| {
                self.step(|interceptor, facts| interceptor.configure(config, facts));
                let _ = self.flush(None);
            });
        }
    }

    pub fn refresh_config_if_due(self: &Arc<Self>) {
        let (now, last) = (now(), self.refreshed_at.load(Ordering::Relaxed));
        if now.abs_diff(last) >= REFRESH_INTERVAL.unsigned_abs() {
            self.refreshed_at.store(now, Ordering::Relaxed);
            self.refresh_config();
        }
    }

    /// Records the holds again whose log was deleted.
    pub fn record_lost_holds(self: &Arc<Self>) {
        let mut lost = self.read(|interceptor| interceptor.holds.records());
        lost.retain(|(_, record)| !record.log.exists());
        self.run_after_restart(|interceptor, _| {
            interceptor.releases().record_again(&lost);
            Ok(())
        });
    }

    /// Ends all waiting, and returns when the work in the background is done.
    pub fn close(&self) {
        self.interceptor.lock().close();
        self.drift.finish();
        self.recorder.cache.get().into_iter().for_each(Cache::finish);
        self.files.iter().for_each(SessionFiles::finish);
        self.changed.notify_all();
    }

    /// Reloads when `wait` returns, so that an app's breakpoints end however the app does.
    fn reload_after(
        self: &Arc<Self>,
        app: SessionId,
        wait: impl FnOnce(&Home, &SessionId) + Send + 'static,
    ) {
        let Some(files) = &self.files else { return };
        if !self.awaited_apps.lock().insert(app.clone()) {
            return;
        }
        let (home, driver) = (files.home.clone(), Arc::downgrade(self));
        self.spawn("await app", move || {
            wait(&home, &app);
            if let Some(driver) = driver.upgrade() {
                // A line that is held for this app after the reload needs a wait of its own.
                driver.awaited_apps.lock().remove(&app);
                driver.reload();
            }
        });
    }

    fn expire_later(self: &Arc<Self>, hold: u64) {
        self.after("confirmation", self.limits.confirmation, move |driver| {
            driver.run(|interceptor, now| interceptor.releases().expire(hold, now));
        });
    }

    fn after(
        self: &Arc<Self>,
        name: &str,
        wait: Duration,
        work: impl FnOnce(&Arc<Self>) + Send + 'static,
    ) {
        let driver = Arc::downgrade(self);
        self.spawn(name, move || {
            thread::sleep(wait);
            if let Some(driver) = driver.upgrade() {
                work(&driver);
            }
        });
    }

    fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) {
        if let Err(error) = spawn(name, work) {
            (self.notice)(format!("held messages may be delayed: cannot start a thread: {error}"));
        }
    }
}
