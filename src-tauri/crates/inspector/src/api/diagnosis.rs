//! The Problems and Tools screens.

use jiff::Timestamp;

use super::table::commands;
use crate::problems::{ProblemReport, ProblemsRequest};
use crate::tools::ServerTools;
use crate::view::Query;

commands! {
    problems(ProblemsRequest) -> ProblemReport =
        |it, request| Ok(it.recordings.problems(&request, Timestamp::now().as_microsecond()));
    tools(Query) -> Vec<ServerTools> = |it, query| Ok(it.recordings.tools(&query));
}
