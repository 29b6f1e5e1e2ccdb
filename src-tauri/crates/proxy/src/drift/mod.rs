//! To be written.
#![allow(clippy::unused_self, clippy::needless_pass_by_value)]

use std::sync::Arc;

use midwire_capture::{Home, Start};
use midwire_protocol::Message;

use crate::recorder::Recorder;

/// Its methods are called on the relay threads, under the desk's lock.
pub(crate) struct DriftWatch;

impl DriftWatch {
    pub fn new(_: Option<&Home>, _: &Start, _: Arc<Recorder>) -> Self {
        Self
    }

    /// The reply to `initialize`, `server/discover` or a page of `tools/list`, before the client has it.
    pub fn observe(&mut self, _: &Message, _: &Message) {}

    pub fn is_drifted(&self, _: &str) -> bool {
        false
    }

    /// Before the session's `exit` record.
    pub fn finish(&mut self) {}
}
