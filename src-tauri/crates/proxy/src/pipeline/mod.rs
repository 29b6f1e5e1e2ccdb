//! The one path that a session's traffic takes: record, decide, forward.
//!
//! Each direction is a [`channel`] with a gate. While no stage wants to stop a direction, its gate
//! is open, and [`forward`] records and writes bytes on the thread that read them. Behind a closed
//! gate, whole lines go to the [`interceptor`], a state machine that asks the [`stages`] what to do
//! with each. The [`driver`] gives it its lock, its clock and what it needs from [`files`], and
//! carries out what it decides.

mod channel;
mod control;
mod driver;
mod files;
mod forward;
mod interceptor;
mod list_changed;
mod opening;
mod restart;
mod session;
mod single_call;
mod stages;
mod standby;
mod stderr_tail;

use std::io;
use std::sync::{Arc, OnceLock};

use midwire_capture::{
    Body, Cause, Ending, Exit, Fate, Handling, Limits, LogWriter, Privacy, SessionId, Start,
};
use midwire_home::Home;
use midwire_protocol::Direction::{self, ToClient, ToServer};
use midwire_protocol::Micros;
use parking_lot::Mutex;

pub use self::channel::{Receiver, Sink};
use self::control::ControlServer;
use self::driver::Driver;
use self::files::{Notice, SessionFiles};
pub(crate) use self::interceptor::ProcessRequest;
pub use self::restart::ReplaceServer;
pub(crate) use self::single_call::{Decided, decide_at_once};
use self::stderr_tail::StderrTail;
use crate::control::{Breakpoint, BreakpointFile};
use crate::drift::{ConfigEntry, DriftWatch};
use crate::lines::Lines;
use crate::maintenance::SessionSync;
use crate::privacy::PrivacyFilter;
use crate::recorder::{Recorder, Tap};
use crate::server_state::ServerState;

/// What to record, and where.
#[derive(Clone, Debug)]
pub struct Recording {
    /// Without one, traffic passes unrecorded, and nothing can be held.
    pub home: Option<Home>,
    pub start: Start,
    pub limits: Limits,
    /// Hold everything from the first message on.
    pub intercept: bool,
}

/// What a transport sees of all that: it connects the receivers, feeds bytes, and finishes.
pub struct Pipeline {
    driver: Arc<Driver>,
    control: Mutex<Option<ControlServer>>,
    replace_server: OnceLock<ReplaceServer>,
    stderr_tail: Mutex<StderrTail>,
    server_process: Mutex<Option<u32>>,
    sync: Option<SessionSync>,
}

impl Pipeline {
    /// Creates the log and the control socket. Neither direction has a receiver yet.
    /// `notice` says something on stderr, and must not block.
    pub fn open(
        recording: Recording,
        notice: impl Fn(String) + Send + Sync + 'static,
    ) -> Arc<Self> {
        Self::open_with_entry(recording, None, notice)
    }

    /// For a server whose config entry is known, so that a change of that counts as drift.
    pub(crate) fn open_with_entry(
        recording: Recording,
        entry: Option<ConfigEntry>,
        notice: impl Fn(String) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let Recording { home, start, limits, intercept } = recording;
        let notice: Notice = Arc::new(notice);
        let writer = home.clone().map(|home| LogWriter::new(home, start.clone(), limits));
        let files = home.clone().zip(writer.as_ref()).map(|(home, writer)| {
            SessionFiles::new(home, writer.session().clone(), start.clone(), Arc::clone(&notice))
        });
        let privacy_filter = home.as_ref().and_then(|home| PrivacyFilter::new(start.privacy, home));
        let on_failure = Arc::clone(&notice);
        let recorder = Recorder::start(writer, privacy_filter, move |failure| on_failure(failure));
        let drift = DriftWatch::new(home.as_ref(), &start, entry, Arc::clone(&recorder));
        let pipeline = Arc::new(Self {
            driver: Driver::new(start, limits, recorder, files, drift, notice),
            control: Mutex::default(),
            replace_server: OnceLock::new(),
            stderr_tail: Mutex::default(),
            server_process: Mutex::default(),
            sync: home.map(SessionSync::begin),
        });
        let listening = pipeline.listen_for_control(intercept);
        // Rules hold even where nothing can be recorded or controlled.
        pipeline.driver.reload();
        if let Err(error) = listening
            && intercept
        {
            pipeline
                .notice(format!("intercept is off, because nothing could release a hold: {error}"));
        }
        pipeline
    }

    /// It comes before breakpoints are read, so that the proxy is told of any that is set later.
    fn listen_for_control(self: &Arc<Self>, intercept: bool) -> io::Result<()> {
        let SessionFiles { home, session, .. } = self
            .driver
            .files
            .as_ref()
            .ok_or_else(|| io::Error::other("there is no home folder"))?;
        *self.control.lock() = Some(ControlServer::start(home, session, Arc::downgrade(self))?);
        if intercept {
            let own = Breakpoint { session: Some(session.to_string()), ..Breakpoint::default() };
            BreakpointFile::write(home, |breakpoints| breakpoints.push(own))?;
        }
        Ok(())
    }

    pub fn connect(&self, direction: Direction, receiver: Sink) {
        self.driver.channels.get(direction).writer.lock().sink = Some(receiver);
    }

    /// Takes the next bytes of a direction, from one thread at a time. It blocks while the receiver
    /// does not read or too much is held, and fails when the receiver is gone.
    pub fn feed(&self, direction: Direction, bytes: &[u8]) -> io::Result<()> {
        forward::feed(&self.driver, direction, bytes)
    }

    /// The sender of a direction has ended. Returns when all that it sent has been dealt with.
    pub fn end(&self, direction: Direction) {
        forward::end(&self.driver, direction);
    }

    pub fn on_restart(&self, replace: ReplaceServer) {
        let _ = self.replace_server.set(replace);
    }

    /// Ends the input of a server that is to be replaced, unless it has stopped reading it.
    pub(crate) fn hang_up(&self) {
        if let Some(mut writer) = self.driver.channels.get(ToServer).writer.try_lock() {
            writer.sink = None;
        }
    }

    /// Whether the session has not got past its opening since then, and the client has more to say.
    pub(crate) fn is_opening_since(&self, since: Micros) -> bool {
        let Some(SessionFiles { home, session, .. }) = &self.driver.files else { return false };
        let has_input_ended = self.driver.read(|interceptor| interceptor.has_input_ended);
        !has_input_ended && opening::is_opening_since(home, session, since)
    }

    /// A way into the log for the server's stderr.
    pub(crate) fn stderr_tap(&self) -> Tap {
        self.driver.recorder.tap(Lines::stderr())
    }

    /// Records an interrupt, after which open calls and a failing exit are nobody's error.
    pub(crate) fn note_signal(&self, signal: crate::os::Signal) {
        if signal.is_interrupt() {
            self.record(Body::Interrupt);
        }
    }

    pub(crate) fn record(&self, body: Body) {
        self.driver.recorder.append(&[body]);
    }

    /// Records a message of a handshake that the transport repeats, and that the client never sees.
    pub(crate) fn record_aside(&self, direction: Direction, text: &str) {
        let fate = if direction == ToServer { Fate::Made } else { Fate::Withheld };
        let body = if midwire_protocol::is_json(text.as_bytes()) {
            Body::msg(direction, text, Ending::Lf)
        } else {
            Body::Raw(midwire_capture::Raw::new(direction, text.as_bytes(), Ending::Lf))
        };
        self.record(body.handled(Some(Handling::new(fate, Cause::Restart))));
    }

    /// The client's requests whose effect lasts, which a new session has to hear too.
    pub(crate) fn client_settings(&self) -> Vec<String> {
        self.driver.recorder.server_state(ServerState::settings)
    }

    /// Sends an error in place of a reply that a remote server did not give.
    pub(crate) fn answer_for_server(&self, error: &str) {
        self.driver.step(|interceptor, facts| {
            interceptor.answer_for_server(error, facts.now);
            Ok(())
        });
        // The direction's own thread notices a receiver that is gone.
        let _ = self.driver.flush(Some(ToClient));
    }

    pub(crate) fn notice(&self, notice: String) {
        (self.driver.notice)(notice);
    }

    /// Keeps the last lines of the server's stderr, in memory only.
    pub(crate) fn note_stderr(&self, lines: &[Body]) {
        self.stderr_tail.lock().extend(lines);
    }

    pub(crate) fn last_stderr_line(&self) -> Option<String> {
        self.stderr_tail.lock().last()
    }

    /// The line that best explains why the server ended. The next server begins without any.
    pub(crate) fn take_stderr_cause(&self) -> Option<String> {
        self.stderr_tail.lock().take_cause()
    }

    /// `None` without a home.
    pub(crate) fn session(&self) -> Option<SessionId> {
        self.driver.files.as_ref().map(|files| files.session.clone())
    }

    pub(crate) fn privacy(&self) -> Privacy {
        self.driver.read(|interceptor| interceptor.session().start.privacy)
    }

    pub(crate) fn set_server_process(&self, id: Option<u32>) {
        *self.server_process.lock() = id;
    }

    /// Records the exit, and lets go of the socket and the session's lock.
    pub fn finish(&self, exit: Exit) {
        self.close(Some(exit));
    }

    /// [`Self::finish`], also for a session that had no server.
    pub(crate) fn close(&self, exit: Option<Exit>) {
        self.driver.close();
        self.control.lock().take();
        self.driver.recorder.finish(exit);
        self.sync.iter().for_each(SessionSync::end);
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufRead, BufReader};
    use std::time::Duration;

    use midwire_home::Rulebook;

    use super::*;
    use crate::control::AppLock;

    impl Receiver for io::PipeWriter {}

    #[test]
    fn a_call_that_nobody_confirms_in_time_is_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        let rules =
            r#"{"mode":"guardrails","rules":[{"name":"n","when":"tool:*","action":"confirm"}]}"#;
        std::fs::write(Rulebook::path(&home), rules).unwrap();
        let _app = AppLock::acquire(&home).unwrap();
        let limits = Limits { confirmation: Duration::from_millis(1), ..Limits::default() };
        let pipeline = Pipeline::open(
            Recording { home: Some(home), start: Start::default(), limits, intercept: false },
            drop,
        );
        let (client, to_client) = io::pipe().unwrap();
        pipeline.connect(ToClient, Box::new(to_client));

        // It has no server, so sending the call would fail.
        pipeline
            .feed(ToServer, b"{\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"t\"}}\n")
            .unwrap();
        assert!(
            BufReader::new(client).lines().next().unwrap().unwrap().contains("Ask the user first")
        );
    }
}
