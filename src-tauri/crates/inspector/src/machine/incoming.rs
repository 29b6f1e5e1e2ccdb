//! Reads what the far side sends, within limits, and hands each answer to its call.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use midwire_protocol::{Json, Token};
use midwire_traffic::Failure;
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::Value;

use super::process::Tail;
use crate::Event;
use crate::api::stdio::lines::{Line, MAX_ANSWER, Received, read_line};

/// All pings share it, as nothing waits for their answers.
pub const PING_ID: u64 = 0;

/// What a shell's startup files may print before Midwire's first answer.
const LONGEST_BANNER: usize = 64 << 10;
/// Of an event or the answer to a ping. Only what was asked for may be long.
const LONGEST_UNASKED: usize = 4 << 10;
const MOST_VALUES: usize = 4_000_000;
const MOST_LINES_A_SECOND: u32 = 2000;
/// Each one occupies a thread.
const MOST_WAITING_CALLS: usize = 128;
const TOO_LONG: End = End::Nonsense("a line that is too long");

pub type Answer = Result<Value, Failure>;

#[derive(Clone, Copy)]
pub enum End {
    Closed,
    Silent,
    /// What was sent, to follow "it sent".
    Nonsense(&'static str),
}

pub struct Incoming {
    state: Mutex<State>,
    changed: Condvar,
    pub banner: Tail,
}

struct State {
    waiting: HashMap<u64, Sender<Answer>>,
    last_id: u64,
    /// Each kind once: an event only says to ask again.
    events: Vec<Event>,
    heard_at: Instant,
    end: Option<End>,
}

impl Incoming {
    pub fn new() -> Self {
        let (waiting, events, heard_at) = (HashMap::new(), Vec::new(), Instant::now());
        let state = Mutex::new(State { waiting, last_id: PING_ID, events, heard_at, end: None });
        Self { state, changed: Condvar::new(), banner: Tail::default() }
    }

    /// An id for a call, and where its answer will arrive. The error says why there will be none.
    pub fn expect(&self) -> Result<(u64, Receiver<Answer>), &'static str> {
        let mut state = self.state.lock();
        if state.end.is_some() {
            return Err("is not connected");
        }
        if state.waiting.len() >= MOST_WAITING_CALLS {
            return Err("has too many commands unanswered");
        }
        let (id, (answer, answers)) = (state.last_id + 1, mpsc::channel());
        state.last_id = id;
        state.waiting.insert(id, answer);
        Ok((id, answers))
    }

    pub fn forget(&self, id: u64) {
        self.state.lock().waiting.remove(&id);
    }

    /// Waits for events, for at most `timeout`.
    pub fn events(&self, timeout: Duration) -> Result<Vec<Event>, End> {
        let mut state = self.state.lock();
        let is_quiet = |state: &mut State| state.events.is_empty() && state.end.is_none();
        self.changed.wait_while_for(&mut state, is_quiet, timeout);
        let events = std::mem::take(&mut state.events);
        state.end.map_or(Ok(events), Err)
    }

    pub fn silence(&self) -> Duration {
        self.state.lock().heard_at.elapsed()
    }

    /// Fails every call that waits. Returns the first reason that was given.
    pub fn end(&self, end: End) -> End {
        let mut state = self.state.lock();
        state.waiting.clear();
        self.changed.notify_all();
        *state.end.get_or_insert(end)
    }

    /// Runs until the stream ends or makes no sense.
    pub fn read(&self, stream: impl Read) {
        let mut stream = BufReader::new(Heard { stream, incoming: self });
        let Err(end) = self.skip_banner(&mut stream).and_then(|()| self.read_lines(&mut stream));
        self.end(end);
    }

    fn skip_banner(&self, stream: &mut impl BufRead) -> Result<(), End> {
        let mut room = LONGEST_BANNER;
        loop {
            let bytes = match read_line(stream, room).ok().flatten().ok_or(End::Closed)? {
                Received::Whole(bytes) if bytes.len() <= room => bytes,
                _ => return Err(End::Nonsense("too much text before Midwire's first answer")),
            };
            room -= bytes.len();
            match parse(&bytes) {
                Some(Line::Ok { id, ok }) => return self.deliver(&id, Ok(ok)),
                Some(Line::Err { id, err }) => return self.deliver(&id, Err(err)),
                Some(Line::Event { .. }) => {}
                None => self.banner.push(&bytes),
            }
        }
    }

    fn read_lines(&self, stream: &mut impl BufRead) -> Result<Infallible, End> {
        loop {
            let began = Instant::now();
            for _ in 0..MOST_LINES_A_SECOND / 10 {
                let bytes = match read_line(stream, MAX_ANSWER).ok().flatten() {
                    Some(Received::Whole(bytes)) if bytes.ends_with(b"\n") => bytes,
                    Some(Received::TooLong(_)) => return Err(TOO_LONG),
                    // The connection may have broken in the middle of a line.
                    Some(Received::Whole(_)) | None => return Err(End::Closed),
                };
                match parse(&bytes).ok_or(End::Nonsense("a line that is not Midwire's"))? {
                    Line::Ok { id, ok } if id != PING_ID => self.deliver(&id, Ok(ok))?,
                    Line::Err { id, err } if id != PING_ID => self.deliver(&id, Err(err))?,
                    _ if bytes.len() > LONGEST_UNASKED => return Err(TOO_LONG),
                    Line::Event { event } => self.announce(&event),
                    Line::Ok { .. } | Line::Err { .. } => {}
                }
            }
            thread::sleep(Duration::from_millis(100).saturating_sub(began.elapsed()));
        }
    }

    fn deliver(&self, id: &Value, answer: Answer) -> Result<(), End> {
        let call = id.as_u64().and_then(|id| self.state.lock().waiting.remove(&id));
        let _ = call.ok_or(End::Nonsense("an answer to nothing"))?.send(answer);
        Ok(())
    }

    fn announce(&self, event: &Value) {
        // A newer Midwire may have more kinds.
        let Ok(event) = Event::deserialize(event) else { return };
        let mut state = self.state.lock();
        // Which machine is shown is not for a machine to say.
        if event != Event::Machine && !state.events.contains(&event) {
            state.events.push(event);
            self.changed.notify_all();
        }
    }
}

/// Parsed, a short value takes many times the room of its text, so their number has a limit too.
fn parse(bytes: &[u8]) -> Option<Line> {
    let text = str::from_utf8(bytes).ok()?;
    let tokens = Json::new(text).tokens();
    let mut values = tokens.filter(|token| !matches!(token, Token::Key(_) | Token::Close));
    values.nth(MOST_VALUES).is_none().then(|| serde_json::from_str(text).ok())?
}

/// Any byte is a sign of life, so that a long answer on a slow connection is not taken for silence.
struct Heard<'a, R> {
    stream: R,
    incoming: &'a Incoming,
}

impl<R: Read> Read for Heard<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.incoming.state.lock().heard_at = Instant::now();
        Ok(count)
    }
}
