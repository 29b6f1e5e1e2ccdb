//! What Midwire knows of JSON-RPC and MCP: reading messages, pairing them, naming outcomes.
//!
//! Nothing here does I/O or reads a clock, and nothing re-serialises traffic: every view borrows
//! the original text.

mod call;
mod canonical;
mod clients;
pub mod compose;
mod edit;
mod id;
mod json;
pub mod mcp;
mod message;
mod pairing;
mod retry;
mod scan;
pub mod serve;
pub mod text;

pub use call::{Call, Cancel, Detour, Outcome, ReplyKind, Ruling};
pub use canonical::{canonical, canonical_call};
pub use clients::KnownClient;
pub use edit::{EditFault, check_edit, check_request, one_line};
pub use id::Id;
pub use json::{Json, MAX_DEPTH, as_json, is_json};
pub use message::{Direction, Message, Shape};
pub use pairing::{Link, Pairing};
pub use retry::{Attempt, RETRY_WINDOW, RetryCause, call_signature};
pub use scan::{Token, Tokens, decode_token, unescape};

/// Microseconds: since the Unix epoch for an instant, or the length of a span.
pub type Micros = i64;

pub const MILLISECOND: Micros = 1_000;
pub const SECOND: Micros = 1_000 * MILLISECOND;
