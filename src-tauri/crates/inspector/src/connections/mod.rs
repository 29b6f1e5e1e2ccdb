//! The Call pane's connections: to servers that Midwire starts, and to those that editors run.
//!
//! A started server ends on Disconnect. It also ends with the app, which closes its input.

mod call;
mod offers;
mod shared;
mod view;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use midwire_capture::Privacy;
use midwire_protocol::mcp;
use midwire_setup::configs::Setup;
use midwire_setup::connect::Destination;
use midwire_setup::launch::{Client, Listener, opening_id};
use midwire_traffic::payloads::Payloads;
use midwire_traffic::watch::{on_end, spawn};
use midwire_traffic::{Failure, FailureCode, Recordings};
use parking_lot::Mutex;

use self::shared::{OnChange, Shared};
pub use self::view::*;
use crate::intercept::check_local;
use crate::replay::{ReplayProgress, modern_meta, recorded_destination, requests};

pub(crate) struct Connections {
    recordings: Arc<Recordings>,
    all: Mutex<BTreeMap<u32, Arc<Shared>>>,
    last_id: AtomicU32,
    on_change: OnChange,
}

impl Connections {
    pub fn new(recordings: Arc<Recordings>, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let on_change = Arc::new(on_change);
        Self { recordings, all: Mutex::default(), last_id: AtomicU32::new(0), on_change }
    }

    pub fn list(&self) -> Vec<Connection> {
        self.all.lock().values().map(|shared| shared.read(|state| state.view.clone())).collect()
    }

    /// Returns before the handshake. A target has one connection, which is kept while it lives.
    pub fn connect(
        &self,
        target: ConnectTarget,
        setup: &Setup,
        sidecar: &Path,
    ) -> Result<Connection, Failure> {
        let destination = match &target {
            ConnectTarget::Entry { entry } => Destination::entry(setup, entry)?,
            ConnectTarget::Typed { text, folder } => {
                let user_home = &setup.wrapping().roots().user_home;
                let folder = folder.as_deref().unwrap_or(user_home);
                let folder = user_home.join(folder.strip_prefix("~").unwrap_or(folder));
                Destination::typed(text, folder)?
            }
            ConnectTarget::Recorded { client, server } => {
                recorded_destination(&self.recordings, client, server, setup)?
            }
            ConnectTarget::Running { session } => return self.join(session, target.clone()),
        };
        let (name, is_private) = (&destination.launch.name, is_private(destination.launch.privacy));
        let view = Connection { start: Some(destination.describe()), ..self.view(target, name) };
        let (home, sidecar) = (self.recordings.home().clone(), sidecar.to_owned());
        self.add(Connection { is_private, ..view }, |shared| {
            spawn("connect", move || {
                let listener = Arc::clone(&shared);
                shared.connected(destination.connect(&home, &sidecar, listener, &shared.cancelled));
            })
        })
    }

    /// The first of `ids` that an editor runs. One that Midwire started may be about to end.
    pub fn editors_session(&self, ids: &[String]) -> Option<String> {
        self.recordings.read(|index| {
            let is_editors = |id: &&String| {
                index.sessions().any(|(_, session)| {
                    session.id.as_str() == *id
                        && session.runs_proxy()
                        && opening_id(session).is_none()
                })
            };
            ids.iter().find(is_editors).cloned()
        })
    }

    /// Shares an editor's session, in the protocol version that the editor speaks.
    fn join(&self, id: &str, target: ConnectTarget) -> Result<Connection, Failure> {
        let home = self.recordings.home();
        let payloads = &mut Payloads::new(home);
        let (view, session, opening) = self.recordings.read(|index| {
            let ended = "That session has ended. Connect to start the server with no editor.";
            let (slot, session) = (index.sessions())
                .find(|(_, session)| session.id.as_str() == id && session.runs_proxy())
                .ok_or_else(|| Failure::new(FailureCode::NotFound, ended))?;
            check_local(session)?;
            let handshake = requests(index, slot)
                .rfind(|request| request.method().is_some_and(mcp::is_handshake));
            let handshake_reply =
                handshake.and_then(|request| payloads.read(&request.reply()?).ok());
            let latest = requests(index, slot).next_back();
            let meta = latest.and_then(|latest| modern_meta(&payloads.read(&latest).ok()?.text));
            let view = self.view(target, session.server_name());
            let view = Connection { is_private: is_private(session.privacy()), ..view };
            let handshake_reply =
                handshake_reply.filter(|reply| !reply.is_cut).map(|reply| reply.text);
            Ok::<_, Failure>((
                view,
                session.id.clone(),
                (handshake_reply.unwrap_or_default(), meta),
            ))
        })?;
        let name = view.server.clone();
        self.add(view, |shared| {
            let listener = Arc::clone(&shared);
            let client = Client::beside_editor(home, name, session.clone(), opening, listener);
            shared.connected(Ok(client));
            on_end(home, &session, move || shared.ended(""))
        })
    }

    fn view(&self, target: ConnectTarget, server: &str) -> Connection {
        Connection {
            id: self.last_id.fetch_add(1, Ordering::Relaxed) + 1,
            target,
            server: server.into(),
            start: None,
            status: ConnectionStatus::Connecting,
            error: None,
            session: None,
            is_private: false,
            lists_version: 0,
            call: None,
            elicitations: Vec::new(),
        }
    }

    fn add(
        &self,
        view: Connection,
        open: impl FnOnce(Arc<Shared>) -> Result<(), Failure>,
    ) -> Result<Connection, Failure> {
        let mut all = self.all.lock();
        let has_target = |other: &Shared| other.read(|state| state.view.target == view.target);
        all.retain(|_, other| !has_target(other) || other.read(shared::State::is_live));
        let shared = if let Some(live) = all.values().find(|other| has_target(other)) {
            Arc::clone(live)
        } else {
            let id = view.id;
            let shared = Shared::new(view, Arc::clone(&self.on_change));
            open(Arc::clone(&shared))?;
            all.insert(id, Arc::clone(&shared));
            shared
        };
        drop(all);
        Ok(shared.change(|state| state.view.clone()))
    }

    pub fn disconnect(&self, id: u32) {
        let removed = self.all.lock().remove(&id);
        if let Some(shared) = removed {
            shared.cancelled.store(true, Ordering::Relaxed);
            shared.close(None);
        }
    }

    pub fn offers(&self, id: u32) -> Result<ConnectionOffers, Failure> {
        let shared = self.get(id)?;
        let offers = offers::list(&*shared.client()?);
        let read_only = offers.tools.iter().filter(|tool| tool.is_read_only);
        let names = read_only.map(|tool| tool.name.clone()).collect();
        shared.change(|state| state.read_only_tools = names);
        Ok(offers)
    }

    pub fn send(&self, request: &CallRequest) -> Result<ReplayProgress, Failure> {
        call::send(&self.recordings, self.get(request.connection)?, request)
    }

    pub fn cancel(&self, id: u32) -> Result<(), Failure> {
        self.get(id).map(|shared| shared.cancel_call())
    }

    pub fn answer(&self, answer: &ElicitationAnswer) -> Result<(), Failure> {
        self.get(answer.connection)?.answer(answer)
    }

    fn get(&self, id: u32) -> Result<Arc<Shared>, Failure> {
        let closed = || Failure::new(FailureCode::NotFound, "That connection is closed.");
        self.all.lock().get(&id).cloned().ok_or_else(closed)
    }
}

/// Each client holds its connection's state, so they would keep each other alive.
impl Drop for Connections {
    fn drop(&mut self) {
        for connection in self.list() {
            self.disconnect(connection.id);
        }
    }
}

fn is_private(privacy: Privacy) -> bool {
    !privacy.record.is_full()
}
