//! The Problems and Tools screens.

use super::table::commands;

commands! {
    diagnosis_placeholder(()) -> () = |_, ()| Ok(());
}
