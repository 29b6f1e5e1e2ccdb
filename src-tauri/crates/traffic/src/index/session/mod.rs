//! One session's entries and calls, and what they say of it.

mod extend;
mod hooks;
mod nested_holds;
mod running_call;

use std::collections::BTreeMap;
use std::ops::Range;

use midwire_capture::{Cause, Exit, LogName, Origin, Privacy, SessionId, Start};
use midwire_policy::effect::ToolEffects;
use midwire_protocol::clients::CallTimer;
use midwire_protocol::mcp::{self, Identity};
use midwire_protocol::{KnownClient, Micros, Pairing};

use self::hooks::TurnEnd;
use super::changes::Changes;
use super::clues::Clues;
use super::drift::DriftedListing;
use super::entry::{CallEntry, CallIndex, Entry, Symbols};
use super::exchanges::Exchanges;
use super::flags::ProblemFlags;
use super::intervention::{Intervention, Interventions};
use super::marks::Marks;
use super::origin::is_own;
use super::origin_lines::OriginLines;
use super::stderr::StderrBlocks;

#[derive(Debug)]
pub struct Session {
    pub id: SessionId,
    pub start: Option<Start>,
    pub exit: Option<Exit>,
    /// Those after which the session went on, by entry.
    pub crashes: BTreeMap<u32, Exit>,
    /// The entries that mark a restart by Midwire, in order.
    pub restarts: Vec<u32>,
    pub client: Option<Identity>,
    pub server: Option<Identity>,
    pub is_live: bool,
    /// The proxy or the server got SIGINT, as at Ctrl+C in an agent.
    pub is_interrupted: bool,
    pub entries: Vec<Entry>,
    pub calls: Vec<CallEntry>,
    pub methods: Symbols,
    pub tools: Symbols,
    pub messages: u64,
    pub last_heard: Option<Micros>,
    pub changes: Changes,
    pub interventions: Interventions,
    pub marks: Marks,
    pub flags: ProblemFlags,
    pub exchanges: Exchanges,
    pub stderr: StderrBlocks,
    pub drift: Vec<DriftedListing>,
    pub(super) clues: Clues,
    /// It is a proxy's, and has tool calls of an agent that may have hooks.
    pub(super) awaits_links: bool,
    /// When its hooks last left a call to a proxy.
    last_link: Option<Micros>,
    /// Those that left a call open, in order.
    turn_ends: Vec<TurnEnd>,
    /// The entries of each hold that has not ended: more than one for a batch.
    holds: BTreeMap<u64, Range<u32>>,
    /// The entries that were ever held among the server's requests and the answers to them.
    nested_holds: Vec<u32>,
    effects: ToolEffects,
    origin_lines: OriginLines,
    pairing: Pairing<CallIndex>,
    /// "VS Code on laptop", for a session of another machine.
    title_with_machine: Option<String>,
}

impl Session {
    pub fn new(id: SessionId, is_live: bool) -> Self {
        Self {
            id,
            start: None,
            exit: None,
            crashes: BTreeMap::new(),
            restarts: Vec::new(),
            client: None,
            server: None,
            is_live,
            is_interrupted: false,
            entries: Vec::new(),
            calls: Vec::new(),
            methods: Symbols::default(),
            tools: Symbols::default(),
            messages: 0,
            last_heard: None,
            changes: Changes::default(),
            interventions: Interventions::default(),
            marks: Marks::default(),
            flags: ProblemFlags::default(),
            effects: ToolEffects::default(),
            exchanges: Exchanges::default(),
            stderr: StderrBlocks::default(),
            drift: Vec::new(),
            clues: Clues::default(),
            awaits_links: false,
            last_link: None,
            turn_ends: Vec::new(),
            holds: BTreeMap::new(),
            nested_holds: Vec::new(),
            origin_lines: OriginLines::default(),
            pairing: Pairing::default(),
            title_with_machine: None,
        }
    }

    /// Forgets all that was read, because a file went or was replaced.
    pub fn clear(&mut self) {
        let mut changes = std::mem::take(&mut self.changes);
        changes.note(0);
        *self = Self { changes, ..Self::new(self.id.clone(), self.is_live) };
    }

    pub fn server_name(&self) -> &str {
        self.start.as_ref().map_or(self.id.as_str(), |start| &start.name)
    }

    /// The `--client` value. It names a config file, which several clients may read.
    pub fn config(&self) -> Option<&str> {
        self.start.as_ref()?.client.as_deref()
    }

    /// Of a remote server, with its credentials masked.
    pub fn url(&self) -> Option<&str> {
        self.start.as_ref()?.url.as_deref()
    }

    /// Where the server or, for a hook's session, the agent ran.
    pub fn folder(&self) -> &str {
        self.start.as_ref().map_or("", |start| &start.cwd)
    }

    pub fn privacy(&self) -> Privacy {
        self.start.as_ref().map(|start| start.privacy).unwrap_or_default()
    }

    pub fn client_name(&self) -> Option<&str> {
        Some(&self.client.as_ref()?.name)
    }

    /// The `client` of a row.
    pub fn client_label(&self) -> &str {
        self.config().or(self.client_name()).unwrap_or("unknown")
    }

    pub fn known_client(&self) -> Option<&'static KnownClient> {
        KnownClient::find(self.client_name().or(self.config())?)
    }

    pub fn call_timer(&self) -> CallTimer {
        let entry_limit = self.start.as_ref().and_then(|start| start.call_timeout);
        CallTimer { client: self.known_client(), entry_limit }
    }

    /// The other machine that recorded it. Such a session is read-only.
    pub fn machine(&self) -> Option<&str> {
        self.start.as_ref()?.machine.as_deref()
    }

    /// A name that is unique among clients. It includes the machine if that is another one.
    pub fn client_title(&self) -> &str {
        self.title_with_machine.as_deref().unwrap_or_else(|| self.short_title())
    }

    /// What the client is called on its own machine.
    pub fn short_title(&self) -> &str {
        let title = self.known_client().map(|client| client.title);
        title.or(self.client_name()).or(self.config()).unwrap_or("Unknown client")
    }

    pub fn log_name(&self, part: u32) -> LogName {
        LogName { session: self.id.clone(), part }
    }

    fn origin(&self) -> Option<&Origin> {
        self.start.as_ref()?.origin.as_ref()
    }

    /// The line that was `line` of `log` in the home that this session was imported from.
    pub fn imported_line(&self, log: &LogName, line: u32) -> Option<u32> {
        self.origin().filter(|origin| origin.session == log.session.as_str())?;
        self.origin_lines.local(log.part, line)
    }

    /// Whether the session is known to have ended. An imported or synced log may stop earlier.
    pub fn has_ended(&self) -> bool {
        let is_whole = is_own(&self.id)
            || self.exit.is_some()
            || self.origin().is_some_and(|origin| origin.ended);
        !self.is_live && is_whole
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &CallEntry> {
        self.pairing.unanswered().map(|call| &self.calls[call as usize])
    }

    fn awaits_handshake(&self) -> bool {
        self.unanswered().any(|call| self.methods.name(call.method) == mcp::INITIALIZE)
    }

    /// Those that wait for the user.
    pub fn held_entries(&self) -> impl Iterator<Item = u32> {
        let is_delayed =
            |entry: &u32| self.interventions.of(*entry).is_some_and(Intervention::is_delayed);
        self.holds.values().flat_map(Clone::clone).filter(move |entry| !is_delayed(entry))
    }

    /// When it became certain that the server's own answer would never reach the client: the user
    /// dropped it, or restarted the server first, or it was lost in transport.
    pub fn cut_off_at(&self, call: &CallEntry) -> Option<Micros> {
        let position = call.reply?;
        let (reply, time) =
            (self.interventions.of(position)?, self.entries[position as usize].time);
        if let Some(release) = reply.release {
            return (!reply.was_sent()).then(|| time.saturating_add(release.held_for));
        }
        let was_open = matches!(reply.made_for(), Some(Cause::Restart | Cause::Revive))
            && self.interventions.of(call.request).is_none_or(Intervention::was_sent);
        (reply.may_have_run || was_open).then_some(time)
    }

    /// Marks the session as ended. Returns whether any call was left open or held.
    pub fn end(&mut self) -> bool {
        self.is_live = false;
        let first = self.unanswered().map(|call| call.request).chain(self.held_entries()).min();
        if let Some(first) = first {
            self.changes.note(first);
        }
        first.is_some()
    }

    fn is_on_demand(&self) -> bool {
        self.start.as_ref().is_some_and(|start| start.on_demand)
    }

    /// It starts on demand, and so far only the cache has answered.
    pub fn is_not_started(&self) -> bool {
        self.is_on_demand() && self.last_heard.is_none()
    }

    /// How its server crashed, while the session waits for the next one to answer.
    pub fn down_since(&self) -> Option<&Exit> {
        let (&entry, exit) = self.crashes.last_key_value().filter(|_| self.is_live)?;
        (self.last_heard <= Some(self.entries[entry as usize].time)).then_some(exit)
    }

    /// A hook's session is live too while it holds a call, but has no server behind it.
    pub fn runs_proxy(&self) -> bool {
        self.is_live && !self.is_from_hooks()
    }

    /// The session is live, and has a server that was started and has not crashed since.
    pub fn has_server(&self) -> bool {
        self.runs_proxy() && !self.is_not_started() && self.down_since().is_none()
    }

    /// Whether the client only asked which protocol versions the server speaks.
    pub fn is_probe(&self) -> bool {
        matches!(&self.calls[..], [call] if self.methods.name(call.method) == mcp::DISCOVER)
    }

    /// It could not start, or it ended in a way that no client asks for.
    pub fn has_failed(&self) -> bool {
        // A server of an older protocol version may well exit with an error at a probe.
        let is_excused =
            |exit: &Exit| exit.error.is_none() && exit.signal.is_none() && self.is_probe();
        // Many servers leave with an error code, or abort, when they are interrupted.
        !self.is_interrupted
            && self.exit.as_ref().is_some_and(|exit| exit.is_failure() && !is_excused(exit))
    }
}
