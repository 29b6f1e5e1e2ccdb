//! An MCP client for both protocol versions: lists, calls, their rounds and their cancellation.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use midwire_capture::SessionId;
use midwire_home::Home;
use midwire_policy::changes::ListKind;
use midwire_protocol::compose::{self, METHOD_NOT_FOUND, Members};
use midwire_protocol::{Id, Json, is_json, mcp, one_line};
use midwire_proxy::control::Control;
use midwire_traffic::{Failure, FailureCode};

use super::listener::{Listener, result_for};
use super::wire::{Silence, WaitLimit};
use super::{Server, error_text};

const LIST_TIMEOUT: Duration = Duration::from_mins(1);
/// The control socket needs a limit, also where the user has set none.
const LONGEST_CALL: Duration = Duration::from_hours(24);
const MOST_PAGES: usize = 1000;
/// The official clients stop here too.
const MOST_ROUNDS: usize = 10;
const ALL_LISTS: &str = r#"{"notifications":{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true}}"#;

/// Dropping it ends a server that Midwire started.
pub struct Client {
    pub name: String,
    pub session: SessionId,
    /// The server's reply to the handshake. Empty when that is not known.
    pub handshake_reply: String,
    meta: Option<String>,
    transport: Transport,
    listener: Arc<dyn Listener>,
    sent: AtomicU64,
}

enum Transport {
    Started(Server),
    /// An editor runs the server, and requests go by its proxy's control socket.
    Running(Control),
}

impl Client {
    pub fn new(name: String, server: Server, listener: Arc<dyn Listener>) -> Self {
        Self {
            name,
            session: server.session.clone(),
            handshake_reply: server.handshake_reply.clone(),
            meta: server.meta.clone(),
            transport: Transport::Started(server),
            listener,
            sent: AtomicU64::new(0),
        }
    }

    /// For a session of an editor. `meta` is what its requests carry in place of a handshake.
    pub fn beside_editor(
        home: &Home,
        name: String,
        session: SessionId,
        (handshake_reply, meta): (String, Option<String>),
        listener: Arc<dyn Listener>,
    ) -> Self {
        let transport = Transport::Running(Control::new(home, &session));
        Self { name, session, handshake_reply, meta, transport, listener, sent: AtomicU64::new(0) }
    }

    pub fn is_beside_editor(&self) -> bool {
        matches!(self.transport, Transport::Running(_))
    }

    /// Since 2026-07-28 a server tells of changed lists only on a request that stays open.
    pub fn listen_for_lists(&self) {
        if let (Transport::Started(Server { wire, .. }), Some(_)) = (&self.transport, &self.meta) {
            let id = Id::String("listen".into());
            let params = self.with_meta(&id, mcp::LISTEN, ALL_LISTS);
            wire.notify(compose::request(&id, mcp::LISTEN, &params));
        }
    }

    /// The JSON of each item on all pages. None if the server has no such list.
    pub fn list(&self, kind: ListKind) -> Result<Vec<String>, Failure> {
        let cancelled = &AtomicBool::new(false);
        self.list_with(kind, WaitLimit { timeout: Some(LIST_TIMEOUT), cancelled })
    }

    pub fn list_with(&self, kind: ListKind, limit: WaitLimit) -> Result<Vec<String>, Failure> {
        let (method, member) = (kind.method(), kind.member());
        let capability = method.split('/').next().unwrap_or_default();
        let declared = Json::new(&self.handshake_reply)
            .get("result")
            .and_then(|result| result.get("capabilities"));
        if declared.is_some_and(|declared| declared.get(capability).is_none()) {
            return Ok(Vec::new());
        }
        let (mut items, mut cursors, mut params) = (Vec::new(), HashSet::new(), String::from("{}"));
        while cursors.len() < MOST_PAGES {
            let reply = self.call(method, &params, limit, |_| {})?;
            let [result, error] = Json::new(&reply).fields(["result", "error"]);
            if let Some(error) = error {
                let code = error.get("code").and_then(Json::as_i64);
                // Many servers have resources and no templates.
                let is_optional = kind == ListKind::ResourceTemplates || declared.is_none();
                if is_optional && code == Some(METHOD_NOT_FOUND.into()) {
                    return Ok(items);
                }
                return Err(self.failure(&format!("refused {method}: {}", error_text(error))));
            }
            let [page, next] =
                result.map(|result| result.fields([member, "nextCursor"])).unwrap_or_default();
            let page = page.filter(|page| page.is_array()).ok_or_else(|| {
                self.failure(&format!("answered {method} without a list in \"{member}\"."))
            })?;
            items.extend(page.items().into_iter().map(|item| item.text().to_owned()));
            let Some(next) = next.filter(|next| !matches!(next.text(), "null" | r#""""#)) else {
                return Ok(items);
            };
            if !cursors.insert(next.text().to_owned()) {
                break;
            }
            params = Members::default().with("cursor", next.text()).finish();
        }
        Err(self.failure(&format!("gives pages of {method} without end.")))
    }

    /// Returns the whole reply, which may be an error.
    pub fn request(
        &self,
        method: &str,
        params: &str,
        timeout: Duration,
    ) -> Result<String, Failure> {
        let limit = WaitLimit { timeout: Some(timeout), cancelled: &AtomicBool::new(false) };
        self.call(method, params, limit, |_| {})
    }

    /// As [`Self::request`]. `on_sent` hears of each round, with its id unless a proxy chooses it.
    pub fn call(
        &self,
        method: &str,
        params: &str,
        limit: WaitLimit,
        mut on_sent: impl FnMut(Option<&Id>),
    ) -> Result<String, Failure> {
        let first = one_line(params);
        let mut params = first.clone();
        for _ in 0..MOST_ROUNDS {
            if limit.is_cancelled() {
                return Err(self.failure(&Silence::Cancelled.describe(method)));
            }
            let reply = self.exchange(method, &params, limit, &mut on_sent)?;
            let wants_input = |result: &Json| {
                result.get("resultType").and_then(Json::as_str).as_deref() == Some("input_required")
            };
            match Json::new(&reply).get("result").filter(wants_input) {
                Some(result) => params = self.next_round(&first, result, limit)?,
                None => return Ok(reply),
            }
        }
        Err(self.failure(&format!("still asks for input after {MOST_ROUNDS} rounds.")))
    }

    /// The first round's parameters, with the answers to what `result` asks.
    fn next_round(&self, first: &str, result: Json, limit: WaitLimit) -> Result<String, Failure> {
        let [requests, state] = result.fields(["inputRequests", "requestState"]);
        let mut params = Members::of(Some(Json::new(first)));
        if let Some(requests) = requests {
            let mut responses = Members::default();
            let wanted = requests.members().into_iter().take_while(|_| !limit.is_cancelled());
            for (key, request) in wanted {
                let response =
                    result_for(&key, request, &*self.listener, None).ok_or_else(|| {
                        self.failure("asks for a model's answer, and Midwire has no model.")
                    })?;
                responses = responses.with(key, response);
            }
            params = params.with("inputResponses", responses.finish());
        }
        if let Some(state) = state {
            params = params.with("requestState", state.text());
        }
        Ok(params.finish())
    }

    fn exchange(
        &self,
        method: &str,
        params: &str,
        limit: WaitLimit,
        on_sent: &mut impl FnMut(Option<&Id>),
    ) -> Result<String, Failure> {
        let number = self.sent.fetch_add(1, Ordering::Relaxed) + 1;
        let id = Id::String(format!("call-{number}").into());
        let request = compose::request(&id, method, &self.with_meta(&id, method, params));
        match &self.transport {
            Transport::Started(Server { wire, .. }) => {
                let replies = wire.send(&id, request);
                on_sent(Some(&id));
                limit.wait(&replies).map_err(|silence| {
                    wire.notify(compose::cancellation(&id, "Midwire no longer waits for it"));
                    self.failure(&wire.explain(silence, method))
                })
            }
            Transport::Running(control) => {
                let (control, (answer, answers)) = (control.clone(), mpsc::channel());
                let timeout = limit.timeout.unwrap_or(LONGEST_CALL);
                thread::spawn(move || answer.send(control.replay(&request, None, timeout)));
                on_sent(None);
                let answer = limit.wait(&answers);
                (answer.map_err(|silence| self.failure(&silence.describe(method)))?)
                    .map_err(|error| self.failure(&format!("gave no reply: {error}.")))
            }
        }
    }

    fn with_meta(&self, id: &Id, method: &str, params: &str) -> String {
        let params = Json::new(params);
        let mut meta = Members::of(params.get("_meta"));
        for (key, value) in self.meta.iter().flat_map(|own| Json::new(own).members()) {
            meta = meta.with(key, value.text());
        }
        if ListKind::ALL.iter().any(|kind| kind.call_method() == Some(method)) {
            meta = meta.with("progressToken", id.to_json());
        }
        match meta.finish() {
            meta if meta == "{}" => params.text().into(),
            meta => Members::of(Some(params)).with("_meta", meta).finish(),
        }
    }

    fn failure(&self, what: &str) -> Failure {
        Failure::new(FailureCode::Io, format!("{} {what}", self.name))
    }
}

/// A JSON object that the user typed, on one line and otherwise as it was. Nothing means `{}`.
pub fn typed_object(text: &str) -> Result<String, Failure> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok("{}".into());
    }
    if is_json(text.as_bytes()) && Json::new(text).is_object() {
        return Ok(one_line(text));
    }
    let cause = serde_json::from_str::<serde::de::IgnoredAny>(text).err();
    let cause = cause.map(|error| format!(": {error}")).unwrap_or_default();
    Err(Failure::bad_request(format!(
        r#"Expected a JSON object, such as {{"name": "value"}}{cause}."#
    )))
}

/// The parameters that call a tool or get a prompt.
pub fn named_params(name: &str, arguments: &str) -> String {
    let name = serde_json::Value::from(name).to_string();
    Members::default().with("name", name).with("arguments", arguments).finish()
}
