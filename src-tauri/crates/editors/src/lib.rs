//! Finds editors' MCP configs and edits them without loss.

mod view;

pub use view::*;
