//! `state/otlp.json`: how far the receiver has accepted each session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{fs, io};

use midwire_capture::{LogName, SessionId, SessionLock, now};
use midwire_home::{Home, disk};
use midwire_protocol::Micros;
use midwire_traffic::index::Span;
use midwire_traffic::index::origin::is_own;
use midwire_traffic::{Failure, FailureCode};
use serde::{Deserialize, Serialize};

use super::{Signal, length};
use crate::sync::{Unsent, lock};

const VERSION: u32 = 1;
const FILE: &str = "otlp.json";
/// Held for each change of the file, and so only briefly.
const FILE_LOCK: &str = "otlp";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LogPosition {
    pub part: u32,
    pub offset: u64,
    /// Numbers the items at one offset, such as the calls that are open when a session ends.
    pub nth: u32,
}

impl LogPosition {
    pub fn at(part: u32, offset: u64) -> Self {
        Self { part, offset, nth: 0 }
    }

    pub fn of(span: Span) -> Self {
        Self::at(span.part, span.offset)
    }

    pub fn next(self) -> Self {
        Self { nth: self.nth + 1, ..self }
    }
}

/// For each signal, the position before which everything was sent or refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    /// Where the log stood at `connect`. A call that began earlier is left out.
    pub from: LogPosition,
    spans: LogPosition,
    events: LogPosition,
}

impl Cursor {
    pub fn of(&self, signal: Signal) -> LogPosition {
        match signal {
            Signal::Spans => self.spans,
            Signal::Events => self.events,
        }
    }
}

/// Which calls the user has agreed to send with their payloads.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PayloadConsent {
    Off,
    /// Payloads are sent from these positions on, where each log stood when they were turned on.
    /// Those of later sessions are all sent.
    From(BTreeMap<String, LogPosition>),
}

impl PayloadConsent {
    /// The same for every session, from its beginning.
    fn throughout(is_on: bool) -> Self {
        if is_on { Self::From(BTreeMap::new()) } else { Self::Off }
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursors {
    version: u32,
    /// Tells one connection from the next.
    since: Micros,
    /// A session that is in neither of these has had nothing sent.
    open: BTreeMap<String, Cursor>,
    done: BTreeSet<String>,
    /// How many spans and events the receiver would not take.
    pub refused: usize,
    /// Only [`Self::set_payloads`] changes it. In a file without it, the settings tell.
    payloads: Option<PayloadConsent>,
}

impl Cursors {
    /// Stores cursors at the end of every log.
    pub fn begin(home: &Home, has_payloads: bool) -> Result<Self, Failure> {
        let (mut open, mut done) = (BTreeMap::new(), BTreeSet::new());
        let logs = own_logs(home)?;
        let sessions = logs.chunk_by(|one, other| one.session == other.session);
        for last in sessions.filter_map(<[LogName]>::last) {
            if last.session.is_shared() || SessionLock::is_held(home, &last.session) {
                let from = LogPosition::at(last.part, length(home, last));
                open.insert(last.session.to_string(), Cursor { from, spans: from, events: from });
            } else {
                done.insert(last.session.to_string());
            }
        }
        let payloads = Some(PayloadConsent::throughout(has_payloads));
        let cursors = Self { version: VERSION, since: now(), open, done, refused: 0, payloads };
        let _lock = lock(home, FILE_LOCK)?;
        cursors.write(home).map(|()| cursors)
    }

    pub fn load(home: &Home) -> Result<Option<Self>, Failure> {
        let path = path(home);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| Failure::io("read", &path, &error))?,
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(cursors) if cursors.version == VERSION => Ok(Some(cursors)),
            _ => Err(Failure::new(
                FailureCode::BadFile,
                format!(
                    "{} is damaged, or from a newer Midwire. Update, or connect again to relay from now on.",
                    path.display()
                ),
            )),
        }
    }

    /// Returns false, and writes nothing, if the user has disconnected or connected anew meanwhile.
    pub fn save(&self, home: &Home) -> Result<bool, Failure> {
        let _lock = lock(home, FILE_LOCK)?;
        match Self::load(home)? {
            Some(stored) if stored == *self => Ok(true),
            Some(stored) if stored.since == self.since => {
                Self { payloads: stored.payloads, ..self.clone() }.write(home).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Notes the setting, and returns the stored cursors. What is in the logs when payloads are
    /// turned on goes without them. `was_on` counts only if the file does not say.
    pub fn set_payloads(home: &Home, was_on: bool, is_on: bool) -> Result<Option<Self>, Failure> {
        let _lock = lock(home, FILE_LOCK)?;
        let Some(mut cursors) = Self::load(home)? else { return Ok(None) };
        let before = cursors.payloads.clone().unwrap_or_else(|| PayloadConsent::throughout(was_on));
        let payloads = Some(match before {
            _ if !is_on => PayloadConsent::Off,
            PayloadConsent::Off => {
                let logs = own_logs(home)?;
                let unfinished = logs.iter().filter(|log| !cursors.is_done(&log.session));
                let mut ends = BTreeMap::new();
                for log in unfinished {
                    ends.insert(
                        log.session.to_string(),
                        LogPosition::at(log.part, length(home, log)),
                    );
                }
                PayloadConsent::From(ends)
            }
            unchanged @ PayloadConsent::From(_) => unchanged,
        });
        if cursors.payloads != payloads {
            cursors.payloads = payloads;
            cursors.write(home)?;
        }
        Ok(Some(cursors))
    }

    /// The position from which the session's calls may carry payloads, if any.
    pub fn payloads_from(&self, session: &SessionId) -> Option<LogPosition> {
        let Some(PayloadConsent::From(ends)) = &self.payloads else { return None };
        Some(ends.get(session.as_str()).copied().unwrap_or_default())
    }

    pub fn remove(home: &Home) {
        if path(home).exists() {
            let _lock = lock(home, FILE_LOCK);
            // Without the setting, a file that stays behind sends nothing.
            let _ = fs::remove_file(path(home));
        }
    }

    /// Durably: a file that a power cut left empty would stop the relay.
    fn write(&self, home: &Home) -> Result<(), Failure> {
        let path = path(home);
        disk::save_durably(&path, self).map_err(|error| Failure::io("write", &path, &error))
    }

    pub fn of(&self, session: &SessionId) -> Cursor {
        self.open.get(session.as_str()).copied().unwrap_or_default()
    }

    pub fn advance(&mut self, session: &SessionId, signal: Signal, to: LogPosition) {
        let cursor = self.open.entry(session.to_string()).or_default();
        let position = match signal {
            Signal::Spans => &mut cursor.spans,
            Signal::Events => &mut cursor.events,
        };
        *position = to.max(*position);
    }

    pub fn finish(&mut self, session: &SessionId) {
        self.open.remove(session.as_str());
        self.done.insert(session.to_string());
    }

    pub fn is_done(&self, session: &SessionId) -> bool {
        self.done.contains(session.as_str())
    }

    /// Drops what is known of deleted sessions. One that runs will write a new part.
    pub fn keep_only(&mut self, home: &Home, logs: &[LogName]) {
        let listed: BTreeSet<_> = logs.iter().map(|log| log.session.as_str()).collect();
        let is_live = |id| SessionId::parse(id).is_some_and(|id| SessionLock::is_held(home, &id));
        let gone = self.open.keys().filter(|id| !listed.contains(id.as_str()) && !is_live(id));
        for id in gone.cloned().collect::<Vec<_>>() {
            self.open.remove(&id);
        }
        self.done.retain(|id| listed.contains(id.as_str()));
    }

    /// Of the parts of one session.
    pub fn unsent(&self, home: &Home, parts: &[LogName]) -> Vec<Unsent> {
        let Some(last) = parts.last().filter(|log| !self.is_done(&log.session)) else {
            return Vec::new();
        };
        let cursor = self.of(&last.session);
        let sent = cursor.spans.min(cursor.events);
        let rest = parts.iter().filter(|log| log.part >= sent.part).map(|log| {
            let skipped = if log.part == sent.part { sent.offset } else { 0 };
            Unsent { part: log.clone(), bytes: length(home, log).saturating_sub(skipped) }
        });
        let mut unsent: Vec<_> = rest.filter(|log| log.bytes > 0).collect();
        // A killed proxy writes nothing more, yet its end and its open calls are due.
        let has_ended = || !last.session.is_shared() && !SessionLock::is_held(home, &last.session);
        if unsent.is_empty() && has_ended() {
            unsent.push(Unsent { part: last.clone(), bytes: 1 });
        }
        unsent
    }
}

/// The logs that were recorded on this machine, by session and part.
pub fn own_logs(home: &Home) -> Result<Vec<LogName>, Failure> {
    let mut logs =
        LogName::list(home).map_err(|error| Failure::io("list", &home.sessions(), &error))?;
    logs.retain(|log| is_own(&log.session));
    Ok(logs)
}

fn path(home: &Home) -> PathBuf {
    home.state_file(FILE)
}
