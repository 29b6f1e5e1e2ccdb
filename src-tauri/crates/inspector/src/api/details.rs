//! One row, in full.

use super::table::commands;
use crate::details::{Block, CompareRequest, Comparison, Outline};
use crate::view::{Payload, RowRef};

commands! {
    outline(RowRef) -> Outline = |it, row| it.recordings.outline(&row.reference);
    payload(RowRef) -> Payload = |it, row| it.recordings.payload(&row.reference);
    rendered(RowRef) -> Vec<Block> = |it, row| it.recordings.rendered(&row.reference);
    compare(CompareRequest) -> Comparison = |it, request| it.recordings.compare(&request);
}
