//! What a replay would send, to which server, and why the user has to be asked first.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use midwire_capture::SessionId;
use midwire_home::{Home, command};
use midwire_protocol::{Json, Message, ReplyKind, check_request, mcp, one_line};
use midwire_proxy::control::Control;
use midwire_setup::configs::Setup;
use midwire_setup::launch::{Address, Launch, Server, is_connection, opening_id};
use midwire_traffic::details::JsonDiff;
use midwire_traffic::index::{Index, Item, Session, Slot};
use midwire_traffic::payloads::Payloads;
use midwire_traffic::tools::{Listing, Tool};
use midwire_traffic::{Failure, FailureCode, Recordings};

use super::compare::compare_replies;
use super::recorded::{RequestDraft, is_foreign, is_later_round, requests, servers_reply};
use super::relaunch::recorded_launch;
use super::{Likeness, ReplayQuestion};
use crate::intercept::{check_proxied, control_failure};

/// How long a reply is waited for, unless the original took more than half of this.
const LEAST_TIMEOUT: Duration = Duration::from_mins(1);

/// Its paths may lead to the author's checkout, and "same" then says nothing of the user's own.
fn authors_command_risk() -> String {
    format!(
        "It runs the command and folder that the file's author recorded, which may not be your copy \
         of the server. To test yours, save the calls as a check and run `{} check`.",
        command::name()
    )
}

pub struct Plan {
    server: String,
    /// As recorded, so masked.
    url: Option<String>,
    target: Target,
    steps: Vec<Step>,
    risks: Vec<String>,
}

enum Target {
    Running(SessionId),
    Fresh(Box<Launch>),
    Remote(Box<Launch>, Address),
}

pub struct Step {
    /// The `ref` of the request that it repeats.
    pub of: String,
    pub method: String,
    pub tool: Option<String>,
    request: String,
    obstacle: Option<&'static str>,
    expected: Option<String>,
    timeout: Duration,
}

pub struct Replayed {
    pub reply: String,
    pub likeness: Likeness,
    pub diff: JsonDiff,
}

impl Replayed {
    /// The reply is an error or a tool error, however like the original it is.
    pub fn is_failure(&self) -> bool {
        Message::parse(Json::new(&self.reply))
            .is_some_and(|reply| ReplyKind::of(&reply) != ReplyKind::Result)
    }
}

/// One request, as it was sent or as `edit` has it.
pub fn plan_request(
    recordings: &Recordings,
    reference: &str,
    edit: Option<&str>,
    setup: &Setup,
) -> Result<Plan, Failure> {
    let payloads = &mut Payloads::new(recordings.home());
    let plan = recordings.read(|index| {
        let mut draft = RequestDraft::of(index, reference, payloads)?;
        if let Some(edit) = edit {
            let text = check_request(edit).map_err(|error| {
                Failure::bad_request(format!("The edit cannot be sent: {error}."))
            })?;
            draft.obstacle = draft.obstacle.filter(|_| text == one_line(&draft.text));
            draft.text = text;
        }
        if let Some(obstacle) = draft.obstacle {
            return Err(Failure::bad_request(obstacle));
        }
        let slot = draft.slot;
        let step = Step::new(draft, payloads)?;
        if matches!(&*step.method, mcp::INITIALIZE | mcp::LISTEN) {
            let method = &step.method;
            return Err(Failure::bad_request(format!(
                "{method} sets up a connection, and is not replayed."
            )));
        }
        Plan::new(index, slot, running(index, slot), vec![step], payloads)
    })?;
    plan.with_entry(setup)
}

/// All that a session's client asked of its server, in order.
pub fn plan_session(recordings: &Recordings, id: &str, setup: &Setup) -> Result<Plan, Failure> {
    let payloads = &mut Payloads::new(recordings.home());
    let plan = recordings.read(|index| {
        let unknown =
            format!("No session {id} is recorded. `{} log --json` names them.", command::name());
        let (slot, session) = (index.sessions().find(|(_, session)| session.id.as_str() == id))
            .ok_or_else(|| Failure::new(FailureCode::NotFound, unknown))?;
        check_proxied(session, "replayed")?;
        let mut steps = Vec::new();
        for request in requests(index, slot).filter(belongs_to_trace) {
            let draft = RequestDraft::recorded(request, payloads)?;
            if !is_later_round(&draft.text) {
                steps.push(Step::new(draft, payloads)?);
            }
        }
        // A trace begins with a new server, so a later session's state would only disturb it.
        Plan::new(index, slot, session.is_live.then_some(session), steps, payloads)
    })?;
    plan.with_entry(setup)
}

impl Plan {
    fn new(
        index: &Index,
        slot: Slot,
        running: Option<&Session>,
        steps: Vec<Step>,
        payloads: &mut Payloads,
    ) -> Result<Self, Failure> {
        let session = index.session(slot);
        let first = steps
            .first()
            .ok_or_else(|| Failure::bad_request("That session has no request to replay."))?;
        let target = match running {
            Some(running) => Target::Running(running.id.clone()),
            None => Target::Fresh(recorded_launch(index, slot, &first.request, payloads)?.into()),
        };
        let trusted = index.sessions().filter(|(_, other)| is_same_server(session, other));
        let listing = Listing::latest(index, trusted.map(|(slot, _)| slot), payloads);
        let writers: BTreeSet<_> = (steps.iter())
            .filter(|step| step.obstacle.is_none() && !step.only_reads(listing.as_ref()))
            .map(|step| step.tool.as_deref().unwrap_or(&step.method))
            .collect();

        let mut risks = Vec::new();
        if is_foreign(session) {
            let act =
                if session.url().is_some() { "Connect to its URL" } else { "Start its command" };
            risks.push(format!("This comes from an imported file. {act} only if you trust it."));
            if session.url().is_none() {
                risks.push(authors_command_risk());
            }
        }
        if !writers.is_empty() {
            let names = Vec::from_iter(writers).join(", ");
            risks.push(format!("This really runs {names}, which may change something."));
        }
        Ok(Self {
            server: session.server_name().into(),
            url: session.url().map(Into::into),
            target,
            steps,
            risks,
        })
    }

    fn with_entry(self, setup: &Setup) -> Result<Self, Failure> {
        let target = match (self.target, &self.url) {
            (Target::Fresh(launch), Some(url)) => {
                let address = Address::find(url, &launch, setup)?;
                Target::Remote(launch, address)
            }
            (Target::Fresh(mut launch), None) => {
                launch.find_environment(setup);
                Target::Fresh(launch)
            }
            (target, _) => target,
        };
        Ok(Self { target, ..self })
    }

    pub fn question(&self) -> ReplayQuestion {
        let start = match &self.target {
            Target::Running(_) => None,
            Target::Fresh(launch) => Some(launch.describe()),
            Target::Remote(launch, address) => Some(address.describe(launch)),
        };
        ReplayQuestion { server: self.server.clone(), risks: self.risks.clone(), start }
    }

    /// Replaces the running server. One that is started for the replay is new anyway.
    pub fn restart(&self, home: &Home) -> Result<(), Failure> {
        let Target::Running(session) = &self.target else { return Ok(()) };
        Control::new(home, session).restart().map_err(|error| control_failure(&error))
    }

    /// Sends each request once the last is answered, until `report` fails. Returns the session
    /// that recorded them.
    pub fn run<E: From<Failure>>(
        &self,
        home: &Home,
        sidecar: &Path,
        mut report: impl FnMut(&Step, Result<Replayed, Failure>) -> Result<(), E>,
    ) -> Result<SessionId, E> {
        let server;
        let session = match &self.target {
            Target::Running(session) => session,
            Target::Fresh(launch) => {
                server = Server::start(home, sidecar, launch)?;
                &server.session
            }
            Target::Remote(launch, address) => {
                server = Server::reach(home, sidecar, launch, Some(address))?;
                &server.session
            }
        };
        let control = Control::new(home, session);
        self.steps.iter().try_for_each(|step| report(step, step.send(&control)))?;
        Ok(session.clone())
    }
}

impl Step {
    fn new(draft: RequestDraft, payloads: &mut Payloads) -> Result<Self, Failure> {
        let RequestDraft { original, text, obstacle, .. } = draft;
        let message = Message::parse(Json::new(&text)).filter(|_| obstacle.is_none());
        let (method, tool) = match &message {
            Some(message) => {
                (message.method.as_deref(), mcp::ToolCall::of(message).map(|call| call.name.into()))
            }
            None => (original.method(), original.tool().map(Into::into)),
        };
        let latency = original.call().and_then(|call| call.state.latency()?.try_into().ok());
        Ok(Self {
            of: original.reference(),
            method: method.unwrap_or_default().into(),
            tool,
            obstacle,
            expected: servers_reply(&original, payloads)?,
            timeout: LEAST_TIMEOUT.max(Duration::from_micros(latency.unwrap_or(0)) * 2),
            request: text,
        })
    }

    fn only_reads(&self, listing: Option<&Listing>) -> bool {
        match self.method.as_str() {
            mcp::TOOLS_CALL => listing
                .and_then(|listing| listing.tool(self.tool.as_ref()?))
                .is_some_and(Tool::is_read_only),
            mcp::TOOLS_LIST
            | mcp::DISCOVER
            | "ping"
            | "completion/complete"
            | "prompts/list"
            | "prompts/get"
            | "resources/list"
            | "resources/read"
            | "resources/templates/list"
            | "tasks/list"
            | "tasks/get" => true,
            _ => false,
        }
    }

    fn send(&self, control: &Control) -> Result<Replayed, Failure> {
        if let Some(obstacle) = self.obstacle {
            return Err(Failure::bad_request(obstacle));
        }
        let reply = control
            .replay(&self.request, Some(&self.of), self.timeout)
            .map_err(|error| control_failure(&error))?;
        let (likeness, diff) = compare_replies(self.expected.as_deref(), Some(&reply));
        Ok(Replayed { reply, likeness, diff })
    }
}

/// Leaves out the handshake, Midwire's own requests, what never reached the server, and what
/// speaks of tasks that only the first server knew.
fn belongs_to_trace(request: &Item) -> bool {
    let is_repeatable = |method: &str| {
        !mcp::is_handshake(method) && !mcp::is_long_lived(method) && !method.starts_with("tasks/")
    };
    request.method().is_some_and(is_repeatable)
        && (opening_id(request.session).is_none()
            || is_connection(request.session) && request.method() != Some("ping"))
        && request
            .intervention()
            .is_none_or(|intervention| intervention.was_sent() && intervention.made_for().is_none())
}

/// The session itself or, once it has ended, the one that its client runs in its place: a second
/// process could fight that one for its files and ports.
fn running(index: &Index, slot: Slot) -> Option<&Session> {
    let session = index.session(slot);
    let is_legacy = |session: &Session| session.methods.names().any(|name| name == mcp::INITIALIZE);
    let fit = index.sessions().map(|(_, other)| other).filter(|other| {
        other.runs_proxy()
            && (opening_id(other).is_none() || is_connection(other) && is_connection(session))
            && is_same_server(session, other)
            && other.client_title() == session.client_title()
            && is_legacy(other) == is_legacy(session)
    });
    fit.max_by_key(|other| (other.id == session.id, other.last_heard))
}

/// Never true of an imported session, since its file could claim to be any server.
fn is_same_server(one: &Session, other: &Session) -> bool {
    let (Some(a), Some(b)) = (&one.start, &other.start) else { return false };
    (&a.client, &a.name, &a.command, &a.args, &a.cwd, &a.url)
        == (&b.client, &b.name, &b.command, &b.args, &b.cwd, &b.url)
        && !is_foreign(one)
        && !is_foreign(other)
}
