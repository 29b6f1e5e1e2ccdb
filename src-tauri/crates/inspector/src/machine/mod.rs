//! Shows another machine in the window, through `midwire api` over `ssh`, `wsl` or `docker exec`.
//!
//! [`Machines`] sends each command to this machine's [`Inspector`] or to a `remote`, which keeps a
//! `connection` open and replaces one that is lost. What arrives is untrusted: it only ever
//! becomes an answer, an event, or the content of a file that the user named (`files`).
//!
//! Looking elsewhere decides nothing here. This machine's breakpoints stay on and its held
//! messages stay held, and [`MachineState::here`] keeps them in sight.

mod choices;
mod connection;
mod far_folder;
mod files;
mod incoming;
mod launch;
mod problem;
mod process;
mod remote;
mod ssh_config;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use midwire_home::Home;
use midwire_traffic::Failure;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use self::remote::{Notice, Remote};
pub use crate::api::machine::{
    LocalHolds, Machine, MachineChoices, MachineKind, MachineProblem, MachineState, MachineStatus,
};
use crate::{Event, Inspector};

const COUNT_HOLDS_EVERY: Duration = Duration::from_millis(100);

/// This machine, and the other one that the window may be showing.
pub struct Machines {
    home: Home,
    /// A failure to open is kept and answers every command, so the window can say what is wrong:
    /// a desktop launch has no terminal.
    local: OnceLock<Result<Inspector, Failure>>,
    selection: Mutex<Selection>,
    connections: AtomicU64,
    on_event: Box<dyn Fn(Event) + Send + Sync>,
}

#[derive(Default)]
struct Selection {
    shown: Option<Arc<Remote>>,
    /// It takes the place of the shown machine once it has answered.
    connecting: Option<Arc<Remote>>,
}

impl Machines {
    /// Returns at once, showing this machine. `on_event` gets the events of the machine shown.
    pub fn open(
        home: Home,
        sidecar: PathBuf,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let machines = Arc::new(Self {
            home: home.clone(),
            local: OnceLock::new(),
            selection: Mutex::default(),
            connections: AtomicU64::new(0),
            on_event: Box::new(on_event),
        });
        let (opening, (on_unseen, unseen)) = (Arc::clone(&machines), mpsc::sync_channel(1));
        thread::spawn(move || {
            let (watched, listening) = (Arc::downgrade(&opening), Arc::downgrade(&opening));
            let opened = Inspector::open(home, sidecar, move |event| match listening.upgrade() {
                Some(machines) if machines.shown().is_none() => (machines.on_event)(event),
                _ => _ = on_unseen.try_send(()),
            });
            let _ = opening.local.set(opened);
            drop(opening);
            announce_local_holds(&watched, &unseen);
        });
        machines
    }

    /// Runs a command on the machine shown.
    pub fn call(self: &Arc<Self>, command: &str, request: &Value) -> Result<Value, Failure> {
        match command {
            "machine_state" => Ok(json!(self.state())),
            "machine_choices" => Ok(json!(choices::list(&self.home))),
            "machine_connect" => Ok(json!(self.connect(Deserialize::deserialize(request)?)?)),
            "machine_cancel" => {
                self.cancel();
                Ok(Value::Null)
            }
            _ => match self.shown() {
                Some(remote) => remote.call(command, request),
                None => self.local()?.call(command, request),
            },
        }
    }

    /// Waits until it is open.
    pub fn local(&self) -> Result<&Inspector, Failure> {
        self.local.wait().as_ref().map_err(Clone::clone)
    }

    pub fn state(&self) -> MachineState {
        let connection = self.connections.load(Ordering::SeqCst);
        let Some(remote) = self.shown() else {
            return MachineState { connection, ..MachineState::default() };
        };
        let ((status, problem), machine) = (remote.status(), Some(remote.machine().clone()));
        MachineState { machine, status, problem, connection, here: self.local_holds() }
    }

    /// Of the window.
    pub fn title(&self) -> String {
        self.shown().map_or("Midwire".into(), |remote| format!("Midwire: {}", remote.machine()))
    }

    /// Leaves the other machine on purpose, which has the effect of quitting the app there.
    pub fn leave(&self) {
        let Selection { shown, connecting } = std::mem::take(&mut *self.selection.lock());
        connecting.into_iter().chain(shown).for_each(|remote| remote.leave());
    }

    /// After a problem, the window shows what it showed before.
    fn connect(
        self: &Arc<Self>,
        machine: Option<Machine>,
    ) -> Result<Option<MachineProblem>, Failure> {
        let Some(machine) = machine else {
            self.leave();
            self.announce_connection();
            return Ok(None);
        };
        if !launch::is_valid(&machine) {
            return Ok(Some(problem::bad_name(machine.kind)));
        }
        // A second connection to it would end with a goodbye that releases its held messages.
        if let Some(remote) = self.shown().filter(|remote| *remote.machine() == machine) {
            self.end_attempt();
            return remote.retry();
        }

        let listening = Arc::downgrade(self);
        // Locked first, so that no attempt runs that a cancel would miss.
        let mut selection = self.selection.lock();
        let remote = Remote::start(machine, move |remote, notice| {
            if let Some(machines) = listening.upgrade() {
                machines.pass_on(remote, notice);
            }
        });
        let replaced = selection.connecting.replace(Arc::clone(&remote));
        drop(selection);
        if let Some(replaced) = replaced {
            replaced.leave();
        }
        let problem = remote.first_attempt();

        let mut selection = self.selection.lock();
        if selection.connecting.take_if(|wanted| Arc::ptr_eq(wanted, &remote)).is_none() {
            return Err(problem::cancelled());
        }
        if problem.is_some() {
            drop(selection);
            remote.leave();
            return Ok(problem);
        }
        let earlier = selection.shown.replace(Arc::clone(&remote));
        drop(selection);
        // The connection is of use even where the list of recent ones cannot be written.
        if let Err(error) = choices::remember(&self.home, remote.machine()) {
            tracing::warn!(%error, "cannot save the list of recent machines");
        }
        self.announce_connection();
        if let Some(earlier) = earlier {
            earlier.leave();
        }
        Ok(None)
    }

    fn cancel(&self) {
        if let Some(shown) = self.shown() {
            shown.cancel_retry();
        }
        self.end_attempt();
    }

    fn end_attempt(&self) {
        let attempt = self.selection.lock().connecting.take();
        if let Some(attempt) = attempt {
            attempt.leave();
        }
    }

    fn shown(&self) -> Option<Arc<Remote>> {
        self.selection.lock().shown.clone()
    }

    fn pass_on(&self, from: &Remote, notice: Notice) {
        if self.shown().is_some_and(|shown| std::ptr::eq(Arc::as_ptr(&shown), from)) {
            match notice {
                Notice::Event(event) => (self.on_event)(event),
                Notice::Connected => self.announce_connection(),
                Notice::Disconnected => (self.on_event)(Event::Machine),
            }
        }
    }

    fn announce_connection(&self) {
        self.connections.fetch_add(1, Ordering::SeqCst);
        (self.on_event)(Event::Machine);
    }

    fn local_holds(&self) -> LocalHolds {
        let local = self.local.get().and_then(|local| local.as_ref().ok());
        local.map(LocalHolds::of).unwrap_or_default()
    }
}

/// Tells the window when what is held here changes while it looks elsewhere.
fn announce_local_holds(machines: &Weak<Machines>, changes: &Receiver<()>) {
    let mut announced = None;
    while let Some(machines) = changes.recv().ok().and_then(|()| machines.upgrade()) {
        let MachineState { connection, here, .. } = machines.state();
        if announced.replace((connection, here)) != Some((connection, here)) {
            (machines.on_event)(Event::Machine);
        }
        drop(machines);
        thread::sleep(COUNT_HOLDS_EVERY);
    }
}
