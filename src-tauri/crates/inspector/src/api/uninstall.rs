//! Removing Midwire.

use super::table::commands;
use crate::uninstall::{self, Removal, RemovalChoice, RemovalPlan, RemovalRequest};

commands! {
    plan_removal(RemovalChoice) -> RemovalPlan =
        |it, choice| Ok(uninstall::plan(&it.setup, &choice));
    apply_removal(RemovalRequest) -> Removal = |it, request| uninstall::apply(&it.setup, &request);
}
