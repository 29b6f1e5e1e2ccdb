//! The recorded traffic of one home, and the questions that can be asked of it.

use std::sync::atomic::{AtomicBool, Ordering};

use midwire_capture::Home;
use midwire_protocol::Micros;
use parking_lot::{Mutex, RwLock};

use crate::index::Index;
use crate::loader::Loader;
use crate::payloads::Payloads;
use crate::problems::Reviews;
use crate::selection::Selection;
use crate::view::{
    Activity, ActivityRequest, Details, FilterSuggestion, Overview, OverviewRequest, Query, Row,
    RowPage, RowsRequest,
};
use crate::{Failure, activity, completion, details, overview, rows};

/// Enough to switch between a few views without selecting again.
const SELECTIONS_KEPT: usize = 4;
const LARGEST_PAGE: usize = 1_000;

pub struct Recordings {
    home: Home,
    pub(crate) index: RwLock<Index>,
    pub(crate) is_loading: AtomicBool,
    pub(crate) fault: Mutex<Option<Failure>>,
    /// The most recently used is last.
    selections: Mutex<Vec<Selection>>,
    problems: Mutex<Selection>,
    pub(crate) reviews: Mutex<Reviews>,
}

impl Recordings {
    /// Empty until it is loaded or followed.
    pub fn new(home: Home) -> Self {
        Self {
            home,
            index: RwLock::default(),
            is_loading: AtomicBool::new(true),
            fault: Mutex::default(),
            selections: Mutex::default(),
            reviews: Mutex::default(),
            problems: Mutex::new(Selection::new(Query {
                filter: Some("is:problem".into()),
                ..Query::default()
            })),
        }
    }

    /// Reads the logs once. With `since`, it leaves out those that cannot bear on later rows.
    pub fn load(home: Home, since: Option<Micros>) -> Self {
        let recordings = Self::new(home);
        Loader::new(since).load_history(&recordings, &|| {});
        recordings
    }

    /// Only the running sessions, and those whose calls they could retry.
    pub fn load_live(home: Home) -> Self {
        Self::load(home, Some(midwire_capture::now()))
    }

    /// History is still being read.
    pub fn is_loading(&self) -> bool {
        self.is_loading.load(Ordering::Acquire)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Why some logs could not be read or followed.
    pub fn fault(&self) -> Option<Failure> {
        self.fault.lock().clone()
    }

    pub fn overview(&self, request: &OverviewRequest) -> Overview {
        let is_loading = self.is_loading();
        let mut problems = self.problems.lock();
        let index = self.index.read();
        problems.update(&index, &self.home);
        let sessions = || index.sessions().map(|(_, it)| it).filter(|it| !it.entries.is_empty());
        Overview {
            clients: overview::clients(&index, &problems, request),
            sessions: sessions().count(),
            messages: sessions().map(|session| session.messages).sum(),
            connected: sessions().filter(|session| session.is_live).count(),
            is_loading,
            fault: self.fault().map(|fault| fault.message),
        }
    }

    pub fn rows(&self, request: &RowsRequest) -> RowPage {
        self.with_selection(&request.query, |index, selection| {
            let mut payloads = Payloads::new(&self.home);
            let page = selection.page(request.offset, request.limit.min(LARGEST_PAGE));
            let anchor = request.anchor.as_deref().and_then(|anchor| index.find(anchor));
            RowPage {
                total: selection.ids().len(),
                offset: request.offset,
                rows: page
                    .map(|id| selection.search().marked_row(&index.item(id), &mut payloads))
                    .collect(),
                anchor_index: anchor.and_then(|anchor| selection.position(&anchor)),
                filter_mistake: selection.search().mistake.clone(),
            }
        })
    }

    /// Every matching row, oldest first, until `visit` fails.
    pub fn for_each_row<E>(
        &self,
        query: &Query,
        mut visit: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        self.with_selection(query, |index, selection| {
            let mut payloads = Payloads::new(&self.home);
            selection.ids().try_for_each(|id| visit(rows::row(&index.item(id), &mut payloads)))
        })
    }

    pub fn activity(&self, request: &ActivityRequest) -> Activity {
        self.with_selection(&request.query, |index, selection| {
            activity::of(index, selection, request)
        })
    }

    pub fn complete(&self, typed: &str) -> Vec<FilterSuggestion> {
        completion::suggest(&self.index.read(), typed)
    }

    pub fn details(&self, reference: &str) -> Result<Details, Failure> {
        let index = self.index.read();
        let item = details::find(&index, reference)?;
        rows::details(&item, &mut Payloads::new(&self.home))
    }

    /// Calls `read` with the up-to-date matches of `query`.
    pub(crate) fn with_selection<T>(
        &self,
        query: &Query,
        read: impl FnOnce(&Index, &Selection) -> T,
    ) -> T {
        let mut selections = self.selections.lock();
        let kept = selections.iter().position(|kept| kept.covers(query));
        let mut selection =
            kept.map_or_else(|| Selection::new(query.clone()), |place| selections.remove(place));
        let index = self.index.read();
        selection.update(&index, &self.home);
        selection.start_at(query.since, &index);
        let answer = read(&index, &selection);
        if selections.len() == SELECTIONS_KEPT {
            selections.remove(0);
        }
        selections.push(selection);
        answer
    }
}
