//! The Gateway screen.

use super::table::commands;

commands! {
    gateway_placeholder(()) -> () = |_, ()| Ok(());
}
