//! The one path that a session's traffic takes: record, rule, hold, forward.
//!
//! While nothing could hold a line, a [`lane`]'s gate is open and bytes pass as they come. Behind a
//! closed gate, whole lines go to the [`desk`], which decides under one lock and never writes to a
//! peer. It posts lines in the lanes' outboxes, and whoever called it delivers them afterwards.

mod calls;
mod desk;
mod files;
mod guard;
mod holds;
mod lane;
mod own_calls;
mod post;
mod restart;
mod subject;
mod traps;
mod unanswered;

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, mem, thread};

use midwire_capture::{
    Body, Cause, Ending, Exit, Fate, Handling, Home, Limits, LogWriter, SessionId, SessionLock,
    Start, now,
};
use midwire_protocol::Direction::{self, ToClient, ToServer};
use midwire_protocol::{MILLISECOND, Micros};
use parking_lot::{Condvar, Mutex, MutexGuard};

use self::desk::Desk;
pub use self::files::DUPLICATE_GUARD_KEY;
use self::lane::{Gate, Lane, Wire};
pub use self::lane::{Receiver, Sink};
use self::post::Post;
pub use self::restart::ReplaceServer;
use crate::control::server::ControlServer;
use crate::control::{Refusal, Switch, Trap, Verdict};
use crate::lines::Lines;
use crate::privacy::Censor;
use crate::maintenance::SyncCall;
use crate::recorder::{Recorder, Tap};

/// Files edited by hand are looked at with the traffic, so that an idle proxy needs no timer.
const LOOK_AT_FILES_EVERY: Micros = 500 * MILLISECOND;
const LONGEST_LAST_WORDS: usize = 300;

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

/// What the lanes and the desk both use.
struct Shared {
    recorder: Arc<Recorder>,
    lanes: [Lane; 2],
    /// The desk wants to see the lines that pass an open gate.
    is_watched: AtomicBool,
    /// Says something on stderr, without blocking.
    notice: Arc<dyn Fn(String) + Send + Sync>,
}

impl Shared {
    fn lane(&self, direction: Direction) -> &Lane {
        &self.lanes[usize::from(direction == ToClient)]
    }
}

pub struct Pipeline {
    shared: Arc<Shared>,
    desk: Mutex<Desk>,
    /// A hold or a restart has ended.
    relieved: Condvar,
    /// The home and the log's name in it.
    place: Option<(Home, SessionId)>,
    limits: Limits,
    looked_at_files: AtomicI64,
    control: Mutex<Option<ControlServer>>,
    replace_server: OnceLock<ReplaceServer>,
    last_words: Mutex<Option<String>>,
    sync: Option<SyncCall>,
}

impl Pipeline {
    /// Creates the log and the control socket. Neither direction has a receiver yet.
    pub fn open(
        recording: Recording,
        notice: impl Fn(String) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let Recording { home, start, limits, intercept } = recording;
        let writer = home.clone().map(|home| LogWriter::new(home, start.clone(), limits));
        let place = home.zip(writer.as_ref().map(|writer| writer.session().clone()));
        let notice: Arc<dyn Fn(String) + Send + Sync> = Arc::new(notice);
        let censor = place.as_ref().and_then(|(home, _)| Censor::new(start.privacy, home));
        let on_failure = Arc::clone(&notice);
        let recorder = Recorder::start(writer, censor, move |failure| on_failure(failure));
        let lanes = [ToServer, ToClient].map(|direction| Lane {
            gate: Gate::default(),
            wire: Mutex::new(Wire::new(recorder.tap(Lines::messages(direction, limits.line)))),
        });
        let shared = Arc::new(Shared { recorder, lanes, is_watched: true.into(), notice });
        let pipeline = Arc::new(Self {
            desk: Mutex::new(Desk::new(
                Post::new(Arc::clone(&shared), limits.line),
                &start,
                place.clone(),
            )),
            shared,
            relieved: Condvar::new(),
            sync: place.as_ref().map(|(home, _)| SyncCall::begin(home.clone())),
            place,
            limits,
            looked_at_files: now().into(),
            control: Mutex::default(),
            replace_server: OnceLock::new(),
            last_words: Mutex::default(),
        });
        let orders = pipeline.take_orders(intercept);
        // Rules hold even where nothing can be recorded or steered.
        pipeline.reload();
        if let Err(error) = orders
            && intercept
        {
            (pipeline.shared.notice)(format!(
                "intercept is off, because nothing could release a hold: {error}"
            ));
        }
        pipeline
    }

    /// The socket comes first: a switch that is thrown after it was read is then announced.
    fn take_orders(self: &Arc<Self>, intercept: bool) -> io::Result<()> {
        let (home, session) =
            self.place.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        *self.control.lock() = Some(ControlServer::start(home, session, Arc::downgrade(self))?);
        if intercept {
            let trap = Trap { session: Some(session.to_string()), ..Trap::default() };
            Switch::write(home, |traps| traps.push(trap))?;
        }
        Ok(())
    }

    pub fn connect(&self, direction: Direction, receiver: Sink) {
        self.shared.lane(direction).wire.lock().sink = Some(receiver);
    }

    /// A way into the log for the server's stderr.
    pub(crate) fn stderr_tap(&self) -> Tap {
        self.shared.recorder.tap(Lines::stderr())
    }

    pub(crate) fn record(&self, body: Body) {
        self.shared.recorder.append(&[body]);
    }

    /// Records a message of a handshake that the transport repeats, and that the client never sees.
    pub(crate) fn record_aside(&self, direction: Direction, text: &str) {
        let fate = if direction == ToServer { Fate::Made } else { Fate::Withheld };
        self.record(
            Body::msg(direction, text, Ending::Lf)
                .handled(Some(Handling::new(fate, Cause::Restart))),
        );
    }

    /// Sends an error in place of a reply that a remote server did not give.
    pub(crate) fn answer_for_server(self: &Arc<Self>, error: String) {
        let mut desk = self.desk.lock();
        desk.answer_for_server(error);
        let _ = self.leave(desk, Some(ToClient));
    }

    pub(crate) fn notice(&self, notice: String) {
        (self.shared.notice)(notice);
    }

    /// Keeps the last line of the server's stderr, in memory only.
    pub(crate) fn overhear(&self, lines: &[Body]) {
        let mut words = lines.iter().rev().filter_map(|line| {
            if let Body::Stderr(it) = line { Some(it.text.trim()) } else { None }
        });
        if let Some(words) = words.find(|words| !words.is_empty()) {
            *self.last_words.lock() = Some(words.chars().take(LONGEST_LAST_WORDS).collect());
        }
    }

    pub(crate) fn last_words(&self) -> Option<String> {
        self.last_words.lock().clone()
    }

    /// Takes the next bytes of a direction, from one thread at a time. It blocks while the receiver
    /// does not read or too much is held, and fails when the receiver is gone.
    pub fn feed(self: &Arc<Self>, direction: Direction, mut bytes: &[u8]) -> io::Result<()> {
        if direction == ToServer {
            self.look_at_files();
        }
        while !bytes.is_empty() {
            let outcome = self.advance(direction, &mut bytes);
            // A server that is being replaced is meant to go.
            if outcome.is_err() && !(direction == ToServer && self.desk.lock().is_restarting) {
                return outcome;
            }
        }
        Ok(())
    }

    /// Feeds the server a whole line if that cannot block, and says whether it did.
    pub fn offer(&self, line: &[u8]) -> bool {
        self.look_at_files();
        let Lane { gate, wire } = self.shared.lane(ToServer);
        let Some(mut wire) = wire.try_lock() else { return false };
        let is_free = !gate.is_closed()
            && !gate.has_mail()
            && wire.sink.as_ref().is_some_and(|sink| sink.has_room(line.len()));
        if is_free {
            // A server that is gone is noticed by its exit.
            let _ = wire.pass(line, |lines| self.watch(lines));
        }
        is_free
    }

    fn watch(&self, lines: &mut [Body]) {
        if self.shared.is_watched.load(Ordering::SeqCst) || calls::may_ask_for_tools(lines) {
            self.desk.lock().watch(lines);
        }
    }

    /// Takes all of `bytes` if it can pass, and otherwise its first line.
    fn advance(self: &Arc<Self>, direction: Direction, bytes: &mut &[u8]) -> io::Result<()> {
        let Lane { gate, wire } = self.shared.lane(direction);
        let mut wire = wire.lock();
        // In this order: a gate opens only after what it held is in the outbox.
        let is_closed = gate.is_closed();
        wire.deliver(gate)?;

        if wire.is_discarding {
            let newline = memchr::memchr(b'\n', bytes);
            (wire.is_discarding, *bytes) =
                (newline.is_none(), &bytes[newline.map_or(bytes.len(), |at| at + 1)..]);
            return Ok(());
        }
        let streams = wire.is_mid_line || !is_closed && wire.gathered.is_empty();
        let must_break = !streams || wire.is_mid_line && (is_closed || gate.has_mail());
        let newline = must_break.then(|| memchr::memchr(b'\n', bytes)).flatten();
        let taken;
        (taken, *bytes) = bytes.split_at(newline.map_or(bytes.len(), |at| at + 1));
        if streams {
            wire.pass(taken, |lines| self.watch(lines))?;
            return wire.deliver(gate);
        }

        wire.gathered.extend_from_slice(taken);
        if newline.is_none() && wire.gathered.len() <= self.limits.held {
            return Ok(());
        }
        let line = mem::take(&mut wire.gathered);
        if newline.is_none() {
            // It is more than could be held.
            if direction == ToClient || !self.desk.lock().is_enforcing() {
                return wire.pass(&line, |_| {});
            }
            wire.is_discarding = true;
        }
        drop(wire);
        self.submit(direction, line)
    }

    fn submit(self: &Arc<Self>, direction: Direction, line: Vec<u8>) -> io::Result<()> {
        let mut desk = self.desk.lock();
        self.relieved.wait_while(&mut desk, |desk| {
            desk.holds.bytes() >= self.limits.held || direction == ToServer && desk.is_restarting
        });
        desk.arrive(direction, line);
        self.leave(desk, Some(direction))
    }

    /// The sender of a direction has ended. Returns when all that it sent has been dealt with.
    pub fn end(self: &Arc<Self>, direction: Direction) {
        let lane = self.shared.lane(direction);
        let last_line = {
            let mut wire = lane.wire.lock();
            wire.tap.finish();
            mem::take(&mut wire.gathered)
        };
        // A receiver that is gone changes nothing here.
        if !last_line.is_empty() {
            let _ = self.submit(direction, last_line);
        }
        let mut desk = self.desk.lock();
        if direction == ToServer {
            self.relieved.wait_while(&mut desk, |desk| desk.is_restarting);
            desk.end_input();
        } else {
            self.relieved
                .wait_while(&mut desk, |desk| desk.holds.has_any(ToClient) && !desk.is_restarting);
        }
        let _ = self.leave(desk, Some(direction));

        let mut wire = lane.wire.lock();
        while lane.gate.has_mail() {
            wire.break_line();
            let _ = wire.deliver(&lane.gate);
        }
        if direction == ToServer {
            wire.sink = None;
        }
    }

    /// Records the exit, and lets go of the socket and the session's lock.
    pub fn finish(&self, exit: Exit) {
        self.desk.lock().close();
        self.relieved.notify_all();
        self.control.lock().take();
        self.shared.recorder.finish(exit);
        self.sync.iter().for_each(SyncCall::end);
    }

    pub(crate) fn reload(self: &Arc<Self>) {
        let mut desk = self.settled_desk();
        desk.reload();
        let _ = self.leave(desk, None);
    }

    pub(crate) fn peek(&self, hold: u64) -> Result<String, Refusal> {
        Ok(self.desk.lock().holds.get(hold).ok_or(Refusal::NotHeld)?.text().into())
    }

    pub(crate) fn decide(self: &Arc<Self>, hold: u64, verdict: &Verdict) -> Result<(), Refusal> {
        let mut desk = self.settled_desk();
        let outcome = desk.decide(hold, verdict);
        let _ = self.leave(desk, None);
        outcome
    }

    pub(crate) fn replay(
        self: &Arc<Self>,
        request: &str,
        of: Option<String>,
        patience: Duration,
    ) -> Result<String, Refusal> {
        let mut desk = self.settled_desk();
        let call = desk.replay(request, of);
        let _ = self.leave(desk, None);
        let call = call?;
        call.wait(patience).inspect_err(|_| {
            let mut desk = self.desk.lock();
            desk.give_up(&call);
            let _ = self.leave(desk, None);
        })
    }

    fn look_at_files(&self) {
        let (now, last) = (now(), self.looked_at_files.load(Ordering::Relaxed));
        if now.abs_diff(last) >= LOOK_AT_FILES_EVERY.unsigned_abs() {
            self.looked_at_files.store(now, Ordering::Relaxed);
            self.desk.lock().look_at_files();
        }
    }

    /// The desk, once a server is there to send to.
    fn settled_desk(&self) -> MutexGuard<'_, Desk> {
        let mut desk = self.desk.lock();
        self.relieved.wait_while(&mut desk, |desk| desk.is_restarting);
        desk
    }

    /// Does what the desk may not: write and wait. `feeding` is the caller's own direction.
    fn leave(
        self: &Arc<Self>,
        mut desk: MutexGuard<Desk>,
        feeding: Option<Direction>,
    ) -> io::Result<()> {
        desk.set_gates();
        let (apps, confirmations) = (desk.apps_to_await(), mem::take(&mut desk.confirmations));
        drop(desk);
        self.relieved.notify_all();
        for app in apps {
            self.reload_after(app);
        }

        for hold in confirmations {
            self.expire_later(hold);
        }

        let mut outcome = Ok(());
        for direction in [ToServer, ToClient] {
            let Lane { gate, wire } = self.shared.lane(direction);
            if feeding == Some(direction) {
                outcome = wire.lock().deliver(gate);
            } else if gate.has_mail() && feeding == Some(ToServer) {
                // As a server would, it stops reading from a client that does not read.
                let _ = wire.lock().deliver(gate);
            } else if gate.has_mail() {
                let shared = Arc::clone(&self.shared);
                self.spawn("courier", move || {
                    let Lane { gate, wire } = shared.lane(direction);
                    // The direction's own thread notices a receiver that is gone.
                    let _ = wire.lock().deliver(gate);
                });
            }
        }
        outcome
    }

    /// What an app turned on ends with it, however it dies.
    fn reload_after(self: &Arc<Self>, app: SessionId) {
        let (Some((home, _)), pipeline) = (self.place.clone(), Arc::downgrade(self)) else {
            return;
        };
        self.spawn("await app", move || {
            SessionLock::wait_for_release(&home, &app);
            if let Some(pipeline) = pipeline.upgrade() {
                pipeline.reload();
            }
        });
    }

    fn expire_later(self: &Arc<Self>, hold: u64) {
        let (patience, pipeline) = (self.limits.confirmation, Arc::downgrade(self));
        self.spawn("confirmation", move || {
            thread::sleep(patience);
            if let Some(pipeline) = pipeline.upgrade() {
                let mut desk = pipeline.desk.lock();
                desk.expire(hold);
                let _ = pipeline.leave(desk, None);
            }
        });
    }

    fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) {
        if let Err(error) = thread::Builder::new().name(name.into()).spawn(work) {
            (self.shared.notice)(format!(
                "held messages may be delayed: cannot start a thread: {error}"
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};

    use super::*;
    use crate::Rulebook;
    use crate::control::Attendance;

    impl Receiver for io::PipeWriter {}

    #[test]
    fn a_call_that_nobody_confirms_in_time_is_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        let rules =
            r#"{"mode":"guardrails","rules":[{"name":"n","when":"tool:*","action":"confirm"}]}"#;
        std::fs::write(Rulebook::path(&home), rules).unwrap();
        let _app = Attendance::begin(&home).unwrap();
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
