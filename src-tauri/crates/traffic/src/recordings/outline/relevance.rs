//! For how long a line of a log bears on later rows. What is not known to be routine always does.
//!
//! Outlines are stored, so a change here needs a new `store::VERSION`.

use midwire_capture::{Body, Cause, Handling};
use midwire_protocol::{Direction, Micros, mcp};
use rustc_hash::FxHashMap;

use super::place::Kept;
use crate::index::{CallEntry, Entry, Kind, LONGEST_LINK_WAIT, Session, count};

const ALWAYS: Micros = Micros::MAX;
/// The first entries and calls name both sides, and show how the handshake went.
const OPENING: usize = 64;
const LASTING_METHODS: [&str; 5] = [
    mcp::INITIALIZE,
    mcp::INITIALIZED,
    mcp::DISCOVER,
    mcp::TOOLS_LIST,
    "notifications/tools/list_changed",
];

/// As far as the record alone tells.
pub fn of_record(body: &Body, time: Micros) -> Micros {
    let is_lasting = |handling: &Handling| {
        handling.hold.is_some() || matches!(handling.cause, Cause::Restart | Cause::Revive)
    };
    match body {
        _ if body.handling().is_some_and(is_lasting) => ALWAYS,
        Body::Msg { repeat: false, .. } | Body::Raw(_) | Body::Stderr(_) | Body::Http(_) => time,
        Body::Link(_) => time.saturating_add(LONGEST_LINK_WAIT),
        _ => ALWAYS,
    }
}

/// Makes the lines of a call stay or go together, and keeps those that the session rests on.
pub fn extend_by_calls(lines: &mut [Kept], session: &Session) {
    let find = |position| lines.binary_search_by_key(&position, |line| line.place.position()).ok();
    let line_of = |entry: &Entry| find((entry.span.part, entry.line));
    let lasting: Vec<_> = lasting_entries(session).filter_map(line_of).collect();
    let messages =
        session.entries.iter().filter_map(|entry| Some((entry.kind.call()?, line_of(entry)?)));
    let exchanges = (0..count(&session.calls)).flat_map(|call| {
        let exchanges = session.exchanges.of(call);
        exchanges.filter_map(move |http| Some((call, find((http.span.part, http.line))?)))
    });
    let of_calls: Vec<_> = messages.chain(exchanges).collect();

    for line in lasting {
        lines[line].until = ALWAYS;
    }
    let mut until = vec![Micros::MIN; session.calls.len()];
    for &(call, line) in &of_calls {
        until[call as usize] = until[call as usize].max(lines[line].until);
    }
    for (call, line) in of_calls {
        lines[line].until = until[call as usize];
    }
}

fn lasting_entries(session: &Session) -> impl Iterator<Item = &Entry> {
    let entries = &session.entries;
    let is_lasting = |entry: &&Entry| {
        let method = match entry.kind {
            Kind::Request(call) => Some(session.calls[call as usize].method),
            Kind::Notification { method, .. } => Some(method),
            _ => None,
        };
        // A batch's line may belong to several calls.
        entry.item > 0
            || method.is_some_and(|method| LASTING_METHODS.contains(&session.methods.name(method)))
    };
    let first_stderr = entries.iter().find(|entry| entry.kind == Kind::Stderr);
    let last_heard = entries.iter().rev().filter(|entry| {
        entry.direction == Some(Direction::ToClient) && Some(entry.time) == session.last_heard
    });
    // A cancellation shows how long the client waits.
    let cancelled = session.calls.iter().filter(|call| call.cancellation.is_some());
    let calls = (session.calls.iter().take(OPENING))
        .chain(session.unanswered())
        .chain(cancelled)
        .chain(with_shared_ids(session));
    (entries.iter().take(OPENING))
        .chain(entries.iter().filter(is_lasting))
        .chain(first_stderr)
        .chain(last_heard.take(OPENING))
        .chain(calls.map(|call| &entries[call.request as usize]))
}

/// The calls that were open at the same time as another with their id.
fn with_shared_ids(session: &Session) -> Vec<&CallEntry> {
    let end = |call: &CallEntry| {
        let is_held = |reply: &u32| {
            session.interventions.of(*reply).is_some_and(|done| done.handling.hold.is_some())
        };
        call.reply.filter(|reply| !is_held(reply)).unwrap_or(u32::MAX)
    };
    let (mut longest_open, mut found) = (FxHashMap::default(), Vec::new());
    for call in &session.calls {
        let key = (session.entries[call.request as usize].direction, &call.id);
        let earlier = longest_open.entry(key).or_insert(call);
        if earlier.request < call.request && call.request < end(earlier) {
            found.extend([*earlier, call]);
        }
        if end(call) > end(earlier) {
            *earlier = call;
        }
    }
    found
}
