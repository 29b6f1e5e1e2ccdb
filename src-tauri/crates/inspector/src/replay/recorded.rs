//! What a replay needs from the recordings: requests as they were sent, and whose they were.

use midwire_policy::redact::{REDACTED, REDACTED_PARAMETER};
use midwire_protocol::{Direction, Json, Message, mcp};
use midwire_setup::launch::opening_id;
use midwire_traffic::index::origin::{IMPORTED, is_imported, is_own};
use midwire_traffic::index::{Index, Item, ItemId, Session, Slot};
use midwire_traffic::payloads::Payloads;
use midwire_traffic::tools::Listing;
use midwire_traffic::view::Payload;
use midwire_traffic::{Failure, Recordings};
use serde_json::Value;

use crate::intercept::{check_local, check_proxied};
use crate::sent::sent_text;

/// A request to start from.
pub(super) struct RequestDraft<'a> {
    pub slot: Slot,
    pub original: Item<'a>,
    pub text: String,
    /// Why it cannot be sent until it has been edited.
    pub obstacle: Option<&'static str>,
}

impl<'a> RequestDraft<'a> {
    pub fn of(index: &'a Index, reference: &str, payloads: &mut Payloads) -> Result<Self, Failure> {
        let request = index.require(reference)?.row_item();
        if request.call().is_none() || request.entry.direction != Some(Direction::ToServer) {
            return Err(Failure::bad_request(format!(
                "{reference} is not a request to a server, so it cannot be replayed."
            )));
        }
        Self::recorded(first_round(request, payloads)?, payloads)
    }

    pub fn recorded(request: Item<'a>, payloads: &mut Payloads) -> Result<Self, Failure> {
        check_proxied(request.session, "replayed")?;
        check_local(request.session)?;
        let Payload { text, is_cut, .. } = sent_text(&request, payloads)?;
        // Under private logging, all that is kept of a line past the limit is its envelope.
        let is_envelope = request.entry.is_reduced && Json::new(&text).get("params").is_none();
        let obstacle = if is_cut || is_envelope {
            Some("This request was too long to record whole. Edit it before you replay it.")
        } else if request.session.privacy().redact_parameters && text.contains(REDACTED_PARAMETER) {
            Some(
                "The arguments of this request were not recorded. Edit it to fill them in, then replay it.",
            )
        } else if is_imported(&request.session.id) && has_placeholder(&text) {
            Some("Parts of this request were redacted. Edit it to fill them in, then replay it.")
        } else {
            None
        };
        Ok(Self { slot: request.id.slot, original: request, text, obstacle })
    }
}

/// The text that an edit of this call starts from.
pub fn draft(recordings: &Recordings, reference: &str) -> Result<String, Failure> {
    recordings.read(|index| {
        Ok(RequestDraft::of(index, reference, &mut Payloads::new(recordings.home()))?.text)
    })
}

pub(super) fn argument_warnings(
    recordings: &Recordings,
    reference: &str,
    request: &str,
) -> Result<Vec<String>, Failure> {
    let payloads = &mut Payloads::new(recordings.home());
    recordings.read(|index| {
        let session = index.session(RequestDraft::of(index, reference, payloads)?.slot);
        let listing =
            Listing::of_server(index, session.client_label(), session.server_name(), payloads);
        Ok(listing.map(|listing| listing.warnings(request)).unwrap_or_default())
    })
}

/// A session's requests in one direction, in order.
pub(super) fn requests_towards(
    index: &Index,
    slot: Slot,
    direction: Direction,
) -> impl DoubleEndedIterator<Item = Item<'_>> {
    let calls = index.session(slot).calls.iter();
    let items = calls.map(move |call| index.item(ItemId { slot, entry: call.request }));
    items.filter(move |item| item.entry.direction == Some(direction))
}

pub(crate) fn requests(index: &Index, slot: Slot) -> impl DoubleEndedIterator<Item = Item<'_>> {
    requests_towards(index, slot, Direction::ToServer)
}

/// What the server itself answered, if that was recorded whole.
pub(crate) fn servers_reply(
    request: &Item,
    payloads: &mut Payloads,
) -> Result<Option<String>, Failure> {
    let is_servers = |reply: &Item| {
        reply.intervention().is_none_or(|intervention| intervention.made_for().is_none())
    };
    let reply = request.reply().filter(|reply| is_servers(reply) && !request.failed_in_transport());
    let reply = reply.map(|reply| payloads.read(&reply)).transpose()?;
    Ok(reply.filter(|reply| !reply.is_cut && reply.omission.is_none()).map(|reply| reply.text))
}

pub(super) fn has_placeholder(text: &str) -> bool {
    text.contains(REDACTED)
}

pub(crate) fn is_later_round(request: &str) -> bool {
    let params = Json::new(request).get("params");
    params.is_some_and(|params| {
        params.fields(["inputResponses", "requestState"]).iter().any(Option::is_some)
    })
}

/// A later round carries state that only the server of that time would accept.
fn first_round<'a>(request: Item<'a>, payloads: &mut Payloads) -> Result<Item<'a>, Failure> {
    let subject = |text: &str| {
        let fields = Json::new(text).get("params")?.fields(["name", "uri", "arguments"]);
        Some(fields.map(|field| field.map(|value| value.text().to_owned())))
    };
    let text = payloads.read(&request)?.text;
    if !is_later_round(&text) {
        return Ok(request);
    }
    let earlier = requests(request.index, request.id.slot).rev().filter(|other| {
        other.id < request.id
            && (other.method(), other.tool()) == (request.method(), request.tool())
    });
    for candidate in earlier {
        let other = payloads.read(&candidate)?.text;
        if !is_later_round(&other) && subject(&other) == subject(&text) {
            return Ok(candidate);
        }
    }
    Ok(request)
}

/// The part of a modern request's `_meta` that takes the place of a handshake.
pub(crate) fn modern_meta(request: &str) -> Option<String> {
    let request = Message::parse(Json::new(request)).filter(mcp::is_modern)?;
    let members: Vec<_> = (request.param("_meta")?.members().into_iter())
        .filter(|(key, _)| key.starts_with("io.modelcontextprotocol/"))
        .map(|(key, value)| format!("{}:{}", Value::from(key), value.text()))
        .collect();
    Some(format!("{{{}}}", members.join(",")))
}

/// Its command came from a file: it was imported, or started for the replay of an import.
pub(super) fn is_foreign(session: &Session) -> bool {
    !is_own(&session.id) || opening_id(session).is_some_and(|id| id.starts_with(IMPORTED))
}
