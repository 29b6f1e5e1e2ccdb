//! What the app and the command line both ask for: the index of the recordings, queries on it,
//! live updates, and the wizard's steps. It knows nothing of Tauri or of terminals.

mod api;
mod failure;
mod follower;
mod index;
mod loader;
mod overview;
mod payloads;
mod recordings;
mod rows;
mod selection;
mod sentence;
pub mod settings;
pub mod setup;
mod summary;
pub mod units;
pub mod view;

pub use api::{Event, Inspector};
pub use failure::{Failure, FailureCode};
pub use follower::Follower;
pub use recordings::Recordings;
