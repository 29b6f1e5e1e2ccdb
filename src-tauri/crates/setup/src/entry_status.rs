//! How each wrapped entry is doing, going by the sessions that it started.

use std::collections::BTreeMap;
use std::path::PathBuf;

use midwire_capture::Cause;
use midwire_protocol::Micros;
use midwire_traffic::Recordings;
use midwire_traffic::index::origin::is_own;
use midwire_traffic::index::{Session, count};
use midwire_traffic::text::sentence;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::configs::attribution::{Attribution, EntryRef};
use crate::launch::opening_id;

#[derive(Debug, Default, Deserialize, TS)]
#[ts(export)]
pub struct EntryStatusRequest {
    /// Sessions from before a change prove nothing about the entries that it made.
    pub changes: Vec<ChangedEntry>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ChangedEntry {
    pub entry: EntryRef,
    pub time: Micros,
}

#[derive(Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct EntryStatus {
    pub entry: EntryRef,
    pub state: EntryState,
}

#[derive(Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum EntryState {
    /// Its server has sent nothing yet.
    Started,
    /// It starts on demand, and nothing has needed it.
    NotStarted,
    Heard {
        is_running: bool,
    },
    Failed {
        cause: String,
    },
    /// It or another entry of its name was started, and nothing tells which.
    Ambiguous,
}

/// An entry that has never started is left out.
pub fn list(
    recordings: &Recordings,
    attribution: &Attribution,
    request: &EntryStatusRequest,
) -> Vec<EntryStatus> {
    recordings.read(|index| {
        let sessions = index.sessions().map(|(_, session)| session);
        let sessions = sessions.filter(|session| !session.is_from_hooks());
        let mut by_entry = BTreeMap::<(&PathBuf, &String), Vec<&Session>>::new();
        for session in
            sessions.filter(|session| is_own(&session.id) && opening_id(session).is_none())
        {
            let Some(start) = &session.start else { continue };
            let entries = attribution.entries_for(start);
            for &entry in &entries {
                let mut changes = request.changes.iter().filter(|change| change.entry == *entry);
                if changes.all(|change| started(session) >= change.time) {
                    let certain = by_entry.entry((&entry.file, &entry.server)).or_default();
                    certain.extend((entries.len() == 1).then_some(session));
                }
            }
        }
        let statuses = by_entry.into_iter().map(|((file, server), sessions)| EntryStatus {
            entry: EntryRef { file: file.clone(), server: server.clone() },
            state: state(&sessions),
        });
        statuses.collect()
    })
}

/// `sessions` are those that no other entry can have started.
pub(crate) fn state(sessions: &[&Session]) -> EntryState {
    let Some(newest) = sessions.iter().max_by_key(|session| started(session)) else {
        return EntryState::Ambiguous;
    };
    let mut heard = sessions.iter().filter(|session| session.last_heard.is_some());
    if heard.clone().any(|session| session.has_server()) {
        EntryState::Heard { is_running: true }
    } else if let Some(exit) = sessions.iter().find_map(|session| session.down_since()) {
        EntryState::Failed { cause: sentence::of_exit(exit) }
    } else if let Some(exit) = newest.exit.as_ref().filter(|_| newest.has_failed()) {
        EntryState::Failed { cause: sentence::of_exit(exit) }
    } else if let Some(cause) = connection_failure(newest) {
        EntryState::Failed { cause }
    } else if newest.is_not_started() {
        EntryState::NotStarted
    } else if !newest.is_live && heard.next().is_some() {
        EntryState::Heard { is_running: false }
    } else {
        EntryState::Started
    }
}

/// The bridge to a remote server keeps running when it cannot get through.
fn connection_failure(session: &Session) -> Option<String> {
    let url = session.url().filter(|_| session.last_heard.is_none())?;
    let last_call = count(&session.calls).checked_sub(1)?;
    let reply = session.interventions.of(session.calls.last()?.reply?)?;
    if reply.handling.cause != Cause::Transport {
        return None;
    }
    match session.exchanges.last_status(last_call) {
        None => {
            Some(format!("Could not reach {url}. Check the address, and that the server runs."))
        }
        Some(401) => Some(format!("{url} asks for a sign-in or a valid token (HTTP 401).")),
        // A server of an older protocol version refuses the probe.
        Some(_) if session.is_probe() => None,
        Some(status) => Some(format!("{url} did not accept the handshake (HTTP {status}).")),
    }
}

pub(crate) fn started(session: &Session) -> Micros {
    session.entries.first().map_or(0, |first| first.time)
}
