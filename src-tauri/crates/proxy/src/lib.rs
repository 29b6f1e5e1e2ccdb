//! The proxy that stands between an editor and its MCP server.
//!
//! Start from [`transport`]: a [`transport::stdio::Relay`] runs a server as a child process, and a
//! [`transport::http::Bridge`] reaches a [`remote::Remote`] one, signed in by [`oauth`]. The
//! [`gateway`] offers many servers as one. Each of them feeds a `Pipeline`, which records every
//! finished line and then forwards it, unless a rule or a breakpoint holds it. The app and the
//! command line talk to a running proxy through [`control`]. All that differs between operating
//! systems is in `os`.
//!
//! A new way to hold, change or answer a message is one file in `pipeline/stages/`.

pub mod control;
pub mod credentials;
mod drift;
pub mod gateway;
mod lines;
mod maintenance;
mod name;
mod notice;
pub mod oauth;
mod on_demand;
mod options;
mod os;
mod pipeline;
mod privacy;
mod pump;
mod recorder;
pub mod remote;
mod server_state;
mod threads;
pub mod transport;

pub use maintenance::{HookUpkeep, MaintenanceWatch, ensure_worker, start_worker};
pub use name::{CHECK_SUFFIX, derive_name};
pub use options::SessionOptions;
#[cfg(windows)]
pub use os::run_watchdog;
