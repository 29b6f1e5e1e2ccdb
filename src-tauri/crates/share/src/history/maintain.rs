//! The background jobs, as one process at a time runs them.

use std::fs::{self, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use midwire_capture::{SessionId, SessionLock, SharedWriter, now, schedule};
use midwire_home::{Home, Settings, disk};
use midwire_proxy::control::Lease;
use midwire_traffic::Failure;
use midwire_traffic::text::units;

use super::limits::{self, Enforced};
use crate::destinations::Destinations;
use crate::import;
use crate::sync::{self, Outcomes};

/// A job may be killed at any point, and is then run again from its start.
struct Job {
    /// Returns a sentence on what it did, if there is anything to tell.
    run: fn(&Home) -> Result<Option<String>, Failure>,
    /// How long it can be left undone.
    every: Duration,
}

const JOBS: &[Job] = &[
    Job { run: apply_limits, every: Duration::from_hours(1) },
    Job { run: clear_leftovers, every: Duration::from_hours(24) },
];

/// A lock's file exists a moment before it is locked, and an import may take long.
const ABANDONED_AFTER: Duration = Duration::from_hours(6);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// Syncs once, so that the limits discard less. Waits for a run that is under way, then runs.
    Now,
    IfDue,
}

/// Runs every job, whatever becomes of the others, and returns what they have to tell.
pub fn run(home: &Home, when: When) -> Result<Outcomes, Failure> {
    let is_wanted = || when == When::Now || schedule::is_due(home, SystemTime::now());
    if !home.root().exists() || !is_wanted() {
        return Ok(Vec::new());
    }
    let mut outcomes = match when {
        When::Now => sync_once(home),
        When::IfDue => Vec::new(),
    };
    let folder = home.root().join(Home::STATE);
    let cannot_write = |error| Failure::io("write to", &folder, &error);
    let path = home.create_dir(Home::STATE).map_err(cannot_write)?.join("maintain.lock");
    let _lock = match disk::lock_within(&path, Duration::ZERO) {
        Ok(lock) => lock,
        Err(TryLockError::WouldBlock) if when == When::IfDue => return Ok(Vec::new()),
        Err(_) => disk::lock(&path).map_err(cannot_write)?,
    };

    outcomes.extend(JOBS.iter().filter_map(|job| (job.run)(home).transpose()));
    // Also after a failure, or every new proxy would start a process that fails in the same way.
    let pause = JOBS.iter().map(|job| job.every).min().unwrap_or_default();
    if let Err(error) = schedule::set_due(home, SystemTime::now() + pause) {
        outcomes.push(Err(cannot_write(error)));
    }
    Ok(outcomes)
}

fn sync_once(home: &Home) -> Outcomes {
    // Applying the limits reports a file that cannot be read.
    let Ok(settings) = Settings::load(home) else { return Vec::new() };
    Destinations::of(&settings)
        .map_or_else(|error| vec![Err(error)], |all| sync::send_all(home, all))
}

fn apply_limits(home: &Home) -> Result<Option<String>, Failure> {
    let Enforced { deleted, is_clock_suspect } = limits::enforce(home, now())?;
    let mut sentence = match deleted.sessions {
        0 => "The limits call for no deletion.".into(),
        sessions => format!("Deleted {}.", units::logs(deleted.bytes, sessions)),
    };
    if is_clock_suspect {
        sentence.push_str(
            " Some logs that look too old stay for now: the clock has jumped, or Midwire was not \
             in use for a while.",
        );
    }
    Ok(Some(sentence))
}

/// What killed proxies, apps and imports left, and the guard's old notes. None does harm by staying.
#[expect(clippy::unnecessary_wraps, reason = "it is a job")]
fn clear_leftovers(home: &Home) -> Result<Option<String>, Failure> {
    let leases = abandoned_in(&Lease::folder(home));
    for path in abandoned_in(&home.root().join(Home::RUN)).chain(leases) {
        if owner_of(&path).is_some_and(|owner| !SessionLock::is_held(home, &owner)) {
            let _ = fs::remove_file(path);
        }
    }
    // They are far older than any call that could still be retried.
    for path in abandoned_in(&home.root().join(Home::STATE).join("unanswered")) {
        let _ = fs::remove_file(path);
    }
    for path in abandoned_in(&home.sessions()).filter(|path| import::is_stage(path)) {
        let _ = fs::remove_dir_all(path);
    }
    SharedWriter::forget_deleted(home);
    Ok(None)
}

/// The proxy or the app whose lock, socket or lease this is.
fn owner_of(path: &Path) -> Option<SessionId> {
    let stem = path.file_stem()?.to_str()?;
    match path.extension().unwrap_or_default().to_str()? {
        "sock" => SessionId::parse(stem),
        _ if stem.starts_with("app-") => SessionId::parse(stem),
        _ => SessionLock::session_of(path),
    }
}

fn abandoned_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let age = entry.metadata().ok()?.modified().ok()?.elapsed().ok()?;
        (age > ABANDONED_AFTER).then(|| entry.path())
    })
}
