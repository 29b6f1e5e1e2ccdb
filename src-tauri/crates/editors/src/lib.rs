//! Finds editors' MCP configs, and edits them so that every change can be undone.
//!
//! [`Roots`] holds the user's folders, and finds the configs in them. [`Wrapping`] describes
//! each config as a [`ConfigFile`], and changes configs in two steps. Planning writes
//! nothing, and gives a [`FilePlan`] with a preview and a token. Applying works the change out
//! again, and writes it only if the token is still the same. To *wrap* an entry is to make it start
//! its server through the proxy. The other changes take the same two steps: [`entries`] for the
//! gateway, [`hook_files`] and [`removal`]. Nothing here knows of recordings.
//!
//! Each folder uses only those listed before it:
//!
//! - `view`: the types that the window and the command line are given.
//! - `syntax`: reading and editing JSONC, TOML and YAML.
//! - `catalog`: what is known of each editor. To add one, start in `catalog/editors/mod.rs`.
//! - `model`: what is in a config now, and what a change to it would break.
//! - `changes`: working a change out in memory.
//! - `apply`: the public operations, and writing.

mod apply;
mod catalog;
mod changes;
mod error;
mod model;
mod paths;
mod pattern;
pub mod program;
pub mod syntax;
mod view;

pub use apply::call_timeout::Started;
pub use apply::removal::ConfigRemoval;
pub use apply::route::Route;
pub use apply::stable_copy::StableCopy;
pub use apply::wrapping::{ProxyPath, Wrapping};
pub use apply::{entries, gateway_use, hook_files, hook_status, removal, stable_copy};
pub use catalog::{System, hook_agents};
pub use changes::backup::{backup_paths, delete as delete_backup};
pub use changes::gateway_file::{gateways_folder, install_gateway_file};
pub use changes::journal::{ChangedConfig, WRAPS_FILE};
pub use error::Error;
pub use model::discovery::Roots;
pub use model::entry_details::EntryDetails;
pub use model::entry_layout::{EntryLayout, HandEdit};
pub use model::environment::{Endpoint, Environment, ServerTrace};
pub use model::program::Program;
pub use model::proxy_flag::ProxyFlag;
pub use model::restrictions::tools::ToolRules;
pub use model::variables;
pub use syntax::jsonc::jsonc_options;
pub use view::*;
