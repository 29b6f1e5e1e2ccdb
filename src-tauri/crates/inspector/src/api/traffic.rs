//! The sidebar and the list.

use super::table::commands;
use crate::view::{
    Activity, ActivityRequest, CompleteRequest, FilterSuggestion, Overview, OverviewRequest,
    RowPage, RowsRequest,
};

commands! {
    overview(OverviewRequest) -> Overview = |it, request| Ok(it.recordings.overview(&request));
    rows(RowsRequest) -> RowPage = |it, request| Ok(it.recordings.rows(&request));
    activity(ActivityRequest) -> Activity = |it, request| Ok(it.recordings.activity(&request));
    complete_filter(CompleteRequest) -> Vec<FilterSuggestion> =
        |it, request| Ok(it.recordings.complete(&request.typed));
    run_demo(()) -> () = |it, ()| it.run_demo();
}
