//! The Rules screen, and calls that wait to be confirmed.

use midwire_policy::rules::{Rule, term_for};
use serde::Deserialize;
use ts_rs::TS;

use super::table::commands;
use crate::rules::{self, Change, Draft, State, Trial};
use crate::view::RowRef;

#[derive(Deserialize, TS)]
#[ts(export)]
pub struct CallName {
    tool: Option<String>,
    method: Option<String>,
}

commands! {
    rules(()) -> State = |it, ()| Ok(rules::state(it.recordings.home()));
    change_rules(Change) -> () = |it, change| rules::change(it.recordings.home(), &change);
    try_rule(Draft) -> Trial = |it, draft| it.recordings.try_rule(&draft);
    rule_for(RowRef) -> Rule = |it, row| it.recordings.rule_for(&row.reference);
    held_arguments(RowRef) -> String = |it, row| it.recordings.held_arguments(&row.reference);
    allow_always(RowRef) -> () = |it, row| it.recordings.allow_always(&row.reference);
    filter_for(CallName) -> Option<String> =
        |_, CallName { tool, method }| Ok(method.map(|method| term_for(tool.as_deref(), &method)));
}
