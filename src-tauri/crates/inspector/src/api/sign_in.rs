//! Signing in to remote servers.

use super::table::commands;

commands! {
    sign_in_placeholder(()) -> () = |_, ()| Ok(());
}
