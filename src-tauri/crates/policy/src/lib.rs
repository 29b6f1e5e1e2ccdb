//! Judgements on traffic that need no I/O and no clock.

pub mod filter;
pub mod redact;
