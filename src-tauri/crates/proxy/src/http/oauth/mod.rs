//! Midwire as the OAuth client of remote servers. `docs/sign-in.md` describes the behaviour.

mod credentials;
mod flow;
mod grant;
mod notes;
mod redirect;
mod vault;

use std::io;
use std::time::Duration;

use midwire_capture::Home;
use reqwest::Url;
use rmcp::transport::auth::AuthError;
use tokio::runtime::{Builder, Runtime};

pub(crate) use self::credentials::Credentials;
pub use self::flow::{Cancel, Flow};
pub use self::notes::{Note, Registration};
use self::vault::Vault;
pub use self::vault::{TokenPlace, empty_keychain};
use super::RemoteError;
use super::fault::innermost;
use super::remote::masked;

/// Folders of the home.
pub const TOKENS: &str = "tokens";
pub const NOTES: &str = "state/sign-ins";

const LONGEST_QUOTE: usize = 400;

/// None holds a token.
#[derive(Debug, thiserror::Error)]
pub enum SignInError {
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error("{0}")]
    Refused(String),
    #[error("the server offers no OAuth sign-in. Check its URL, or give it a key with --header")]
    NotOffered,
    #[error(
        "{0}. Register a client with the provider, and pass its id: midwire login SERVER --client-id ID"
    )]
    Registration(Box<Self>),
    #[error("a sign-in needs https, and this one would go through {0}")]
    Insecure(String),
    #[error("the port for the browser's answer cannot be opened: {0}")]
    Port(io::Error),
    #[error("the authorization server did not answer in time")]
    Silent,
    #[error("no answer came from the browser in ten minutes")]
    Abandoned,
    #[error("the sign-in was cancelled")]
    Cancelled,
    #[error(
        "another Midwire process is holding the tokens. It may be waiting for the keychain to be unlocked"
    )]
    Busy,
    #[error("the keychain cannot be used, and may be locked: {0}")]
    Keychain(String),
    #[error("the sign-in's files cannot be changed: {0}")]
    Io(#[from] io::Error),
}

impl SignInError {
    /// Another's words, cut short and with the URLs in them masked.
    fn refused(said: &str) -> Self {
        let words = said.split_whitespace().map(|word| {
            let (before, rest) = word.split_at(word.find("http").unwrap_or_default());
            let url = Url::parse(rest).ok().filter(Url::has_host);
            url.map_or_else(|| word.to_owned(), |url| format!("{before}{}", masked(&url)))
        });
        Self::Refused(words.collect::<Vec<_>>().join(" ").chars().take(LONGEST_QUOTE).collect())
    }
}

impl From<AuthError> for SignInError {
    fn from(error: AuthError) -> Self {
        let cause = std::error::Error::source(&error).map(|it| format!(": {}", innermost(it)));
        Self::refused(&format!("{error}{}", cause.unwrap_or_default()))
    }
}

impl From<keyring::Error> for SignInError {
    fn from(error: keyring::Error) -> Self {
        Self::Keychain(error.to_string())
    }
}

/// Where the server's tokens are, if the user has signed in. It does not ask the keychain.
pub fn token_place(home: &Home, note: &Note) -> Option<TokenPlace> {
    Vault::new(home, &note.id()).place()
}

/// Forgets the tokens, and that the server asked for any.
pub fn sign_out(home: &Home, mut note: Note) -> Result<(), SignInError> {
    Vault::new(home, &note.id()).lock()?.clear()?;
    if std::mem::take(&mut note.is_needed) {
        note.save(home)?;
    }
    Ok(())
}

/// Runs futures for blocking code.
struct Waiter(Runtime);

impl Waiter {
    fn new() -> io::Result<Self> {
        Builder::new_current_thread().enable_all().build().map(Self)
    }

    fn wait<T>(&self, patience: Duration, work: impl Future<Output = T>) -> Result<T, SignInError> {
        let work = Box::pin(work);
        let limited = async { tokio::time::timeout(patience, work).await };
        self.0.block_on(limited).map_err(|_| SignInError::Silent)
    }
}
