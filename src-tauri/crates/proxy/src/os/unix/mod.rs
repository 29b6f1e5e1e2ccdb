//! Linux and macOS: the server runs in a process group of its own, which a watchdog ends.

#![allow(unsafe_code)]

mod boot;
mod detach;
mod resident;
mod signals;
mod socket;
mod streams;
mod watchdog;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Child;

use rustix::process::{Pid, test_kill_process_group};

pub(crate) use boot::boot_id;
pub(crate) use detach::spawn_detached;
pub(crate) use resident::shed_startup_pages;
pub(crate) use signals::{Signal, Signals, exit_like, signal_of};
pub(crate) use socket::{Listener, connect, unbind};
pub(crate) use streams::{ClientWatch, ServerOutput, Stream, has_room};
use watchdog::Watchdog;

use crate::launch::Launch;

/// A server and everything it started, apart from what it detached. Dropping this ends them.
pub(crate) struct Group {
    leader: Pid,
    watchdog: Watchdog,
}

impl Group {
    /// Starts the server on three pipes, with the signal state that the proxy was given.
    pub fn spawn(launch: &Launch, signals: &Signals) -> io::Result<(Self, Child)> {
        let mut watchdog = Watchdog::start()?;
        let enlist = watchdog.enlister();
        let inherited = signals.inherited();

        let mut command = launch.command(&launch.program);
        command.process_group(0);
        // SAFETY: between fork and exec both calls only make async-signal-safe system calls, and
        // `watchdog` keeps the descriptor that `enlist` writes to open until `spawn` has returned.
        unsafe {
            command.pre_exec(move || {
                enlist();
                inherited.restore();
                Ok(())
            });
        }
        match command.spawn() {
            Ok(child) => Ok((Self { leader: Pid::from_child(&child), watchdog }, child)),
            Err(error) => {
                watchdog.reap();
                Err(error)
            }
        }
    }

    /// Sends a signal to every member.
    pub fn signal(&self, signal: Signal) {
        // SAFETY: `killpg` touches no memory. It fails only when no member is left.
        unsafe { libc::killpg(self.leader.as_raw_pid(), signal.number()) };
    }

    /// Gives the members a moment to leave, then ends them. Returns at once.
    pub fn end(&mut self) {
        self.watchdog.release();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // In a container with no init nobody else would reap the watchdog.
        if test_kill_process_group(self.leader).is_err() {
            self.watchdog.reap();
        }
    }
}
