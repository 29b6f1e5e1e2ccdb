//! Keeps the index current while proxies write. With no traffic, none of its threads wakes.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::Duration;
use std::{iter, thread};

use midwire_capture::{LogName, SessionId};
use midwire_home::Home;
use midwire_protocol::Micros;
use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::watch::{at_low_priority, on_end, spawn};
use crate::{Failure, FailureCode, Loader, Recordings};

/// The least time between two reads of busy logs, and between two announcements.
const READ_PAUSE: Duration = Duration::from_millis(10);
const ANNOUNCE_PAUSE: Duration = Duration::from_millis(40);

/// macOS and Windows may report a write to a file only when it is closed, so there the logs of
/// running sessions are polled. A hook closes its log after each write, so that needs no polling.
const LIVE_POLL: Duration =
    if cfg!(target_os = "linux") { Duration::MAX } else { Duration::from_millis(60) };

enum Wake {
    Written(SessionId),
    /// Files came, or a proxy ended.
    Relist,
    /// Files went, or events were lost.
    Loss,
    Stop,
}

/// Follows the logs until it is dropped.
pub struct Follower {
    wake: Sender<Wake>,
}

impl Follower {
    /// Loads the history in the background, then follows. `on_change` is called at a bounded rate.
    /// `on_logs_lost` is called at the start, and whenever logs may have been deleted, once the
    /// index has let them go. `since` is as for [`Loader::new`].
    pub fn start(
        recordings: &Arc<Recordings>,
        since: Option<Micros>,
        on_logs_lost: fn(&Home),
        on_change: impl Fn() + Send + 'static,
    ) -> Result<Self, Failure> {
        let (announce, changes) = mpsc::sync_channel(1);
        let (wake, wakes) = mpsc::channel();
        let (report_loss, losses) = mpsc::sync_channel(1);
        let reader = Reader {
            recordings: Arc::clone(recordings),
            loader: Loader::new(since),
            awaited: BTreeSet::new(),
            wake: wake.clone(),
            report_loss,
        };
        // On its own thread, since the reader must not wait for a proxy. It runs once at the start,
        // for logs that were deleted earlier.
        let home = recordings.home().clone();
        spawn("find holds", move || {
            iter::once(()).chain(losses).for_each(|()| on_logs_lost(&home));
        })?;
        spawn("announce", move || {
            for () in changes {
                on_change();
                thread::sleep(ANNOUNCE_PAUSE);
            }
        })?;
        // A full channel means that an announcement is due already.
        spawn("follow", move || reader.run(&wakes, &|| _ = announce.try_send(())))?;
        Ok(Self { wake })
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        let _ = self.wake.send(Wake::Stop);
    }
}

struct Reader {
    recordings: Arc<Recordings>,
    loader: Loader,
    /// Live sessions for whose end a thread is waiting.
    awaited: BTreeSet<SessionId>,
    wake: Sender<Wake>,
    report_loss: SyncSender<()>,
}

impl Reader {
    fn run(mut self, wakes: &Receiver<Wake>, on_progress: &(impl Fn() + Sync)) {
        let wake = self.wake.clone();
        let mut watcher = notify::recommended_watcher(move |event| forward(event, &wake));
        self.watch(&mut watcher);
        at_low_priority(|| self.loader.load_history(&self.recordings, on_progress));
        loop {
            self.await_ends();
            let timeout = if self.awaited.is_empty() { Duration::MAX } else { LIVE_POLL };
            let (first, mut due) = match wakes.recv_timeout(timeout) {
                Ok(wake) => (Some(wake), BTreeSet::new()),
                Err(RecvTimeoutError::Timeout) => (None, self.awaited.clone()),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let (mut must_relist, mut has_loss) = (false, false);
            for wake in first.into_iter().chain(wakes.try_iter()) {
                match wake {
                    Wake::Written(id) => _ = due.insert(id),
                    Wake::Relist => must_relist = true,
                    Wake::Loss => has_loss = true,
                    Wake::Stop => return,
                }
            }
            if must_relist || has_loss {
                self.watch(&mut watcher);
                due.extend(self.loader.list(&self.recordings));
            }
            for id in due {
                self.loader.catch_up(&self.recordings, &id, on_progress);
            }
            if has_loss {
                let _ = self.report_loss.try_send(());
            }
            thread::sleep(READ_PAUSE);
        }
    }

    /// A watch ends with its folder, so this is repeated whenever files come or go.
    fn watch(&self, watcher: &mut notify::Result<RecommendedWatcher>) {
        let outcome = match (watcher, self.recordings.home().create_dir(Home::SESSIONS)) {
            (Ok(watcher), Ok(folder)) => watcher
                .watch(&folder, RecursiveMode::NonRecursive)
                .map_err(|error| error.to_string()),
            (Err(error), _) => Err(error.to_string()),
            (_, Err(error)) => Err(error.to_string()),
        };
        if let Err(cause) = outcome {
            let folder = self.recordings.home().sessions();
            let message =
                format!("New traffic in {} cannot be followed: {cause}", folder.display());
            self.recordings.report_error(Failure::new(FailureCode::Io, message));
        }
    }

    fn await_ends(&mut self) {
        let live: BTreeSet<_> = self.loader.live_sessions().cloned().collect();
        for id in live.difference(&self.awaited) {
            let wake = self.wake.clone();
            let waiting = on_end(self.recordings.home(), id, move || _ = wake.send(Wake::Relist));
            if let Err(failure) = waiting {
                self.recordings.report_error(failure);
            }
        }
        self.awaited = live;
    }
}

fn forward(event: notify::Result<notify::Event>, wake: &Sender<Wake>) {
    let send = |news| _ = wake.send(news);
    match event {
        Ok(event) if event.need_rescan() => send(Wake::Loss),
        // Our own reads, which would otherwise wake us for ever.
        Ok(notify::Event { kind: EventKind::Access(_), .. }) => {}
        Ok(notify::Event { kind: EventKind::Modify(change), paths, .. })
            if !matches!(change, ModifyKind::Name(_)) =>
        {
            let logs = paths.iter().filter_map(|path| LogName::of_file(path));
            logs.for_each(|log| send(Wake::Written(log.session)));
        }
        Ok(notify::Event { kind: EventKind::Create(_), .. }) => send(Wake::Relist),
        _ => send(Wake::Loss),
    }
}
