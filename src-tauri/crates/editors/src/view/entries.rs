//! Any other change to the entries of a config.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{FilePlan, Logging};

/// A change to the entries of one config, which need not exist yet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct EntryChange {
    pub path: PathBuf,
    /// Whose config it is, when the path does not say.
    #[ts(optional)]
    pub client: Option<String>,
    pub action: EntryAction,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export)]
pub enum EntryAction {
    /// Moves these servers, or all that can move, behind the gateway.
    Register {
        servers: Option<Vec<String>>,
    },
    Unregister,
    /// Of a wrapped server.
    SetLogging {
        server: String,
        logging: Logging,
    },
    /// Adds the entry that starts `midwire mcp` from the stable copy.
    AddMcp,
    RemoveMcp,
    /// Adds any one stdio server.
    Add {
        name: String,
        command: String,
        args: Vec<String>,
    },
}

/// Exactly what an [`EntryChange`] does. It has no hunks when there is nothing to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct EntryPlan {
    pub file: FilePlan,
    /// The gateway file that changes too. Its text is never shown.
    pub gateway_file: Option<PathBuf>,
    pub skipped: Vec<SkippedServer>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct SkippedServer {
    pub name: String,
    pub reason: String,
}
