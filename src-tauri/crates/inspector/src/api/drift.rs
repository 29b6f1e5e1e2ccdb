//! Drift findings.

use super::table::commands;
use crate::drift::{self, DriftAcceptance, DriftReport};

commands! {
    drift(()) -> DriftReport = |it, ()| Ok(drift::report(it.recordings.home()));
    accept_drift(DriftAcceptance) -> bool =
        |it, request| drift::accept(it.recordings.home(), &request);
}
