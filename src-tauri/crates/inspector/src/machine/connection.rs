//! One run of `midwire api` on another machine.

use std::io::{self, Write};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use midwire_capture::SessionId;
use midwire_traffic::{Failure, FailureCode};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::incoming::{Answer, End, Incoming, PING_ID};
use super::process::{self, Tail};
use super::{Machine, MachineProblem, problem};
use crate::Event;
use crate::api::stdio::lines::{
    API_LEVEL, HelloReply, HelloRequest, MAX_REQUEST, PING_INTERVAL, Request, SILENCE_LIMIT,
};

/// Time for a login, or for a WSL distribution to boot.
const HELLO_TIMEOUT: Duration = Duration::from_secs(45);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(5);
const BETWEEN_EVENTS: Duration = Duration::from_millis(20);

/// By this name a new connection takes over the breakpoints and held messages of a lost one.
static WINDOW: LazyLock<SessionId> = LazyLock::new(|| SessionId::generate(midwire_capture::now()));

pub struct MachineConnection {
    machine: Machine,
    child: Mutex<Child>,
    /// To a thread that writes them, so that a far side that does not read blocks nobody. Without
    /// it, the program's input is closed.
    outgoing: Mutex<Option<Sender<Vec<u8>>>>,
    incoming: Arc<Incoming>,
    stderr: Tail,
    stderr_reader: JoinHandle<()>,
    is_greeted: AtomicBool,
    exit_status: OnceLock<Option<i32>>,
}

impl MachineConnection {
    /// `command` has all three streams piped.
    pub fn start(machine: Machine, command: &mut Command) -> io::Result<Self> {
        let mut child = command.spawn()?;
        let (Some(mut stdin), Some(stdout), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (outgoing, lines) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(&line)));
        let (incoming, stderr) = (Arc::new(Incoming::new()), Tail::default());
        let reading = Arc::clone(&incoming);
        thread::spawn(move || reading.read(stdout));
        Ok(Self {
            machine,
            child: Mutex::new(child),
            outgoing: Mutex::new(Some(outgoing)),
            incoming,
            stderr_reader: stderr.follow(errors),
            stderr,
            is_greeted: AtomicBool::new(false),
            exit_status: OnceLock::new(),
        })
    }

    /// Waits for a Midwire that this window can talk to. After a problem, the connection is closed.
    pub fn say_hello(&self) -> Result<(), MachineProblem> {
        let greeting = json!(HelloRequest { window: Some(WINDOW.to_string()) });
        let answers = self.send("hello", &greeting).map_err(|_| self.close(End::Closed))?;
        let hello = answers.recv_timeout(HELLO_TIMEOUT).map_err(|error| match error {
            RecvTimeoutError::Timeout => self.close(End::Silent),
            RecvTimeoutError::Disconnected => self.close(End::Closed),
        })?;
        let problem = match hello.map(HelloReply::deserialize) {
            Ok(Ok(hello)) if hello.level >= API_LEVEL => {
                self.is_greeted.store(true, Ordering::SeqCst);
                return Ok(());
            }
            Ok(Ok(_)) => problem::too_old(&self.machine),
            Ok(Err(_)) => problem::nonsense(&self.machine, "a greeting that is not Midwire's"),
            Err(failure) => problem::not_opened(&self.machine, &failure),
        };
        self.close(End::Closed);
        Err(problem)
    }

    pub fn call(&self, command: &str, request: &Value) -> Answer {
        self.send(command, request)?.recv().unwrap_or_else(|_| {
            let message = format!(
                "The connection to {} ended before it answered. The command may have run there, \
                 and is not sent again.",
                self.machine.name
            );
            Err(Failure::new(FailureCode::Io, message))
        })
    }

    /// Keeps up the heartbeat and passes on events, until the connection ends.
    pub fn watch(&self, on_event: impl Fn(Event)) -> MachineProblem {
        let mut next_ping = Instant::now();
        let end = loop {
            if next_ping <= Instant::now() {
                self.write(line(PING_ID, "ping", &Value::Null));
                next_ping = Instant::now() + PING_INTERVAL;
            }
            match self.incoming.events(next_ping.saturating_duration_since(Instant::now())) {
                Ok(_) if self.incoming.silence() > SILENCE_LIMIT => break End::Silent,
                Ok(events) => events.into_iter().for_each(&on_event),
                Err(end) => break end,
            }
            thread::sleep(BETWEEN_EVENTS);
        };
        self.close(end)
    }

    /// Says that this is no accident, and returns once the program has ended.
    pub fn leave(&self) {
        if !self.is_greeted.load(Ordering::SeqCst) {
            let _ = self.child.lock().kill();
        } else if let Ok(answers) = self.send("goodbye", &Value::Null) {
            let _ = answers.recv_timeout(GOODBYE_TIMEOUT);
        }
        self.close(End::Closed);
    }

    /// Once it is closed, and if the program exited by itself.
    pub fn exit_status(&self) -> Option<i32> {
        *self.exit_status.get()?
    }

    fn send(&self, command: &str, request: &Value) -> Result<Receiver<Answer>, Failure> {
        let unsent = |reason| {
            let message = format!("{} {reason}. Nothing was sent.", self.machine.name);
            Failure::new(FailureCode::Io, message)
        };
        let (id, answers) = self.incoming.expect().map_err(unsent)?;
        let line = line(id, command, request);
        if line.len() > MAX_REQUEST {
            self.incoming.forget(id);
            return Err(unsent("takes no request of this size"));
        }
        self.write(line);
        Ok(answers)
    }

    /// A failure to write shows as the end of the program's output, or as silence.
    fn write(&self, line: Vec<u8>) {
        if let Some(outgoing) = &*self.outgoing.lock() {
            let _ = outgoing.send(line);
        }
    }

    fn close(&self, end: End) -> MachineProblem {
        let end = self.incoming.end(end);
        let status = *self.exit_status.get_or_init(|| {
            let mut child = self.child.lock();
            if !matches!(end, End::Closed) {
                // First, so that no command that has just failed is still delivered.
                let _ = child.kill();
            }
            self.outgoing.lock().take();
            let status = process::end(&mut child);
            if status.is_some() {
                process::wait_briefly(|| self.stderr_reader.is_finished());
            }
            status
        });
        let is_greeted = self.is_greeted.load(Ordering::SeqCst);
        // `wsl` prints its errors on stdout.
        let banner = if is_greeted { String::new() } else { self.incoming.banner.text() };
        let output = format!("{banner}\n{}", self.stderr.text()).trim().to_owned();
        let problem = match end {
            End::Nonsense(what) => problem::nonsense(&self.machine, what),
            End::Silent => problem::silent(&self.machine),
            End::Closed if is_greeted => problem::lost(&self.machine),
            End::Closed => problem::ended(&self.machine, status, &output),
        };
        problem.with_output(output)
    }
}

fn line(id: u64, command: &str, request: &Value) -> Vec<u8> {
    let request = Request { id: id.into(), command: command.into(), request: request.clone() };
    format!("{}\n", json!(request)).into_bytes()
}
