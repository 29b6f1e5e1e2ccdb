//! Replays, and calls made from the Tools screen.

use serde::Deserialize;
use ts_rs::TS;

use super::table::commands;
use crate::intercept::EditCheck;
use crate::replay::{ReplayDiff, ReplayOrder, ReplayProgress, ReplaySource};
use crate::view::RowRef;

#[derive(Deserialize, TS)]
#[ts(export)]
pub struct ReplayEdit {
    source: ReplaySource,
    text: String,
}

commands! {
    replay_draft(ReplaySource) -> String = |it, source| it.recordings.replay_draft(&source);
    check_replay(ReplayEdit) -> EditCheck =
        |it, edit| it.recordings.check_replay(&edit.source, &edit.text);
    replay(ReplayOrder) -> ReplayProgress =
        |it, order| it.recordings.replay(&order, &it.setup, &it.sidecar);
    replay_comparison(RowRef) -> ReplayDiff =
        |it, row| it.recordings.replay_comparison(&row.reference);
}
