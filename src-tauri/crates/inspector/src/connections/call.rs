//! A call from the pane. It runs on a thread of its own, and is followed to its row.

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use midwire_capture::SessionId;
use midwire_protocol::{Id, mcp};
use midwire_proxy::control::{Control, OWN_ID};
use midwire_setup::launch::{Client, WaitLimit, named_params, typed_object};
use midwire_traffic::index::{Index, Item, Slot};
use midwire_traffic::watch::{poll, spawn};
use midwire_traffic::{Failure, FailureCode, Recordings};
use serde_json::json;

use super::shared::Shared;
use super::{CallKind, CallRequest, ConnectionCall};
use crate::replay::{ReplayProgress, ReplayQuestion, requests};

const INDEX_TIMEOUT: Duration = Duration::from_secs(10);

/// Returns as soon as the request has a row.
pub(super) fn send(
    recordings: &Arc<Recordings>,
    shared: Arc<Shared>,
    request: &CallRequest,
) -> Result<ReplayProgress, Failure> {
    let (client, name) = (shared.client()?, &request.name);
    let (method, params) = match request.kind {
        CallKind::Tool => (mcp::TOOLS_CALL, named_params(name, &typed_object(&request.arguments)?)),
        CallKind::Prompt => ("prompts/get", named_params(name, &typed_object(&request.arguments)?)),
        CallKind::Resource => ("resources/read", json!({ "uri": name }).to_string()),
    };
    let may_write = request.kind == CallKind::Tool
        && !shared.read(|state| state.read_only_tools.contains(name));
    if may_write && !request.is_confirmed {
        let risks = vec![format!("This really runs {name}, which may change something.")];
        let question = ReplayQuestion { server: client.name.clone(), risks, start: None };
        return Ok(ReplayProgress::Ask { question });
    }
    shared.change(|state| {
        if state.view.call.as_ref().is_some_and(|call| call.is_open) {
            return Err(Failure::bad_request("A call is still running. Wait, or cancel it."));
        }
        state.view.call = Some(ConnectionCall { is_open: true, ..ConnectionCall::default() });
        Ok(())
    })?;

    let (report, reports) = mpsc::channel();
    let call = Call { recordings: Arc::clone(recordings), shared, client, method };
    spawn("call", move || call.run(&params, |row| _ = report.send(row)))?;
    let unseen = "The call is not in the recordings. Is the disk full?";
    let reference =
        reports.recv().unwrap_or_else(|_| Err(Failure::new(FailureCode::Io, unseen)))?;
    Ok(ReplayProgress::Sent { reference })
}

struct Call {
    recordings: Arc<Recordings>,
    shared: Arc<Shared>,
    client: Arc<Client>,
    method: &'static str,
}

impl Call {
    /// Reports the row of each round, and at the end why there is no reply.
    fn run(&self, params: &str, report: impl Fn(Result<String, Failure>)) {
        let limit = WaitLimit { timeout: None, cancelled: &self.shared.cancelled };
        let mut latest = self.find_row(None);
        let earlier = latest.clone();
        let reply = self.client.call(self.method, params, limit, |id| {
            let next = || self.find_row(id).filter(|row| Some(row) != latest.as_ref());
            if let Some((reference, id)) = poll(INDEX_TIMEOUT, next) {
                self.update(|call| call.reference = Some(reference.clone()));
                report(Ok(reference.clone()));
                latest = Some((reference, id));
            }
        });
        let is_cancelled = self.shared.cancelled.load(Ordering::Relaxed);
        if is_cancelled
            && self.client.is_beside_editor()
            && let Some((_, Id::String(id))) = latest.filter(|row| Some(row) != earlier.as_ref())
        {
            // It fails only if the session has ended, and the call with it.
            let _ = Control::new(self.recordings.home(), &self.client.session).cancel(&id);
        }
        let is_private = self.shared.read(|state| state.view.is_private);
        self.update(|call| {
            self.shared.cancelled.store(false, Ordering::Relaxed);
            call.is_open = false;
            match &reply {
                Ok(reply) => call.reply = is_private.then(|| reply.clone()),
                Err(failure) => call.error = Some(failure.message.clone()),
            }
        });
        if let Err(failure) = reply {
            report(Err(failure));
        }
    }

    fn update(&self, update: impl FnOnce(&mut ConnectionCall)) {
        self.shared.change(|state| state.view.call.as_mut().map(update));
    }

    /// The ref and id of the request with this id or, without one, of Midwire's latest request.
    fn find_row(&self, id: Option<&Id>) -> Option<(String, Id)> {
        let is_ours = |request: &Item| match id {
            Some(id) => request.call().is_some_and(|call| call.id == *id),
            None => {
                request.method() == Some(self.method)
                    && request.call().is_some_and(|call| is_proxys(&call.id))
            }
        };
        self.recordings.read(|index| {
            let request = requests(index, slot_of(index, &self.client.session)?).rfind(is_ours)?;
            Some((request.reference(), request.call()?.id.clone()))
        })
    }
}

fn slot_of(index: &Index, session: &SessionId) -> Option<Slot> {
    index.sessions().find(|(_, other)| other.id == *session).map(|(slot, _)| slot)
}

fn is_proxys(id: &Id) -> bool {
    matches!(id, Id::String(id) if id.starts_with(OWN_ID))
}
