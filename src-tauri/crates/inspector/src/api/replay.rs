//! Replays, and calls made from the Tools screen.

use super::table::commands;

commands! {
    replay_placeholder(()) -> () = |_, ()| Ok(());
}
