//! Sends requests to a started server, and hands each line that comes back to whoever wants it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use midwire_protocol::{Id, Json, Message, Shape, is_json, mcp};
use parking_lot::Mutex;

use super::listener::{ELICIT, Listener, Progress, reply_to};
use super::process::{Input, Process};

/// A signal handler can only set a flag, so the flag is polled.
const POLL_EVERY: Duration = Duration::from_millis(25);

/// Who waits for each reply. `None` once the output has ended.
type Waiters = Arc<Mutex<Option<HashMap<Id, Sender<String>>>>>;

pub(super) struct Wire {
    process: Process,
    waiters: Waiters,
}

impl Wire {
    pub fn new(
        process: Process,
        output: impl Iterator<Item = String> + Send + 'static,
        listener: Arc<dyn Listener>,
        roots: Option<String>,
    ) -> Self {
        let waiters = Arc::new(Mutex::new(Some(HashMap::new())));
        let (input, stderr) = (process.input.clone(), Arc::clone(&process.stderr));
        let reader = Reader { waiters: Arc::clone(&waiters), input, listener, roots };
        thread::spawn(move || {
            for line in output.filter(|line| is_json(line.as_bytes())) {
                Message::in_line(&line).for_each(|message| reader.receive(&message));
            }
            reader.input.close();
            reader.waiters.lock().take();
            reader.listener.ended(&stderr.final_tail());
        });
        Self { process, waiters }
    }

    pub fn send(&self, id: &Id, request: String) -> Receiver<String> {
        let (waiter, replies) = mpsc::channel();
        if let Some(waiters) = &mut *self.waiters.lock() {
            waiters.insert(id.clone(), waiter);
        }
        self.process.input.write(request);
        replies
    }

    pub fn notify(&self, notification: String) {
        self.process.input.write(notification);
    }

    /// Ends the server's input, and returns the last lines of its stderr.
    pub fn close(&self) -> String {
        self.process.input.close();
        self.process.stderr.final_tail()
    }

    /// The text is meant to follow the server's name.
    pub fn explain(&self, silence: Silence, method: &str) -> String {
        let stderr = match silence {
            Silence::Cancelled => String::new(),
            Silence::TimedOut(_) => self.process.stderr.tail(),
            Silence::Ended => self.close(),
        };
        silence.describe(method) + &stderr
    }
}

struct Reader {
    waiters: Waiters,
    input: Input,
    listener: Arc<dyn Listener>,
    /// The result for `roots/list`.
    roots: Option<String>,
}

impl Reader {
    fn receive(&self, message: &Message) {
        match (&message.id, message.method.as_deref()) {
            (Some(id), _) if message.shape() == Shape::Reply => {
                let waiter = self.waiters.lock().as_mut().and_then(|waiters| waiters.remove(id));
                if let Some(waiter) = waiter {
                    let _ = waiter.send(message.json.text().into());
                }
            }
            (Some(id), Some(ELICIT)) => {
                // The user takes a while, and other lines must not wait.
                let (id, request) = (id.clone(), message.json.text().to_owned());
                let (input, listener) = (self.input.clone(), Arc::clone(&self.listener));
                thread::spawn(move || {
                    input.write(reply_to(&id, Json::new(&request), &*listener, None));
                });
            }
            (Some(id), Some(_)) => {
                let reply = reply_to(id, message.json, &*self.listener, self.roots.as_deref());
                self.input.write(reply);
            }
            (None, Some(mcp::PROGRESS)) => {
                if let Some(progress) = Progress::of(message) {
                    self.listener.progress(progress);
                }
            }
            (None, Some(mcp::CANCELLED)) => {
                if let Some(id) = message.param("requestId").and_then(Id::parse) {
                    self.listener.withdrawn(&id.to_json());
                }
            }
            (None, Some(method)) if method.ends_with("/list_changed") => {
                self.listener.lists_changed();
            }
            _ => {}
        }
    }
}

/// How long a reply is waited for.
#[derive(Clone, Copy)]
pub struct WaitLimit<'a> {
    pub timeout: Option<Duration>,
    pub cancelled: &'a AtomicBool,
}

impl WaitLimit<'_> {
    pub(super) fn is_cancelled(self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(super) fn wait<T>(self, replies: &Receiver<T>) -> Result<T, Silence> {
        let began = Instant::now();
        loop {
            match (replies.recv_timeout(POLL_EVERY), self.timeout) {
                (Ok(reply), _) => return Ok(reply),
                (Err(RecvTimeoutError::Disconnected), _) => return Err(Silence::Ended),
                _ if self.is_cancelled() => return Err(Silence::Cancelled),
                (_, Some(limit)) if began.elapsed() > limit => {
                    return Err(Silence::TimedOut(limit));
                }
                _ => {}
            }
        }
    }
}

/// Why there is no reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    Cancelled,
    TimedOut(Duration),
    Ended,
}

impl Silence {
    pub fn describe(self, method: &str) -> String {
        match self {
            Self::Cancelled => format!("had not answered {method} when it was cancelled."),
            Self::TimedOut(limit) => {
                format!("did not answer {method} within {} s.", limit.as_secs())
            }
            Self::Ended => format!("ended before it answered {method}."),
        }
    }
}
