//! Starts a session's threads and decides, from what they report, when it is over.

use std::io::{self, Write};
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use midwire_protocol::Direction;

use crate::lines::Lines;
use crate::os::{ClientWatch, Group, ServerOutput, Signal, Signals, Stream};
use crate::outlet::Outlet;
use crate::pump::{Stop, pump};
use crate::recorder::Recorder;

/// A server's output ends just before it exits. Waiting for the exit gets it into the log before
/// the client can react to the end of output.
const EXIT_FOLLOWS_OUTPUT: Duration = Duration::from_millis(100);
/// How long a process that outlives the server may keep an empty pipe open.
const LINGER: Duration = Duration::from_millis(300);
/// How long output may wait for a client that asked for the end and does not read.
const LAST_CALL: Duration = Duration::from_secs(1);

pub(crate) enum Event {
    Signal(Signal),
    InputEnded,
    OutputEnded,
    /// A thread that writes to stderr has finished.
    StderrDone,
    ClientGone,
    Exited(io::Result<ExitStatus>),
    /// A line of Midwire's own for stderr.
    Notice(String),
}

pub(crate) struct Supervisor {
    group: Group,
    client: ClientWatch,
    outlets: [Outlet; 2],
    events: Sender<Event>,
    output_ended: bool,
    /// When to give the client the end of output.
    close_output_at: Option<Instant>,
    stderr_writers: usize,
    /// The client is gone or has asked for the end.
    hurried: bool,
}

impl Supervisor {
    pub fn start(
        group: Group,
        mut child: Child,
        signals: &Signals,
        recorder: &Arc<Recorder>,
        line_limit: usize,
        events: Sender<Event>,
    ) -> io::Result<Self> {
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("the server has no pipes"));
        };
        let reporter = || {
            let events = events.clone();
            move |event| drop(events.send(event))
        };
        let tap = |dir| recorder.tap(Lines::messages(dir, line_limit));

        let (report, input) = (reporter(), tap(Direction::ToServer));
        spawn("input", move || {
            if pump(&mut Stream::stdin(), &input, &mut stdin) == Stop::SinkClosed {
                Stream::stdin().close();
            }
            drop(stdin);
            report(Event::InputEnded);
        })?;

        let (report, tap) = (reporter(), tap(Direction::ToClient));
        let output = Outlet::start("output", ServerOutput::new(stdout), move |mut source| {
            if pump(&mut source, &tap, &mut Stream::stdout()) == Stop::SinkClosed {
                report(Event::ClientGone);
            }
            report(Event::OutputEnded);
        })?;

        let (report, tap) = (reporter(), recorder.tap(Lines::stderr()));
        let errors = Outlet::start("stderr", ServerOutput::new(stderr), move |mut source| {
            if pump(&mut source, &tap, &mut Stream::stderr()) == Stop::SinkClosed {
                // The editor does not want it, but the log still does.
                pump(&mut source, &tap, &mut io::sink());
            }
            report(Event::StderrDone);
        })?;

        let report = reporter();
        spawn("exit", move || report(Event::Exited(child.wait())))?;
        let report = reporter();
        signals.listen(move |signal| report(Event::Signal(signal)))?;
        let report = reporter();
        let client = ClientWatch::start(move || report(Event::ClientGone))?;

        Ok(Self {
            group,
            client,
            outlets: [output, errors],
            events,
            output_ended: false,
            close_output_at: None,
            stderr_writers: 1,
            hurried: false,
        })
    }

    /// Returns when the server has exited and all that it wrote has been passed on.
    pub fn run(mut self, events: &Receiver<Event>) -> io::Result<ExitStatus> {
        let status = loop {
            if let Some(status) = self.step(events, None) {
                break status;
            }
        };

        let exited = Instant::now();
        let mut next_look = exited + LINGER;
        while !self.output_ended || self.stderr_writers > 0 {
            self.step(events, Some(next_look));
            if Instant::now() >= next_look {
                if self.hurried && exited.elapsed() >= LAST_CALL {
                    break;
                }
                self.outlets.iter().for_each(Outlet::stop_waiting);
                next_look += LINGER;
            }
        }
        status
    }

    /// Acts on the next event, or returns at the deadline. Gives the server's exit to the caller.
    fn step(
        &mut self,
        events: &Receiver<Event>,
        deadline: Option<Instant>,
    ) -> Option<io::Result<ExitStatus>> {
        let event = match deadline.into_iter().chain(self.close_output_at).min() {
            Some(at) => events.recv_timeout(at.saturating_duration_since(Instant::now())),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        match event {
            Ok(Event::Exited(status)) => return Some(status),
            Ok(Event::Signal(signal)) => {
                self.group.signal(signal);
                self.hurried |= signal.asks_to_end();
            }
            Ok(Event::ClientGone) => {
                self.group.end();
                self.hurried = true;
            }
            Ok(Event::InputEnded) => self.client.input_ended(),
            Ok(Event::OutputEnded) => {
                self.output_ended = true;
                self.close_output_at = Some(Instant::now() + EXIT_FOLLOWS_OUTPUT);
            }
            Ok(Event::StderrDone) => self.stderr_writers -= 1,
            Ok(Event::Notice(notice)) => self.announce(notice),
            Err(_) => {
                if self.close_output_at.take_if(|at| *at <= Instant::now()).is_some() {
                    self.client.close_output();
                }
            }
        }
        None
    }

    /// On a thread of its own, because stderr may be a pipe that nobody reads.
    fn announce(&mut self, notice: String) {
        let events = self.events.clone();
        let speaker = spawn("notice", move || {
            say(&notice);
            let _ = events.send(Event::StderrDone);
        });
        self.stderr_writers += usize::from(speaker.is_ok());
    }
}

/// Writes a message of Midwire's own to stderr.
pub(crate) fn say(message: &str) {
    let _ = Stream::stderr().write_all(format!("midwire: {message}\n").as_bytes());
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name(name.into()).spawn(work)
}
