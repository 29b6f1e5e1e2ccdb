//! Finds editors' MCP configs and edits them without loss.
//!
//! [`Roots`] says where configs are, and [`Wrapping`] inspects them, plans a change and applies
//! it. Nothing here knows of recordings, and nothing is written outside [`Wrapping::apply`] and
//! [`Wrapping::refresh_stable_copy`].

mod apply;
mod change;
mod clients;
mod config;
mod diff;
mod discovery;
pub mod disk;
mod document;
mod entry;
mod environment;
mod error;
mod git;
mod invocation;
mod ledger;
mod program;
mod splice;
mod stable;
mod view;
mod wrapping;

pub use discovery::Roots;
pub use document::jsonc_options;
pub use environment::{Environment, ServerTrace};
pub use error::Error;
pub use view::*;
pub use wrapping::{ProxyPath, Wrapping};
