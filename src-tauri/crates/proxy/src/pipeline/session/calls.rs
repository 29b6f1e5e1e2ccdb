//! What is known of the conversation: open requests, the handshake and the tools.
//!
//! It sees only what was delivered, and only while something needs it to.

use std::collections::{BTreeMap, VecDeque};

use midwire_capture::Body;
use midwire_policy::changes::ListKind;
use midwire_policy::effect::{ToolEffect, ToolEffects};
use midwire_protocol::mcp::{self, Identity};
use midwire_protocol::{Direction, Json, KnownClient, Link, Message, Micros, Pairing};

/// A client names itself in its first messages or not at all.
const MESSAGES_THAT_IDENTIFY: u64 = 8;
/// A cancelled request is seldom answered, so only the latest wait for a late reply.
const MOST_CANCELLED: usize = 64;
const MOST_CANCELLED_BYTES: usize = 8 << 20;
/// A client may also give up without a word, so past this many all are forgotten.
const MOST_OPEN: usize = 10_000;
/// No request for a list is longer, so looking for one costs large calls nothing.
const LONGEST_LISTING_REQUEST: usize = 4096;

pub type Handle = u64;

pub struct Request {
    direction: Direction,
    text: Box<str>,
    pub sent: Micros,
    /// Its reply describes the server or what it offers.
    is_discovery: bool,
}

impl Request {
    pub fn message(&self) -> Option<Message<'_>> {
        Message::parse(Json::new(&self.text))
    }
}

#[derive(Default)]
pub struct Calls {
    pairing: Pairing<Handle>,
    open: BTreeMap<Handle, Request>,
    /// Oldest first.
    cancelled: VecDeque<Handle>,
    seen: Handle,
    open_discovery_requests: usize,
    pub client: Option<Identity>,
    /// The client's own, once the server has accepted it, to repeat to a new server.
    pub initialize: Option<String>,
    /// A `server/discover` in the client's name, if its protocol version has no `initialize`.
    pub discover: Option<String>,
    /// The client has asked for the tools, so it has a list that can be out of date.
    pub has_listed_tools: bool,
    /// Its latest request for the first page of each list, by method, to repeat to a new server.
    pub lists: BTreeMap<&'static str, String>,
    effects: ToolEffects,
}

/// Cheap enough to ask of every line. The slash of `tools/list` may be escaped.
pub fn may_ask_for_tools(lines: &[Body]) -> bool {
    lines.iter().any(|line| {
        matches!(line, Body::Msg { dir: Direction::ToServer, text, .. }
            if text.len() <= LONGEST_LISTING_REQUEST && text.contains("/list\""))
    })
}

pub fn is_discovery_request(request: &Message) -> bool {
    let mut methods =
        ListKind::ALL.map(ListKind::method).into_iter().chain([mcp::INITIALIZE, mcp::DISCOVER]);
    methods.any(|method| request.is(method))
}

fn discover_like(request: &Message) -> Option<String> {
    let meta = request.param("_meta").filter(|meta| meta.get(mcp::PROTOCOL_VERSION).is_some())?;
    let keys = [mcp::PROTOCOL_VERSION, mcp::CLIENT_INFO, mcp::CLIENT_CAPABILITIES];
    let members =
        keys.into_iter().filter_map(|key| Some(format!(r#""{key}":{}"#, meta.get(key)?.text())));
    let (method, meta) = (mcp::DISCOVER, members.collect::<Vec<_>>().join(","));
    Some(format!(
        r#"{{"jsonrpc":"2.0","id":0,"method":"{method}","params":{{"_meta":{{{meta}}}}}}}"#
    ))
}

impl Calls {
    /// For the client's own tools, which no list describes.
    pub fn built_in(client: &KnownClient) -> Self {
        Self { effects: ToolEffects::built_in(client), ..Self::default() }
    }

    /// Whether it waits for the name of the client, or for a reply that describes the server.
    pub fn needs_messages(&self) -> bool {
        self.open_discovery_requests > 0
            || self.client.is_none() && self.seen < MESSAGES_THAT_IDENTIFY
    }

    /// For when lines begin to pass unseen, and requests would seem to stay open.
    pub fn forget_requests(&mut self) {
        (self.pairing, self.open, self.cancelled, self.open_discovery_requests) =
            Default::default();
    }

    pub fn observe(
        &mut self,
        direction: Direction,
        message: &Message,
        now: Micros,
    ) -> Link<Handle> {
        if self.open.len() >= MOST_OPEN {
            self.forget_requests();
        }
        self.seen += 1;
        let link = self.pairing.observe(direction, message, self.seen);
        match link {
            Link::Opens(handle) => {
                let is_discovery =
                    direction == Direction::ToServer && is_discovery_request(message);
                self.has_listed_tools |= is_discovery && message.is(mcp::TOOLS_LIST);
                if is_discovery
                    && let Some(list) =
                        ListKind::ALL.into_iter().find(|list| message.is(list.method()))
                    && message.param("cursor").is_none_or(Json::is_null)
                {
                    self.lists.insert(list.method(), message.json.text().into());
                }
                if direction == Direction::ToServer && self.discover.is_none() {
                    self.discover = discover_like(message);
                }
                self.open_discovery_requests += usize::from(is_discovery);
                let text = message.json.text().into();
                self.open.insert(handle, Request { direction, text, sent: now, is_discovery });
            }
            Link::Cancels(handle) => self.make_room_for_cancelled(handle),
            Link::Answers(handle)
                if let Some(request) =
                    self.open.remove(&handle).filter(|open| open.is_discovery) =>
            {
                if message.result.is_some()
                    && request.message().is_some_and(|message| message.is(mcp::INITIALIZE))
                {
                    self.initialize = Some(request.text.into());
                }
                self.open_discovery_requests -= 1;
                self.effects.learn(message);
            }
            _ => {}
        }
        link
    }

    /// The open request that `reply` would answer.
    pub fn request_of(&self, direction: Direction, reply: &Message) -> Option<&Request> {
        self.open.get(&self.answered_by(direction, reply)?)
    }

    /// The client's handshake or list request that a server's message answers. It is cheap to ask.
    pub fn discovery_answered_by(&self, reply: &Message) -> Option<Message<'_>> {
        let request = self.request_of(Direction::ToClient, reply);
        request.filter(|request| request.is_discovery)?.message()
    }

    pub fn answered_by(&self, direction: Direction, reply: &Message) -> Option<Handle> {
        self.pairing.answered_by(direction, reply)
    }

    /// From the reply to a request of Midwire's own.
    pub fn learn_effects(&mut self, reply: &Message) {
        self.effects.learn(reply);
    }

    pub fn effect_of(&self, tool: &str) -> ToolEffect {
        self.effects.of(tool)
    }

    fn make_room_for_cancelled(&mut self, newest: Handle) {
        self.cancelled.retain(|handle| self.open.contains_key(handle));
        let bytes = |calls: &Self| -> usize {
            calls
                .cancelled
                .iter()
                .filter_map(|handle| Some(calls.open.get(handle)?.text.len()))
                .sum()
        };
        while (self.cancelled.len() >= MOST_CANCELLED || bytes(self) > MOST_CANCELLED_BYTES)
            && let Some(oldest) = self.cancelled.pop_front()
            && let Some(request) = self.open.remove(&oldest)
        {
            self.open_discovery_requests -= usize::from(request.is_discovery);
            if let Some(id) = request.message().and_then(|message| message.id) {
                self.pairing.forget(request.direction, id, oldest);
            }
        }
        self.cancelled.push_back(newest);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn observe(calls: &mut Calls, direction: Direction, message: &Value) -> Link<Handle> {
        calls.observe(direction, &Message::parse(Json::new(&message.to_string())).unwrap(), 0)
    }

    #[test]
    fn old_cancelled_requests_give_way_and_a_live_one_stays() {
        for (count, size, kept) in [(1000, 1, MOST_CANCELLED), (12, 1 << 20, 8)] {
            let mut calls = Calls::default();
            observe(&mut calls, Direction::ToServer, &json!({"id": "live", "method": "m"}));
            for id in 1..=count {
                let request = json!({"id": id, "method": "m", "params": ["x".repeat(size)]});
                let cancel = json!({"method": mcp::CANCELLED, "params": {"requestId": id}});
                observe(&mut calls, Direction::ToServer, &request);
                observe(&mut calls, Direction::ToServer, &cancel);
            }
            assert_eq!(calls.open.len(), kept + 1);
            assert_eq!(calls.pairing.unanswered().count(), kept + 1);
            for (id, is_known) in [(json!(1), false), (json!(count), true), (json!("live"), true)] {
                let link =
                    observe(&mut calls, Direction::ToClient, &json!({"id": id, "result": {}}));
                assert_eq!(link != Link::Alone, is_known, "{id}");
            }
        }
    }
}
