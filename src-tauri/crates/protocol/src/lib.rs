//! What Midwire knows of JSON-RPC and MCP: reading messages, pairing them, naming outcomes.
//!
//! [`Json`] is a view of JSON text, and [`Tokens`] walks it. A [`Message`] is one JSON-RPC message.
//! [`Pairing`] matches replies to requests, and a [`Call`] is what is known of one request, from
//! which follows its [`Outcome`]. [`clients`] is the table of editors, and [`hooks`] reads what
//! agents tell their hooks.
//!
//! Nothing here does I/O or reads a clock, and nothing re-serialises traffic: every view borrows
//! the original text.

mod call;
mod canonical;
pub mod clients;
pub mod compose;
mod edit;
pub mod hooks;
mod id;
mod json;
mod layout;
pub mod mcp;
mod message;
mod pairing;
mod retry;
mod scan;
pub mod serve;
mod signature;
pub mod text;

pub use call::{Call, Cancel, Interception, Outcome, ReplyKind, Ruling};
pub use canonical::{canonical, canonical_call};
pub use clients::KnownClient;
pub use edit::{EditError, check_edit, check_request};
pub use id::Id;
pub use json::{Json, MAX_DEPTH, as_json, is_json};
pub use layout::{one_line, pretty};
pub use message::{Direction, Message, Shape};
pub use pairing::{Link, Pairing};
pub use retry::{Attempt, RETRY_WINDOW, RetryCause};
pub use scan::{Token, Tokens, decode_token, unescape};
pub use signature::{call_signature, keyed_call_signature};

/// Microseconds: since the Unix epoch for an instant, or the length of a span.
pub type Micros = i64;

pub const MILLISECOND: Micros = 1_000;
pub const SECOND: Micros = 1_000 * MILLISECOND;
