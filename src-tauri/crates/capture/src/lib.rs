//! Session logs: append-only JSON Lines in the home's `sessions` folder.
//!
//! Each line is a [`Record`], and its [`Body`] says what happened: a message, a line of stderr, the
//! server's start or exit. A proxy appends records with a [`LogWriter`], and everything else reads
//! them with a [`LogReader`]. A long session has several files, each with a [`LogName`]. The
//! [`SessionLock`] is held for as long as the session runs. An agent's hooks are many short
//! processes, which append to one log with a [`SharedWriter`] and hold no such lock.
//!
//! [`drift`] stores the tools that the user has accepted, and [`schedule`] tells whether old logs
//! are due for maintenance or sync.

mod codec;
pub mod drift;
mod exit;
mod handling;
mod http;
mod link;
mod listing;
mod privacy;
mod reader;
mod record;
pub mod schedule;
mod session;
mod start;
mod writer;

pub use exit::Exit;
pub use handling::{Action, Cause, Fate, Handling, Release, Releaser, Replacement, Ruled};
pub use http::{Header, Http};
pub use link::Link;
pub use listing::{Hashed, Listing};
pub use privacy::{Depth, Privacy, Reduced};
pub use reader::{Line, LogReader};
pub use record::{Body, Ending, Gap, Raw, Record, Stderr};
pub use session::{LogName, SessionId, SessionLock};
pub use start::{FORMAT_VERSION, GatewayFacts, Origin, Start, bounded_id};
pub use writer::{Limits, LogWriter, SharedWriter, WriteError};

/// The wall clock, as records state it.
pub fn now() -> midwire_protocol::Micros {
    jiff::Timestamp::now().as_microsecond()
}
