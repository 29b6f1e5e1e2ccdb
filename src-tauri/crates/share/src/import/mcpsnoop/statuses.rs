//! Ties the HTTP statuses of an mcpsnoop session to its calls.
//!
//! Each frame of a response has the status, and a response without a body is one empty frame. No
//! frame names its request. Newer logs name the connection, which carries one request at a time.

use std::collections::{HashMap, VecDeque};

use midwire_capture::{Body, Header, Http};
use midwire_protocol::{Id, Json, Message, Micros, Shape, compose};
use reqwest::StatusCode;

use crate::import::error::ImportError;
use crate::import::stage::{DraftId, StagingArea};
use crate::import::values::{status_error, text};

/// Limits memory for a log without statuses, in which no message ever gets a response.
const MOST_WAITING: usize = 256;

#[derive(Default)]
pub struct Statuses {
    /// By connection, the client's messages that have had no response. A request has its id.
    waiting: HashMap<String, VecDeque<Option<Id>>>,
    has_taken_a_post: bool,
}

pub struct Response {
    /// The frame's body belongs to the protocol.
    pub has_traffic: bool,
    status: StatusCode,
    /// It answers a message, and not a request for a stream or the end of the session.
    is_to_post: bool,
    call: Option<Id>,
    challenge: Option<String>,
}

impl Statuses {
    pub fn note_sent(&mut self, frame: Json, raw: Option<Json>) {
        let request = raw.and_then(Message::parse).filter(|sent| sent.shape() == Shape::Request);
        let waiting =
            self.waiting.entry(text(frame.get("conn_id")).unwrap_or_default()).or_default();
        if waiting.len() == MOST_WAITING {
            waiting.pop_front();
        }
        waiting.push_back(request.and_then(|request| request.id));
    }

    /// `None` for a frame that has no status, or whose status says nothing new.
    pub fn response(&mut self, frame: Json, raw: Option<Json>, words: &str) -> Option<Response> {
        let [status, connection, challenge] = frame.fields(["status", "conn_id", "auth_challenge"]);
        let status = StatusCode::from_u16(status?.as_i64()?.try_into().ok()?).ok()?;
        let connection = text(connection);
        // Most servers refuse the stream that a client asks for while its first calls are open.
        let is_refused_stream = status == StatusCode::METHOD_NOT_ALLOWED
            && connection.is_none()
            && self.has_taken_a_post;
        let waiting = self.waiting.entry(connection.unwrap_or_default()).or_default();

        let message =
            raw.and_then(Message::parse).filter(|message| message.shape() != Shape::Other);
        let reply = message.as_ref().filter(|message| message.shape() == Shape::Reply);
        let answered = reply.and_then(|reply| reply.id.as_ref());
        let answered =
            answered.and_then(|id| waiting.iter().position(|sent| sent.as_ref() == Some(id)));
        let has_body = raw.is_some() || !words.is_empty();
        let only = (waiting.len() == 1 && !is_refused_stream).then_some(0);
        let (position, has_traffic) = match status.is_success() {
            _ if answered.is_some() => (answered, true),
            // A body that answers no message, and is none itself, is a document of the sign-in.
            true if message.is_none() && waiting.is_empty() => (None, false),
            true if has_body => return None,
            true => (waiting.iter().position(Option::is_none).or(only), false),
            false => (only, false),
        };
        let sent = position.and_then(|position| waiting.remove(position));
        self.has_taken_a_post |= sent.is_some() && status.is_success();
        let (is_to_post, call) = (sent.is_some(), sent.flatten());
        Some(Response { has_traffic, status, is_to_post, call, challenge: text(challenge) })
    }
}

impl Response {
    pub(super) fn write(
        self,
        stage: &mut StagingArea,
        draft: DraftId,
        t: Micros,
    ) -> Result<(), ImportError> {
        let challenge =
            self.challenge.map(|value| Header { name: "www-authenticate".into(), value });
        let http = Http {
            id: self.call.as_ref().map(Id::to_json),
            method: if self.is_to_post { "POST" } else { "" }.into(),
            status: self.status.as_u16(),
            response_headers: challenge.into_iter().collect(),
            ..Http::default()
        };
        stage.write(draft, t, Body::Http(Box::new(http)))?;

        // As the bridge would have, so that the call ends here and a repeat is a new one.
        let is_unanswered = !self.has_traffic && !self.status.is_success();
        let Some(call) = self.call.filter(|_| is_unanswered) else { return Ok(()) };
        let error = compose::error(&call, &format!("The server answered HTTP {}", self.status));
        stage.write(draft, t, status_error(&error))
    }
}
