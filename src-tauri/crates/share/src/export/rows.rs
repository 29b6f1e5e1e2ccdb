//! Which rows an export is about.

use std::collections::BTreeSet;

use midwire_protocol::Micros;
use midwire_traffic::index::{Index, ItemId};
use midwire_traffic::problems::{self, Reviews};
use midwire_traffic::query::folding::stderr_lines;
use midwire_traffic::view::Query;
use midwire_traffic::{Failure, Recordings};

#[derive(Clone, Copy)]
pub enum Rows<'a> {
    Matching(&'a Query),
    /// Those of the problems that are listed for `query` at the time `now`, with their evidence.
    Problems {
        reviews: &'a Reviews,
        query: &'a Query,
        now: Micros,
    },
    /// By their `ref`.
    Selected(&'a [String]),
}

impl Rows<'_> {
    pub(super) fn read<T>(
        self,
        recordings: &Recordings,
        read: impl FnOnce(&Index, Vec<ItemId>) -> T,
    ) -> Result<T, Failure> {
        match self {
            Self::Matching(query) => {
                // The list shows held rows under any filter, but they were not asked for. A
                // folded row would stand for its first line alone.
                let query = Query { keep_held: None, is_folded: None, ..query.clone() };
                Ok(recordings
                    .with_selection(&query, |index, found| read(index, found.ids().collect())))
            }
            Self::Problems { reviews, query, now } => {
                Ok(problems::with_rows(recordings, reviews, query, now, read))
            }
            Self::Selected(references) => recordings.read(|index| {
                let ids = references.iter().map(|reference| Ok(index.require(reference)?.id));
                Ok(read(index, ids.collect::<Result<_, Failure>>()?))
            }),
        }
    }
}

/// Adds what each call's server wrote to stderr meanwhile, which the call's row stands for too.
pub fn with_stderr_of_calls(index: &Index, rows: Vec<ItemId>) -> Vec<ItemId> {
    let with_stderr = |row: ItemId| {
        let item = index.item(row);
        let blocks = item.entry.kind.call().map(|_| stderr_lines(&item)).unwrap_or_default();
        blocks.into_iter().flatten().map(move |entry| ItemId { entry, ..row }).chain([row])
    };
    rows.into_iter().flat_map(with_stderr).collect()
}

/// Adds the calls that the retries among `rows` repeat. A retry makes no sense without them.
pub fn with_first_calls(index: &Index, mut rows: Vec<ItemId>) -> BTreeSet<ItemId> {
    let mut all = BTreeSet::new();
    while let Some(row) = rows.pop() {
        if all.insert(row) {
            rows.extend(index.item(row).row_item().retry_of().map(|(first, _)| first.id));
        }
    }
    all
}
