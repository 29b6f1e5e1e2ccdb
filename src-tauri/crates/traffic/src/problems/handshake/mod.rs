//! Why an editor got nothing from a server, or got it too late: the causes behind a handshake that
//! failed, and behind replies that the editor cannot read.
//!
//! The index shows whether a session began well. Payloads are read only where it did not.

mod framing;
mod reply;
mod silence;
mod timing;

use midwire_protocol::{Direction, Micros, mcp};

pub use self::reply::is_usual_version;
use super::ProblemKind;
use crate::index::{CallEntry, Index, Item, ItemId, Slot};
use crate::payloads::Payloads;

/// A session's start is over by this many calls.
const OPENING_CALLS: usize = 32;

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub kind: ProblemKind,
    /// It quotes no text of the traffic but protocol versions, since it is not redacted.
    pub sentence: Option<String>,
    /// The entry of the line of output that shows the cause.
    pub clue: Option<u32>,
}

impl Diagnosis {
    fn new(kind: ProblemKind) -> Self {
        Self { kind, sentence: None, clue: None }
    }

    fn saying(kind: ProblemKind, sentence: String) -> Self {
        Self { sentence: Some(sentence), ..Self::new(kind) }
    }
}

/// The editor's first requests.
struct Opening<'a>(Vec<Item<'a>>);

impl<'a> Opening<'a> {
    fn request(&self, method: &str) -> Option<Item<'a>> {
        self.0.iter().copied().find(|request| request.method() == Some(method))
    }
}

/// With the entries that they are about. `is_overdue` tells whether a pending request has waited
/// too long.
pub fn diagnose(
    index: &Index,
    slot: Slot,
    payloads: &mut Payloads,
    is_overdue: impl Fn(&Item) -> bool,
) -> Vec<(u32, Diagnosis)> {
    let session = index.session(slot);
    if session.is_from_hooks() {
        return Vec::new();
    }
    let of_editor = |call: &CallEntry| {
        let request = index.item(ItemId { slot, entry: call.request });
        (request.entry.direction == Some(Direction::ToServer) && !request.is_own())
            .then_some(request)
    };
    let mut found = framing::diagnose(session.unanswered().filter_map(of_editor), payloads);

    let opening = Opening(session.calls.iter().take(OPENING_CALLS).filter_map(of_editor).collect());
    let Some(first) = opening.request(mcp::INITIALIZE).or(opening.request(mcp::DISCOVER)) else {
        return found;
    };
    let diagnosis = if first.reply().is_some() {
        timing::late_probe(&opening, payloads)
            .or_else(|| reply::diagnose(&opening, payloads))
            .or_else(|| timing::delay(&opening))
    } else if found.is_empty() && (first.call_went_wrong() || is_overdue(&first)) {
        silence::diagnose(first, payloads)
    } else {
        None
    };
    found.extend(diagnosis.map(|diagnosis| (first.id.entry, diagnosis)));
    found
}

/// The rows after this one, up to `most` of them.
fn following(item: Item<'_>, most: usize) -> impl Iterator<Item = Item<'_>> {
    let entries = item.id.entry + 1..crate::index::count(&item.session.entries);
    entries.take(most).map(move |entry| item.sibling(entry))
}

/// How long the server took to answer, without the time for which Midwire held the call.
fn wait_for(request: Item) -> Option<Micros> {
    let waited = request.reply()?.entry.time.saturating_sub(request.entry.time);
    Some(waited.saturating_sub(request.call()?.state.held_for).max(0))
}
