//! Exports and bug reports.

use super::table::commands;

commands! {
    share_placeholder(()) -> () = |_, ()| Ok(());
}
