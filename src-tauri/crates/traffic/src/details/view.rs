//! What the details pane is told.

use midwire_protocol::{Micros, Outcome};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::JsonDiff;
use crate::tools::EditorFinding;
use crate::view::{Row, SessionFacts};

/// A row without its payloads, so it is cheap to ask again. A payload is fetched once, by its
/// `ref`, and never changes.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Outline {
    pub row: Row,
    /// The request of a call; for any other row, the row itself.
    pub request: String,
    pub response: Option<String>,
    /// It was held, and never went on.
    pub is_response_dropped: bool,
    pub cancellation: Option<String>,
    /// The reply that ended the last round or the task, when that is not `response`.
    pub final_result: Option<String>,
    /// The first later call that is a retry of this one.
    pub retried_by: Option<String>,
    /// How that call went.
    pub retry_outcome: Option<Outcome>,
    pub retry_latency: Option<Micros>,
    pub timeline: Timeline,
    /// Of a call, those written while it ran; of a line, its block; of an exit, the session's.
    pub stderr_lines: usize,
    /// The HTTP requests that carried it.
    pub http: Vec<HttpExchange>,
    pub session: SessionFacts,
    /// Later traffic cannot change any of this.
    pub is_settled: bool,
}

/// Credentials were masked before it was recorded.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct HttpExchange {
    pub method: String,
    pub url: String,
    pub status: u16,
    pub request_headers: Vec<HttpHeader>,
    pub response_headers: Vec<HttpHeader>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct HttpHeader {
    pub name: String,
    pub value: String,
}

/// What happened while a call ran, through all its rounds and its task.
#[derive(Debug, Default, Serialize, TS)]
#[ts(export, rename = "CallTimeline")]
pub struct Timeline {
    pub steps: Vec<Step>,
    /// How many steps are left out of the middle of `steps`.
    pub omitted: usize,
    /// The search for rounds and task messages stopped at its limit.
    pub is_partial: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export, rename = "CallStep")]
pub struct Step {
    #[serde(rename = "ref")]
    pub reference: String,
    /// Since the first request.
    pub elapsed: Micros,
    pub kind: StepKind,
    pub text: String,
    /// Of progress with a total: from 0 to 1.
    pub fraction: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export, rename = "CallStepKind")]
pub enum StepKind {
    Request,
    Reply,
    Progress,
    Cancellation,
    InputRequired,
    Task,
    ServerRequest,
    Answer,
    Log,
    Stderr,
    Stdout,
    Event,
}

/// A tool's result as the model gets it.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ModelView {
    /// The editor's title.
    pub editor: String,
    /// What was cut, dropped or saved to a file, the gravest first.
    pub findings: Vec<EditorFinding>,
    /// Without the editor's own notices. There are none when the model gets an error instead.
    pub blocks: Vec<Block>,
    /// How the editor's handling of results is known.
    pub evidence: Option<String>,
    /// That rests on users' reports alone.
    pub is_weak: bool,
    /// Why `blocks` may not be what the model got.
    pub caveat: Option<String>,
}

/// One part of a message, as a person would read it.
#[derive(Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export, rename = "ResultBlock")]
pub struct Block {
    /// Empty when there is nothing to say of it.
    pub label: String,
    pub kind: BlockKind,
    /// For an image or audio, a `data:` URL.
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export, rename = "ResultBlockKind")]
pub enum BlockKind {
    Text,
    Json,
    /// Structured content that says the same as the text beside it.
    Repeat,
    /// The JSON of a request's arguments or parameters.
    Arguments,
    /// Lines that begin with `+`, `-` or a space.
    Diff,
    Image,
    Audio,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct StderrRequest {
    #[serde(rename = "ref")]
    pub reference: String,
    pub is_whole_session: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct StderrText {
    pub text: String,
    pub is_whole_session: bool,
    /// It is all the stderr of a session that still runs, with nothing left out.
    pub can_grow: bool,
    /// Of a session that crashed: the line that explains it.
    pub cause: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct CompareRequest {
    pub old: String,
    pub new: String,
}

/// How two calls differ, their ids aside.
#[derive(Debug, Serialize, TS)]
#[ts(export, rename = "CallComparison")]
pub struct Comparison {
    pub old: Row,
    pub new: Row,
    pub request: JsonDiff,
    pub response: JsonDiff,
}
