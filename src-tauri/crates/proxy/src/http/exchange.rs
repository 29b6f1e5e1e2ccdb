//! One message to the remote server, and what comes back: Streamable HTTP of both eras.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use midwire_capture::{Body, Http};
use midwire_protocol::Direction::ToClient;
use midwire_protocol::compose::{self, Members};
use midwire_protocol::{Id, Json, Message, Shape, is_json, mcp, one_line};
use reqwest::header::{
    ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, WWW_AUTHENTICATE,
};
use reqwest::{Client, Method, Response, StatusCode, Url};
use rustc_hash::FxHashMap;
use tokio::sync::{Notify, oneshot};
use tokio::task::AbortHandle;

use super::Remote;
use super::fault::Fault;
use super::mirror::{Mirror, PROTOCOL_VERSION};
use super::oauth::Credentials;
use super::remote::masked;
use crate::pipeline::Pipeline;

pub(super) const SESSION_ID: &str = "mcp-session-id";
pub(super) const EVENT_STREAM: &str = "text/event-stream";
pub(super) const LONGEST_BODY: usize = 256 << 20;
const METHOD_NOT_FOUND: &str = "-32601";

struct Open {
    method: String,
    is_modern: bool,
    /// Takes the reply in the client's place.
    asker: Option<oneshot::Sender<String>>,
}

#[derive(Default)]
pub(super) struct Session {
    id: Option<HeaderValue>,
    revision: Option<HeaderValue>,
    /// Where to post, for a server of the older HTTP+SSE transport.
    pub endpoint: Option<Url>,
    /// The task that reads what the server says unasked.
    pub listener: Option<AbortHandle>,
    pub has_expired: bool,
}

/// All tasks of a bridge run on one thread, and no borrow outlasts an `await`.
pub(super) struct Link {
    pub remote: Remote,
    client: Client,
    credentials: Credentials,
    pub pipeline: Arc<Pipeline>,
    pub session: RefCell<Session>,
    /// The client's own, to repeat when the session has expired.
    pub initialize: RefCell<Option<String>>,
    open: RefCell<FxHashMap<Id, Open>>,
    answered: Notify,
    pub mirror: RefCell<Mirror>,
    /// How many requests were our own.
    pub asked: Cell<u64>,
}

impl Link {
    pub fn new(
        remote: Remote,
        client: Client,
        credentials: Credentials,
        pipeline: Arc<Pipeline>,
    ) -> Self {
        let (session, initialize, open, answered, mirror, asked) = Default::default();
        Self {
            remote,
            client,
            credentials,
            pipeline,
            session,
            initialize,
            open,
            answered,
            mirror,
            asked,
        }
    }

    pub fn expect_answer(&self, request: &Message, asker: Option<oneshot::Sender<String>>) {
        let open = Open {
            method: request.method.as_deref().unwrap_or_default().into(),
            is_modern: mcp::is_modern(request),
            asker,
        };
        self.open.borrow_mut().extend(request.id.clone().map(|id| (id, open)));
    }

    /// Returns whether the request was a modern one.
    pub fn give_up_on(&self, id: &Id) -> bool {
        let open = self.open.borrow_mut().remove(id);
        self.answered.notify_waiters();
        open.map_or_else(|| self.initialize.borrow().is_none(), |open| open.is_modern)
    }

    pub fn awaits_any(&self, ids: &[Id]) -> bool {
        ids.iter().any(|id| self.open.borrow().contains_key(id))
    }

    pub async fn until_answer_to(&self, id: &Id) {
        while self.open.borrow().contains_key(id) {
            self.answered.notified().await;
        }
    }

    pub async fn until_answered(&self) {
        while self
            .open
            .borrow()
            .values()
            .any(|open| open.asker.is_none() && !mcp::is_long_lived(&open.method))
        {
            self.answered.notified().await;
        }
    }

    /// Replies that are held still have to reach the client.
    pub async fn until_delivered(&self) {
        let pipeline = Arc::clone(&self.pipeline);
        let _ = tokio::task::spawn_blocking(move || pipeline.end(ToClient)).await;
    }

    /// Every request in `line` ends with a reply or an error. It is never sent twice.
    pub async fn send(self: &Rc<Self>, line: &str) {
        let requests = Message::in_line(line).filter(|it| it.shape() == Shape::Request);
        let ids: Vec<_> = requests.filter_map(|request| request.id).collect();
        if let Err(fault) = self.post(line, &ids).await {
            self.fail(&ids, &fault);
        }
    }

    async fn post(self: &Rc<Self>, line: &str, ids: &[Id]) -> Result<(), Fault> {
        let Some(first) = Message::in_line(line).next() else { return Ok(()) };
        let (is_modern, is_initialize) = (mcp::is_modern(&first), first.is(mcp::INITIALIZE));
        if is_initialize {
            self.forget_session();
            self.initialize.replace(Some(first.json.text().into()));
        }
        let mut headers =
            if is_modern { self.mirror.borrow().headers(&first) } else { self.session_headers() };
        let session = headers.get(SESSION_ID).cloned();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let endpoint = self.session.borrow().endpoint.clone();
        let url = endpoint.as_ref().unwrap_or(&self.remote.url);
        let response = self.request(Method::POST, url, headers.clone(), Some(&first), line).await?;

        let status = response.status();
        if !status.is_success() {
            let body = read_body(response).await.unwrap_or_default();
            let code = rpc_error(&body).and_then(|error| error.get("code")).map(Json::text);
            let lacks_session = status == StatusCode::NOT_FOUND && code != Some(METHOD_NOT_FOUND)
                || status == StatusCode::BAD_REQUEST && body.to_lowercase().contains("session");
            if lacks_session && (session.is_some() || endpoint.is_some()) {
                self.expire(session.as_ref());
                return Err(Fault::Expired);
            }
            let may_be_sse = matches!(status.as_u16(), 400 | 404 | 405) && is_initialize;
            if may_be_sse {
                match self.open_sse().await {
                    Ok(endpoint) => {
                        let posted = self
                            .request(Method::POST, &endpoint, headers, Some(&first), line)
                            .await?;
                        let status = posted.status();
                        if status.is_success() {
                            return Ok(());
                        }
                        return self.pass_refusal(ids, status, &read_body(posted).await?);
                    }
                    Err(
                        fault @ (Fault::SignIn(_)
                        | Fault::Status {
                            status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN,
                            ..
                        }),
                    ) => return Err(fault),
                    Err(_) => {}
                }
            }
            return self.pass_refusal(ids, status, &body);
        }

        if is_initialize {
            self.session.borrow_mut().id = response.headers().get(SESSION_ID).cloned();
        }
        if endpoint.is_some() {
            return Ok(());
        }
        if first.is(mcp::INITIALIZED) {
            self.listen();
        }
        if is_event_stream(&response) {
            return self.follow(response, ids, !is_modern).await;
        }
        let body = read_body(response).await?;
        if holds_message(&body) {
            self.deliver(&body);
        }
        // A legacy server may accept a request, and answer it on its own stream.
        let is_settled = !self.awaits_any(ids)
            || status == StatusCode::ACCEPTED && self.session.borrow().listener.is_some();
        if is_settled { Ok(()) } else { self.pass_refusal(ids, status, &body) }
    }

    /// A JSON-RPC error in the body is the server's own answer, and clients tell the era by it.
    fn pass_refusal(&self, ids: &[Id], status: StatusCode, body: &str) -> Result<(), Fault> {
        let Some(error) = rpc_error(body).filter(|_| !ids.is_empty()) else {
            let said = self.remote.quote(body);
            return Err(if status.is_success() {
                Fault::NotMcp(format!(
                    "it answered HTTP {status} with {}",
                    if said.is_empty() { "no reply" } else { &said }
                ))
            } else {
                Fault::Status { status, said }
            });
        };
        for id in ids {
            self.deliver(
                &Members::default()
                    .with("jsonrpc", r#""2.0""#)
                    .with("id", id.to_json())
                    .with("error", error.text())
                    .finish(),
            );
        }
        Ok(())
    }

    /// Sends one request, with a stored token unless the user gave a credential.
    pub async fn request(
        &self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        message: Option<&Message<'_>>,
        body: &str,
    ) -> Result<Response, Fault> {
        headers.extend(self.remote.headers.clone());
        let has_own_credential = headers.contains_key(AUTHORIZATION) || !url.username().is_empty();
        let mut token = if has_own_credential { None } else { self.credentials.token().await? };
        let mut may_repeat = !message.is_some_and(|it| it.is(mcp::TOOLS_CALL));
        loop {
            let request = self.client.request(method.clone(), url.clone()).headers(headers.clone());
            let request = token.iter().fold(request, reqwest::RequestBuilder::bearer_auth);
            let request =
                if body.is_empty() { request } else { request.body(body.to_owned()) }.build()?;
            let sent = self.remote.recordable(request.headers());
            let response = self.client.execute(request).await?;
            self.pipeline.record(Body::Http(Box::new(Http {
                id: message
                    .filter(|it| it.shape() == Shape::Request)
                    .and_then(|it| Some(it.id.as_ref()?.to_json())),
                method: method.to_string(),
                url: masked(response.url()),
                status: response.status().as_u16(),
                request_headers: sent,
                response_headers: self.remote.recordable(response.headers()),
            })));

            let (status, header) =
                (response.status(), |name| response.headers().get(name)?.to_str().ok());
            if let Some(target) = header(LOCATION).filter(|_| status.is_redirection()) {
                return Err(Fault::Redirect(
                    status,
                    url.join(target).as_ref().map(masked).unwrap_or_default(),
                ));
            }
            let is_challenge = status == StatusCode::UNAUTHORIZED
                || status == StatusCode::FORBIDDEN && header(WWW_AUTHENTICATE).is_some();
            if !is_challenge || has_own_credential {
                return Ok(response);
            }
            token = Some(
                self.credentials.renew(token.as_deref(), status, header(WWW_AUTHENTICATE)).await?,
            );
            if !std::mem::take(&mut may_repeat) {
                return Err(Fault::Renewed);
            }
        }
    }

    /// Passes on what the server said.
    pub fn deliver(&self, text: &str) {
        let line = match text.trim_ascii() {
            "" => return,
            text if !text.contains(['\n', '\r']) => text.into(),
            text if is_json(text.as_bytes()) => one_line(text),
            text => text.replace(['\n', '\r'], " "),
        };
        // Stdout is protocol only, and some servers send a word to keep a stream alive.
        if !holds_message(&line) {
            return self.pipeline.record_aside(ToClient, &line);
        }
        let mut asker = None;
        for reply in Message::in_line(&line).filter(|it| it.shape() == Shape::Reply) {
            let Some(open) = reply.id.as_ref().and_then(|id| self.open.borrow_mut().remove(id))
            else {
                continue;
            };
            asker = open.asker;
            if open.method == mcp::INITIALIZE {
                let revision =
                    reply.result.and_then(|result| result.get("protocolVersion")?.as_str());
                self.session.borrow_mut().revision =
                    revision.and_then(|revision| revision.parse().ok());
            } else if open.method == mcp::TOOLS_LIST && open.is_modern {
                self.mirror.borrow_mut().learn(&reply);
            }
        }
        if let Some(asker) = asker {
            self.pipeline.record_aside(ToClient, &line);
            let _ = asker.send(line);
        } else {
            // A client that is gone ends the bridge.
            let _ = self.pipeline.feed(ToClient, (line + "\n").as_bytes());
        }
        self.answered.notify_waiters();
    }

    /// Answers those of `ids` that are still open with an error.
    pub fn fail(&self, ids: &[Id], fault: &Fault) {
        let text = format!("{}: {fault}.", self.remote.host());
        if ids.is_empty() {
            self.pipeline.notice(text.clone());
        }
        for id in ids {
            let Some(open) = self.open.borrow_mut().remove(id) else { continue };
            let error = compose::error(id, &text);
            if open.asker.is_some() {
                self.pipeline.record_aside(ToClient, &error);
            } else {
                self.pipeline.answer_for_server(error);
            }
        }
        self.answered.notify_waiters();
    }

    pub fn fail_all(&self, fault: &Fault) {
        let ids: Vec<_> = self.open.borrow().keys().cloned().collect();
        self.fail(&ids, fault);
    }

    pub fn session_headers(&self) -> HeaderMap {
        let Session { id, revision, .. } = &*self.session.borrow();
        let headers = [(SESSION_ID, id), (PROTOCOL_VERSION, revision)].into_iter();
        headers.filter_map(|(name, value)| Some((name.parse().ok()?, value.clone()?))).collect()
    }

    /// Unless a new session has taken that one's place already.
    pub fn expire(&self, id: Option<&HeaderValue>) {
        let mut session = self.session.borrow_mut();
        session.has_expired |= session.id.as_ref() == id;
    }

    /// Ends the session at the server, and forgets what is open.
    pub async fn close(&self) {
        let headers = self.session_headers();
        self.forget_session();
        self.open.borrow_mut().clear();
        if headers.contains_key(SESSION_ID) {
            // A server need not allow it.
            let _ = self.request(Method::DELETE, &self.remote.url, headers, None, "").await;
        }
    }

    fn forget_session(&self) {
        if let Some(listener) = self.session.take().listener {
            listener.abort();
        }
    }
}

fn holds_message(text: &str) -> bool {
    is_json(text.as_bytes())
        && Message::in_line(text)
            .any(|it| it.id.is_some() && it.shape() != Shape::Other || it.method.is_some())
}

/// Web frameworks have an `error` of their own, which a client would drop as malformed.
fn rpc_error(body: &str) -> Option<Json<'_>> {
    let [version, error] = Json::new(body).fields(["jsonrpc", "error"]);
    let [code, message] = error?.fields(["code", "message"]);
    let is_valid =
        version.is_some() && code?.text().parse::<i64>().is_ok() && message?.as_str().is_some();
    error.filter(|_| is_valid && is_json(body.as_bytes()))
}

pub(super) fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with(EVENT_STREAM))
}

async fn read_body(mut response: Response) -> Result<String, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > LONGEST_BODY {
            return Err(Fault::NotMcp(format!(
                "its answer is longer than {} MiB",
                LONGEST_BODY >> 20
            )));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&body).trim_start_matches('\u{feff}').into())
}
