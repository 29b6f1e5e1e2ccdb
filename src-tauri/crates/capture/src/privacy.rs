//! How much of a session its log keeps.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Privacy {
    #[serde(skip_serializing_if = "Depth::is_full")]
    pub record: Depth,
    /// Every argument value is stored as `[REDACTED]`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redact_parameters: bool,
}

impl Privacy {
    /// The `text` of a `raw` record whose line was left out.
    pub const OMITTED: &str = "(not recorded: private logging is on)";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    #[default]
    Full,
    /// Requests and how they ended. No results and no stderr.
    Calls,
}

impl Depth {
    pub fn is_full(&self) -> bool {
        *self == Self::Full
    }
}

/// The mark of a message of which private logging kept a part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reduced {
    /// Its length on the wire.
    pub size: u64,
    /// Of a tool call whose arguments are hidden: a keyed hash of them, equal for its retries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}
