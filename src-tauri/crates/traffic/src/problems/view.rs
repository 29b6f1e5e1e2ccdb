//! What the Problems view is told.

use std::collections::{BTreeMap, BTreeSet};

use midwire_protocol::Micros;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ProblemKind, Remedy, Severity};
use crate::view::Query;

#[derive(Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(export)]
pub struct ProblemsRequest {
    pub query: Query,
    /// How many occurrences are wanted, by a problem's `key`, where the first few will not do.
    pub expanded: BTreeMap<String, usize>,
    /// Lists the dismissed problems in place of the open ones.
    pub lists_dismissed: bool,
}

/// It is about all problems among the query's rows, unless `key` or `refs` narrow them.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(export, optional_fields)]
pub struct DismissRequest {
    pub query: Query,
    pub key: Option<String>,
    pub refs: Option<BTreeSet<String>>,
    pub restores: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ProblemReport {
    /// How many of the query's rows `is:problem` matches.
    pub open: usize,
    pub dismissed: usize,
    pub lists_dismissed: bool,
    /// The gravest kind first.
    pub problems: Vec<Problem>,
    /// How many more there are.
    pub omitted: usize,
    /// The time of the latest row of them all.
    pub newest: Option<Micros>,
    /// When a pending call will have waited too long. Ask again then.
    pub recheck_at: Option<Micros>,
    pub is_loading: bool,
}

/// All occurrences of one kind, for one client, server and subject.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Problem {
    /// Stays the same while occurrences come and go.
    pub key: String,
    pub kind: ProblemKind,
    pub severity: Severity,
    pub title: String,
    pub meaning: String,
    /// `None` where the message of each occurrence says all there is to say.
    pub advice: Option<String>,
    /// The client's title.
    pub client: String,
    /// The `client` of its rows.
    pub client_label: String,
    /// The client to set the server's options for. `None` if it has no name.
    pub options_client: Option<String>,
    pub server: String,
    /// The tools that it is about.
    pub tools: Vec<String>,
    /// The option that solves it.
    pub remedy: Option<Remedy>,
    /// The tool or the method.
    pub subject: Option<String>,
    pub count: usize,
    /// Of the newest occurrence.
    pub evidence: Vec<Evidence>,
    /// Newest first.
    pub occurrences: Vec<Occurrence>,
    /// Earlier occurrences can be asked for.
    pub can_expand: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Evidence {
    pub label: String,
    pub lines: Vec<String>,
    /// The lines are a part of the stderr that the row's details show whole.
    pub is_stderr: bool,
    /// The `ref` of a row that shows it.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Occurrence {
    #[serde(rename = "ref")]
    pub reference: String,
    pub time: Micros,
    pub text: String,
}
