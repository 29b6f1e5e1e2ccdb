//! The window's commands, and the features that act on running servers. It knows nothing of Tauri
//! or of terminals.
//!
//! Start from [`Inspector`]: [`Inspector::call`] runs a command by name, and [`Event`]s tell the
//! window when to ask again. Each command is one line in `api/`, which calls a function of the
//! crates `traffic`, `share` and `setup`, or of this one: [`intercept`] holds and releases
//! messages, [`rules`] edits and tries rules, [`options`] sets a server's options,
//! [`replay`] sends a request again, [`connections`] calls a server by hand, [`mock`] serves an
//! export as a server, [`check`] tests a server against saved calls, [`drift`] shows
//! changed tools, and [`agent`] offers the recordings to an agent as an MCP server. In the app,
//! [`machine`] stands in front, and sends the commands to another machine when one is shown.

pub mod agent;
mod api;
pub mod check;
pub mod connections;
pub mod drift;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod heap;
pub mod intercept;
pub mod machine;
pub mod mock;
pub mod notification;
pub mod options;
pub mod replay;
pub mod rules;
mod sent;
pub mod stdio_server;
mod transfers;

pub use api::{Event, Inspector, stdio};
