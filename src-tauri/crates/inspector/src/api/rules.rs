//! The Rules screen.

use super::table::commands;

commands! {
    rules_placeholder(()) -> () = |_, ()| Ok(());
}
