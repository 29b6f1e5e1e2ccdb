//! Tells proxies that a window on another machine has lost its connection, and when.
//!
//! Such a window has a file in `run/leases` beside its lock, and removes it only when it
//! leaves on purpose. So a lease without a lock is a lost connection, however its process ended.
//! The file holds the window's name. Its modification time is kept just ahead of the clock, since a
//! killed process cannot say when it died.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use midwire_capture::{SessionId, SessionLock};
use midwire_home::{Home, disk};
use midwire_protocol::{Micros, SECOND};

use super::{BreakpointFile, Control};
use crate::threads::spawn;

/// How long holds and breakpoints wait for a window that has lost its connection.
pub const RECONNECT_WAIT: Micros = 30 * SECOND;
const RENEWAL: Duration = Duration::from_secs(2);
/// The extension of a lease whose window has connected again.
const REPLACED: &str = "replaced";

/// A window whose connection is lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LostApp {
    pub id: SessionId,
    pub since: Micros,
}

impl LostApp {
    /// How much longer it is waited for. `None` once it has been given up on.
    pub fn time_left(&self, now: Micros) -> Option<Duration> {
        let left = self.since + RECONNECT_WAIT - now;
        // More than this, and the clock has been set back, which must not keep an editor waiting.
        let is_waited_for = (1..=2 * RECONNECT_WAIT).contains(&left);
        is_waited_for.then(|| Duration::from_micros(left.unsigned_abs()))
    }

    /// To be asked once the app's lock is known to be free. `None` if it left on purpose.
    pub fn find(home: &Home, app: &SessionId) -> Option<Self> {
        let path = Lease::path(home, app);
        let since = match fs::metadata(&path) {
            Ok(lease) => {
                let renewed = lease.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
                renewed.as_micros().try_into().ok()?
            }
            Err(_) => path.with_extension(REPLACED).exists().then_some(Micros::MIN / 2)?,
        };
        Some(Self { id: app.clone(), since })
    }

    /// [`Self::time_left`] of an app whose lock is free.
    pub fn wait_for(home: &Home, app: &SessionId) -> Option<Duration> {
        Self::find(home, app)?.time_left(midwire_capture::now())
    }
}

/// It is renewed until it is dropped.
pub struct Lease {
    home: Home,
    app: SessionId,
    file: File,
    _renewing: Sender<()>,
}

impl Lease {
    pub fn begin(home: &Home, app: &SessionId) -> io::Result<Self> {
        disk::create_private_dir(&Self::folder(home))?;
        let file = disk::owner_only().create(true).open(Self::path(home, app))?;
        let (renewed, (renewing, ended)) = (file.try_clone()?, mpsc::channel());
        renew(&file)?;
        spawn("lease", move || {
            while ended.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                // Should it fail, holds get their error sooner, and are still not forwarded.
                let _ = renew(&renewed);
            }
        })?;
        Ok(Self { home: home.clone(), app: app.clone(), file, _renewing: renewing })
    }

    /// Takes over the breakpoints, and so the holds, of this window's earlier connections, which may
    /// not have noticed their loss yet. Those without a name are taken over only once they have.
    pub fn take_over(&self, window: &str) -> io::Result<()> {
        let (home, mut file) = (&self.home, &self.file);
        file.set_len(0)?;
        file.rewind()?;
        file.write_all(window.as_bytes())?;
        renew(file)?;

        let is_earlier = |app: &SessionId| {
            *app != self.app
                && fs::read(Self::path(home, app)).is_ok_and(|name| name == window.as_bytes())
                && if SessionLock::is_held(home, app) {
                    !window.is_empty()
                } else {
                    LostApp::wait_for(home, app).is_some()
                }
        };
        let earlier: Vec<_> = Self::holders(home).filter(is_earlier).collect();
        if earlier.is_empty() {
            return Ok(());
        }
        BreakpointFile::change(home, |breakpoints| {
            for mut breakpoint in std::mem::take(breakpoints) {
                if earlier.iter().any(|app| breakpoint.app.as_deref() == Some(app.as_str())) {
                    breakpoint.app = Some(self.app.to_string());
                }
                if !breakpoints.contains(&breakpoint) {
                    breakpoints.push(breakpoint);
                }
            }
        })?;
        // Only now that proxies know the new owner, or they would give up on the holds.
        for app in &earlier {
            let path = Self::path(home, app);
            disk::rename(&path, &path.with_extension(REPLACED))?;
            SessionLock::revoke(home, app);
        }
        Control::reload_all(home);
        Ok(())
    }

    /// The window leaves on purpose. Call it before its lock is released.
    pub fn give_back(self) {
        // One that stays counts as a lost connection, which forwards nothing.
        let _ = fs::remove_file(Self::path(&self.home, &self.app));
    }

    /// Not `run` itself, where each renewal would wake those who watch it.
    pub fn folder(home: &Home) -> PathBuf {
        home.root().join(Home::RUN).join("leases")
    }

    /// The apps that have a lease, or have left one behind.
    pub(super) fn holders(home: &Home) -> impl Iterator<Item = SessionId> {
        let entries = fs::read_dir(Self::folder(home)).into_iter().flatten().flatten();
        entries.filter_map(|entry| {
            SessionId::parse(Path::new(&entry.file_name()).file_stem()?.to_str()?)
        })
    }

    fn path(home: &Home, app: &SessionId) -> PathBuf {
        Self::folder(home).join(app.as_str())
    }
}

fn renew(lease: &File) -> io::Result<()> {
    lease.set_modified(SystemTime::now() + RENEWAL)
}
