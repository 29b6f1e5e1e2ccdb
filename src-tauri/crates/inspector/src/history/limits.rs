//! How long and how much history is kept, and which parts that leaves no room for.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::time::Duration;

use midwire_capture::{Home, SessionLock};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::stored::{Part, Stored};
use super::view::Amount;
use super::{Pins, all_attempted};
use crate::Failure;
use crate::settings::{Settings, SettingsError};
use crate::sync::Backlog;

const DAYS_KEY: &str = "history_days";
const MIB_KEY: &str = "history_mib";
const DAY: Duration = Duration::from_hours(24);

/// Never zero, which people write both for "keep nothing" and for "no limit".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct HistoryLimits {
    pub days: NonZeroU32,
    pub mib: NonZeroU32,
}

impl HistoryLimits {
    const DEFAULT: Self =
        Self { days: NonZeroU32::new(30).unwrap(), mib: NonZeroU32::new(4096).unwrap() };

    pub(super) fn of(settings: &Settings) -> Result<Self, SettingsError> {
        Ok(Self {
            days: settings.get(DAYS_KEY)?.unwrap_or(Self::DEFAULT.days),
            mib: settings.get(MIB_KEY)?.unwrap_or(Self::DEFAULT.mib),
        })
    }

    /// The parts that have to go, oldest first.
    fn excess(self, home: &Home, pins: &Pins) -> Result<Vec<Part>, Failure> {
        let mut sessions = Stored::list(home)?;
        sessions.retain(|session| !pins.keeps(&session.id));
        let mut bytes: u64 = sessions.iter().map(Stored::bytes).sum();

        let mut parts = Vec::new();
        for mut session in sessions {
            if SessionLock::is_held(home, &session.id) {
                session.parts.pop();
            }
            parts.append(&mut session.parts);
        }
        parts.sort_by_key(|part| part.written);
        parts.retain(|part| {
            let is_old = part.written.elapsed().is_ok_and(|age| age > DAY * self.days.get());
            let must_go = is_old || bytes > u64::from(self.mib.get()) << 20;
            if must_go {
                bytes -= part.bytes;
            }
            must_go
        });
        Ok(parts)
    }
}

/// What these limits would delete now.
pub fn excess(home: &Home, limits: HistoryLimits) -> Result<Amount, Failure> {
    Ok(amount(&limits.excess(home, &Pins::of(&Settings::load(home)?)?)?))
}

/// Saves the limits and applies them. Returns what was deleted.
pub fn set_limits(home: &Home, limits: HistoryLimits) -> Result<Amount, Failure> {
    Settings::update(home, |settings| {
        settings.set_number(DAYS_KEY, limits.days.get());
        settings.set_number(MIB_KEY, limits.mib.get());
        Ok(())
    })?;
    enforce(home)
}

/// Deletes nothing unless both the limits and the pins can be read.
pub(super) fn enforce(home: &Home) -> Result<Amount, Failure> {
    // So that no session is pinned between being chosen and being deleted.
    let _lock = Settings::lock(home)?;
    let settings = Settings::load(home)?;
    let parts = HistoryLimits::of(&settings)?.excess(home, &Pins::of(&settings)?)?;
    if parts.is_empty() {
        return Ok(amount(&parts));
    }
    let backlog = Backlog::of(home, &settings);
    let deletion = all_attempted(parts.iter().map(|part| part.delete(home)));
    deletion.and(backlog.note_discarded(home)).map(|()| amount(&parts))
}

fn amount(parts: &[Part]) -> Amount {
    let sessions: HashSet<_> = parts.iter().map(|part| &part.name.session).collect();
    Amount { sessions: sessions.len(), bytes: parts.iter().map(|part| part.bytes).sum() }
}
