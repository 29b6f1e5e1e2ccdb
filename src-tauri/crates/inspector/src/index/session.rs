//! One session's entries and calls, built up record by record.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use midwire_capture::{
    Cause, Exit, Fate, Handling, Http, LogName, Privacy, Release, SessionId, Start,
};
use midwire_protocol::mcp::{self, Identity};
use midwire_protocol::{
    Call, Cancel, Direction, Id, Json, KnownClient, Link, Message, Micros, Pairing, ReplyKind,
    Shape,
};
use rustc_hash::FxBuildHasher;

use super::digest::{Content, Digest, Parsed};
use super::drift::DriftedListing;
use super::entry::{CallEntry, CallIndex, Entry, Kind, Symbols, count};
use super::exchanges::{self, Exchanges};
use super::intervention::{Intervention, Released, is_made};
use super::marks::Marks;

/// A server names itself in its first replies or not at all, and looking costs a parse.
const CALLS_THAT_IDENTIFY: CallIndex = 8;
/// How many calls back the one that an HTTP request carried is looked for.
const EXCHANGE_REACH: usize = 10_000;

#[derive(Debug)]
pub struct Session {
    pub id: SessionId,
    pub start: Option<Start>,
    pub exit: Option<Exit>,
    pub client: Option<Identity>,
    pub server: Option<Identity>,
    pub is_live: bool,
    pub entries: Vec<Entry>,
    pub calls: Vec<CallEntry>,
    pub methods: Symbols,
    pub tools: Symbols,
    pub messages: u64,
    pub last_heard: Option<Micros>,
    /// Each time that entries change, the first of them. A selection looks again from there.
    pub changes: Vec<u32>,
    /// By entry.
    pub interventions: BTreeMap<u32, Intervention>,
    pub marks: Marks,
    pub exchanges: Exchanges,
    pub drift: Vec<DriftedListing>,
    /// The entries of each hold that has not ended: more than one for a batch.
    holds: BTreeMap<u64, Range<u32>>,
    pairing: Pairing<CallIndex>,
    /// "VS Code on laptop", for a session of another machine.
    title_with_machine: Option<String>,
}

impl Session {
    pub fn new(id: SessionId, is_live: bool) -> Self {
        Self {
            id,
            start: None,
            exit: None,
            client: None,
            server: None,
            is_live,
            entries: Vec::new(),
            calls: Vec::new(),
            methods: Symbols::default(),
            tools: Symbols::default(),
            messages: 0,
            last_heard: None,
            changes: Vec::new(),
            interventions: BTreeMap::new(),
            marks: Marks::default(),
            exchanges: Exchanges::default(),
            drift: Vec::new(),
            holds: BTreeMap::new(),
            pairing: Pairing::default(),
            title_with_machine: None,
        }
    }

    /// Forgets all that was read, because a file went or was replaced.
    pub fn clear(&mut self) {
        let mut changes = std::mem::take(&mut self.changes);
        changes.push(0);
        *self = Self { changes, ..Self::new(self.id.clone(), self.is_live) };
    }

    pub fn server_name(&self) -> &str {
        self.start.as_ref().map_or(self.id.as_str(), |start| &start.name)
    }

    /// The `--client` value. It names a config file, which several clients may read.
    pub fn config(&self) -> Option<&str> {
        self.start.as_ref()?.client.as_deref()
    }

    /// Of a remote server, with its credentials masked.
    pub fn url(&self) -> Option<&str> {
        self.start.as_ref()?.url.as_deref()
    }

    pub fn privacy(&self) -> Privacy {
        self.start.as_ref().map(|start| start.privacy).unwrap_or_default()
    }

    pub fn client_name(&self) -> Option<&str> {
        Some(&self.client.as_ref()?.name)
    }

    /// The `client` of a row.
    pub fn client_label(&self) -> &str {
        self.config().or(self.client_name()).unwrap_or("unknown")
    }

    pub fn known_client(&self) -> Option<&'static KnownClient> {
        KnownClient::find(self.client_name().or(self.config())?)
    }

    /// The other machine that recorded it. Such a session is read-only.
    pub fn machine(&self) -> Option<&str> {
        self.start.as_ref()?.machine.as_deref()
    }

    /// It tells one client from all others, so it names another machine too.
    pub fn client_title(&self) -> &str {
        self.title_with_machine.as_deref().unwrap_or_else(|| self.short_title())
    }

    /// What the client is called on its own machine.
    pub fn short_title(&self) -> &str {
        let title = self.known_client().map(|client| client.title);
        title.or(self.client_name()).or(self.config()).unwrap_or("Unknown client")
    }

    pub fn log_name(&self, part: u32) -> LogName {
        LogName { session: self.id.clone(), part }
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &CallEntry> {
        self.pairing.unanswered().map(|call| &self.calls[call as usize])
    }

    pub fn held_entries(&self) -> impl Iterator<Item = u32> {
        self.holds.values().flat_map(Clone::clone)
    }

    /// When it became certain that the server's own answer would never reach the client: the user
    /// dropped it, or restarted the server first, or it was lost in transport.
    pub fn cut_off_at(&self, call: &CallEntry) -> Option<Micros> {
        let place = call.reply?;
        let (reply, time) = (self.interventions.get(&place)?, self.entries[place as usize].time);
        match reply.release {
            Some(release) => (!reply.was_sent()).then(|| time.saturating_add(release.held_for)),
            None => {
                (reply.may_have_run || reply.made_for() == Some(Cause::Restart)).then_some(time)
            }
        }
    }

    /// Returns whether that left calls without a reply.
    pub fn end(&mut self) -> bool {
        self.is_live = false;
        let first = self.unanswered().map(|call| call.request).chain(self.held_entries()).min();
        self.changes.extend(first);
        first.is_some()
    }

    /// Adds a stretch of log, and tells `on_call` of each call that began or changed.
    pub fn extend(&mut self, digests: Vec<Digest>, mut on_call: impl FnMut(&Self, CallIndex)) {
        let known = count(&self.entries);
        let was_identified = (self.start.is_some(), self.client.is_some());
        let mut first_changed = known;
        for digest in digests {
            for entry in self.add(digest) {
                first_changed = first_changed.min(entry);
                if let Some(index) = self.entries[entry as usize].kind.call() {
                    let call = &self.calls[index as usize];
                    first_changed = first_changed.min(call.request);
                    on_call(self, index);
                }
            }
        }
        if was_identified != (self.start.is_some(), self.client.is_some()) {
            first_changed = 0;
            self.title_with_machine =
                self.machine().map(|machine| format!("{} on {machine}", self.short_title()));
        }
        if first_changed < known {
            self.changes.push(first_changed);
        }
    }

    /// Returns the entries that came or changed.
    fn add(&mut self, Digest { mut entry, content }: Digest) -> Range<u32> {
        let place = count(&self.entries);
        match (content, entry.direction) {
            // Each part repeats it.
            (Content::Start(_), _) if self.start.is_some() => return 0..0,
            (Content::Start(start), _) => self.start = Some(start.clone()),
            (Content::Exit(exit), _) => self.exit = Some(exit.clone()),
            (Content::Release(release), _) => return self.release(&entry, release),
            (Content::Listing(listing), _) => {
                self.drift.extend(DriftedListing::of(&entry, listing, self.drift.last()));
                return 0..0;
            }
            (Content::Http(http), _) => {
                if let Some(call) = self.carried_by(http) {
                    self.exchanges.add(call, &entry, http.status);
                    let request = self.calls[call as usize].request;
                    return request..request + 1;
                }
                if !exchanges::is_failure(http) {
                    return 0..0;
                }
            }
            (Content::Message { message, repeat, handling }, Some(direction)) => {
                self.identify(direction, &message, repeat);
                if repeat {
                    return 0..0;
                }
                let (reply, text) = (message.reply, message.message.json.text());
                entry.kind = self.pair(entry.time, direction, message, handling);
                if let Some(handling) = handling {
                    self.intervene(&mut entry, handling, reply, text);
                }
            }
            (Content::Handled(handling), _) => self.intervene(&mut entry, handling, None, ""),
            (Content::Plain | Content::Message { .. }, _) => {}
        }
        self.entries.push(entry);
        place..place + 1
    }

    /// Its reply may have come already, on another stream.
    fn carried_by(&self, http: &Http) -> Option<CallIndex> {
        let id = Id::parse(Json::new(http.id.as_deref()?))?;
        let mut recent = (0..count(&self.calls)).rev().take(EXCHANGE_REACH);
        recent.find(|&index| {
            let call = &self.calls[index as usize];
            call.id == id
                && self.entries[call.request as usize].direction == Some(Direction::ToServer)
        })
    }

    /// For the entry that is about to be added.
    fn intervene(
        &mut self,
        entry: &mut Entry,
        handling: &Handling,
        reply: Option<ReplyKind>,
        text: &str,
    ) {
        entry.mark = self.marks.on_arrival(handling);
        if handling.fate == Fate::Passed {
            return;
        }
        let handling = Handling {
            ruled: None,
            reason: handling.reason.clone(),
            of: handling.of.clone(),
            ..*handling
        };
        let (place, kind) = (count(&self.entries), entry.kind);
        let status = kind.call().and_then(|call| self.exchanges.last_status(call));
        let may_have_run =
            handling.cause == Cause::Transport && exchanges::may_have_run(status, text);
        let intervention = Intervention { handling, release: None, reply, may_have_run };
        if let Some(hold) = intervention.handling.hold {
            self.holds.entry(hold).or_insert(place..place).end = place + 1;
        }
        if let (Kind::Request(call) | Kind::Reply(call), Some(detour)) =
            (kind, intervention.detour())
        {
            let story = &mut self.calls[call as usize].story;
            (story.detour, story.is_delivered) = (Some(detour), kind == Kind::Reply(call));
        }
        self.interventions.insert(place, intervention);
    }

    fn release(&mut self, record: &Entry, release: &Release) -> Range<u32> {
        let entries = self.holds.remove(&release.hold).unwrap_or_default();
        let mut edits = Message::in_line(release.msg.as_deref().unwrap_or_default());
        for place in entries.clone() {
            let (entry, edit) = (&mut self.entries[place as usize], edits.next());
            entry.mark = self.marks.on_release(entry.mark, release);
            let Some(held) = self.interventions.get_mut(&place) else { continue };
            let (action, by, held_for) = (release.action, release.by, release.held_us.max(0));
            held.release = Some(Released {
                action,
                by,
                held_for,
                has_edit: edit.is_some(),
                span: record.span,
                line: record.line,
            });

            let (Kind::Request(index) | Kind::Reply(index)) = entry.kind else { continue };
            let call = &mut self.calls[index as usize];
            call.story.detour = held.detour();
            call.story.held_for = call.story.held_for.saturating_add(held_for);
            call.story.is_delivered |= held.was_sent();
            if let (Some(reply), Some(direction), true) =
                (held.reply, entry.direction, held.was_sent())
            {
                call.story.answered(record.time, edit.as_ref().map_or(reply, ReplyKind::of));
                self.pairing.settle(direction.reversed(), call.id.clone());
            }
        }
        entries
    }

    fn identify(&mut self, direction: Direction, parsed: &Parsed, repeat: bool) {
        if !repeat && count(&self.calls) > CALLS_THAT_IDENTIFY {
            return;
        }
        match direction {
            Direction::ToServer if self.client.is_none() => {
                self.client = Identity::of_client(&parsed.message);
            }
            Direction::ToClient if self.server.is_none() => {
                self.server = Identity::of_server(&parsed.message);
            }
            _ => {}
        }
    }

    fn pair(
        &mut self,
        time: Micros,
        direction: Direction,
        parsed: Parsed,
        handling: Option<&Handling>,
    ) -> Kind {
        let Parsed { message, tool, reply } = parsed;
        if message.shape() == Shape::Other {
            return Kind::Raw;
        }
        self.messages += 1;
        if direction == Direction::ToClient
            && handling.is_none_or(|it| it.cause != Cause::Transport)
        {
            self.last_heard = Some(time);
        }

        let (entry, next_call) = (count(&self.entries), count(&self.calls));
        let fate = handling.map(|handling| handling.fate);
        if let Some(reply) = reply {
            return self.pair_reply(time, direction, &message, reply, fate);
        }
        // A new server takes a subscription over under its old id, which stays open once.
        let is_resumed =
            message.is(mcp::LISTEN) && handling.is_some_and(|it| it.cause == Cause::Restart);
        let link = if is_resumed {
            Link::Alone
        } else {
            self.pairing.observe(direction, &message, next_call)
        };

        let method = self.methods.intern(message.method.as_deref().unwrap_or_default());
        let about = match link {
            Link::Cancels(index) => {
                let call = &mut self.calls[index as usize];
                call.story.cancelled(time, Cancel::of(&message));
                call.cancellation.get_or_insert(entry);
                Some(index)
            }
            Link::Reports(index) => Some(index),
            _ => None,
        };
        let Some(id) = message.id.filter(|_| !is_resumed) else {
            return Kind::Notification { method, about };
        };

        // A replay is meant to run twice, and is not the client's.
        let signature =
            tool.as_ref().filter(|_| !handling.is_some_and(is_made)).and_then(|it| it.1);
        let signature = signature.map(|signature| {
            FxBuildHasher.hash_one((
                self.machine(),
                self.client_label(),
                self.server_name(),
                signature,
            ))
        });
        self.calls.push(CallEntry {
            id,
            method,
            tool: tool.as_ref().map(|(call, _)| self.tools.intern(&call.name)),
            signature,
            is_follow_up: tool.is_some_and(|(call, _)| call.is_follow_up),
            story: Call::new(time),
            request: entry,
            reply: None,
            cancellation: None,
        });
        Kind::Request(next_call)
    }

    fn pair_reply(
        &mut self,
        time: Micros,
        direction: Direction,
        message: &Message,
        kind: ReplyKind,
        fate: Option<Fate>,
    ) -> Kind {
        let Some(index) = self.pairing.answered_by(direction, message) else {
            return Kind::StrayReply;
        };
        let call = &mut self.calls[index as usize];
        // An error in place of a dropped reply does not hide that reply.
        call.reply.get_or_insert(count(&self.entries));
        if fate != Some(Fate::Held) {
            call.story.answered(time, kind);
            self.pairing.settle(direction.reversed(), call.id.clone());
        }
        Kind::Reply(index)
    }

    /// The client only asked which protocol revisions the server speaks.
    pub fn is_probe(&self) -> bool {
        matches!(&self.calls[..], [call] if self.methods.name(call.method) == mcp::DISCOVER)
    }

    /// It could not start, or it ended in a way that no client asks for.
    pub fn has_failed(&self) -> bool {
        // SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM are how clients and terminals stop servers.
        // A launcher such as npx reports them as 128 plus the signal.
        let is_a_stop = |signal| matches!(signal, 1 | 2 | 9 | 13 | 15);
        self.exit.as_ref().is_some_and(|exit| match (exit.signal, exit.code) {
            _ if exit.error.is_some() => true,
            (Some(signal), _) => !is_a_stop(signal),
            (None, Some(code)) => {
                code != 0 && !is_a_stop(code.saturating_sub(128)) && !self.is_probe()
            }
            (None, None) => false,
        })
    }
}
