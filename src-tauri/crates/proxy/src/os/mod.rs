//! Everything that differs between operating systems, and the only `unsafe` code in the proxy.
//!
//! Both implementations export the same names.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as imp;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as imp;

pub(crate) use imp::{
    ClientWatch, Group, Listener, ServerOutput, Signal, Signals, Stream, boot_id, connect,
    exit_like, has_room, shed_startup_pages, signal_of, spawn_detached, unbind,
};
