//! The traffic list and what stands around it: the sidebar, the chart and filter completion.

mod activity;
mod completion;
mod conversations;
mod folded;
mod last_start;
mod overview;
mod tail;

use midwire_protocol::Micros;

pub use self::tail::Tail;
use crate::index::{Item, Kind};
use crate::payloads::Payloads;
use crate::query::folding::stderr_lines;
use crate::query::search::Search;
use crate::view::{
    Activity, ActivityRequest, FilterSuggestion, Overview, OverviewRequest, Query, Row, RowPage,
    RowsRequest, UnfoldRequest,
};
use crate::{Failure, Recordings, rows};

const LARGEST_PAGE: usize = 1_000;

pub fn page(recordings: &Recordings, request: &RowsRequest) -> RowPage {
    recordings.with_selection(&request.query, |index, selection| {
        let mut payloads = Payloads::new(recordings.home());
        let page = selection.page(request.offset, request.limit.min(LARGEST_PAGE));
        let anchor = request.anchor.as_deref().and_then(|anchor| index.find(anchor));
        RowPage {
            total: selection.ids().len(),
            offset: request.offset,
            rows: page
                .map(|id| folded::row(selection.search(), &index.item(id), &mut payloads))
                .collect(),
            anchor_index: anchor.and_then(|anchor| selection.position(&anchor)),
            filter_error: selection.search().filter_error.clone(),
        }
    })
}

pub fn has_rows(recordings: &Recordings, query: &Query) -> bool {
    recordings.with_selection(query, |_, selection| selection.ids().next().is_some())
}

/// Every matching row, oldest first, until `visit` fails.
pub fn for_each_row<E>(
    recordings: &Recordings,
    query: &Query,
    mut visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    recordings.with_selection(query, |index, selection| {
        let mut payloads = Payloads::new(recordings.home());
        selection.ids().try_for_each(|id| visit(rows::row(&index.item(id), &mut payloads)))
    })
}

/// The refs of selected rows, oldest first, with every line of each block of stderr.
pub fn unfold(recordings: &Recordings, request: &UnfoldRequest) -> Result<Vec<String>, Failure> {
    recordings.read(|index| {
        let mut items = Vec::new();
        for reference in &request.refs {
            let item = index.require(reference)?;
            items.push(item);
            if request.is_folded && item.entry.kind == Kind::Stderr {
                let others = stderr_lines(&item).into_iter().flatten().skip(1);
                items.extend(others.map(|entry| item.sibling(entry)));
            }
        }
        items.sort_by_key(|item| (item.entry.time, item.id));
        Ok(items.iter().map(Item::reference).collect())
    })
}

/// When the servers that the query covers were last started.
pub fn last_start(recordings: &Recordings, query: Query) -> Option<Micros> {
    recordings.read(|index| last_start::of(index, &Search::new(query)))
}

pub fn overview(recordings: &Recordings, request: &OverviewRequest) -> Overview {
    let is_loading = recordings.is_loading();
    recordings.with_problems(|index, problems| {
        let sessions = || {
            index
                .sessions()
                .map(|(_, session)| session)
                .filter(|session| !session.entries.is_empty())
        };
        Overview {
            clients: overview::clients(index, problems, request),
            sessions: sessions().count(),
            messages: sessions().map(|session| session.messages).sum(),
            connected: sessions().filter(|session| session.has_server()).count(),
            is_loading,
            error: recordings.error().map(|error| error.message),
        }
    })
}

pub fn activity(recordings: &Recordings, request: &ActivityRequest) -> Activity {
    recordings
        .with_selection(&request.query, |index, selection| activity::of(index, selection, request))
}

pub fn complete(recordings: &Recordings, typed: &str) -> Vec<FilterSuggestion> {
    recordings.read(|index| completion::suggest(index, typed))
}
