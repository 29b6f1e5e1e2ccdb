//! The window's side of hooks: choosing the agents, and what the log keeps of their calls.

use midwire_capture::{Depth, Privacy};
use midwire_editors::{FileResult, Logging, RecordDepth, WrapAction, WrapPlan, hook_files};
use midwire_home::Home;
use midwire_proxy::transport::hook::HookLogging;
use serde::Deserialize;
use ts_rs::TS;

use crate::configs::{Setup, SetupError};
use crate::gateway;

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct HooksRequest {
    /// `wrap` installs, and `unwrap` uninstalls.
    pub action: WrapAction,
    pub agents: Vec<String>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct HookLoggingChange {
    pub server: String,
    pub logging: Logging,
}

pub fn plan(setup: &Setup, request: &HooksRequest) -> Result<WrapPlan, SetupError> {
    Ok(hook_files::plan(setup.wrapping(), request.action, &request.agents)?)
}

pub fn apply(setup: &Setup, plan: &WrapPlan) -> Result<Vec<FileResult>, SetupError> {
    Ok(hook_files::apply(setup.wrapping(), plan)?)
}

pub fn logging(home: &Home, server: &str) -> Result<Logging, SetupError> {
    Ok(gateway::logging(HookLogging::load(home)?.of(server)))
}

pub fn set_logging(home: &Home, change: &HookLoggingChange) -> Result<(), SetupError> {
    let Logging { record, redact_parameters } = change.logging;
    let record = if record == RecordDepth::Full { Depth::Full } else { Depth::Calls };
    Ok(HookLogging::set(home, &change.server, Privacy { record, redact_parameters })?)
}
