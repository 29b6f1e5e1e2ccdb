//! Finds the problems that the index cannot tell, by going through each session once.

use std::collections::BTreeMap;
use std::sync::Arc;

use midwire_capture::Cause;
use midwire_home::Home;
use midwire_protocol::mcp::{self, ToolCall};
use midwire_protocol::{Direction, Id, Json, Message, Micros};
use rustc_hash::FxHashMap;

use super::ProblemKind;
use super::result_check::ResultCheck;
use super::verdict::EditorProblem;
use crate::index::{Index, Intervention, Item, ItemId, Kind, Slot, count};
use crate::payloads::scanner::Scanner;
use crate::payloads::{Payloads, edit_in};
use crate::tools::{InputSchema, Listing, SentList, results};
use crate::view::ForModel;

const LIST_CHANGED: &str = "notifications/tools/list_changed";

/// A check parses the arguments into a tree, which takes many times their size.
const LARGEST_CHECKED: u32 = 1 << 20;
/// How many entries are reviewed in one go.
const STEP: u32 = 1 << 12;

#[derive(Clone, Debug)]
pub enum Remark {
    Handshake(super::handshake::Diagnosis),
    ReusedId { first: u32 },
    InvalidArguments { errors: Vec<String> },
    List(Arc<EditorProblem>),
    Result(Arc<EditorProblem>),
}

#[derive(Default)]
pub struct Review {
    seen: u32,
    /// Where and when the last entry seen stands, to notice a log that was replaced.
    last: Option<(u32, u64, Micros)>,
    /// The session has ended, and only its remarks are kept. If more of its log is read, the review
    /// starts over.
    is_closed: bool,
    /// The entry of the latest request with each id, until it is answered.
    open: FxHashMap<(Option<Direction>, Id), u32>,
    /// The requests and replies that may yet be edited.
    held: Vec<u32>,
    /// The listing in force, and the schemas of those tools that were called.
    listing: Option<Listing>,
    schemas: FxHashMap<String, Option<InputSchema>>,
    remarks: Vec<(u32, Remark)>,
    results: ResultCheck,
    /// Only the session's latest list of tools counts.
    pub list: Option<ListReview>,
    /// By the entry of the request.
    pub for_model: BTreeMap<u32, ForModel>,
}

pub struct ListReview {
    /// The entry of the request for its last page.
    pub request: u32,
    pub time: Micros,
    pub verdicts: Vec<Arc<EditorProblem>>,
}

impl ListReview {
    pub fn kinds(&self) -> Vec<ProblemKind> {
        self.verdicts.iter().map(|verdict| verdict.kind).collect()
    }
}

impl Review {
    /// With their entries, but without those on the list of tools.
    pub fn remarks(&self) -> impl Iterator<Item = &(u32, Remark)> {
        self.remarks.iter()
    }

    /// Reviews the next stretch of the session, and returns whether that was the last.
    pub fn advance(&mut self, index: &Index, slot: Slot, home: &Home) -> bool {
        let session = index.session(slot);
        // Midwire worded these messages itself, and they have no tool list to be checked against.
        if session.is_from_hooks() {
            return true;
        }
        let item = |entry| index.item(ItemId { slot, entry });
        let last_of = |seen: u32| {
            let entry = session.entries.get(seen.checked_sub(1)? as usize)?;
            Some((entry.span.part, entry.span.offset, entry.time))
        };
        let has_more = self.seen < count(&session.entries);
        if last_of(self.seen) != self.last || (self.is_closed && has_more) {
            *self = Self::default();
        }
        let unseen = self.seen..count(&session.entries).min(self.seen.saturating_add(STEP));
        (self.seen, self.last) = (unseen.end, last_of(unseen.end));

        if !unseen.is_empty() || !self.held.is_empty() {
            let (mut scanner, mut payloads) = (Scanner::new(home, session), Payloads::new(home));
            for entry in std::mem::take(&mut self.held) {
                if item(entry).is_reply() {
                    self.check_reply(item(entry), &mut scanner, &mut payloads);
                    continue;
                }
                self.remarks.retain(|(position, remark)| {
                    *position != entry || !matches!(remark, Remark::InvalidArguments { .. })
                });
                self.check_arguments(item(entry), &mut scanner);
            }
            for entry in unseen {
                self.look_at(item(entry), &mut scanner, &mut payloads);
            }
        }
        let is_done = self.seen == count(&session.entries);
        // History has thousands of sessions: of those that ended, only the remarks are kept.
        if is_done && !session.is_live {
            (self.open, self.listing, self.schemas, self.results) = Default::default();
            self.is_closed = true;
        }
        is_done
    }

    fn look_at(&mut self, item: Item, scanner: &mut Scanner, payloads: &mut Payloads) {
        if item.is_revived_crash()
            || item.is_restart_mark()
            || item.intervention().and_then(Intervention::made_for) == Some(Cause::Restart)
        {
            // A new server counts its ids from the start.
            self.open.retain(|(direction, _), _| *direction != Some(Direction::ToClient));
        }
        match (item.entry.kind, item.call()) {
            // A replay may break the schema on purpose.
            (Kind::Request(_), _) if item.is_own() => {}
            (Kind::Request(_), Some(call)) => {
                let key = (item.entry.direction, call.id.clone());
                if let Some(first) = self.open.insert(key, item.id.entry) {
                    self.remarks.push((item.id.entry, Remark::ReusedId { first }));
                }
                self.check_arguments(item, scanner);
            }
            (Kind::Reply(_), Some(call)) => {
                let request = item.sibling(call.request);
                self.open.remove(&(request.entry.direction, call.id.clone()));
                self.check_reply(item, scanner, payloads);
            }
            (Kind::Raw, _) if item.is_broken_off_reply() => {
                let judged = results::verdict_by_size(&item);
                let (verdict, _) = EditorProblem::of_result(&judged, item.session);
                let remark = verdict.map(|verdict| Remark::Result(verdict.into()));
                self.remarks.extend(remark.map(|remark| (item.id.entry, remark)));
            }
            // Until the client lists again, nothing says what the schemas are.
            _ if item.method() == Some(LIST_CHANGED) => self.listing = None,
            _ => {}
        }
    }

    fn check_reply(&mut self, reply: Item, scanner: &mut Scanner, payloads: &mut Payloads) {
        let request = reply.row_item();
        // Its flaws are not the server's.
        if reply.is_mocked() {
            return;
        }
        if reply.held_part().is_some_and(|part| part.id == reply.id) {
            self.held.push(reply.id.entry);
        } else if reply.method() == Some(mcp::TOOLS_LIST) {
            self.check_list(request, payloads);
        } else if let Some(judged) = self.results.judge(&reply, scanner) {
            let (verdict, note) = EditorProblem::of_result(&judged, reply.session);
            let entry = request.id.entry;
            self.remarks.extend(verdict.map(|verdict| (entry, Remark::Result(verdict.into()))));
            self.for_model.extend(note.map(|note| (entry, note)));
        }
    }

    fn check_list(&mut self, request: Item, payloads: &mut Payloads) {
        let Some(listing) = Listing::ending_with(request, payloads) else { return };
        // The editor does not see the answer to a request of Midwire's.
        if !request.is_own()
            && let Some(sent) = SentList::ending_with(request, &listing, payloads)
        {
            let (verdicts, note) = EditorProblem::of_list(&sent, request.session);
            let verdicts = verdicts.into_iter().map(Arc::new).collect();
            self.list =
                Some(ListReview { request: request.id.entry, time: listing.time, verdicts });
            self.for_model.extend(note.map(|note| (request.id.entry, note)));
            self.results = ResultCheck::new(&sent);
        }
        self.schemas.clear();
        self.listing = Some(listing);
    }

    fn check_arguments(&mut self, request: Item, scanner: &mut Scanner) {
        if request.held_part().is_some_and(|part| part.id == request.id) {
            self.held.push(request.id.entry);
        }
        if let Some(errors) = self.errors(request, scanner).filter(|errors| !errors.is_empty()) {
            self.remarks.push((request.id.entry, Remark::InvalidArguments { errors }));
        }
    }

    fn errors(&mut self, request: Item, scanner: &mut Scanner) -> Option<Vec<String>> {
        let (name, listing) = (request.tool()?, self.listing.as_ref()?);
        // Hidden arguments are all strings, whatever they were.
        let is_hidden = request.entry.is_reduced && request.session.privacy().redact_parameters;
        if is_hidden || request.entry.is_record || request.entry.size > LARGEST_CHECKED {
            return None;
        }
        let compile = || InputSchema::compile(listing.tool(name)?.input_schema()?);
        let schema = self.schemas.entry(name.into()).or_insert_with(compile).as_ref()?;
        let edit = request.edit_span().and_then(|span| scanner.read(span, true));
        let edit = edit.and_then(|record| edit_in(record, &request));
        let text = match &edit {
            Some(sent) => sent,
            None => str::from_utf8(scanner.read(request.entry.span, false)?).ok()?,
        };
        let call = ToolCall::of(&Message::parse(Json::new(text))?)?;
        Some(schema.check(call.arguments).iter().map(ToString::to_string).collect())
    }
}
