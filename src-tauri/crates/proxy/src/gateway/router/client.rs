//! The gateway as its client sees it: the handshake, and where each request goes.

use midwire_protocol::compose::{self, Members};
use midwire_protocol::serve::{self, OURSELVES};
use midwire_protocol::{Id, Json, Message, Micros, Shape, mcp};
use serde_json::json;

use super::lists::List;
use super::{Era, Output, Place, Purpose, Router, status, sync};

const CAPABILITIES: &str = r#"{"tools":{"listChanged":true},"prompts":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}"#;

pub(super) struct Client {
    pub era: Era,
    legacy_revision: &'static str,
    /// These two and the level are JSON text.
    info: String,
    capabilities: String,
    log_level: Option<String>,
}

/// A request that cannot be routed until an upstream is further along.
pub(super) struct Waiting {
    id: Id,
    text: String,
    since: Micros,
}

impl Client {
    pub fn unknown() -> Self {
        Self::new(Era::Legacy, [None; 3])
    }

    fn of(request: &Message) -> Self {
        let fields = |holder: Option<Json<'_>>, keys| {
            Self::new(Era::Legacy, holder.map_or([None; 3], |it| it.fields(keys)))
        };
        if !mcp::is_modern(request) {
            return fields(request.params, ["protocolVersion", "clientInfo", "capabilities"]);
        }
        Self {
            era: Era::Modern,
            ..fields(
                request.param("_meta"),
                [mcp::PROTOCOL_VERSION, mcp::CLIENT_INFO, mcp::CLIENT_CAPABILITIES],
            )
        }
    }

    fn new(era: Era, [revision, info, capabilities]: [Option<Json>; 3]) -> Self {
        Self {
            era,
            legacy_revision: serve::legacy_revision(revision),
            info: info.map_or(OURSELVES, Json::text).into(),
            capabilities: routable(capabilities),
            log_level: None,
        }
    }

    pub fn initialize_params(&self) -> String {
        let Self { legacy_revision, info, capabilities, .. } = self;
        format!(
            r#"{{"protocolVersion":"{legacy_revision}","capabilities":{capabilities},"clientInfo":{info}}}"#
        )
    }
}

/// Tasks are not routed, so no upstream is told that the client takes them.
fn routable(capabilities: Option<Json>) -> String {
    let members = Members::of(capabilities).without("tasks");
    match capabilities.and_then(|it| it.get("extensions")) {
        Some(extensions) => members.with(
            "extensions",
            Members::of(Some(extensions)).without(mcp::TASKS_EXTENSION).finish(),
        ),
        None => members,
    }
    .finish()
}

impl Router {
    pub(super) fn hear_client(&mut self, line: &str) {
        let mut messages = Message::in_line(line).peekable();
        if messages.peek().is_none() && !line.is_empty() {
            self.tell_client(compose::PARSE_ERROR.into());
        }
        for message in messages {
            match (message.shape(), &message.id) {
                (Shape::Request, Some(id)) => self.take_request(id, &message),
                (Shape::Reply, Some(id)) => self.take_answer(id, &message),
                _ if message.is(mcp::CANCELLED) => self.cancel(&message),
                _ if message.is(mcp::PROGRESS) => self.report_on_question(&message),
                _ if message.is("notifications/roots/list_changed") => {
                    for place in self
                        .places()
                        .filter(|&it| self.upstreams[it].era() == Some(Era::Legacy))
                        .collect::<Vec<_>>()
                    {
                        self.tell_upstream(place, message.json.text().into());
                    }
                }
                _ => {}
            }
        }
    }

    fn take_request(&mut self, id: &Id, request: &Message) {
        let method = request.method.as_deref().unwrap_or_default();
        if let Some(refusal) = serve::refuse_revision(id, request) {
            return self.tell_client(refusal);
        }
        // A probe may come from a process that is started for nothing else.
        if method == mcp::INITIALIZE
            || self.client.is_none() && !matches!(method, mcp::DISCOVER | "ping")
        {
            self.client = Some(Client::of(request));
            self.places().for_each(|place| self.greet(place));
        }
        match method {
            mcp::INITIALIZE | mcp::DISCOVER => self.introduce(id, request),
            "ping" => self.answer(id, Members::default()),
            "logging/setLevel" => {
                if let Some(client) = &mut self.client {
                    client.log_level = request.param("level").map(|level| level.text().into());
                }
                self.places().for_each(|place| self.share_log_level(place));
                self.answer(id, Members::default());
            }
            mcp::LISTEN => self.subscribe(id, request),
            _ => {
                if let Some(list) = List::asked_by(method) {
                    self.refresh(list);
                }
                if !self.serve(id, request, self.now) {
                    self.waiting.push(Waiting {
                        id: id.clone(),
                        text: request.json.text().into(),
                        since: self.now,
                    });
                }
            }
        }
    }

    fn introduce(&mut self, id: &Id, request: &Message) {
        let known = self
            .upstreams
            .iter()
            .filter_map(|it| Some(format!("# {}\n{}", it.prefix, it.instructions.as_ref()?)));
        let instructions =
            [status::INSTRUCTIONS.into()].into_iter().chain(known).collect::<Vec<_>>().join("\n\n");
        self.tell_client(serve::introduction(id, request, CAPABILITIES, &instructions));
    }

    /// Returns false when the request has to wait.
    fn serve(&mut self, id: &Id, request: &Message, since: Micros) -> bool {
        let method = request.method.as_deref().unwrap_or_default();
        if let Some(list) = List::asked_by(method) {
            return self.answer_list(id, list, since);
        }
        let name = request.param("name").and_then(Json::as_str).unwrap_or_default();
        match (method == mcp::TOOLS_CALL).then_some(&*name) {
            Some(status::NAME) => self.answer_status(id),
            Some(sync::STATUS) => self.outputs.push(Output::AskSyncStatus(id.clone())),
            Some(sync::CONNECT) => self.answer_connect(id),
            _ => return self.resume(id, request) || self.route(id, request, name.into(), since),
        }
        true
    }

    pub(super) fn serve_waiting(&mut self) {
        for waiting in std::mem::take(&mut self.waiting) {
            let request = Message::parse(Json::new(&waiting.text));
            if request.is_some_and(|request| !self.serve(&waiting.id, &request, waiting.since)) {
                self.waiting.push(waiting);
            }
        }
    }

    fn cancel(&mut self, notification: &Message) {
        let Some(id) = notification.param("requestId").and_then(Id::parse) else { return };
        self.waiting.retain(|waiting| waiting.id != id);
        self.unsubscribe(&id);
        self.cancel_call(&id, notification);
    }

    pub(super) fn client_era(&self) -> Era {
        self.client.as_ref().map_or(Era::Legacy, |client| client.era)
    }

    /// Sends a result of the gateway's own.
    pub(super) fn answer(&mut self, id: &Id, result: Members) {
        let is_modern = self.client_era() == Era::Modern;
        let result = if is_modern { serve::complete(result) } else { result };
        self.tell_client(compose::result(id, &result.finish()));
    }

    /// `params` as an upstream of `era` needs them, with another value for one member.
    pub(super) fn params_for(
        &self,
        era: Era,
        params: &str,
        renamed: Option<(&str, String)>,
    ) -> String {
        let params = Json::new(params);
        let members = renamed
            .into_iter()
            .fold(Members::of(Some(params)), |members, (key, value)| members.with(key, value));
        let (Some(client), meta) = (&self.client, params.get("_meta")) else {
            return members.finish();
        };
        let meta = match era {
            Era::Legacy if meta.is_none() => return members.finish(),
            Era::Legacy => {
                let envelope = [
                    mcp::PROTOCOL_VERSION,
                    mcp::CLIENT_INFO,
                    mcp::CLIENT_CAPABILITIES,
                    mcp::LOG_LEVEL,
                ];
                envelope.into_iter().fold(Members::of(meta), Members::without)
            }
            Era::Modern => {
                let declared = meta.and_then(|meta| meta.get(mcp::CLIENT_CAPABILITIES));
                let meta = Members::of(meta)
                    .with(mcp::PROTOCOL_VERSION, json!(mcp::MODERN_REVISION).to_string())
                    .with(mcp::CLIENT_INFO, &client.info)
                    .with(
                        mcp::CLIENT_CAPABILITIES,
                        routable(declared.or(Some(Json::new(&client.capabilities)))),
                    );
                client.log_level.iter().fold(meta, |meta, level| meta.with(mcp::LOG_LEVEL, level))
            }
        };
        members.with("_meta", meta.finish()).finish()
    }

    /// A modern upstream gets the level with each request instead.
    pub(super) fn share_log_level(&mut self, place: Place) {
        let upstream = &self.upstreams[place];
        let level = self.client.as_ref().and_then(|client| client.log_level.as_ref());
        if let Some(level) =
            level.filter(|_| upstream.era() == Some(Era::Legacy) && upstream.can("logging"))
        {
            self.ask(
                place,
                "logging/setLevel",
                &format!(r#"{{"level":{level}}}"#),
                Purpose::Unheeded,
            );
        }
    }
}
