//! One session's entries and calls, built up record by record.

use std::hash::BuildHasher;

use midwire_capture::{Exit, LogName, SessionId, Start};
use midwire_protocol::mcp::{self, Identity};
use midwire_protocol::{Call, Cancel, Direction, KnownClient, Link, Micros, Pairing, Shape};
use rustc_hash::FxBuildHasher;

use super::digest::{Content, Digest, Parsed};
use super::entry::{CallEntry, CallIndex, Entry, Kind, Symbols, count};

/// A server names itself in its first replies or not at all, and looking costs a parse.
const CALLS_THAT_IDENTIFY: CallIndex = 8;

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
    pairing: Pairing<CallIndex>,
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
            pairing: Pairing::default(),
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

    pub fn client_title(&self) -> &str {
        let title = self.known_client().map(|client| client.title);
        title.or(self.client_name()).or(self.config()).unwrap_or("Unknown client")
    }

    pub fn log_name(&self, part: u32) -> LogName {
        LogName { session: self.id.clone(), part }
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &CallEntry> {
        self.pairing.unanswered().map(|call| &self.calls[call as usize])
    }

    /// Returns whether that left calls without a reply.
    pub fn end(&mut self) -> bool {
        self.is_live = false;
        let first = self.unanswered().map(|call| call.request).min();
        self.changes.extend(first);
        first.is_some()
    }

    /// Adds a stretch of log, and tells `on_call` of each call that began or changed.
    pub fn extend(&mut self, digests: Vec<Digest>, mut on_call: impl FnMut(CallIndex, &CallEntry)) {
        let known = count(&self.entries);
        let was_identified = (self.start.is_some(), self.client.is_some());
        let mut first_changed = known;
        for digest in digests {
            if let Some(index) = self.add(digest) {
                let call = &self.calls[index as usize];
                first_changed = first_changed.min(call.request);
                on_call(index, call);
            }
        }
        if was_identified != (self.start.is_some(), self.client.is_some()) {
            first_changed = 0;
        }
        if first_changed < known {
            self.changes.push(first_changed);
        }
    }

    fn add(&mut self, Digest { mut entry, content }: Digest) -> Option<CallIndex> {
        match content {
            // Each part repeats it.
            Content::Start(_) if self.start.is_some() => return None,
            Content::Start(start) => self.start = Some(start.clone()),
            Content::Exit(exit) => self.exit = Some(exit.clone()),
            Content::Plain => {}
            Content::Message { message, repeat } => {
                let direction = entry.direction?;
                self.identify(direction, &message, repeat);
                if repeat {
                    return None;
                }
                entry.kind = self.pair(entry.time, direction, message);
            }
        }
        let call = entry.kind.call();
        self.entries.push(entry);
        call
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

    fn pair(&mut self, time: Micros, direction: Direction, parsed: Parsed) -> Kind {
        let Parsed { message, tool, reply } = parsed;
        if message.shape() == Shape::Other {
            return Kind::Raw;
        }
        self.messages += 1;
        if direction == Direction::ToClient {
            self.last_heard = Some(time);
        }

        let (entry, next_call) = (count(&self.entries), count(&self.calls));
        let link = self.pairing.observe(direction, &message, next_call);
        if let Some(reply) = reply {
            let Link::Answers(index) = link else { return Kind::StrayReply };
            let call = &mut self.calls[index as usize];
            call.story.answered(time, reply);
            call.reply = Some(entry);
            return Kind::Reply(index);
        }

        let method = self.methods.intern(message.method.as_deref().unwrap_or_default());
        let about = match link {
            Link::Cancels(index) => {
                let call = &mut self.calls[index as usize];
                call.story.cancelled(time, Cancel::of(&message));
                call.cancellation = Some(entry);
                Some(index)
            }
            Link::Reports(index) => Some(index),
            _ => None,
        };
        let Some(id) = message.id else { return Kind::Notification { method, about } };

        let signature = tool.as_ref().map(|(_, signature)| {
            FxBuildHasher.hash_one((self.client_label(), self.server_name(), signature))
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
