//! Which lines of which logs an export holds, and reading them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::{fs, io};

use midwire_capture::{Line, LogName, LogReader, SessionId};
use midwire_home::Home;
use midwire_protocol::{Json, Micros, mcp};
use midwire_traffic::index::{Index, Item, ItemId, Kind, Slot};
use midwire_traffic::view::Query;
use midwire_traffic::{Failure, Recordings};
use rustc_hash::FxHashSet;

use super::rows::{Rows, with_first_calls, with_stderr_of_calls};

/// A part of a log, and a line in it.
pub type LineId = (u32, u32);

pub struct SessionPlan {
    pub id: SessionId,
    /// Each part with its length when the export began, so that both passes see the same lines.
    pub parts: Vec<(u32, u64)>,
    /// `None` for all of them.
    pub line_filter: Option<LineFilter>,
}

pub struct LineFilter {
    /// Sorted.
    line_ids: Vec<LineId>,
    /// The times of the links that give the calls of other sessions their conversation.
    links: BTreeSet<Micros>,
    /// Without a filter, also all that happened in this time.
    period: Option<Range<Micros>>,
}

impl LineFilter {
    pub fn keeps(&self, line_id: LineId, record: Json, follows_kept: bool) -> bool {
        let [kind, time, repeat] = record.fields(["type", "t", "repeat"]);
        let is_in_period = || Some(self.period.as_ref()?.contains(&time?.as_i64()?));
        self.line_ids.binary_search(&line_id).is_ok()
            || is_in_period() == Some(true)
            || repeat.is_some_and(Json::is_true)
            || match kind.and_then(Json::as_str).as_deref() {
                Some("start" | "gap" | "crash" | "down" | "interrupt" | "exit" | "turn_end") => {
                    true
                }
                Some("msg" | "raw" | "stderr" | "release" | "http") => false,
                Some("link") => {
                    time.and_then(Json::as_i64).is_some_and(|t| self.links.contains(&t))
                }
                // A later version's record most likely tells of the message before it.
                _ => follows_kept,
            }
    }
}

impl SessionPlan {
    pub fn everything(home: &Home) -> Result<Vec<Self>, Failure> {
        let logs =
            LogName::list(home).map_err(|error| Failure::io("list", &home.sessions(), &error))?;
        let length = |log: &LogName| fs::metadata(log.path(home)).map_or(0, |file| file.len());
        let sessions = logs.chunk_by(|one, other| one.session == other.session).map(|logs| Self {
            id: logs[0].session.clone(),
            parts: logs.iter().map(|log| (log.part, length(log))).collect(),
            line_filter: None,
        });
        Ok(sessions.filter(|session| session.size() > 0).collect())
    }

    pub fn of(recordings: &Recordings, rows: Rows) -> Result<Vec<Self>, Failure> {
        // Without a filter, a query stands for all that happened in its time.
        let period = match rows {
            Rows::Matching(query) if !has_filter(query) => {
                Some(query.since.unwrap_or(Micros::MIN)..query.until.unwrap_or(Micros::MAX))
            }
            _ => None,
        };
        let is_whole = period == Some(Micros::MIN..Micros::MAX);
        let line_filters = rows.read(recordings, |index, mut ids| {
            if period.is_none() {
                ids = with_first_calls(index, ids).into_iter().collect();
            }
            if matches!(rows, Rows::Selected(_)) {
                ids = with_stderr_of_calls(index, ids);
            }
            let mut matches: BTreeMap<Slot, Vec<u32>> = BTreeMap::new();
            let mut links: BTreeMap<Slot, BTreeSet<Micros>> = BTreeMap::new();
            for id in ids {
                matches.entry(id.slot).or_default().push(id.entry);
                if let Some((slot, time)) = index.item(id).link() {
                    matches.entry(slot).or_default();
                    links.entry(slot).or_default().insert(time);
                }
            }
            let line_filters = matches.into_iter().map(|(slot, entries)| {
                // A hook's log that is here only for its links must not bring its own calls.
                let has_rows = !entries.is_empty();
                let line_filter = (!is_whole || !has_rows).then(|| LineFilter {
                    line_ids: with_context(index, slot, &entries),
                    links: links.remove(&slot).unwrap_or_default(),
                    period: period.clone().filter(|_| has_rows),
                });
                (index.session(slot).id.clone(), line_filter)
            });
            line_filters.collect()
        })?;
        Self::chosen(recordings.home(), line_filters)
    }

    fn chosen(
        home: &Home,
        mut line_filters: BTreeMap<SessionId, Option<LineFilter>>,
    ) -> Result<Vec<Self>, Failure> {
        let sessions = Self::everything(home)?.into_iter();
        Ok(sessions
            .filter_map(|plan| Some(Self { line_filter: line_filters.remove(&plan.id)?, ..plan }))
            .collect())
    }

    pub fn size(&self) -> u64 {
        self.parts.iter().map(|(_, length)| length).sum()
    }

    /// Returns whether all was there: history limits may delete a part at any time.
    pub fn read<E: From<Failure>>(
        &self,
        home: &Home,
        mut visit: impl FnMut(u32, Line) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (mut buffer, mut is_complete) = (Vec::new(), true);
        for &(part, length) in &self.parts {
            let path = LogName { session: self.id.clone(), part }.path(home);
            let mut reader = LogReader::default();
            while reader.offset() < length {
                let lines = match reader.next_lines(&path, &mut buffer) {
                    Ok(lines) if lines.is_empty() => break,
                    Ok(lines) => lines,
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {
                        is_complete = false;
                        break;
                    }
                    Err(error) => return Err(Failure::io("read", &path, &error).into()),
                };
                let was_there = |line: &Line| line.offset + (line.bytes.len() as u64) < length;
                lines.into_iter().take_while(was_there).try_for_each(|line| visit(part, line))?;
            }
        }
        Ok(is_complete)
    }
}

pub fn has_filter(query: &Query) -> bool {
    query.topics.is_some()
        || query.conversation.is_some()
        || query.filter.as_ref().is_some_and(|filter| !filter.trim().is_empty())
}

pub fn line_id_of(item: &Item) -> LineId {
    (item.entry.span.part, item.entry.line)
}

/// The lines of `matches`, of all that belongs to their calls, and of the handshake.
fn with_context(index: &Index, slot: Slot, matches: &[u32]) -> Vec<LineId> {
    let item = |entry| index.item(ItemId { slot, entry });
    let calls: FxHashSet<_> =
        matches.iter().filter_map(|&entry| item(entry).entry.kind.call()).collect();
    let all = (0..).zip(&index.session(slot).entries).map(|(entry, _)| item(entry));
    let context = all.filter(|item| {
        item.entry.kind == Kind::Start
            || item.entry.kind.call().is_some_and(|call| calls.contains(&call))
            || matches!(item.method(), Some(mcp::INITIALIZE | mcp::INITIALIZED | mcp::DISCOVER))
    });
    let items = matches.iter().map(|&entry| item(entry)).chain(context);
    let with_records = |item: Item| {
        let release = item.intervention().and_then(|intervention| intervention.release);
        let exchanges = item.exchanges().map(|exchange| (exchange.span.part, exchange.line));
        let line_ids = [line_id_of(&item)]
            .into_iter()
            .chain(release.map(|release| (release.span.part, release.line)));
        line_ids.chain(exchanges).collect::<Vec<_>>()
    };
    let mut line_ids: Vec<_> = items.flat_map(with_records).collect();
    line_ids.sort_unstable();
    line_ids
}
