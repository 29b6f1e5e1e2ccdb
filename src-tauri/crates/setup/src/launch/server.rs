//! Starts a server through the sidecar and shakes hands with it, in place of an editor.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use midwire_capture::{LogName, SessionId};
use midwire_home::Home;
use midwire_protocol::{Id, Json, compose, mcp};
use midwire_proxy::control::OPENING_ID;
use midwire_traffic::index::origin::IMPORTED;
use midwire_traffic::{Failure, FailureCode};

use super::process::Process;
use super::wire::{WaitLimit, Wire};
use super::{Address, CONNECTED, Launch, Listener, Opening, Unattended, error_text};

/// `npx` and `uvx` may have to download the server first.
const START_TIMEOUT: Duration = Duration::from_secs(90);
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// A server that is ready for requests. Dropping it ends it.
pub struct Server {
    pub session: SessionId,
    /// The server's reply to the handshake.
    pub handshake_reply: String,
    /// What each request carries, since 2026-07-28.
    pub(super) meta: Option<String>,
    pub(super) wire: Wire,
}

impl Server {
    pub fn start(home: &Home, sidecar: &Path, launch: &Launch) -> Result<Self, Failure> {
        Self::reach(home, sidecar, launch, None)
    }

    /// With an `address`, the sidecar is a bridge to it.
    pub fn reach(
        home: &Home,
        sidecar: &Path,
        launch: &Launch,
        address: Option<&Address>,
    ) -> Result<Self, Failure> {
        Self::open(home, sidecar, launch, address, Arc::new(Unattended), &AtomicBool::new(false))
    }

    /// Gives up once `cancelled` is set.
    pub fn open(
        home: &Home,
        sidecar: &Path,
        launch: &Launch,
        address: Option<&Address>,
        listener: Arc<dyn Listener>,
        cancelled: &AtomicBool,
    ) -> Result<Self, Failure> {
        let known: BTreeSet<_> = LogName::list(home).unwrap_or_default().into_iter().collect();
        let (process, output) = Process::spawn(home, sidecar, launch, address)?;
        let wire = Wire::new(process, output, listener, launch.roots.clone());
        let fail = |what: String| Failure::new(FailureCode::Io, format!("{} {what}", launch.name));
        let origin = match launch.opening {
            _ if launch.is_imported => IMPORTED,
            Opening::Either { .. } => CONNECTED,
            _ => "",
        };
        let id = format!("{OPENING_ID}{origin}{}", SessionId::generate(midwire_capture::now()));
        let handshake = Handshake { wire: &wire, id: &id, cancelled };
        let (handshake_reply, meta) = handshake.run(&launch.opening).map_err(fail)?;

        let is_ours = |log: &LogName| {
            let has_id = |bytes: Vec<u8>| memchr::memmem::find(&bytes, id.as_bytes()).is_some();
            !known.contains(log) && fs::read(log.path(home)).is_ok_and(has_id)
        };
        let log = LogName::list(home).unwrap_or_default().into_iter().find(is_ours);
        let unrecorded = || fail(format!("started, but is not recorded.{}", wire.close()));
        let session = log.ok_or_else(unrecorded)?.session;
        Ok(Self { session, handshake_reply, meta, wire })
    }
}

/// An error's text is meant to follow the server's name.
struct Handshake<'a> {
    wire: &'a Wire,
    id: &'a str,
    cancelled: &'a AtomicBool,
}

impl Handshake<'_> {
    /// Returns the server's reply, and the `_meta` for later requests.
    fn run(&self, opening: &Opening) -> Result<(String, Option<String>), String> {
        let (params, fallback) = match opening {
            Opening::Discover { meta } => {
                return Ok((self.discover("", meta)?, Some(meta.clone())));
            }
            Opening::Initialize { params } => (params, None),
            Opening::Either { params, meta } => (params, Some(meta)),
        };
        let reply = self.ask("", mcp::INITIALIZE, params, START_TIMEOUT)?;
        let Some(error) = Json::new(&reply).get("error") else {
            self.wire.notify(compose::notification(mcp::INITIALIZED, None));
            // Requests by the control socket must not overtake that notification.
            let _ = self.ask("-ready", "ping", "{}", PING_TIMEOUT);
            return Ok((reply, None));
        };
        let Some(meta) = fallback else {
            return Err(format!("refused the handshake: {}", error.text()));
        };
        match self.discover("-modern", meta) {
            Ok(reply) if Json::new(&reply).get("result").is_some() => {
                Ok((reply, Some(meta.clone())))
            }
            _ => Err(format!("did not connect: {}{}", error_text(error), self.wire.close())),
        }
    }

    fn discover(&self, suffix: &str, meta: &str) -> Result<String, String> {
        self.ask(suffix, mcp::DISCOVER, &format!(r#"{{"_meta":{meta}}}"#), START_TIMEOUT)
    }

    fn ask(
        &self,
        suffix: &str,
        method: &str,
        params: &str,
        timeout: Duration,
    ) -> Result<String, String> {
        let id = Id::String(format!("{}{suffix}", self.id).into());
        let replies = self.wire.send(&id, compose::request(&id, method, params));
        let limit = WaitLimit { timeout: Some(timeout), cancelled: self.cancelled };
        limit.wait(&replies).map_err(|silence| self.wire.explain(silence, method))
    }
}
