//! A server may ask its client something in the middle of a call. While that request or its answer
//! is held, the call waits for the user and not for the server.

use midwire_protocol::{Direction, Micros};

use super::Session;
use crate::index::entry::CallEntry;

impl Session {
    /// How long such holds kept `call` waiting, of those that have ended. With `until`, those that
    /// are still open count up to then: a call that is answered meanwhile did not wait for them.
    pub fn nested_hold_time(&self, call: &CallEntry, until: Option<Micros>) -> Micros {
        if self.nested_holds.is_empty() || !self.is_clients(call) || !call.state.is_delivered {
            return 0;
        }
        let release = self.interventions.of(call.request).and_then(|held| held.release);
        let delivered =
            call.state.sent.saturating_add(release.map_or(0, |release| release.held_for));
        let first = self.nested_holds.partition_point(|&position| position < call.request);

        let (mut total, mut counted_until) = (0, delivered);
        for &position in &self.nested_holds[first..] {
            let entry = &self.entries[position as usize];
            let asked = entry.kind.call().map(|nested| self.calls[nested as usize].state.sent);
            let release = self.interventions.of(position).and_then(|held| held.release);
            let end = release.map(|release| entry.time.saturating_add(release.held_for)).or(until);
            if let Some(end) = end.filter(|_| asked >= Some(delivered)) {
                // Holds may overlap.
                total += end.saturating_sub(entry.time.max(counted_until)).max(0);
                counted_until = counted_until.max(end);
            }
        }
        total
    }

    pub(super) fn is_clients(&self, call: &CallEntry) -> bool {
        let request = self.entries.get(call.request as usize);
        request.is_some_and(|request| request.direction == Some(Direction::ToServer))
    }
}
