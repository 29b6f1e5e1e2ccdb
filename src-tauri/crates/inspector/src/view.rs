//! What the window and the command line are told about traffic.
//!
//! Times and spans are in microseconds. Payloads are always text, never parsed JSON.

use midwire_protocol::{Direction, Micros, Outcome, Ruling};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Which rows to show. A field that is left out does not narrow them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
#[ts(export, optional_fields)]
pub struct Query {
    /// In the filter language. One that does not parse is looked for literally.
    pub filter: Option<String>,
    pub view: Option<View>,
    pub sort: Option<Sort>,
    /// A client's `title`, its `--client` value or the name that it gives itself.
    pub client: Option<String>,
    pub server: Option<String>,
    pub since: Option<Micros>,
    pub until: Option<Micros>,
    /// Held rows are shown whatever the filter and the time range.
    pub keep_held: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum View {
    /// A reply is part of its call's row. So are progress and cancellation, until there is a filter.
    Calls,
    /// One row for each message.
    Messages,
    /// A reply is part of its call's row, and all else has its own.
    #[default]
    Log,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Sort {
    /// Oldest first.
    #[default]
    Time,
    /// Slowest first.
    Latency,
    /// Largest first.
    Size,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct RowsRequest {
    pub query: Query,
    pub offset: usize,
    pub limit: usize,
    /// The `ref` of a row whose place in the list is wanted.
    pub anchor: Option<String>,
}

/// A stretch of the matching rows.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct RowPage {
    pub total: usize,
    pub offset: usize,
    pub rows: Vec<Row>,
    /// Where the request's `anchor` stands, if it is among the matches.
    pub anchor_index: Option<usize>,
    pub filter_mistake: Option<FilterMistake>,
}

/// Why a filter does not parse. `start` and `end` count UTF-16 units, as JavaScript does.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct FilterMistake {
    pub message: String,
    pub start: usize,
    pub end: usize,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct CompleteRequest {
    /// The filter up to the cursor.
    pub typed: String,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct FilterSuggestion {
    /// The term, for the menu.
    pub label: String,
    pub hint: Option<String>,
    /// What to put in place of all that was typed.
    pub completed: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ActivityRequest {
    pub query: Query,
    pub buckets: usize,
}

/// The matching rows over time, in buckets of equal width.
#[derive(Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct Activity {
    pub start: Micros,
    pub bucket_width: Micros,
    pub rows: Vec<u32>,
    pub problems: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum RowKind {
    Call,
    Notification,
    /// A reply that pairs with no request.
    Reply,
    /// A line that is not JSON-RPC.
    Raw,
    Stderr,
    /// A start, an exit, a gap, or a failed HTTP request that carried no call.
    Event,
}

impl RowKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Notification => "notification",
            Self::Reply => "reply",
            Self::Raw => "raw",
            Self::Stderr => "stderr",
            Self::Event => "event",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Side {
    Client,
    Server,
}

impl From<Direction> for Side {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::ToServer => Self::Client,
            Direction::ToClient => Self::Server,
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent marks on a row")]
pub struct Row {
    /// Names this row for good: `<log>:<line>`.
    #[serde(rename = "ref")]
    pub reference: String,
    pub session: String,
    pub time: Micros,
    /// The `--client` value or, without one, the name that the client gives itself.
    pub client: String,
    /// What to call the client: "VS Code".
    pub client_title: String,
    /// The other machine that recorded it. Such a row is read-only.
    pub machine: Option<String>,
    pub server: String,
    pub kind: RowKind,
    /// `None` for an event.
    pub from: Option<Side>,
    /// As JSON text, so `1` and `"1"` differ.
    pub id: Option<String>,
    pub method: Option<String>,
    pub tool: Option<String>,
    /// For an event: `start`, `exit`, `gap` or `http`.
    pub event: Option<String>,
    /// One line: the arguments, the text of a line, or what the event was.
    pub summary: String,
    pub outcome: Option<Outcome>,
    /// `None` while the call is pending: count up from `time`.
    pub latency: Option<Micros>,
    /// Bytes on the wire: of a call's request and reply together, but in the Messages view its own.
    pub size: u64,
    /// What happened, in words, when the outcome alone does not say it.
    pub sentence: Option<String>,
    pub retry: Option<Retry>,
    pub is_problem: bool,
    pub hold: Option<Hold>,
    pub ruled: Option<Ruled>,
    /// Private logging left out a part of its request or its reply.
    pub is_reduced: bool,
    /// The user edited its request or its reply.
    pub is_modified: bool,
    /// Midwire sent it, not the client or the server.
    pub is_own: bool,
    pub is_replay: bool,
    /// The `ref` of the call that a replay repeats.
    pub replay_of: Option<String>,
    /// In the Messages view: this row is the reply of its call.
    pub is_reply: bool,
    /// The stretches of text that the filter found. Mark them wherever they stand.
    pub marks: Vec<String>,
    /// The text around the filter's first match, when the row does not show it otherwise.
    pub excerpt: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct Hold {
    pub since: Micros,
    /// It is the row's reply that waits.
    pub is_reply: bool,
    /// By the duplicate-call guard, so switching intercept off does not release it.
    pub is_guarded: bool,
    /// By a rule: forwarding it confirms it.
    pub needs_confirmation: bool,
}

/// What the rules made of a call.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct Ruled {
    pub action: Ruling,
    /// Every rule that matched; the first decided. None when the call could not be checked.
    pub rules: Vec<String>,
    pub reason: String,
    /// Not so when monitor mode let through what it would have stopped.
    pub is_enforced: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct Retry {
    /// The `ref` of the earlier call.
    pub of: String,
    pub sentence: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct RowRef {
    #[serde(rename = "ref")]
    pub reference: String,
}

#[derive(Debug)]
pub struct Details {
    pub row: Row,
    /// The request of a call; for any other row, its own message, line or record.
    pub request: Payload,
    pub response: Option<Payload>,
    /// The `notifications/cancelled` that named this call.
    pub cancellation: Option<Payload>,
    pub session: SessionFacts,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Payload {
    pub time: Micros,
    pub text: String,
    pub is_json: bool,
    /// Bytes on the wire.
    pub size: u64,
    /// The line was too long to record whole, and `text` is its head.
    pub is_cut: bool,
    /// What private logging left out of `text`, in words.
    pub omission: Option<String>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct SessionFacts {
    pub id: String,
    /// The other machine that recorded it.
    pub machine: Option<String>,
    pub is_live: bool,
    /// Of a remote server, which has no command. Its credentials are masked.
    pub url: Option<String>,
    pub command: String,
    pub args: Vec<String>,
    pub cwd: String,
    /// The `PATH` that the editor gave.
    pub path: Option<String>,
    /// How much of the session is recorded, in words.
    pub recording: String,
    /// The file of the gateway that ran the server.
    pub gateway: Option<String>,
    pub client: Option<Peer>,
    pub server: Option<Peer>,
}

/// The exact name and version that one side gives itself.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct Peer {
    pub name: String,
    pub version: Option<String>,
}

impl From<&midwire_protocol::mcp::Identity> for Peer {
    fn from(identity: &midwire_protocol::mcp::Identity) -> Self {
        Self { name: identity.name.clone(), version: identity.version.clone() }
    }
}

#[derive(Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(export, optional_fields)]
pub struct OverviewRequest {
    /// Counts problems from here on, and leaves out servers that ended before.
    pub since: Option<Micros>,
    pub until: Option<Micros>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Overview {
    pub clients: Vec<ClientSummary>,
    /// In all history, as is `messages`.
    pub sessions: usize,
    pub messages: u64,
    /// Servers that run now.
    pub connected: usize,
    /// History is still being read, newest first.
    pub is_loading: bool,
    /// Why some logs cannot be read or followed.
    pub fault: Option<String>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ClientSummary {
    /// Unique among clients. Pass it as a query's `client`.
    pub title: String,
    /// The title without the machine.
    pub short_title: String,
    /// The other machine that it runs on.
    pub machine: Option<String>,
    /// From its newest session that has one.
    pub identity: Option<Peer>,
    pub servers: Vec<ServerSummary>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ServerSummary {
    pub name: String,
    /// The `--client` values of its sessions, which name the configs that start it.
    pub configs: Vec<String>,
    pub state: ServerState,
    pub problems: usize,
    pub last_started: Micros,
    /// When the server itself last sent a message.
    pub last_heard: Option<Micros>,
    /// Why its newest session could not start or crashed.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum ServerState {
    Connected,
    Ended,
    Failed,
}
