//! The items that match a query, in order, kept up to date without starting over.

use midwire_protocol::Micros;

use crate::index::{Index, Item, ItemId, Kind, Session, count};
use crate::view::Query;

/// How far a selection has followed one session.
#[derive(Clone, Copy, Default)]
struct Progress {
    entries: u32,
    changes: usize,
}

#[derive(Default)]
pub struct Selection {
    rows: Vec<(Micros, ItemId)>,
    progress: Vec<Progress>,
    epoch: u64,
}

impl Query {
    fn covers(&self, session: &Session) -> bool {
        let names = [Some(session.client_title()), session.config(), session.client_name()];
        self.client.as_deref().is_none_or(|client| names.contains(&Some(client)))
            && self.server.as_deref().is_none_or(|server| server == session.server_name())
    }

    fn admits(&self, item: &Item) -> bool {
        !matches!(item.entry.kind, Kind::Reply(_))
            && self.since.is_none_or(|since| item.entry.time >= since)
            && self.until.is_none_or(|until| item.entry.time <= until)
    }
}

impl Selection {
    /// Looks only at what came or changed since the last call, which had the same `query` and `test`.
    pub fn update<'a>(
        &mut self,
        index: &'a Index,
        query: &Query,
        test: impl Fn(&Item<'a>) -> bool,
    ) {
        if self.epoch != index.epoch() {
            *self = Self { epoch: index.epoch(), ..Self::default() };
        }
        self.progress.resize(index.sessions().count(), Progress::default());

        let mut has_stale_rows = false;
        for ((_, session), progress) in index.sessions().zip(&mut self.progress) {
            if let Some(&first) = session.changes[progress.changes..].iter().min() {
                has_stale_rows |= first < progress.entries;
                progress.entries = progress.entries.min(first);
            }
            progress.changes = session.changes.len();
        }
        if has_stale_rows {
            self.rows.retain(|(_, id)| id.entry < self.progress[id.slot as usize].entries);
        }

        let kept = self.rows.len();
        for ((slot, session), progress) in index.sessions().zip(&mut self.progress) {
            let unseen = progress.entries..count(&session.entries);
            progress.entries = unseen.end;
            if !unseen.is_empty() && query.covers(session) {
                let items = unseen.map(|entry| index.item(ItemId { slot, entry }));
                let matches = items.filter(|item| query.admits(item) && test(item));
                self.rows.extend(matches.map(|item| (item.entry.time, item.id)));
            }
        }
        if self.rows.len() > kept {
            // The stable sort finds the runs that are in order already, and only merges them.
            self.rows.sort();
        }
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = ItemId> {
        self.rows.iter().map(|(_, id)| *id)
    }

    pub fn position(&self, item: &Item) -> Option<usize> {
        self.rows.binary_search(&(item.entry.time, item.id)).ok()
    }
}
