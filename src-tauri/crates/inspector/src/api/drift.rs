//! Drift findings.

use super::table::commands;

commands! {
    drift_placeholder(()) -> () = |_, ()| Ok(());
}
