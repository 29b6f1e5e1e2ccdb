//! Why a server works in a terminal but not in its editor.

use super::table::commands;

commands! {
    doctor_placeholder(()) -> () = |_, ()| Ok(());
}
