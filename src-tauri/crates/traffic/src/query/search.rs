//! A query made ready to run: which items it takes, in what order, and what it found in them.

use std::cell::RefCell;

use midwire_capture::{Body, Record};
use midwire_home::Home;
use midwire_policy::effect::ToolEffect;
use midwire_policy::filter::{Field, Filter, Flag, Subject, Text};
use midwire_protocol::{Direction, Id, Json, KnownClient, Message, Micros};

use super::drifted::Drifted;
use super::folding::{containers, is_routine, topic_of};
use super::hits::HitFinder;
use crate::index::{Item, Kind, Session};
use crate::payloads::scanner::Scanner;
use crate::payloads::{Payloads, edit_in};
use crate::rows;
use crate::view::{FilterSyntaxError, Query, Row, Sort, View};

pub struct Search {
    pub query: Query,
    pub filter_error: Option<FilterSyntaxError>,
    filter: Filter,
    hits: HitFinder,
    /// What `is:drifted` goes by.
    pub drifted: Drifted,
}

impl Search {
    pub fn new(query: Query) -> Self {
        let text = query.filter.as_deref().unwrap_or_default();
        let units = |bytes| text.get(..bytes).unwrap_or(text).encode_utf16().count();
        let (filter, filter_error) = match Filter::parse(text) {
            Ok(filter) => (filter, None),
            Err(error) => {
                let (start, end) = (units(error.span.start), units(error.span.end));
                (
                    Filter::literal(text),
                    Some(FilterSyntaxError { message: error.message, start, end }),
                )
            }
        };
        Self {
            query,
            filter_error,
            filter,
            hits: HitFinder::default(),
            drifted: Drifted::default(),
        }
    }

    /// Reads which tools have drifted, if the filter asks. Returns whether that has changed.
    pub fn refresh_drift(&mut self, home: &Home) -> bool {
        self.filter.asks(Flag::Drifted)
            && std::mem::replace(&mut self.drifted, Drifted::load(home)) != self.drifted
    }

    pub fn asks(&self, flag: Flag) -> bool {
        self.filter.asks(flag)
    }

    pub fn depends_on_other_sessions(&self) -> bool {
        self.filter.asks(Flag::Retry) || self.filter.asks(Flag::Problem)
    }

    pub fn depends_on_links(&self) -> bool {
        self.query.conversation.is_some() || self.filter.asks_for(Field::Conversation)
    }

    pub fn covers(&self, session: &Session) -> bool {
        let Query { client, server, .. } = &self.query;
        client.as_deref().is_none_or(|client| client_names(session).any(|name| name == client))
            && server.as_deref().is_none_or(|server| server == session.server_name())
    }

    pub fn admits<'a>(&self, item: Item<'a>, scanner: &RefCell<Scanner<'a>>) -> bool {
        let has_row = match (item.entry.kind, self.query.view.unwrap_or_default()) {
            (Kind::Reply(_), view) => view == View::Messages,
            (Kind::Notification { about: Some(_), .. }, View::Calls) => !self.filter.is_empty(),
            _ => true,
        };
        let is_kept = || self.query.keep_held == Some(true) && item.held_part().is_some();
        has_row && self.wants(item, scanner) && !self.folds(item, scanner)
            || is_kept() && (has_row || item.call().is_none())
    }

    fn wants<'a>(&self, item: Item<'a>, scanner: &RefCell<Scanner<'a>>) -> bool {
        let Query { since, until, topics, conversation, .. } = &self.query;
        let is_chosen = |topics: &Vec<_>| topic_of(&item).is_none_or(|own| topics.contains(&own));
        since.is_none_or(|since| item.entry.time >= since)
            && until.is_none_or(|until| item.entry.time <= until)
            && topics.as_ref().is_none_or(is_chosen)
            && conversation.as_deref().is_none_or(|wanted| item.conversation() == Some(wanted))
            && self.matches(&self.filter, item, scanner)
    }

    /// Whether another row stands for this item.
    fn folds<'a>(&self, item: Item<'a>, scanner: &RefCell<Scanner<'a>>) -> bool {
        self.query.is_folded == Some(true)
            && (self.filter.is_empty() && is_routine(&item)
                || item.entry.kind == Kind::Start && item.session.is_from_hooks()
                || containers(&item).any(|container| self.wants(container, scanner)))
    }

    /// Runs any filter over an item, as this search's view shows it.
    pub fn matches<'a>(
        &self,
        filter: &Filter,
        item: Item<'a>,
        scanner: &RefCell<Scanner<'a>>,
    ) -> bool {
        filter.matches(&self.subject(item, scanner))
    }

    pub fn subject<'s, 'a>(
        &'s self,
        item: Item<'a>,
        scanner: &'s RefCell<Scanner<'a>>,
    ) -> impl Subject {
        Candidate { item, search: self, scanner }
    }

    /// The sort key of a row. Rows are listed in ascending order of it.
    pub fn rank(&self, item: &Item) -> i64 {
        match self.query.sort.unwrap_or_default() {
            Sort::Time => item.entry.time,
            Sort::Latency => {
                item.call().and_then(|call| call.state.latency()).map_or(1, |latency| -latency)
            }
            Sort::Size => 0i64.saturating_sub_unsigned(self.size(item)),
        }
    }

    pub fn marked_row(&self, item: &Item, payloads: &mut Payloads) -> Row {
        let mut row = Row { size: self.size(item), ..rows::row(item, payloads) };
        if !self.filter.seeks_text() {
            return row;
        }
        let shown = [
            row.method.as_deref(),
            row.tool.as_deref(),
            row.sentence.as_deref(),
            Some(&row.summary),
        ];
        let needs_excerpt =
            shown.into_iter().flatten().all(|text| self.filter.first_match(text).is_none());
        for hits in self.parts(*item).flat_map(|part| self.hits.find(&self.filter, &part, payloads))
        {
            row.marks.extend(hits.marks);
            row.excerpt = row.excerpt.or(hits.excerpt.filter(|_| needs_excerpt));
        }
        row
    }

    /// The messages that an item's row stands for.
    fn parts<'a>(&self, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
        let reply = item.reply().filter(|_| self.query.view != Some(View::Messages));
        [item].into_iter().chain(reply)
    }

    fn size(&self, item: &Item) -> u64 {
        self.parts(*item).map(|part| u64::from(part.entry.size)).sum()
    }
}

pub fn client_names(session: &Session) -> impl Iterator<Item = &str> {
    // A bare "VS Code" means this machine's client, so another machine's does not match it.
    let taken = session.machine().map(|_| session.short_title());
    (KnownClient::all_names(session.config(), session.client_name()))
        .chain([session.client_label()])
        .filter(move |name| Some(*name) != taken)
        .chain(session.machine().map(|_| session.client_title()))
}

struct Candidate<'s, 'a> {
    item: Item<'a>,
    search: &'s Search,
    scanner: &'s RefCell<Scanner<'a>>,
}

impl Candidate<'_, '_> {
    fn text_is(&self, part: &Item, test: impl FnOnce(Text) -> bool) -> bool {
        let mut scanner = self.scanner.borrow_mut();
        let Some(bytes) = scanner.read(part.entry.span, part.id != self.item.id) else {
            return false;
        };
        if !part.entry.is_record {
            return test(Text::Json(bytes));
        }
        match Record::decode(bytes).map(|record| record.body) {
            Some(Body::Raw(raw)) if raw.size.is_some() => test(Text::Json(raw.text.as_bytes())),
            Some(Body::Raw(raw)) => test(Text::Plain(raw.text.as_bytes())),
            Some(Body::Stderr(stderr)) => test(Text::Plain(stderr.text.as_bytes())),
            Some(event) => test(Text::Plain(rows::of_event(&event).as_bytes())),
            None => false,
        }
    }

    fn edit_of(&self, part: &Item) -> Option<String> {
        let span = part.edit_span()?;
        edit_in(self.scanner.borrow_mut().read(span, true)?, part)
    }

    fn json_is(&self, part: &Item, test: impl FnOnce(&str) -> bool) -> bool {
        self.text_is(
            part,
            |payload| matches!(payload, Text::Json(bytes) if str::from_utf8(bytes).is_ok_and(test)),
        )
    }
}

impl Subject for Candidate<'_, '_> {
    fn any_value(&self, field: Field, test: impl Fn(&str) -> bool) -> bool {
        let item = &self.item;
        let id_is = |id: &Id| match id {
            Id::Integer(number) => test(itoa::Buffer::new().format(*number)),
            Id::String(id) | Id::Number(id) => test(id),
        };
        match field {
            Field::Client => client_names(item.session).any(test),
            Field::Server => test(item.session.server_name()),
            Field::Session => test(item.session.id.as_str()),
            Field::Conversation => item.conversation().is_some_and(test),
            Field::Method => item.method().is_some_and(test),
            Field::Tool => item.tool().is_some_and(test),
            Field::Outcome => item.outcome().is_some_and(|outcome| test(outcome.as_str())),
            Field::Kind => test(item.kind().as_str()),
            Field::Id if item.entry.kind == Kind::StrayReply => self.json_is(item, |reply| {
                Message::parse(Json::new(reply))
                    .and_then(|reply| reply.id)
                    .is_some_and(|id| id_is(&id))
            }),
            Field::Id => item.call().is_some_and(|call| id_is(&call.id)),
        }
    }

    fn direction(&self) -> Option<Direction> {
        self.item.entry.direction
    }

    fn latency(&self) -> Option<Micros> {
        self.item.call()?.state.latency()
    }

    fn size(&self) -> u64 {
        self.search.size(&self.item)
    }

    fn is(&self, flag: Flag) -> bool {
        match flag {
            Flag::Retry => self.item.retry_of().is_some(),
            Flag::Problem => self.item.is_problem(),
            Flag::Failed => self.item.call().is_some() && self.item.call_went_wrong(),
            Flag::Write => self.item.effect().is_some_and(ToolEffect::may_write),
            Flag::Destructive => self.item.effect().is_some_and(ToolEffect::may_destroy),
            Flag::Modified => self.item.is_modified(),
            Flag::Drifted => self
                .item
                .tool()
                .is_some_and(|tool| self.search.drifted.contains(self.item.session, tool)),
        }
    }

    fn any_text(&self, direction: Option<Direction>, mut test: impl FnMut(Text) -> bool) -> bool {
        let mut parts = self.search.parts(self.item);
        parts.any(|part| {
            (direction.is_none() || part.entry.direction == direction)
                && (self.text_is(&part, &mut test)
                    || self.edit_of(&part).is_some_and(|edit| test(Text::Json(edit.as_bytes()))))
        })
    }

    fn request_is(&self, test: impl FnOnce(&str) -> bool) -> bool {
        let Some(call) = self.item.call() else { return false };
        let request = self.item.sibling(call.request);
        match self.edit_of(&request) {
            Some(sent) => test(&sent),
            None => self.json_is(&request, test),
        }
    }
}
