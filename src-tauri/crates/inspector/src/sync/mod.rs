//! What leaves the machine once the user connects it. `docs/sync.md` describes the behaviour.

mod config;

use midwire_capture::LogName;

pub use self::config::{OtlpConfig, StoreConfig};

/// How much of a log a destination has yet to get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsent {
    pub part: LogName,
    pub bytes: u64,
}
