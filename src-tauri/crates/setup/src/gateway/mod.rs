//! Gateway files: what they hold, how their upstreams are doing, and how clients reach them.

mod connect;
mod listing;

use std::path::PathBuf;

use midwire_editors::{GatewayUse, RecordDepth, Wrapping, entries, gateway_use};
use midwire_traffic::Failure;
use serde::Deserialize;
use ts_rs::TS;

pub use self::connect::{
    ConnectRequest, CoworkPlugin, cowork_folder, entry_text, entry_to_paste, write_cowork_plugin,
};
pub(crate) use self::listing::logging;
pub(crate) use self::listing::shown_command;
pub use self::listing::{GatewayListing, UpstreamListing, describe, list};
use crate::configs::{Setup, SetupError};

/// For each config that Midwire knows, what can move into the gateway and what can move back.
pub fn uses(setup: &Setup) -> Vec<GatewayUse> {
    gateway_use::list(&setup.wrapping_for_all_projects(), &setup.known_configs())
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct LoggingRequest {
    pub path: PathBuf,
    /// None for the whole file.
    pub upstream: Option<String>,
    /// None follows the file.
    pub record: Option<RecordDepth>,
    pub redact_parameters: Option<bool>,
}

pub fn set_logging(wrapping: &Wrapping, request: &LoggingRequest) -> Result<(), Failure> {
    let LoggingRequest { path, upstream, record, redact_parameters } = request;
    Ok(entries::set_gateway_logging(
        wrapping,
        path,
        upstream.as_deref(),
        *record,
        *redact_parameters,
    )
    .map_err(SetupError::from)?)
}
