//! Which spans and events are ready to send, and the log position of each. Later records never
//! change that position.

use std::collections::BTreeSet;

use midwire_protocol::{Call, Micros, Outcome};
use midwire_traffic::index::{DriftedListing, Index, Item, ItemId, Kind, Session, Slot};

use super::Signal;
use super::cursors::{Cursor, LogPosition};

#[derive(Clone, Copy)]
pub struct Due<'a> {
    pub position: LogPosition,
    pub time: Micros,
    pub kind: DueKind<'a>,
}

/// Each item is a call's request.
#[derive(Clone, Copy)]
pub enum DueKind<'a> {
    Span(Item<'a>, Outcome),
    SessionStart,
    CallStart(Item<'a>),
    Blocked(Item<'a>),
    Drift(&'a DriftedListing),
    SessionEnd,
}

/// One session, as far as its log has been read.
#[derive(Clone, Copy)]
pub struct SessionLog<'a> {
    pub index: &'a Index,
    pub slot: Slot,
    pub end: LogPosition,
}

impl<'a> SessionLog<'a> {
    pub fn session(self) -> &'a Session {
        self.index.session(self.slot)
    }

    /// The spans or events after the cursor, in order.
    pub fn due(self, signal: Signal, cursor: &Cursor) -> Vec<Due<'a>> {
        let since = cursor.of(signal);
        let endings = self.endings(cursor.from, LogPosition { nth: 0, ..since });
        let mut due: Vec<_> = match signal {
            Signal::Spans => endings.collect(),
            Signal::Events => {
                let blocks = endings.filter_map(|due| match due.kind {
                    DueKind::Span(request, Outcome::Blocked) => {
                        Some(Due { kind: DueKind::Blocked(request), ..due })
                    }
                    _ => None,
                });
                self.starts(LogPosition { nth: 0, ..since })
                    .chain(blocks)
                    .chain(self.drift_and_end())
                    .collect()
            }
        };
        due.sort_by_key(|due| due.position);
        for together in due.chunk_by_mut(|one, other| one.position == other.position) {
            (0..).zip(together).for_each(|(nth, due)| due.position.nth = nth);
        }
        due.retain(|due| due.position >= since);
        due
    }

    pub fn items_since(self, position: LogPosition) -> impl Iterator<Item = Item<'a>> {
        let entries = &self.session().entries;
        let first = entries.partition_point(|entry| LogPosition::of(entry.span) < position);
        let positions = (first..entries.len()).filter_map(|entry| u32::try_from(entry).ok());
        positions.map(move |entry| self.item(entry))
    }

    fn item(self, entry: u32) -> Item<'a> {
        self.index.item(ItemId { slot: self.slot, entry })
    }

    fn last_time(self) -> Micros {
        self.session().entries.last().map_or(0, |entry| entry.time)
    }

    fn starts(self, since: LogPosition) -> impl Iterator<Item = Due<'a>> {
        self.items_since(since).filter_map(|item| {
            let kind = match item.entry.kind {
                // A later part repeats it.
                Kind::Start if item.entry.span.part == 1 && !item.is_restart_mark() => {
                    DueKind::SessionStart
                }
                Kind::Request(_) => DueKind::CallStart(item),
                _ => return None,
            };
            Some(Due { position: LogPosition::of(item.entry.span), time: item.entry.time, kind })
        })
    }

    /// Drift, and the session's end.
    fn drift_and_end(self) -> impl Iterator<Item = Due<'a>> {
        let drift = self.session().drift.iter().map(|listing| Due {
            position: LogPosition::of(listing.span),
            time: listing.time,
            kind: DueKind::Drift(listing),
        });
        let end = Due { position: self.end, time: self.last_time(), kind: DueKind::SessionEnd };
        let session = self.session();
        let has_ended = !session.is_live && !session.id.is_shared() && !session.entries.is_empty();
        drift.chain(has_ended.then_some(end))
    }

    /// At least the calls that began at `from` or later and ended at `since` or later.
    fn endings(self, from: LogPosition, since: LogPosition) -> impl Iterator<Item = Due<'a>> {
        let session = self.session();
        let released = (session.interventions.all())
            .filter(|(_, intervention)| {
                intervention.release.is_some_and(|release| LogPosition::of(release.span) >= since)
            })
            .map(|(entry, _)| self.item(entry));
        let recent =
            self.items_since(if session.runs_proxy() { since } else { from }).chain(released);
        let calls: BTreeSet<_> = recent.filter_map(|item| item.entry.kind.call()).collect();
        let requests =
            calls.into_iter().map(move |call| self.item(session.calls[call as usize].request));
        let requests = requests.filter(move |request| LogPosition::of(request.entry.span) >= from);
        requests.filter_map(move |request| self.ending(request))
    }

    /// A call ends with the first of its cancellation, its answer, its being stopped and the end of
    /// its session. So a span is the same whether it is sent before a late reply or after.
    fn ending(self, request: Item<'a>) -> Option<Due<'a>> {
        let call = request.call()?;
        let span =
            |position, time, outcome| Due { position, time, kind: DueKind::Span(request, outcome) };
        let cancelled = call.state.cancel.and(call.cancellation).map(|entry| {
            let (entry, state) = (self.item(entry).entry, call.state);
            let outcome = Call { reply: None, interception: None, ..state }.outcome(true);
            span(LogPosition::of(entry.span), entry.time, outcome)
        });
        let outcome = Call { cancel: None, ..call.state }.outcome(true);
        let settled = request.parts().filter_map(|part| settled_by(&part));
        let settled = settled.map(|(position, time)| span(position, time, outcome));
        let cut_off = if self.session().is_from_hooks() {
            turn_end_of(&request).map(|(position, time)| span(position, time, Outcome::Unreported))
        } else {
            (!self.session().is_live).then(|| span(self.end, self.last_time(), Outcome::NoResponse))
        };
        cancelled.into_iter().chain(settled).chain(cut_off).min_by_key(|due| due.position)
    }
}

/// A call that was held across the end of its turn ends with its own release or result.
fn turn_end_of(request: &Item) -> Option<(LogPosition, Micros)> {
    let end = request.session.turn_end_of(request.call()?)?;
    let position = LogPosition::of(end.span);
    let hold = request.intervention().filter(|done| done.handling.hold.is_some());
    let was_held = hold.is_some_and(|hold| {
        hold.release.is_none_or(|release| LogPosition::of(release.span) > position)
    });
    (!was_held).then_some((position, end.time))
}

/// Where and when a request was stopped, or a reply was passed on or stopped.
fn settled_by(part: &Item) -> Option<(LogPosition, Micros)> {
    let arrival = (LogPosition::of(part.entry.span), part.entry.time);
    let Some(intervention) = part.intervention() else {
        return part.is_reply().then_some(arrival);
    };
    let outcome = intervention.interception().map(|interception| interception.outcome(true));
    let is_stopped = matches!(outcome, Some(Outcome::Blocked | Outcome::Dropped));
    match intervention.release {
        Some(release) => (is_stopped || part.is_reply() && intervention.was_sent()).then(|| {
            (LogPosition::of(release.span), part.entry.time.saturating_add(release.held_for))
        }),
        None => (is_stopped || part.is_reply() && outcome.is_none()).then_some(arrival),
    }
}
