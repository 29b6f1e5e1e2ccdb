//! One sign-in, from discovery to stored tokens. It blocks, so keep it off async threads.

use std::sync::Arc;
use std::time::Duration;

use midwire_capture::Home;
use midwire_policy::redact::REDACTED;
use reqwest::Url;
use rmcp::transport::auth::{
    AuthorizationCallback, AuthorizationManager, AuthorizationMetadata, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig,
};
use tokio::sync::Notify;

use super::grant::{self, Grant, SERVER_PATIENCE};
use super::redirect::{Redirect, parameter};
use super::vault::Vault;
use super::{Note, SignInError, TokenPlace, Waiter};
use crate::http::remote::{is_loopback, masked};

const USER_PATIENCE: Duration = Duration::from_mins(10);

pub struct Flow {
    home: Home,
    note: Note,
    prepared: Prepared,
    cancel: Cancel,
    waiter: Waiter,
}

/// Ends the wait of a [`Flow`] from another thread.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Notify>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.notify_one();
    }
}

struct Prepared {
    manager: AuthorizationManager,
    store: InMemoryCredentialStore,
    metadata: AuthorizationMetadata,
    client_secret: Option<String>,
    redirect: Redirect,
    address: Url,
}

impl Flow {
    /// Finds the authorization server, and registers with it if need be.
    pub fn begin(home: &Home, note: Note) -> Result<Self, SignInError> {
        // A challenge for more scopes need not repeat those that were granted before.
        let earlier = Vault::new(home, &note.id()).lock()?.load().ok().flatten();
        let scopes = earlier.map(|it| it.credentials.granted_scopes).unwrap_or_default();
        let waiter = Waiter::new()?;
        let prepared = waiter.wait(SERVER_PATIENCE, prepare(&note, scopes))??;
        Ok(Self { home: home.clone(), note, prepared, cancel: Cancel::default(), waiter })
    }

    /// For the browser. It is https, or http on loopback.
    pub fn address(&self) -> &str {
        self.prepared.address.as_str()
    }

    pub fn canceller(&self) -> Cancel {
        self.cancel.clone()
    }

    /// Waits for the user, and stores the tokens.
    pub fn finish(self) -> Result<TokenPlace, SignInError> {
        let Self { home, mut note, prepared, cancel, waiter } = self;
        let state = parameter(&prepared.address, "state").unwrap_or_default();
        let answer = waiter.wait(USER_PATIENCE, async {
            tokio::select! {
                answer = prepared.redirect.answer(&state) => Ok(answer?),
                () = cancel.0.notified() => Err(SignInError::Cancelled),
            }
        });
        let answer = answer.map_err(|_| SignInError::Abandoned)??;
        let grant = waiter.wait(SERVER_PATIENCE, redeem(prepared, &answer))??;
        note.is_needed = false;
        note.save(&home)?;
        Vault::new(&home, &note.id()).lock()?.save(&grant, TokenPlace::Keychain)
    }
}

async fn prepare(note: &Note, mut scopes: Vec<String>) -> Result<Prepared, SignInError> {
    let remote = note.remote()?;
    require_secure(remote.url.as_str())?;
    let (mut manager, store) = grant::manager(&remote, None).await?;
    let found = manager.resolve_metadata_from_challenge(note.challenge.as_deref()).await?;
    let metadata = found.metadata;
    let endpoints = [&metadata.authorization_endpoint, &metadata.token_endpoint];
    for endpoint in endpoints.into_iter().chain(&metadata.registration_endpoint) {
        require_secure(endpoint)?;
    }
    manager.set_metadata(metadata.clone());
    scopes.extend(manager.select_scopes(None, &[]));
    scopes.sort();
    scopes.dedup();
    let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();

    let redirect = Redirect::open(note.registration.port.unwrap_or_default()).await;
    let redirect = redirect.map_err(SignInError::Port)?;
    let client = match &note.registration.client_id {
        Some(id) => OAuthClientConfig::new(id, &redirect.uri),
        None => match manager.register_client("Midwire", &redirect.uri, &scopes).await {
            Ok(client) => client,
            Err(_) if !found.source.is_discovered() => return Err(SignInError::NotOffered),
            Err(error) => return Err(SignInError::Registration(Box::new(error.into()))),
        },
    };
    let client_secret = client.client_secret.clone();
    manager.configure_client(client)?;
    let address = require_secure(&manager.get_authorization_url(&scopes).await?)?;
    Ok(Prepared { manager, store, metadata, client_secret, redirect, address })
}

async fn redeem(prepared: Prepared, answer: &Url) -> Result<Grant, SignInError> {
    let Prepared { manager, store, metadata, client_secret, address, .. } = prepared;
    if let Some(error) = parameter(answer, "error") {
        let reason = parameter(answer, "error_description").unwrap_or(error);
        return Err(SignInError::refused(&format!("the sign-in was refused: {reason}")));
    }
    let AuthorizationCallback { code, csrf_token, issuer, .. } =
        AuthorizationCallback::from_redirect_url(answer.as_str())?;
    let exchange =
        manager.exchange_code_for_token_with_issuer(&code, &csrf_token, issuer.as_deref());
    exchange.await.map_err(|it| SignInError::refused(&it.to_string().replace(&code, REDACTED)))?;
    let credentials = store.load().await?.ok_or(SignInError::NotOffered)?;
    let resource = parameter(&address, "resource").unwrap_or_default();
    Ok(Grant { metadata, resource, client_secret, credentials })
}

fn require_secure(address: &str) -> Result<Url, SignInError> {
    match Url::parse(address) {
        Ok(url) if url.scheme() == "https" || url.scheme() == "http" && is_loopback(&url) => {
            Ok(url)
        }
        Ok(url) if url.scheme() == "http" => Err(SignInError::Insecure(masked(&url))),
        _ => Err(SignInError::Insecure("an address that is not on the web".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_and_loopback_http_take_part() {
        for good in ["https://x.test/a", "http://127.0.0.1:1/a", "http://localhost/a"] {
            assert!(require_secure(good).is_ok(), "{good}");
        }
        for bad in ["http://x.test/a", "file:///a", "app://localhost/a", "--flag", ""] {
            assert!(require_secure(bad).is_err(), "{bad}");
        }
    }
}
