//! The session's log, shared by the threads that feed it. Its failures never stop traffic.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use midwire_capture::{Body, Exit, LogWriter, WriteError, now};
use parking_lot::Mutex;

use crate::lines::Lines;
use crate::on_demand::Cache;
use crate::privacy::{Filtered, PrivacyFilter};
use crate::server_state::{self, ServerState};

type OnFailure = Box<dyn FnOnce(String) + Send>;

pub(crate) struct Recorder {
    /// `None` when there is nowhere to record, and once the session has ended.
    writer: Mutex<Option<LogWriter>>,
    /// Locked inside `writer`, so that it sees records in the order of the log.
    privacy_filter: Option<Mutex<PrivacyFilter>>,
    server_state: Mutex<ServerState>,
    /// Only a stdio server has one.
    pub cache: OnceLock<Arc<Cache>>,
    on_failure: Mutex<Option<OnFailure>>,
    /// Kept here, so that half a line is recorded even when its thread is still waiting for more.
    streams: Mutex<Vec<Arc<Mutex<Lines>>>>,
}

impl Recorder {
    /// Creates the log. `on_failure` hears of the first failure only, and must not block.
    pub fn start(
        writer: Option<LogWriter>,
        privacy_filter: Option<PrivacyFilter>,
        on_failure: impl FnOnce(String) + Send + 'static,
    ) -> Arc<Self> {
        let homeless = writer.is_none();
        let recorder = Self {
            writer: Mutex::new(writer),
            privacy_filter: privacy_filter.map(Mutex::new),
            server_state: Mutex::default(),
            cache: OnceLock::new(),
            on_failure: Mutex::new(Some(Box::new(on_failure))),
            streams: Mutex::default(),
        };
        if homeless {
            recorder.report("there is no home folder; pass --home or set MIDWIRE_HOME");
        }
        recorder.append(&[]);
        Arc::new(recorder)
    }

    pub fn tap(self: &Arc<Self>, lines: Lines) -> Tap {
        let lines = Arc::new(Mutex::new(lines));
        self.streams.lock().push(Arc::clone(&lines));
        Tap { recorder: Arc::clone(self), lines }
    }

    /// Records unfinished lines and the exit, and releases the session's lock.
    pub fn finish(&self, exit: Option<Exit>) {
        for lines in self.streams.lock().iter() {
            lines.lock().finish(|bodies| self.append(bodies));
        }
        let writer = self.writer.lock().take();
        if let Some((mut writer, exit)) = writer.zip(exit) {
            self.check(writer.append(now(), &[Body::Exit(exit)]));
        }
    }

    /// What follows from the records so far, whether or not they could be written.
    pub fn server_state<T>(&self, look: impl FnOnce(&ServerState) -> T) -> T {
        look(&self.server_state.lock())
    }

    pub fn append(&self, bodies: &[Body]) {
        for body in bodies {
            self.follow(body);
        }
        let Some(writer) = &mut *self.writer.lock() else { return };
        self.check(self.filtered(bodies, |bodies| writer.append(now(), bodies)));
    }

    /// Returns the file that has the record, or `None` if it could not be written.
    pub fn append_findable(&self, body: Body) -> Option<PathBuf> {
        self.follow(&body);
        let mut writer = self.writer.lock();
        let writer = writer.as_mut()?;
        let written = self.filtered(&[body], |bodies| writer.append_findable(now(), bodies));
        written.map_err(|error| self.report(error)).ok()
    }

    fn follow(&self, body: &Body) {
        server_state::follow(&self.server_state, body);
        if let Some(cache) = self.cache.get() {
            cache.follow(body);
        }
    }

    fn filtered<T>(&self, bodies: &[Body], append: impl FnOnce(&[Body]) -> T) -> T {
        let Some(privacy_filter) = &self.privacy_filter else { return append(bodies) };
        let kept: Vec<_> =
            bodies.iter().filter_map(|body| privacy_filter.lock().apply(body)).collect();
        append(&kept.iter().map(Filtered::body).collect::<Vec<_>>())
    }

    fn check(&self, written: Result<(), WriteError>) {
        if let Err(error) = written {
            self.report(error);
        }
    }

    fn report(&self, cause: impl std::fmt::Display) {
        if let Some(on_failure) = self.on_failure.lock().take() {
            on_failure(format!("traffic passes but is not being recorded: {cause}"));
        }
    }
}

/// One stream's way into the log.
pub(crate) struct Tap {
    recorder: Arc<Recorder>,
    lines: Arc<Mutex<Lines>>,
}

impl Tap {
    /// Logs every line that `chunk` finishes. `watch` can mark them first.
    pub fn record(&self, chunk: &[u8], watch: impl FnOnce(&mut [Body])) {
        self.lines.lock().feed(chunk, |bodies| {
            watch(bodies);
            self.recorder.append(bodies);
        });
    }

    pub fn take_unfinished(&self) -> Option<Vec<u8>> {
        self.lines.lock().take_unfinished()
    }

    pub fn finish(&self) {
        self.lines.lock().finish(|bodies| self.recorder.append(bodies));
    }
}
