//! Groups what is wrong, and says what it means and what to do.
//!
//! A problem is a row that `is:problem` matches, listed once, under the gravest thing that is wrong
//! with it. Only a list of tools may be listed under several. The index tells most of them. [`Reviews`] adds those that only a payload or the clock
//! can tell, and takes away those that the user dismissed.

mod dismissed;
mod finding;
mod handshake;
mod kind;
mod latest_lists;
mod remedy;
mod result_check;
mod review;
mod reviewer;
mod reviews;
mod verdict;
mod view;
mod wording;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use midwire_capture::SessionId;
use midwire_home::Home;
use midwire_protocol::Micros;

use self::finding::Finding;
pub use self::handshake::is_usual_version;
pub use self::kind::{ProblemKind, Severity};
pub use self::remedy::Remedy;
pub use self::reviewer::Reviewer;
pub use self::reviews::{Progress, Reviews};
pub use self::view::{
    DismissRequest, Evidence, Occurrence, Problem, ProblemReport, ProblemsRequest,
};
use crate::index::{Index, ItemId, Session};
use crate::payloads::Payloads;
use crate::payloads::scanner::Scanner;
use crate::query::search::Search;
use crate::view::Query;
use crate::{Failure, Recordings};

const PROBLEMS_SHOWN: usize = 100;
const FIRST_OCCURRENCES: usize = 3;
const MOST_OCCURRENCES: usize = 1_000;

/// A kind, a client, a server and a subject.
type Group<'a> = (ProblemKind, &'a str, &'a str, Option<&'a str>);
type Groups<'a> = BTreeMap<Group<'a>, Vec<Finding<'a>>>;

/// The problems among a query's rows.
struct Found<'a> {
    index: &'a Index,
    open: Groups<'a>,
    dismissed: Groups<'a>,
    recheck_at: Option<Micros>,
}

/// Makes `is:problem` complete for the sessions in the scope and range of `query`.
pub fn review(recordings: &Recordings, reviews: &Reviews, query: &Query, now: Micros) -> Progress {
    reviews.catch_up(recordings, &Search::new(query.clone()), now)
}

/// What is wrong, at the time `now`, among the rows that the request's query matches.
pub fn report(
    recordings: &Recordings,
    reviews: &Reviews,
    request: &ProblemsRequest,
    now: Micros,
) -> ProblemReport {
    report_from(recordings, reviews, request, now, Payloads::new(recordings.home()))
}

/// The same, quoting what `payloads` reads.
pub fn report_from(
    recordings: &Recordings,
    reviews: &Reviews,
    request: &ProblemsRequest,
    now: Micros,
    mut payloads: Payloads,
) -> ProblemReport {
    let is_loading = recordings.is_loading();
    with_found(recordings, reviews, &request.query, now, |found| {
        let rows = |groups: &Groups| {
            let ids = groups.values().flatten().map(|finding| finding.item.id);
            ids.collect::<BTreeSet<_>>().len()
        };
        let (open, dismissed) = (rows(&found.open), rows(&found.dismissed));
        let groups = if request.lists_dismissed { found.dismissed } else { found.open };
        ProblemReport {
            open,
            dismissed,
            lists_dismissed: request.lists_dismissed,
            newest: groups.values().flatten().map(|finding| finding.item.entry.time).max(),
            omitted: groups.len().saturating_sub(PROBLEMS_SHOWN),
            problems: (groups.into_iter().take(PROBLEMS_SHOWN))
                .map(|(group, findings)| describe(group, &findings, request, &mut payloads))
                .collect(),
            recheck_at: found.recheck_at,
            is_loading,
        }
    })
}

/// Every open problem among the query's rows, the gravest first, with the `ref` of each of its rows.
pub fn all(recordings: &Recordings, query: Query, now: Micros) -> Vec<(Problem, Vec<String>)> {
    let request = ProblemsRequest { query, ..ProblemsRequest::default() };
    let mut payloads = Payloads::new(recordings.home());
    with_found(recordings, &Reviews::default(), &request.query, now, |found| {
        let problems = found.open.into_iter().map(|(group, findings)| {
            let refs = findings.iter().map(|finding| finding.item.reference()).collect();
            (describe(group, &findings, &request, &mut payloads), refs)
        });
        problems.collect()
    })
}

/// Gives `read` every row of the problems that are shown, and the rows of their evidence.
pub fn with_rows<T>(
    recordings: &Recordings,
    reviews: &Reviews,
    query: &Query,
    now: Micros,
    read: impl FnOnce(&Index, Vec<ItemId>) -> T,
) -> T {
    with_found(recordings, reviews, query, now, |found| {
        let findings = found.open.into_values().take(PROBLEMS_SHOWN).flatten();
        read(found.index, findings.flat_map(|finding| finding.rows()).collect())
    })
}

/// Dismisses or restores problems, and returns the key of each that this changed: as a rule, the
/// `ref` of its row.
pub fn dismiss(
    recordings: &Recordings,
    reviews: &Reviews,
    request: &DismissRequest,
    now: Micros,
) -> Result<Vec<String>, Failure> {
    let DismissRequest { query, key, refs, restores } = request;
    let mut rows: Vec<_> = with_found(recordings, reviews, query, now, |found| {
        let groups = if *restores { found.dismissed } else { found.open };
        (groups.into_iter())
            .filter(|(group, _)| key.as_ref().is_none_or(|key| *key == key_of(*group)))
            .flat_map(|(_, findings)| findings)
            .map(|finding| (finding.item.session.id.to_string(), finding.key(), finding.kind))
            .collect()
    });
    if let Some(refs) = refs {
        let refs: BTreeSet<_> = refs.iter().collect();
        rows.retain(|(_, reference, _)| refs.contains(reference));
    }

    reviews.edit_dismissed(recordings.home(), |by_session| {
        by_session.retain(|session, _| !is_deleted(recordings, session));
        for (session, reference, kind) in rows.iter().cloned() {
            let dismissed = by_session.entry(session).or_default();
            if *restores {
                dismissed::restore(dismissed, &reference, kind);
            } else {
                dismissed.insert(reference, kind);
            }
        }
    })?;
    review(recordings, reviews, query, now);
    Ok(rows.into_iter().map(|(_, reference, _)| reference).collect())
}

fn is_deleted(recordings: &Recordings, session: &str) -> bool {
    !recordings.is_loading()
        && recordings.read(|index| {
            let slot = SessionId::parse(session).and_then(|id| index.slot_of(&id));
            slot.is_none_or(|slot| index.session(slot).entries.is_empty())
        })
}

fn with_found<T>(
    recordings: &Recordings,
    reviews: &Reviews,
    query: &Query,
    now: Micros,
    read: impl FnOnce(Found) -> T,
) -> T {
    let query = query.without_layout();
    let mut search = Search::new(query);
    search.refresh_drift(recordings.home());
    let recheck_at = reviews.catch_up(recordings, &search, now).recheck_at;

    // The ids are copied out, so that the sidebar does not wait for the payloads.
    let open: Vec<ItemId> = recordings.with_problems(|_, rows| rows.ids().collect());
    reviews.read(|reviewed| {
        recordings.read(|index| {
            let dismissed = index.sessions().flat_map(|(slot, session)| {
                session.flags.dismissed.iter().map(move |&entry| ItemId { slot, entry })
            });
            let ids: BTreeSet<_> = open.into_iter().chain(dismissed).collect();
            let items = ids.into_iter().filter_map(|id| index.get(id));
            let in_scope = items.filter(|item| search.covers(item.session));
            let (dismissed, open) = (in_scope.flat_map(|item| reviewed.findings(item, now)))
                .partition(|finding| reviewed.dismissed.has(finding));
            let [open, dismissed] =
                [open, dismissed].map(|findings| group(findings, &search, recordings.home()));
            read(Found { index, open, dismissed, recheck_at })
        })
    })
}

/// Groups the findings that match the search. Groups are sorted by name, so new traffic never
/// reorders them. Within one, the newest is first.
fn group<'a>(mut findings: Vec<Finding<'a>>, search: &Search, home: &'a Home) -> Groups<'a> {
    findings.sort_by_key(|finding| finding.item.id);
    let mut groups = Groups::new();
    let mut findings = findings.into_iter().peekable();
    while let Some(first) = findings.peek().map(|first| first.item) {
        let scanner = RefCell::new(Scanner::new(home, first.session));
        let (client, server) = (first.session.client_title(), first.session.server_name());
        while let Some(finding) = findings.next_if(|next| next.item.id.slot == first.id.slot) {
            if search.admits(finding.item, &scanner) {
                let group = (finding.kind, client, server, finding.subject());
                groups.entry(group).or_default().push(finding);
            }
        }
    }
    for findings in groups.values_mut() {
        findings.sort_by_key(|finding| Reverse((finding.item.entry.time, finding.item.id)));
    }
    groups
}

fn key_of(group: Group) -> String {
    serde_json::json!(group).to_string()
}

fn describe(
    group: Group,
    findings: &[Finding],
    request: &ProblemsRequest,
    payloads: &mut Payloads,
) -> Problem {
    let newest = findings.first();
    let session = newest.map(|newest| newest.item.session);
    let ((kind, client, server, subject), key) = (group, key_of(group));
    let wanted = request.expanded.get(&key).copied().unwrap_or_default();
    let shown = findings.iter().take(wanted.clamp(FIRST_OCCURRENCES, MOST_OCCURRENCES));
    let wording = kind.wording();
    let tools = newest.map(Finding::tools).unwrap_or_default();
    let only_tool = tools.first().filter(|_| tools.len() == 1).cloned();
    Problem {
        key,
        kind,
        severity: kind.severity(),
        title: if newest.is_some_and(Finding::is_only_probable) {
            format!("{} (probably)", wording.title)
        } else {
            wording.title.into()
        },
        meaning: wording.meaning.into(),
        advice: findings.first().and_then(Finding::advice).map(Into::into),
        client: client.into(),
        client_label: session.map_or(client, Session::client_label).into(),
        options_client: session
            .and_then(|session| session.config().or(session.client_name()))
            .map(Into::into),
        server: server.into(),
        remedy: newest.and_then(Finding::remedy),
        subject: subject.map(Into::into).or(only_tool),
        tools,
        count: findings.len(),
        can_expand: shown.len() < findings.len().min(MOST_OCCURRENCES),
        evidence: findings.first().map(|newest| newest.evidence(payloads)).unwrap_or_default(),
        occurrences: shown.map(|finding| finding.occurrence(payloads)).collect(),
    }
}
