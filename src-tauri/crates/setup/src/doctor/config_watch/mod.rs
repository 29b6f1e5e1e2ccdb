//! Notices when the editors' configs or the rules change. It sleeps in between.

mod news;
mod poller;
mod watcher;

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use midwire_home::Home;
use midwire_traffic::Failure;
use midwire_traffic::watch::spawn;
use parking_lot::Mutex;

pub use self::news::ConfigNews;
use self::news::Seen;
use self::watcher::{ConfigWatcher, Wake};
use super::wraps::Wraps;
use crate::configs::{self, Setup, SetupScan};

#[derive(Clone, Copy, Debug)]
pub enum Changed {
    /// The servers in the editors' configs.
    Configs,
    Rules,
}

/// Watches until it is dropped.
pub struct ConfigWatch {
    memory: Arc<Memory>,
    wake: Sender<Wake>,
}

struct Memory {
    home: Home,
    setup: Setup,
    seen: Mutex<Seen>,
}

impl ConfigWatch {
    pub fn start(
        home: Home,
        setup: Setup,
        on_event: impl Fn(Changed) + Send + 'static,
    ) -> Result<Self, Failure> {
        let memory = Arc::new(Memory { seen: Mutex::new(Seen::load(&home)), home, setup });
        let (wake, wakes) = mpsc::channel();
        let watcher = ConfigWatcher::new(Arc::clone(&memory), wake.clone());
        spawn("watch configs", move || watcher.run(&wakes, on_event))?;
        Ok(Self { memory, wake })
    }

    /// Reads the configs, so it is right also where the system reports no changes.
    pub fn news(&self) -> Vec<ConfigNews> {
        let (scan, news) = self.memory.look();
        let _ = self.wake.send(Wake::Scanned(scan));
        news
    }

    pub fn dismiss(&self, news: Vec<ConfigNews>) {
        self.memory.change(|seen| seen.dismiss(news));
    }
}

impl Drop for ConfigWatch {
    fn drop(&mut self) {
        let _ = self.wake.send(Wake::Stop);
    }
}

impl Memory {
    fn look(&self) -> (SetupScan, Vec<ConfigNews>) {
        let (scan, news) = self.glance();
        if !news.iter().any(|item| item.has_lost_wrap) {
            return (scan, news);
        }
        // Halfway through a wrap or an unwrap, the record says wrapped and the config does not.
        let _lock = self.setup.wrapping().lock();
        self.glance()
    }

    fn glance(&self) -> (SetupScan, Vec<ConfigNews>) {
        self.change(|seen| {
            let scan = configs::scan(&self.setup);
            let news = seen.compare(&scan, &Wraps::load(self.setup.wrapping()));
            (scan, news)
        })
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Seen) -> T) -> T {
        let mut seen = self.seen.lock();
        let before = seen.clone();
        let result = edit(&mut seen);
        if *seen != before {
            // If saving fails, the copy in memory is still used until the app exits.
            if let Err(error) = seen.save(&self.home) {
                tracing::warn!(%error, "cannot save which servers were seen");
            }
        }
        result
    }
}
