//! The small files that proxies share.

pub(crate) use midwire_capture::state::save as replace;
