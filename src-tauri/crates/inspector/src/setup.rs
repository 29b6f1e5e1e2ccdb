//! The wizard and the Editors screen: find configs, preview a change, apply it.

use std::path::PathBuf;

use midwire_editors::{ConfigFile, FileResult, ServerChoice, WrapAction, WrapPlan};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Every config that is global, in a remembered folder, picked, or wrapped from anywhere.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct SetupScan {
    pub files: Vec<ConfigFile>,
    /// The remembered project folders.
    pub folders: Vec<PathBuf>,
    /// The remembered files that were picked one by one.
    pub picked_files: Vec<PathBuf>,
    /// For showing paths with `~`.
    pub user_home: PathBuf,
    /// Faults in Midwire's own files that may have left configs out of the list.
    pub warnings: Vec<String>,
}

/// A folder or file to remember or forget.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SetupPath {
    pub path: PathBuf,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct PlanRequest {
    pub action: WrapAction,
    pub files: Vec<ServerChoice>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ApplyRequest {
    /// The plan that was shown, unchanged.
    pub plan: WrapPlan,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Applied {
    pub files: Vec<FileResult>,
}
