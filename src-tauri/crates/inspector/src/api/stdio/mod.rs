//! `midwire api`: the window's commands as [`lines`] on stdio.
//!
//! A connection counts as an open app, with a [`Lease`]. Only `goodbye` gives that back. Every other
//! end, a kill included, leaves it to run out, which proxies take for a lost connection.

mod input;
mod jobs;
pub mod lines;
mod output;

use std::env;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use midwire_home::Home;
use midwire_proxy::control::Lease;
use midwire_traffic::{Failure, FailureCode, watch};
use serde_json::{Value, json};

use self::input::{BadLine, LastHeard};
use self::jobs::{Finished, Jobs};
use self::lines::{API_LEVEL, HelloReply, HelloRequest, Request, SILENCE_LIMIT};
use self::output::{Output, Progress};
use crate::Inspector;

/// A decision that was sent just before `goodbye` must not be overtaken by it.
const WAIT_AT_GOODBYE: Duration = Duration::from_secs(2);
/// For work and answers that are under way when the caller may no longer be there.
const LAST_WAIT: Duration = Duration::from_secs(10);
const MAX_WINDOW_NAME: usize = 128;

enum Wake {
    Line(Result<Request, BadLine>),
    EndOfInput,
    Finished(Finished),
    Output(Progress),
}

enum Ending {
    /// With the id to answer.
    Goodbye(Value),
    EndOfInput,
    Silence,
    OutputClosed,
}

/// Returns when the connection has ended. The thread that reads `input` may still be blocked.
pub fn serve(
    home: Home,
    sidecar: PathBuf,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<(), Failure> {
    let (wake, wakes) = mpsc::channel();
    let (on_output, on_finished) = (wake.clone(), wake.clone());
    let output = Output::start(output, move |progress| _ = on_output.send(Wake::Output(progress)))?;
    let events = output.clone();
    let inspector = Arc::new(Inspector::open(home, sidecar, move |event| events.event(&event))?);
    let home = inspector.recordings.home();
    // Without a lock it can watch but not intercept, as the app can.
    let lease = (inspector.app_lock.as_ref().ok().map(|lock| Lease::begin(home, lock.id())))
        .transpose()
        .map_err(|error| Failure::io("write to", home.root(), &error))?;

    let heard = LastHeard::now();
    let requests = input::requests(input, heard.clone());
    watch::spawn("api input", move || {
        let mut wakes = requests.map(Wake::Line).chain([Wake::EndOfInput]);
        let _ = wakes.try_for_each(|next| wake.send(next).ok());
    })?;
    let jobs =
        Jobs::new(Arc::clone(&inspector), move |job| _ = on_finished.send(Wake::Finished(job)));
    let mut connection = Connection {
        inspector: Arc::clone(&inspector),
        lease,
        jobs,
        output,
        wakes,
        heard,
        has_pinged: false,
        unwritten: 0,
    };
    let ending = connection.run();
    let outcome = connection.end(ending);
    inspector.transfers.end_all();
    outcome
}

struct Connection {
    inspector: Arc<Inspector>,
    lease: Option<Lease>,
    jobs: Jobs,
    output: Output,
    wakes: Receiver<Wake>,
    heard: LastHeard,
    has_pinged: bool,
    /// How many answers the output has yet to write.
    unwritten: usize,
}

impl Connection {
    fn run(&mut self) -> Ending {
        loop {
            let timeout =
                self.has_pinged.then(|| SILENCE_LIMIT.saturating_sub(self.heard.elapsed()));
            if timeout.is_some_and(|left| left.is_zero()) {
                return Ending::Silence;
            }
            match self.next_wake(timeout) {
                Some(Wake::Line(Ok(request))) if request.command == "goodbye" => {
                    return Ending::Goodbye(request.id);
                }
                Some(Wake::Line(Ok(request))) => self.on_request(request),
                Some(Wake::Line(Err(BadLine { id, failure }))) => self.answer(id, Err(failure)),
                Some(Wake::EndOfInput) => return Ending::EndOfInput,
                Some(Wake::Finished(finished)) => self.on_finished(finished),
                Some(Wake::Output(Progress::Answered)) => self.unwritten -= 1,
                Some(Wake::Output(Progress::Closed)) => return Ending::OutputClosed,
                None => {}
            }
        }
    }

    fn on_request(&mut self, request: Request) {
        match request.command.as_str() {
            // Not as a job: the requests after it must find what it takes over.
            "hello" => {
                let hello = self.hello(request.request);
                self.answer(request.id, hello);
            }
            "ping" => {
                self.has_pinged = true;
                self.answer(request.id, Ok(Value::Null));
            }
            _ => self.jobs.add(request),
        }
    }

    fn hello(&self, request: Value) -> Result<Value, Failure> {
        let HelloRequest { window } =
            serde_json::from_value::<Option<_>>(request)?.unwrap_or_default();
        if window.as_ref().is_some_and(|name| name.len() > MAX_WINDOW_NAME) {
            let message = format!("A window's name is at most {MAX_WINDOW_NAME} bytes.");
            return Err(Failure::bad_request(message));
        }
        if let Some(lease) = &self.lease {
            let home = self.inspector.recordings.home();
            (lease.take_over(window.as_deref().unwrap_or_default()))
                .map_err(|error| Failure::io("write to", home.root(), &error))?;
        }
        let (version, system) = (env!("CARGO_PKG_VERSION").into(), env::consts::OS.into());
        Ok(json!(HelloReply { version, level: API_LEVEL, system }))
    }

    fn end(mut self, ending: Ending) -> Result<(), Failure> {
        match ending {
            Ending::Goodbye(id) => {
                self.finish_work(Some(WAIT_AT_GOODBYE));
                if let Some(lease) = self.lease.take() {
                    lease.give_back();
                }
                self.leave();
                for id in self.jobs.abandon() {
                    let message = "This command had not finished at goodbye.";
                    self.answer(id, Err(Failure::new(FailureCode::Io, message)));
                }
                self.answer(id, Ok(Value::Null));
                self.finish_work(Some(LAST_WAIT));
            }
            Ending::EndOfInput => {
                self.leave();
                self.finish_work(None);
            }
            Ending::OutputClosed => {
                self.leave();
                self.finish_unanswered(Instant::now() + LAST_WAIT);
            }
            Ending::Silence => {
                self.leave();
                self.finish_work(Some(LAST_WAIT));
                let seconds = SILENCE_LIMIT.as_secs();
                let message = format!("The connection is lost: nothing came for {seconds} s.");
                return Err(Failure::new(FailureCode::Io, message));
            }
        }
        Ok(())
    }

    /// Proxies learn of it now, however long the process still has work.
    fn leave(&mut self) {
        self.lease = None;
        if let Ok(lock) = &self.inspector.app_lock {
            lock.release();
        }
    }

    /// Waits until every request is answered, or `limit` has passed.
    fn finish_work(&mut self, limit: Option<Duration>) {
        let start = Instant::now();
        while !self.jobs.is_empty() || self.unwritten > 0 {
            match self.next_wake(limit.map(|limit| limit.saturating_sub(start.elapsed()))) {
                Some(Wake::Finished(finished)) => self.on_finished(finished),
                Some(Wake::Output(Progress::Answered)) => self.unwritten -= 1,
                Some(Wake::Output(Progress::Closed)) => {
                    let left =
                        limit.map_or(LAST_WAIT, |limit| limit.saturating_sub(start.elapsed()));
                    return self.finish_unanswered(Instant::now() + left);
                }
                Some(Wake::Line(_) | Wake::EndOfInput) => {}
                None => return,
            }
        }
    }

    /// Nobody gets their answers, but an edit of a config should not be cut short.
    fn finish_unanswered(&mut self, deadline: Instant) {
        while !self.jobs.is_empty()
            && let Some(wake) = self.next_wake(Some(deadline - Instant::now()))
        {
            if let Wake::Finished(finished) = wake {
                self.jobs.finish(finished.job);
            }
        }
    }

    fn next_wake(&self, limit: Option<Duration>) -> Option<Wake> {
        limit.map_or_else(|| self.wakes.recv().ok(), |limit| self.wakes.recv_timeout(limit).ok())
    }

    fn on_finished(&mut self, Finished { job, outcome }: Finished) {
        if let Some(id) = self.jobs.finish(job) {
            self.answer(id, outcome);
        }
    }

    fn answer(&mut self, id: Value, outcome: Result<Value, Failure>) {
        self.unwritten += 1;
        self.output.answer(id, outcome);
    }
}
