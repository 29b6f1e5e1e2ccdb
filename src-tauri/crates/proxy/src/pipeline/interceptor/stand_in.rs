//! Answers a client's opening from the cache, in place of a server that has not been started.

use midwire_protocol::compose::{self, Members};
use midwire_protocol::{Json, Message, Shape, mcp, serve};

use crate::on_demand::{Answer, Answers, Question, belongs_to_opening};
use crate::pipeline::list_changed;

/// Notifications that need not start the server, since they mean nothing before its first request.
const NEEDLESS: [&str; 3] = [mcp::INITIALIZED, mcp::CANCELLED, "notifications/roots/list_changed"];

/// A request that the cache answered, which the server will be asked too.
pub struct Served {
    pub request: String,
    pub method: String,
    pub cursor: Option<String>,
    pub answer: Answer,
}

pub struct StandIn {
    answers: Answers,
    initialize: Option<Question>,
    pub served: Vec<Served>,
}

impl StandIn {
    pub fn new(answers: Answers) -> Self {
        Self { answers, initialize: None, served: Vec::new() }
    }

    /// Whether it is no real request. The cache may still lack its answer.
    pub fn may_answer(message: &Message) -> bool {
        message
            .method
            .as_deref()
            .is_none_or(|method| belongs_to_opening(method) || NEEDLESS.contains(&method))
    }

    /// What to send the client. `None` if it takes the server.
    pub fn answer(&mut self, message: &Message) -> Option<Vec<String>> {
        let Some(method) = message.method.as_deref() else { return Some(Vec::new()) };
        if message.shape() == Shape::Notification {
            return NEEDLESS.contains(&method).then(Vec::new);
        }
        let answer = match method {
            // The server hears of the level and of the subscription when it starts.
            "ping" | "logging/setLevel" => empty_result(message),
            mcp::LISTEN => acknowledgement(message),
            _ => self.cached(message, method),
        };
        answer.map(|answer| vec![answer])
    }

    fn cached(&mut self, request: &Message, method: &str) -> Option<String> {
        let question = Question::of(request, self.initialize.as_ref())?;
        let answer = self.answers.get(&question)?;
        let cursor = cursor_in(request.params, "cursor");
        self.served.retain(|served| served.method != method || served.cursor != cursor);
        self.served.push(Served {
            request: request.json.text().into(),
            method: method.into(),
            cursor,
            answer: answer.clone(),
        });
        if method == mcp::INITIALIZE {
            self.initialize = Some(question);
        }
        Some(answer.reply(request.id.as_ref()?))
    }
}

/// Some servers end a list with an empty cursor, and some clients start with one.
pub fn cursor_in(object: Option<Json>, key: &str) -> Option<String> {
    object?.get(key)?.as_str().filter(|cursor| !cursor.is_empty()).map(Into::into)
}

pub fn empty_result(request: &Message) -> Option<String> {
    let result = Members::default();
    let result = if mcp::is_modern(request) { serve::complete(result) } else { result };
    Some(compose::result(request.id.as_ref()?, &result.finish()))
}

/// Midwire can promise news of the lists. Anything else, such as a resource's, takes the server.
fn acknowledgement(subscription: &Message) -> Option<String> {
    let wanted = subscription.param("notifications")?;
    let is_of_lists = wanted.members().iter().all(|(key, value)| {
        key.ends_with("ListChanged") || value.is_array() && value.items().is_empty()
    });
    let params = Members::default()
        .with("notifications", wanted.text())
        .with("_meta", list_changed::subscription_meta(subscription)?);
    is_of_lists.then(|| compose::notification(mcp::ACKNOWLEDGED, Some(&params.finish())))
}
