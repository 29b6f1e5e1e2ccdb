//! Keeps each hold in the log. Controllers find holds there, so nobody could release one that is not.

use super::Desk;

impl Desk {
    /// Records the holds again whose log was deleted.
    pub fn record_lost_holds(&mut self) {
        for number in self.holds.numbers(|hold| !hold.log.as_ref().is_some_and(|it| it.exists())) {
            self.record_hold(number);
        }
    }

    pub(super) fn record_hold(&mut self, number: u64) {
        let log = self.holds.get(number).and_then(|hold| self.post.record_hold(hold));
        let is_recorded = log.is_some();
        self.holds.note_record(number, log);
        if !is_recorded {
            self.release_unattended(number);
        }
    }
}
