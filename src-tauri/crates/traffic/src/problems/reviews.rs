//! Keeps the index's problem flags up to date, so that the Problems view, `is:problem`, the sidebar
//! and the chart all count the same rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use midwire_capture::SessionId;
use midwire_home::Home;
use midwire_protocol::Micros;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::dismissed::{self, Dismissed, Rows};
use super::finding::Finding;
use super::handshake;
use super::latest_lists::LatestLists;
use super::review::{Remark, Review};
use crate::Failure;
use crate::Recordings;
use crate::index::{Index, Item, ItemId, ProblemFlags, Session, Slot};
use crate::payloads::Payloads;
use crate::query::search::Search;

/// How far each session has been reviewed. Keep it between reports on the same recordings, and
/// each payload is read once.
#[derive(Default)]
pub struct Reviews(Mutex<Reviewed>);

#[derive(Default)]
pub(super) struct Reviewed {
    sessions: FxHashMap<SessionId, SessionReview>,
    pub dismissed: Dismissed,
    lists: LatestLists,
}

#[derive(Default)]
struct SessionReview {
    review: Review,
    remarks: BTreeMap<u32, Vec<Remark>>,
    flagged_as: Option<FlagInputs>,
    /// When its next waiting call falls overdue.
    due: Option<Micros>,
}

/// Changes with all that a session's flags depend on, but for the clock.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FlagInputs {
    entries: usize,
    changes: usize,
    is_live: bool,
    epoch: u64,
    dismissed: u64,
    lists: Option<u64>,
}

#[derive(Default)]
pub struct Progress {
    /// Some row became a problem, or ceased to be one.
    pub has_changed: bool,
    /// When a waiting call will have waited too long. Review again then.
    pub recheck_at: Option<Micros>,
}

impl Progress {
    pub fn time_to_recheck(&self, now: Micros) -> Duration {
        let wait = |due: Micros| due.saturating_sub(now).try_into().unwrap_or(0);
        self.recheck_at.map_or(Duration::MAX, |due| Duration::from_micros(wait(due)))
    }
}

impl Reviews {
    /// Reviews the sessions in the scope and range of `search`, at the time `now`.
    pub fn catch_up(&self, recordings: &Recordings, search: &Search, now: Micros) -> Progress {
        self.0.lock().dismissed.refresh(recordings.home());
        let mut progress = Progress::default();
        let slots = recordings.read(|index| sessions_in_view(index, search));
        loop {
            let lists = self.0.lock().lists.version;
            for &slot in &slots {
                // The locks are let go between steps, so that a long first review holds nothing up.
                while !self.0.lock().step(recordings, slot, now, &mut progress) {}
            }
            // One session's list may have solved a problem of another that came before it here.
            if self.0.lock().lists.version == lists {
                return progress;
            }
        }
    }

    pub(super) fn read<T>(&self, look: impl FnOnce(&Reviewed) -> T) -> T {
        look(&self.0.lock())
    }

    pub(super) fn edit_dismissed(
        &self,
        home: &Home,
        change: impl FnOnce(&mut BTreeMap<String, Rows>),
    ) -> Result<(), Failure> {
        self.0.lock().dismissed.edit(home, change)
    }
}

impl Reviewed {
    /// What is wrong with a row.
    pub fn findings<'a>(&self, item: Item<'a>, now: Micros) -> Vec<Finding<'a>> {
        let session = self.sessions.get(&item.session.id);
        Finding::all(item, session.map_or(&[], |session| session.remarks_on(&item)), now)
    }

    /// Returns whether the session is done.
    fn step(
        &mut self,
        recordings: &Recordings,
        slot: Slot,
        now: Micros,
        progress: &mut Progress,
    ) -> bool {
        let (is_done, flags) = recordings.read(|index| {
            let session = index.session(slot);
            let own = self.sessions.entry(session.id.clone()).or_default();
            let has_list_problems =
                own.review.list.as_ref().is_some_and(|list| !list.verdicts.is_empty());
            let inputs = FlagInputs {
                entries: session.entries.len(),
                changes: session.changes.count(),
                is_live: session.is_live,
                epoch: index.epoch(),
                dismissed: self.dismissed.version,
                lists: has_list_problems.then_some(self.lists.version),
            };
            let mut flags = None;
            if own.flagged_as != Some(inputs) || own.due.is_some_and(|due| due < now) {
                if !own.review.advance(index, slot, recordings.home()) {
                    return (false, None);
                }
                if let Some(list) = &own.review.list
                    && own
                        .flagged_as
                        .is_none_or(|last| FlagInputs { lists: inputs.lists, ..last } != inputs)
                {
                    self.lists.add(session, list);
                }
                own.flagged_as = Some(inputs);
                own.gather_remarks(session, &self.lists);
                flags = Some(own.flags(index, slot, recordings.home(), &self.dismissed, now));
            }
            progress.recheck_at = progress.recheck_at.into_iter().chain(own.due).min();
            (true, flags.filter(|flags| *flags != session.flags))
        });
        if let Some(flags) = flags {
            recordings.set_flags(slot, flags);
            progress.has_changed = true;
        }
        is_done
    }
}

impl SessionReview {
    fn remarks_on(&self, item: &Item) -> &[Remark] {
        self.remarks.get(&item.id.entry).map_or(&[], Vec::as_slice)
    }

    fn gather_remarks(&mut self, session: &Session, lists: &LatestLists) {
        let on_list = self.review.list.iter().flat_map(|list| {
            let open =
                list.verdicts.iter().filter(|verdict| !lists.is_solved(session, verdict.kind));
            open.map(|verdict| (list.request, Remark::List(verdict.clone())))
        });
        self.remarks.clear();
        for (entry, remark) in self.review.remarks().cloned().chain(on_list) {
            self.remarks.entry(entry).or_default().push(remark);
        }
    }

    fn flags(
        &mut self,
        index: &Index,
        slot: Slot,
        home: &Home,
        dismissed: &Dismissed,
        now: Micros,
    ) -> ProblemFlags {
        let session = index.session(slot);
        let waiting = session.unanswered().filter_map(|call| {
            let (_, due) =
                Finding::of_waiting(index.item(ItemId { slot, entry: call.request }), now)?;
            Some((call.request, due))
        });
        let (overdue, in_time): (Vec<_>, Vec<_>) = waiting.partition(|(_, due)| *due < now);
        let in_hooks = session.unanswered().filter(|_| session.is_from_hooks());
        let (expired, running): (Vec<_>, Vec<_>) = in_hooks
            .filter_map(|call| Some((call.request, session.pending_until(call)?)))
            .partition(|(_, until)| *until < now);
        self.due = in_time.into_iter().chain(running).map(|(_, due)| due).min();

        let is_overdue = |item: &Item| overdue.iter().any(|(entry, _)| *entry == item.id.entry);
        let diagnoses = handshake::diagnose(index, slot, &mut Payloads::new(home), is_overdue);
        for (entry, diagnosis) in diagnoses {
            self.remarks.entry(entry).or_default().push(Remark::Handshake(diagnosis));
        }

        let rows = dismissed.of_session(session.id.as_str()).into_iter().flatten();
        let dismissed = rows.filter_map(|(key, _)| {
            let item = index.find(dismissed::row_of(key)).filter(|item| item.id.slot == slot)?;
            let findings = Finding::all(item, self.remarks_on(&item), now);
            let is_dismissed = findings.iter().all(|finding| dismissed.has(finding));
            (is_dismissed && !findings.is_empty()).then_some(item.id.entry)
        });
        let overdue = overdue.into_iter().map(|(entry, _)| entry);
        ProblemFlags {
            found: self.remarks.keys().copied().chain(overdue).collect(),
            dismissed: dismissed.collect(),
            expired: expired.into_iter().map(|(entry, _)| entry).collect(),
            for_model: self.review.for_model.clone(),
        }
    }
}

/// Newest first.
fn sessions_in_view(index: &Index, search: &Search) -> Vec<Slot> {
    let end = |session: &Session| session.entries.last().map(|last| last.time);
    let since = Some(search.query.since.unwrap_or(Micros::MIN));
    let sessions =
        index.sessions().filter(|(_, session)| search.covers(session) && end(session) >= since);
    let mut slots: Vec<_> = sessions.map(|(slot, _)| slot).collect();
    slots.sort_by_key(|&slot| Reverse(end(index.session(slot))));
    slots
}
