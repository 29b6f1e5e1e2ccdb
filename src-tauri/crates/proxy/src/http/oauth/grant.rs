//! What a sign-in yields, and how it is renewed.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use midwire_policy::redact::REDACTED;
use reqwest::Url;
use reqwest::redirect::Policy;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{SignInError, Waiter};
use crate::http::Remote;

/// A token is renewed this long before it expires, or halfway if its life is shorter.
const MARGIN_SECONDS: u64 = 30;
pub(super) const SERVER_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    /// Kept, so that a refresh token only ever goes to where it came from.
    pub metadata: AuthorizationMetadata,
    pub resource: String,
    pub client_secret: Option<String>,
    pub credentials: StoredCredentials,
}

impl Grant {
    pub fn access_token(&self) -> Option<String> {
        self.field("access_token")?.as_str().map(Into::into)
    }

    /// When to renew it, in seconds since the epoch.
    pub fn due_at(&self) -> Option<u64> {
        let life = self.field("expires_in")?.as_u64()?;
        let margin = MARGIN_SECONDS.min(life / 2);
        Some(self.credentials.token_received_at?.saturating_add(life - margin))
    }

    pub fn is_due(&self) -> bool {
        has_come(self.due_at())
    }

    /// `None` when only a new sign-in helps.
    pub fn refreshed(&self, remote: &Remote) -> Result<Option<Self>, SignInError> {
        match Waiter::new()?.wait(SERVER_PATIENCE, self.refresh(remote))? {
            Ok(credentials) => Ok(credentials.map(|it| Self { credentials: it, ..self.clone() })),
            Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => Ok(None),
            // The client's registration has lapsed.
            Err(AuthError::TokenRefreshFailed(said)) if said.contains("invalid_client") => Ok(None),
            Err(error) => Err(SignInError::refused(&self.scrub(error.to_string()))),
        }
    }

    async fn refresh(&self, remote: &Remote) -> Result<Option<StoredCredentials>, AuthError> {
        let resource = Url::parse(&self.resource).ok().filter(|it| it.as_str() == self.resource);
        let needs_discovery = resource.is_none();
        let (mut manager, store) = manager(remote, resource).await?;
        if needs_discovery {
            // Only discovery gives rmcp a `resource` that parsing would respell, as a bare origin.
            manager.resolve_metadata().await?;
        }
        manager.set_metadata(self.metadata.clone());
        let mut client = OAuthClientConfig::new(&self.credentials.client_id, "http://127.0.0.1/");
        client.client_secret.clone_from(&self.client_secret);
        manager.configure_client(client)?;
        store.save(self.credentials.clone()).await?;
        manager.refresh_token().await?;
        store.load().await
    }

    /// A server's error text may repeat what it was sent.
    fn scrub(&self, text: String) -> String {
        let tokens = ["access_token", "refresh_token"].map(|name| self.field(name));
        let secrets = tokens.iter().flatten().filter_map(Value::as_str);
        secrets
            .chain(self.client_secret.as_deref())
            .fold(text, |text, it| text.replace(it, REDACTED))
    }

    /// By its name in RFC 6749: rmcp does not export the trait that has the accessors.
    fn field(&self, name: &str) -> Option<Value> {
        serde_json::to_value(&self.credentials.token_response).ok()?.get(name).cloned()
    }
}

pub(super) fn has_come(time: Option<u64>) -> bool {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    time.is_some_and(|time| time <= now.as_secs())
}

/// With the store in which it leaves its tokens.
pub(super) async fn manager(
    remote: &Remote,
    resource: Option<Url>,
) -> Result<(AuthorizationManager, InMemoryCredentialStore), AuthError> {
    // First, because it installs the TLS provider. A redirect must not carry a token elsewhere.
    let client = remote.client(Policy::none())?;
    // What may be a credential is none of the authorization server's business.
    let bare = || format!("{}{}", remote.url.origin().ascii_serialization(), remote.url.path());
    let mut manager = AuthorizationManager::new(resource.map_or_else(bare, Into::into)).await?;
    manager.with_client(client)?;
    let store = InMemoryCredentialStore::new();
    manager.set_credential_store(store.clone());
    Ok((manager, store))
}
