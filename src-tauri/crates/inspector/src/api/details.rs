//! One row, in full.

use super::table::commands;
use crate::view::{Details, RowRef};

commands! {
    details(RowRef) -> Details = |it, row| it.recordings.details(&row.reference);
}
