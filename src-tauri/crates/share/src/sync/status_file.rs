//! `state/sync-status.json`: how sending has gone. Losing it loses no traffic.

use std::fs;
use std::path::PathBuf;

use midwire_home::{Home, disk};
use midwire_protocol::Micros;
use midwire_traffic::Failure;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StatusFile {
    version: u32,
    pub otlp: DestinationState,
    pub store: DestinationState,
}

/// What is known of one destination.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct DestinationState {
    /// As it is shown. Empty while none was ever connected.
    pub destination: String,
    pub sending: Attempts,
    pub pulling: Attempts,
    pub discarded: LogAmount,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(export)]
pub struct Attempts {
    #[ts(type = "number | null")]
    pub last_success: Option<Micros>,
    /// It stays after a later success.
    pub last_error: Option<SyncError>,
    /// Whether the latest attempt is the one that failed.
    pub is_failing: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct SyncError {
    #[ts(type = "number")]
    pub time: Micros,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct LogAmount {
    pub sessions: usize,
    #[ts(type = "number")]
    pub bytes: u64,
}

impl StatusFile {
    /// A missing or damaged one is empty.
    pub fn load(home: &Home) -> Self {
        disk::load(&path(home)).unwrap_or_default()
    }

    /// Writes only if `edit` changes something.
    pub fn update(home: &Home, edit: impl FnOnce(&mut Self)) -> Result<(), Failure> {
        let path = path(home);
        let cannot = |error| {
            tracing::warn!(%error, "cannot save the status of sync");
            Failure::io("write to", &path, &error)
        };
        let _lock = home.lock("sync-status").map_err(cannot)?;
        let before = Self::load(home);
        let mut status_file = before.clone();
        edit(&mut status_file);
        if status_file == before {
            return Ok(());
        }
        status_file.version = VERSION;
        disk::save_durably(&path, &status_file).map_err(cannot)
    }

    pub fn forget(home: &Home) {
        // One that stays is not shown while nothing is connected.
        let _ = fs::remove_file(path(home));
    }
}

impl DestinationState {
    /// The state for `destination`. That of an earlier destination is discarded.
    pub fn of(&mut self, destination: &str) -> &mut Self {
        if self.destination != destination {
            *self = Self { destination: destination.into(), ..Self::default() };
        }
        self
    }
}

impl Attempts {
    /// Records an attempt. One with nothing to send never reached the destination, so it does not
    /// count as a success.
    pub(super) fn note(&mut self, has_transferred: bool, failure: Option<&Failure>) {
        let time = midwire_capture::now();
        if has_transferred {
            self.last_success = Some(time);
        }
        self.is_failing = failure.is_some();
        if let Some(failure) = failure {
            self.last_error = Some(SyncError { time, message: failure.message.clone() });
        }
    }
}

fn path(home: &Home) -> PathBuf {
    home.state_file("sync-status.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read() {
        let frozen = r#"{"version":1,"otlp":{"destination":"http://localhost:4318/","sending":
            {"last_success":5,"last_error":{"time":7,"message":"Refused"},"is_failing":true},
            "discarded":{"sessions":2,"bytes":900}}}"#;
        let mut status_file: StatusFile = serde_json::from_str(frozen).unwrap();
        let state = status_file.otlp.of("http://localhost:4318/");
        let last_error = Some(SyncError { time: 7, message: "Refused".into() });
        assert_eq!(state.sending, Attempts { last_success: Some(5), last_error, is_failing: true });
        assert_eq!(state.discarded, LogAmount { sessions: 2, bytes: 900 });
        assert_eq!(state.of("http://localhost:1/").discarded, LogAmount::default());
    }
}
