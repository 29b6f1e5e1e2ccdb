//! One message to the remote server, and what comes back: Streamable HTTP of both eras.

use std::rc::Rc;

use midwire_capture::{Body, Http};
use midwire_protocol::compose::{METHOD_NOT_FOUND, Members};
use midwire_protocol::{Id, Json, Message, Shape, is_json, mcp};
use reqwest::header::{
    ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, WWW_AUTHENTICATE,
};
use reqwest::{Method, Response, StatusCode, Url};

use super::body::{is_event_stream, read_text};
use super::fault::Fault;
use super::link::{Link, holds_message};
use super::remote::masked;

pub(super) const SESSION_ID: &str = "mcp-session-id";

impl Link {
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
            let body = read_text(response).await.unwrap_or_default();
            let code = rpc_error(&body).and_then(|error| error.get("code")).and_then(Json::as_i64);
            let lacks_session = status == StatusCode::NOT_FOUND
                && code != Some(METHOD_NOT_FOUND.into())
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
                        return self.pass_refusal(ids, status, &read_text(posted).await?);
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
        let body = read_text(response).await?;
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

    /// Ends the session at the server, and forgets what is open.
    pub async fn close(&self) {
        let headers = self.session_headers();
        self.forget_session();
        self.forget_requests();
        if headers.contains_key(SESSION_ID) {
            // A server need not allow it.
            let _ = self.request(Method::DELETE, &self.remote.url, headers, None, "").await;
        }
    }
}

/// Web frameworks have an `error` of their own, which a client would drop as malformed.
fn rpc_error(body: &str) -> Option<Json<'_>> {
    let [version, error] = Json::new(body).fields(["jsonrpc", "error"]);
    let [code, message] = error?.fields(["code", "message"]);
    let is_valid =
        version.is_some() && code?.text().parse::<i64>().is_ok() && message?.as_str().is_some();
    error.filter(|_| is_valid && is_json(body.as_bytes()))
}
