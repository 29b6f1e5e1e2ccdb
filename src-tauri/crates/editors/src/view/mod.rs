//! What the wizard and the command line draw: findings, plans and results.

mod config;
mod entries;
mod plan;

pub use self::config::*;
pub use self::entries::*;
pub use self::plan::*;
