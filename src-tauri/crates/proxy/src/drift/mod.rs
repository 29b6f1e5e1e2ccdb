//! Notices when a server no longer offers what the user accepted. See `docs/drift.md`.

mod entry;
mod pages;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use midwire_capture::drift::Store;
use midwire_capture::{Body, Hashed, Listing, Privacy, Start, now};
use midwire_home::Home;
use midwire_policy::changes::ListKind;
use midwire_policy::fingerprint::Source;
use midwire_protocol::{Json, Message, Micros};
use parking_lot::{Condvar, Mutex, MutexGuard};

pub(crate) use self::entry::ConfigEntry;
use self::pages::{CompleteListing, Pages};
use crate::recorder::Recorder;
use crate::threads::spawn;

/// Compares what one session's server offers with the store, off the relay threads.
pub(crate) struct DriftWatch {
    pages: Mutex<Pages>,
    /// Without a home there is nothing to compare with.
    worker: Option<Arc<Worker>>,
}

impl DriftWatch {
    pub fn new(
        home: Option<&Home>,
        start: &Start,
        entry: Option<ConfigEntry>,
        recorder: Arc<Recorder>,
    ) -> Self {
        let source = Source {
            client: start.client.clone(),
            own_name: None,
            capabilities: None,
            gateway: start.gateway.as_ref().map(|gateway| gateway.config.clone()),
            folder: start.cwd.clone(),
        };
        let pages = Mutex::new(Pages::new(source, entry::declared(entry.as_ref())));
        let worker = home.map(|home| Worker {
            home: home.clone(),
            start: start.clone(),
            entry,
            recorder,
            package: OnceLock::new(),
            work: Mutex::default(),
            idle: Condvar::new(),
        });
        Self { pages, worker: worker.map(Arc::new) }
    }

    /// The reply to `initialize`, `server/discover` or a page of a list, before the client has it.
    pub fn observe(&self, request: &Message, reply: &Message) {
        if let Some(worker) = &self.worker
            && let Some(listing) = self.pages.lock().observe(request, reply)
        {
            worker.submit(Job::Store(listing.into(), now()));
        }
    }

    /// Waits for listings that are still being compared, and reads the store each time, so that an
    /// acceptance counts at once. What cannot be compared counts as drifted: rules fail closed.
    pub fn is_drifted(&self, tool: &str) -> bool {
        let Some(worker) = &self.worker else { return false };
        let has_failed = worker.wait().has_failed;
        let source = self.pages.lock().source.clone();
        has_failed
            || Store::new(&worker.home)
                .state(&worker.start.name)
                .map_or(true, |state| state.is_some_and(|state| state.is_drifted(&source, tool)))
    }

    /// The server would not list its tools, so until it does they cannot be compared.
    pub fn note_failed_listing(&self) {
        if let Some(worker) = &self.worker {
            worker.submit(Job::NoteFailure);
        }
    }

    /// Before the session's `exit` record.
    pub fn finish(&self) {
        if let Some(worker) = &self.worker {
            drop(worker.wait());
        }
    }
}

/// Hashes, stores and logs listings in order, on a thread that lives only while there are any.
struct Worker {
    home: Home,
    start: Start,
    entry: Option<ConfigEntry>,
    recorder: Arc<Recorder>,
    /// Read once: a later install does not change the server that is running.
    package: OnceLock<Option<String>>,
    work: Mutex<Work>,
    idle: Condvar,
}

#[derive(Default)]
struct Work {
    waiting: VecDeque<Job>,
    is_running: bool,
    /// The last listing did not reach the store.
    has_failed: bool,
}

enum Job {
    /// With the time of its reply: calls may follow before it is stored.
    Store(Box<CompleteListing>, Micros),
    /// It waits its turn, or an earlier listing would undo it.
    NoteFailure,
}

impl Job {
    fn repeats(&self, last: &Self) -> bool {
        match (self, last) {
            (Self::Store(listing, _), Self::Store(last, _)) => listing == last,
            (Self::NoteFailure, Self::NoteFailure) => true,
            _ => false,
        }
    }
}

impl Worker {
    fn submit(self: &Arc<Self>, job: Job) {
        let mut work = self.work.lock();
        if !work.waiting.back().is_some_and(|last| job.repeats(last)) {
            work.waiting.push_back(job);
        }
        if !std::mem::replace(&mut work.is_running, true) {
            drop(work);
            let worker = Arc::clone(self);
            if spawn("drift", move || worker.run()).is_err() {
                self.run();
            }
        }
    }

    fn run(&self) {
        let mut work = self.work.lock();
        while let Some(job) = work.waiting.pop_front() {
            let Job::Store(listing, time) = job else {
                work.has_failed = true;
                continue;
            };
            if listing.kind != ListKind::Tools {
                MutexGuard::unlocked(&mut work, || self.store_other_listing(*listing, time));
                continue;
            }
            work.has_failed = MutexGuard::unlocked(&mut work, || {
                let event = self.store_listing(*listing, time);
                let has_failed = event.error.is_some();
                self.recorder.append(&[Body::Listing(Box::new(event))]);
                has_failed
            });
        }
        work.is_running = false;
        self.idle.notify_all();
    }

    fn wait(&self) -> MutexGuard<'_, Work> {
        let mut work = self.work.lock();
        self.idle.wait_while(&mut work, |work| work.is_running);
        work
    }

    /// No rule depends on these lists, so one that cannot be stored stops nothing. `midwire drift`
    /// reports a store that cannot be read.
    fn store_other_listing(&self, listing: CompleteListing, time: Micros) {
        let CompleteListing { kind, source, mut offer, pages } = listing;
        let is_resources = kind == ListKind::Resources;
        // The names of resources may be the very content that private logging keeps off the disk.
        if is_resources && self.start.privacy != Privacy::default() {
            return;
        }
        let entries = pages.iter().flat_map(|page| Json::new(page).items());
        offer.tools = kind.definitions(entries.filter(|entry| !(is_resources && is_data(*entry))));
        let _ = Store::of(&self.home, kind).note(&self.start, &source, &mut offer, time);
    }

    fn store_listing(
        &self,
        CompleteListing { source, mut offer, pages, .. }: CompleteListing,
        time: Micros,
    ) -> Listing {
        offer.set_tools(pages.iter().flat_map(|page| Json::new(page).items()));
        drop(pages);
        let find_package = || entry::installed_package(&self.start, self.entry.as_ref());
        if let Some(package) = self.package.get_or_init(find_package) {
            offer.set_fact("package", package);
        }
        let noted = Store::new(&self.home).note(&self.start, &source, &mut offer, time);
        let (fingerprint, accepted, error) = match noted {
            Ok((fingerprint, accepted)) => (fingerprint, accepted, None),
            Err(error) => (offer.fingerprint(), String::new(), Some(error.to_string())),
        };
        let named = |hashes: BTreeMap<_, _>| {
            hashes.into_iter().map(|(name, hash)| Hashed { name, hash }).collect()
        };
        let hash = fingerprint.id();
        let (server, tools) = (named(fingerprint.facts), named(fingerprint.tools));
        Listing { hash, accepted, server, tools, error }
    }
}

/// Whether a resource is a file or a record, which may come and go without the server changing.
fn is_data(resource: Json) -> bool {
    let [uri, size, annotations] = resource.fields(["uri", "size", "annotations"]);
    let modified = annotations.and_then(|annotations| annotations.get("lastModified"));
    uri.and_then(Json::as_str).is_some_and(|uri| uri.starts_with("file:"))
        || [size, modified].into_iter().flatten().any(|value| !value.is_null())
}
