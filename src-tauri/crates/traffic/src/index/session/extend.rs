//! Builds a session up, record by record.

use std::hash::BuildHasher;
use std::ops::Range;

use midwire_capture::{Cause, Fate, Handling, Http, Release};
use midwire_policy::effect::ToolEffects;
use midwire_policy::redact::REDACTED;
use midwire_protocol::mcp::{self, Identity, ToolCall};
use midwire_protocol::{
    Call, Cancel, Direction, Id, Json, Link, Message, Micros, ReplyKind, Shape,
};
use rustc_hash::FxBuildHasher;

use super::Session;
use super::running_call::running_call;
use crate::index::drift::DriftedListing;
use crate::index::entry::{CallEntry, CallIndex, Canceller, Entry, Kind, Span, count};
use crate::index::exchanges;
use crate::index::intervention::{Intervention, Released, Replaced, is_made};
use crate::index::origin::{SAME_AS, is_own};
use crate::index::parse::{Content, ParsedMessage, ParsedRecord};

/// After this many calls, messages are no longer searched for the names of client and server.
const CALLS_THAT_IDENTIFY: CallIndex = 8;
/// How many calls back the one that an HTTP request carried is looked for.
const EXCHANGE_LOOKBACK: usize = 10_000;
/// What Midwire and mcpsnoop put in place of a secret.
const PLACEHOLDERS: [&str; 2] = [REDACTED, "[REDACTED]"];

impl Session {
    /// Adds a stretch of log, and tells `on_call` of each call that began or changed.
    pub fn extend(
        &mut self,
        parsed_records: Vec<ParsedRecord>,
        signing_key: Option<&[u8]>,
        mut on_call: impl FnMut(&Self, CallIndex),
    ) {
        let known = count(&self.entries);
        let was_identified = (self.start.is_some(), self.client.is_some());
        let mut first_changed = known;
        for parsed_record in parsed_records {
            for entry in self.add(parsed_record, signing_key) {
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
            self.changes.note(first_changed);
        }
    }

    /// Returns the entries that came or changed.
    fn add(&mut self, record: ParsedRecord, signing_key: Option<&[u8]>) -> Range<u32> {
        let ParsedRecord { mut entry, content } = record;
        let position = count(&self.entries);
        match (content, entry.direction) {
            (Content::Start(start), _) => {
                // Each part repeats it.
                let is_repeat = self.start.is_some();
                if let Some(origin) = &self.start.get_or_insert_with(|| start.clone()).origin {
                    self.origin_lines.begin_part(origin, entry.line);
                }
                if is_repeat {
                    return 0..0;
                }
                if let Some(client) = self.known_client().filter(|_| self.is_built_in()) {
                    self.effects = ToolEffects::built_in(client);
                }
            }
            (Content::Link(_), _) => {
                self.last_link = Some(entry.time);
                return 0..0;
            }
            (Content::TurnEnd, _) => return self.end_turn(&entry),
            (Content::Gap(gap), _) => self.origin_lines.skip(gap, entry.line),
            (Content::Restart, _) => self.restarts.push(position),
            (Content::Crash(exit), _) => _ = self.crashes.insert(position, exit.clone()),
            (Content::Exit(exit), _) => {
                self.is_interrupted |= exit.is_interrupt();
                self.exit = Some(exit.clone());
            }
            (Content::Interrupt, _) => {
                self.is_interrupted = true;
                return 0..0;
            }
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
            (Content::Message { handling: Some(handling), .. } | Content::Handled(handling), _)
                if self.is_known_hold(handling, &entry) =>
            {
                return 0..0;
            }
            // The editor waited for the end of the line, so this answered no handshake.
            (
                Content::Message { is_unterminated: true, handling: None, .. },
                Some(Direction::ToClient),
            ) if self.awaits_handshake() => {}
            (Content::Message { message, repeat, handling, .. }, Some(direction)) => {
                self.identify(direction, &message, repeat);
                if repeat {
                    // The part in which the server first answered may be gone.
                    if direction == Direction::ToClient && !self.is_on_demand() {
                        self.last_heard.get_or_insert(entry.time);
                    }
                    return 0..0;
                }
                let (reply, text) = (message.reply, message.message.json.text());
                let replaced_in = message.replaced_in;
                if !handling.is_some_and(is_made) {
                    self.note_clues(entry.time, &message, signing_key);
                }
                entry.kind = self.pair(entry.time, direction, message, handling);
                if let Some(handling) = handling {
                    self.intervene(&mut entry, handling, reply, text, replaced_in);
                }
            }
            (Content::Handled(handling), _) => self.intervene(&mut entry, handling, None, "", None),
            (Content::Plain | Content::Message { .. }, _) => {}
        }
        if entry.kind == Kind::Stderr {
            let call = running_call(self, entry.time);
            self.stderr.add(&self.entries, entry.time, call);
        }
        self.entries.push(entry);
        position..position + 1
    }

    /// Whether this hold is in the index already. A proxy records its holds again when its log is
    /// deleted, and the old log may have been restored.
    fn is_known_hold(&self, handling: &Handling, entry: &Entry) -> bool {
        let position = |entry: &Entry| (entry.span.part, entry.line);
        let known = handling.hold.and_then(|hold| self.holds.get(&hold));
        known.is_some_and(|known| position(&self.entries[known.start as usize]) != position(entry))
    }

    /// The call that this HTTP request carried. It may be answered already, on another stream.
    fn carried_by(&self, http: &Http) -> Option<CallIndex> {
        let id = Id::parse(Json::new(http.id.as_deref()?))?;
        let mut recent = (0..count(&self.calls)).rev().take(EXCHANGE_LOOKBACK);
        recent.find(|&index| {
            let call = &self.calls[index as usize];
            call.id == id
                && self.entries[call.request as usize].direction == Some(Direction::ToServer)
        })
    }

    /// Notes what Midwire did with the entry that is about to be added.
    fn intervene(
        &mut self,
        entry: &mut Entry,
        handling: &Handling,
        reply: Option<ReplyKind>,
        text: &str,
        replaced_in: Option<Span>,
    ) {
        entry.mark = self.marks.on_arrival(handling);
        if handling.fate == Fate::Passed {
            return;
        }
        let replaced = handling.replacement.as_ref().zip(replaced_in).map(|(replacement, span)| {
            Box::new(Replaced {
                by: replacement.by.clone(),
                reason: replacement.reason.clone(),
                span,
            })
        });
        let handling = Handling {
            ruled: None,
            reason: handling.reason.clone(),
            of: handling.of.clone(),
            replacement: None,
            ..*handling
        };
        let (position, kind) = (count(&self.entries), entry.kind);
        let status = kind.call().and_then(|call| self.exchanges.last_status(call));
        let may_have_run =
            handling.cause == Cause::Transport && exchanges::may_have_run(status, text);
        let intervention = Intervention { handling, release: None, replaced, reply, may_have_run };
        if let Some(hold) = intervention.handling.hold {
            self.holds.entry(hold).or_insert(position..position).end = position + 1;
            if let (Kind::Request(_), Some(Direction::ToClient))
            | (Kind::Reply(_), Some(Direction::ToServer)) = (kind, entry.direction)
            {
                self.nested_holds.push(position);
            }
        }
        if let (Kind::Request(call) | Kind::Reply(call), Some(interception)) =
            (kind, intervention.interception())
        {
            let state = &mut self.calls[call as usize].state;
            (state.interception, state.is_delivered) =
                (Some(interception), kind == Kind::Reply(call));
        }
        if let (Kind::Request(call), true) = (kind, intervention.is_automatic()) {
            self.calls[call as usize].state.is_delivered = false;
        }
        self.interventions.push(position, intervention);
    }

    fn release(&mut self, record: &Entry, release: &Release) -> Range<u32> {
        let entries = self.holds.remove(&release.hold).unwrap_or_default();
        let mut edits = Message::in_line(release.msg.as_deref().unwrap_or_default());
        for position in entries.clone() {
            let (entry, edit) = (&mut self.entries[position as usize], edits.next());
            entry.mark = self.marks.on_release(entry.mark, release);
            let Some(held) = self.interventions.of_mut(position) else { continue };
            let (action, by, held_for) = (release.action, release.by, release.held_us.max(0));
            held.release = Some(Released {
                action,
                by,
                held_for,
                has_edit: edit.is_some(),
                span: record.span,
                line: record.line,
            });

            let sent = edit.as_ref().filter(|_| held.is_edited());
            let method = sent.and_then(|sent| Some(self.methods.intern(sent.method.as_deref()?)));
            if let (Kind::Notification { method: named, .. }, Some(method)) =
                (&mut entry.kind, method)
            {
                *named = method;
            }

            let (Kind::Request(index) | Kind::Reply(index)) = entry.kind else { continue };
            let call = &mut self.calls[index as usize];
            // Its signature stays, since the client would retry the call that it made.
            if let (Kind::Request(_), Some(sent), Some(method)) = (entry.kind, sent, method) {
                call.method = method;
                let tool = ToolCall::of(sent);
                call.tool = tool.as_ref().map(|tool| self.tools.intern(&tool.name));
                call.effect = tool.map(|tool| self.effects.of(&tool.name)).unwrap_or_default();
            }
            call.state.interception = held.interception();
            call.state.held_for = call.state.held_for.saturating_add(held_for);
            call.state.is_delivered |= held.was_sent();
            if let (Some(reply), Some(direction), true) =
                (held.reply, entry.direction, held.was_sent())
            {
                call.state.answered(record.time, edit.as_ref().map_or(reply, ReplyKind::of));
                self.pairing.settle(direction.reversed(), call.id.clone());
            }
        }
        entries
    }

    fn identify(&mut self, direction: Direction, parsed: &ParsedMessage, repeat: bool) {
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
        parsed: ParsedMessage,
        handling: Option<&Handling>,
    ) -> Kind {
        let ParsedMessage { message, tool, reply, record, .. } = parsed;
        if message.shape() == Shape::Other {
            return Kind::Raw;
        }
        self.messages += 1;
        if direction == Direction::ToClient
            && handling
                .is_none_or(|handling| handling.cause != Cause::Transport && !is_made(handling))
        {
            self.last_heard = Some(time);
        }

        let (entry, next_call) = (count(&self.entries), count(&self.calls));
        let fate = handling.map(|handling| handling.fate);
        if let Some(reply) = reply {
            return self.pair_reply(time, direction, &message, reply, fate);
        }
        // After a restart, Midwire repeats a subscription under its old id. That is no new call.
        let is_resumed =
            message.is(mcp::LISTEN) && handling.is_some_and(Handling::is_for_new_server);
        let link = if is_resumed {
            Link::Alone
        } else {
            self.pairing.observe(direction, &message, next_call)
        };

        let method = self.methods.intern(message.method.as_deref().unwrap_or_default());
        let about = match link {
            Link::Cancels(index) => {
                self.cancel(index, time, direction, &message, handling);
                Some(index)
            }
            Link::Reports(index) => Some(index),
            _ => None,
        };
        let Some(id) = message.id.filter(|_| !is_resumed) else {
            return Kind::Notification { method, about };
        };

        // A replay is meant to run twice, and an agent often repeats a command. A hook never sees
        // the timeout that would make that a retry.
        let signature = match &tool {
            _ if handling.is_some_and(is_made) || self.is_from_hooks() => None,
            Some((call, _)) if !is_own(&self.id) && is_redacted(call) => first_equal_call(record),
            _ => tool.as_ref().and_then(|(_, signature)| *signature),
        };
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
            effect: tool.as_ref().map(|(call, _)| self.effects.of(&call.name)).unwrap_or_default(),
            signature,
            is_follow_up: tool.is_some_and(|(call, _)| call.is_follow_up),
            state: Call::new(time),
            request: entry,
            reply: None,
            cancellation: None,
            cancelled_by: Canceller::default(),
        });
        Kind::Request(next_call)
    }

    /// `notification` is the entry that is about to be added.
    fn cancel(
        &mut self,
        index: CallIndex,
        time: Micros,
        direction: Direction,
        notification: &Message,
        handling: Option<&Handling>,
    ) {
        let call = &self.calls[index as usize];
        let reason = notification.param("reason").and_then(Json::as_str);
        let cancelled_by = if handling.is_some_and(is_made) {
            Canceller::Midwire
        } else if reason.as_deref() == Some(Cancel::GATEWAY_TIMEOUT) {
            Canceller::Gateway
        } else if self.entries[call.request as usize].direction == Some(direction) {
            Canceller::Sender
        } else {
            Canceller::Receiver
        };
        let meaning = self.call_timer().read(notification, time.saturating_sub(call.state.sent));
        let nested_held_for = self.nested_hold_time(call, Some(time));
        let call = &mut self.calls[index as usize];
        if call.reply.is_none() {
            call.state.nested_held_for = nested_held_for;
        }
        call.state.cancelled(time, meaning);
        call.cancellation.get_or_insert(count(&self.entries));
        call.cancelled_by = cancelled_by;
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
        let is_tool_call = self.methods.name(self.calls[index as usize].method) == mcp::TOOLS_CALL;
        // A tool error is a result too.
        let may_have_failed = is_tool_call && message.has_unknown_result();
        let kind =
            if may_have_failed { ReplyKind::Ran } else { self.reply_kind_in_hooks(message, kind) };
        let nested_held_for = self.nested_hold_time(&self.calls[index as usize], None);
        let call = &mut self.calls[index as usize];
        if call.reply.is_none() && kind != ReplyKind::CancelAcknowledged {
            call.state.nested_held_for = nested_held_for;
        }
        if direction == Direction::ToClient
            && call.state.is_delivered
            && self.methods.name(call.method) == mcp::TOOLS_LIST
        {
            self.effects.learn(message);
        }
        // An error in place of a dropped reply does not hide that reply.
        call.reply.get_or_insert(count(&self.entries));
        if fate != Some(Fate::Held) {
            call.state.answered(time, kind);
            self.pairing.settle(direction.reversed(), call.id.clone());
        }
        Kind::Reply(index)
    }
}

/// Whether a secret was removed from the call, so that different calls may now look equal.
fn is_redacted(call: &ToolCall) -> bool {
    let has_placeholder =
        |text: &str| PLACEHOLDERS.iter().any(|placeholder| text.contains(placeholder));
    has_placeholder(&call.name)
        || call.arguments.is_some_and(|arguments| has_placeholder(arguments.text()))
}

/// A substitute signature for a redacted call, from the `same_as` that its export added.
fn first_equal_call(record: &[u8]) -> Option<u64> {
    let first = Json::new(str::from_utf8(record).ok()?).get(SAME_AS)?.text();
    (!first.contains(REDACTED)).then(|| FxBuildHasher.hash_one(first))
}
