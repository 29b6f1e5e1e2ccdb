//! What is in a config now. Nothing here writes a file.
//!
//! [`discovery`] finds the files. A [`config::Config`] is one file as read from disk, its
//! [`document::Document`] is the parsed text, and each server in that is an [`entry::Entry`].
//! [`config::risk`] and [`restrictions`] read the editor's other settings, to tell what a change
//! would break.

pub(crate) mod config;
pub(crate) mod discovery;
pub(crate) mod document;
pub(crate) mod entry;
pub(crate) mod entry_details;
pub(crate) mod entry_layout;
mod env_file;
pub(crate) mod environment;
pub(crate) mod git;
pub(crate) mod hook_command;
pub(crate) mod http;
pub(crate) mod invocation;
pub(crate) mod mistakes;
pub(crate) mod paste;
pub(crate) mod plugins;
pub(crate) mod program;
pub(crate) mod proxy_flag;
pub(crate) mod redaction;
pub(crate) mod restrictions;
mod table;
pub mod variables;
