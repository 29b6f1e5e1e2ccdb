//! Removing Midwire.

use super::table::commands;

commands! {
    uninstall_placeholder(()) -> () = |_, ()| Ok(());
}
