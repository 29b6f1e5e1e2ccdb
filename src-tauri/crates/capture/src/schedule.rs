//! Whether `midwire maintain` or the sync worker has work. Every proxy checks this, so each check
//! takes only a few system calls.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use midwire_home::disk::owner_only;
use midwire_home::{Home, Settings, disk};

use crate::{LogName, SessionLock};

/// The keys of `settings.json` that connect sync.
pub const OTLP_KEY: &str = "otlp";
pub const STORE_KEY: &str = "store";

const WORKER_LOCK: &str = "sync-worker.lock";
const LAST_USE: &str = "last-use";
const DAY: Duration = Duration::from_hours(24);
/// A home that was never maintained is left alone until it outgrows these, or a day.
const SMALL_BYTES: u64 = 64 << 20;
const SMALL_FILES: usize = 256;

/// Whether maintenance is due. It creates no file.
pub fn is_due(home: &Home, now: SystemTime) -> bool {
    match fs::metadata(path(home)).and_then(|file| file.modified()) {
        // A date that far ahead comes from a clock that was wrong.
        Ok(due) => due <= now || due > now + DAY,
        Err(_) => !is_new_and_small(home, now),
    }
}

/// `due` is at most a day ahead.
pub fn set_due(home: &Home, due: SystemTime) -> io::Result<()> {
    home.create_dir(Home::STATE)?;
    owner_only().create(true).open(path(home))?.set_modified(due)
}

/// About when the home was last in use, before the sessions that run now.
pub fn last_use(home: &Home) -> Option<SystemTime> {
    let date = |file: PathBuf| fs::metadata(file).and_then(|file| file.modified()).ok();
    date(path(home)).or_else(|| date(home.state_file(LAST_USE))).or_else(|| {
        let logs = LogName::list(home).ok()?.into_iter();
        let ended = logs.filter(|log| !SessionLock::is_held(home, &log.session));
        ended.filter_map(|log| date(log.path(home))).max()
    })
}

/// Saves [`last_use`] for a home's first maintenance. Otherwise a session that ends before then
/// would make the home look recently used, and hide that the clock has jumped.
pub fn keep_last_use(home: &Home, now: SystemTime) -> io::Result<()> {
    if path(home).exists() {
        return Ok(());
    }
    let Some(last_use) = last_use(home).filter(|time| *time < now - DAY) else { return Ok(()) };
    let file = home.create_dir(Home::STATE)?.join(LAST_USE);
    owner_only().create(true).open(file)?.set_modified(last_use)
}

/// Whether sync may be connected. If the settings have an error it may: the worker then waits for
/// the fix, and sends what was recorded meanwhile.
pub fn may_sync(home: &Home) -> bool {
    Settings::load(home).map_or(true, |settings| settings.has(OTLP_KEY) || settings.has(STORE_KEY))
}

/// The lock that the sync worker holds for as long as it runs.
pub fn lock_worker(home: &Home, timeout: Duration) -> Option<File> {
    disk::lock_within(&home.create_dir(Home::STATE).ok()?.join(WORKER_LOCK), timeout).ok()
}

/// The check holds the lock for a moment, which can make a starting worker give up. So a caller
/// that gets `false` has to start one.
pub fn is_worker_running(home: &Home) -> bool {
    disk::is_locked(&home.state_file(WORKER_LOCK))
}

fn is_new_and_small(home: &Home, now: SystemTime) -> bool {
    let entries = fs::read_dir(home.sessions()).into_iter().flatten().flatten();
    let mut bytes = 0;
    entries.filter_map(|entry| entry.metadata().ok()).enumerate().all(|(count, file)| {
        bytes += file.len();
        let is_new = file.modified().is_ok_and(|written| written >= now - DAY);
        is_new && count < SMALL_FILES && bytes < SMALL_BYTES
    })
}

fn path(home: &Home) -> PathBuf {
    home.state_file("maintain.due")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sync_is_told_by_the_keys_of_the_settings() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        assert!(!may_sync(&home));
        for (settings, expected) in [
            ("\u{feff}{\r\n\t\"otlp\": {}\r\n}", true),
            (r#"{"st\u006fre": {}}"#, true),
            (r#"{"store": {"#, true),
            (r#"{/* "otlp": {} */ "redactTerms": ["store"]}"#, false),
        ] {
            fs::write(home.settings(), settings).unwrap();
            assert_eq!(may_sync(&home), expected, "{settings}");
        }
    }

    #[test]
    fn work_is_due_once_a_home_is_old_or_large_and_then_by_its_date() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().join("home"))).unwrap();
        let now = SystemTime::now();
        assert!(!is_due(&home, now) && !home.root().exists());

        let log = File::create(home.create_dir(Home::SESSIONS).unwrap().join("a.jsonl"));
        assert!(!is_due(&home, now) && is_due(&home, now + 2 * DAY));
        log.unwrap().set_len(SMALL_BYTES).unwrap();
        assert!(is_due(&home, now));

        set_due(&home, now + DAY / 2).unwrap();
        assert!(!is_due(&home, now) && is_due(&home, now + DAY) && is_due(&home, now - DAY));
    }
}
