//! The crate's public operations, and the one writer of configs, [`store::WrapStore`].
//!
//! [`wrapping::Wrapping`] wraps and unwraps. Every other change is a module of functions over it.

pub(crate) mod call_timeout;
mod editor_lock;
pub mod entries;
pub mod gateway_use;
pub mod hook_files;
pub mod hook_status;
pub mod removal;
pub(crate) mod route;
pub mod stable_copy;
mod store;
pub(crate) mod wrapping;
