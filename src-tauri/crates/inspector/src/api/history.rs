//! What is kept: imports, limits, pins and deleting.

use super::table::commands;

commands! {
    history_placeholder(()) -> () = |_, ()| Ok(());
}
