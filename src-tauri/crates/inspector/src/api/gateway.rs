//! The Gateway screen. Moving servers is among the commands of `setup`.

use std::path::PathBuf;

use super::table::commands;
use crate::gateway::{self, ConnectRequest, GatewayListing, LoggingRequest};

commands! {
    gateway_list(()) -> Vec<GatewayListing> = |it, ()| Ok(gateway::list(&it.recordings));
    gateway_install(()) -> PathBuf = |it, ()| gateway::install(it.recordings.home());
    gateway_set_logging(LoggingRequest) -> () =
        |it, request| gateway::set_logging(it.setup.wrapping(), &request);
    gateway_entry(ConnectRequest) -> String =
        |it, request| gateway::entry_to_paste(it.setup.wrapping(), &request);
    gateway_cowork_plugin(PathBuf) -> gateway::CoworkPlugin =
        |it, file| gateway::write_cowork_plugin(it.setup.wrapping(), &file);
}
