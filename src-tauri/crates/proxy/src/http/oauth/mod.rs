//! To be written.
#![allow(clippy::unused_self, clippy::unused_async)]

use midwire_capture::Home;
use reqwest::StatusCode;

use super::Remote;
use super::fault::Fault;

/// The stored sign-in for one server, as a bridge uses it. It is used on one thread.
pub(crate) struct Credentials;

impl Credentials {
    pub fn new(_: Option<&Home>, _: &Remote) -> Self {
        Self
    }

    /// Asked before every request. `None` when the user has not signed in.
    pub async fn token(&self) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    /// The server refused this token, or the lack of one. Gives a better one, or says how to sign in.
    pub async fn renew(
        &self,
        _: Option<&str>,
        _: StatusCode,
        _challenge: Option<&str>,
    ) -> Result<String, Fault> {
        Err(Fault::SignIn("to be written".into()))
    }
}
