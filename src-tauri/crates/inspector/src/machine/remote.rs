//! Another machine: a thread that connects to it, and connects again when the connection is lost.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use midwire_traffic::{Failure, FailureCode};
use parking_lot::{Condvar, Mutex};
use serde_json::Value;

use super::connection::MachineConnection;
use super::files::Files;
use super::launch::{self, Start};
use super::{Machine, MachineProblem, MachineStatus, problem};
use crate::Event;

/// Seconds before each attempt. They are short for as long as the far side keeps its held messages.
const DELAYS: [u64; 10] = [0, 1, 2, 3, 4, 5, 5, 5, 10, 15];
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// A connection that ends sooner does not shorten the delay.
const STABLE_AFTER: Duration = Duration::from_secs(30);

pub enum Notice {
    Event(Event),
    Connected,
    Disconnected,
}

pub struct Remote {
    machine: Machine,
    files: Files,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Set as soon as its program runs, so that leaving can end it.
    connection: Option<Arc<MachineConnection>>,
    /// None while it is connected, and during the first attempt.
    problem: Option<MachineProblem>,
    finished_attempts: u64,
    cancellations: u64,
    is_retry_due: bool,
    has_left: bool,
}

impl Remote {
    pub fn start(machine: Machine, notify: impl Fn(&Self, Notice) + Send + 'static) -> Arc<Self> {
        let (state, changed) = (Mutex::default(), Condvar::new());
        let remote = Arc::new(Self { machine, files: Files::default(), state, changed });
        let running = Arc::clone(&remote);
        thread::spawn(move || running.stay_connected(|notice| notify(&running, notice)));
        remote
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn status(&self) -> (MachineStatus, Option<MachineProblem>) {
        let problem = self.state.lock().problem.clone();
        let status = match &problem {
            None => MachineStatus::Connected,
            Some(problem) if problem.needs_user => MachineStatus::Failed,
            Some(_) => MachineStatus::Reconnecting,
        };
        (status, problem)
    }

    /// Waits for its end.
    pub fn first_attempt(&self) -> Option<MachineProblem> {
        let mut state = self.state.lock();
        self.changed
            .wait_while(&mut state, |state| state.finished_attempts == 0 && !state.has_left);
        state.problem.clone()
    }

    /// Unless it is connected, tries at once and waits for the outcome.
    pub fn retry(&self) -> Result<Option<MachineProblem>, Failure> {
        let mut state = self.state.lock();
        if state.problem.is_none() {
            return Ok(None);
        }
        let State { finished_attempts, cancellations, .. } = *state;
        let is_unfinished = |state: &State| state.finished_attempts == finished_attempts;
        state.is_retry_due = true;
        self.changed.notify_all();
        self.changed.wait_while(&mut state, |state| {
            is_unfinished(state) && state.cancellations == cancellations && !state.has_left
        });
        if is_unfinished(&state) { Err(problem::cancelled()) } else { Ok(state.problem.clone()) }
    }

    /// Ends the wait of [`Self::retry`]. The attempt goes on, as held messages depend on it.
    pub fn cancel_retry(&self) {
        self.state.lock().cancellations += 1;
        self.changed.notify_all();
    }

    /// A command is sent once or not at all. None waits for a later connection.
    pub fn call(&self, command: &str, request: &Value) -> Result<Value, Failure> {
        let name = &self.machine.name;
        let connection = {
            let state = self.state.lock();
            state.connection.clone().filter(|_| state.problem.is_none())
        };
        let connection = connection.ok_or_else(|| {
            Failure::new(FailureCode::Io, format!("Not connected to {name}. Nothing was sent."))
        })?;
        self.files.call(&connection, command, request)
    }

    pub fn leave(&self) {
        let connection = {
            let mut state = self.state.lock();
            state.has_left = true;
            state.connection.take()
        };
        self.changed.notify_all();
        if let Some(connection) = connection {
            connection.leave();
        }
        self.files.wait_for_cleanup();
    }

    fn stay_connected(&self, notify: impl Fn(Notice)) {
        let (mut delays, mut was_connected) = (DELAYS.into_iter(), false);
        loop {
            let problem = match self.connect() {
                Ok(connection) => {
                    was_connected = true;
                    self.finish_attempt(None);
                    notify(Notice::Connected);
                    let since = Instant::now();
                    let problem = connection.watch(|event| notify(Notice::Event(event)));
                    if since.elapsed() > STABLE_AFTER {
                        delays = DELAYS.into_iter();
                    }
                    self.state.lock().problem = Some(problem.clone());
                    problem
                }
                Err(problem) => {
                    self.finish_attempt(Some(problem.clone()));
                    problem
                }
            };
            tracing::warn!(was_connected, "no connection to the machine");
            notify(Notice::Disconnected);

            let mut state = self.state.lock();
            let waits = |state: &mut State| !state.is_retry_due && !state.has_left;
            // Repeating a refused login could get the user locked out. After a failed first
            // attempt, the window leaves.
            if problem.needs_user || !was_connected {
                self.changed.wait_while(&mut state, waits);
            } else {
                let delay = delays.next().map_or(LONGEST_DELAY, Duration::from_secs);
                self.changed.wait_while_for(&mut state, waits, delay);
            }
            if state.has_left {
                return;
            }
        }
    }

    fn finish_attempt(&self, problem: Option<MachineProblem>) {
        let mut state = self.state.lock();
        state.problem = problem;
        state.finished_attempts += 1;
        state.is_retry_due = false;
        self.changed.notify_all();
    }

    fn connect(&self) -> Result<Arc<MachineConnection>, MachineProblem> {
        let searching = self.launch(Start::Search)?;
        match searching.say_hello() {
            Ok(()) => Ok(searching),
            Err(problem) if problem::is_not_found(searching.exit_status(), &problem.output) => {
                let direct = self.launch(Start::Direct)?;
                direct.say_hello().map(|()| direct)
            }
            Err(problem) => Err(problem),
        }
    }

    fn launch(&self, start: Start) -> Result<Arc<MachineConnection>, MachineProblem> {
        let mut command = launch::api(&self.machine, start);
        let mut state = self.state.lock();
        if state.has_left {
            return Err(problem::lost(&self.machine));
        }
        let connection = MachineConnection::start(self.machine.clone(), &mut command)
            .map_err(|error| problem::not_started(self.machine.kind, &error))?;
        Ok(Arc::clone(state.connection.insert(Arc::new(connection))))
    }
}
