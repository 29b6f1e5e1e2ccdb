//! A forked process that ends the server's group once the proxy lets go of a pipe.
//!
//! The kernel closes that pipe however the proxy dies, SIGKILL included. Until then the watchdog
//! sleeps in one `read`. It has a session of its own, so a kill aimed at either group misses it.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsRawFd, FromRawFd};
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process_group, setsid, test_kill_process_group, waitpid,
};

use super::signals;

/// Time to act on the end of input, and then on SIGTERM. The sum stays well below 4 s.
const UNTIL_TERM: Duration = Duration::from_millis(1500);
const UNTIL_KILL: Duration = Duration::from_secs(1);
const CHECK_EVERY: Duration = Duration::from_millis(25);

pub(super) struct Watchdog {
    pid: Option<Pid>,
    lifeline: Option<PipeWriter>,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let (watched, lifeline) = io::pipe()?;
        // SAFETY: the child runs only `watch`, which neither allocates, locks nor returns, so it
        // does not matter what other threads were doing.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => watch(&watched),
            pid => Ok(Self { pid: Pid::from_raw(pid), lifeline: Some(lifeline) }),
        }
    }

    /// A function with which a forked server names itself before it runs any code of its own, so
    /// that there is no moment at which a killed proxy would leave it behind.
    pub fn enlister(&self) -> impl Fn() + Send + Sync + use<> {
        let lifeline = self.lifeline.as_ref().map_or(-1, AsRawFd::as_raw_fd);
        move || {
            let pid = rustix::process::getpid().as_raw_pid().to_ne_bytes();
            // SAFETY: the pointer and the length describe `pid`.
            unsafe { libc::write(lifeline, pid.as_ptr().cast(), pid.len()) };
        }
    }

    /// Tells the watchdog to end the group.
    pub fn release(&mut self) {
        self.lifeline = None;
    }

    /// Waits for the watchdog, which leaves as soon as the group is empty.
    pub fn reap(&mut self) {
        self.release();
        if let Some(pid) = self.pid.take() {
            let _ = waitpid(Some(pid), WaitOptions::empty());
        }
    }
}

fn watch(watched: &PipeReader) -> ! {
    signals::block_all();
    let _ = setsid();
    // Under another name it survives `pkill -9 midwire`, and cleans up after it.
    #[cfg(target_os = "linux")]
    // SAFETY: the name is a C string within the 16 bytes that the call reads.
    unsafe {
        libc::prctl(libc::PR_SET_NAME, c"mcp-watchdog".as_ptr());
    }

    let mut watched = keep_only(watched);
    let mut leader = [0; 4];
    if watched.read_exact(&mut leader).is_ok()
        && let Some(group) = Pid::from_raw(i32::from_ne_bytes(leader))
    {
        // Nothing more is ever written, so this returns when the pipe closes.
        let _ = watched.read_exact(&mut [0]);
        for (patience, signal) in [(UNTIL_TERM, Signal::TERM), (UNTIL_KILL, Signal::KILL)] {
            if empties_within(group, patience) {
                break;
            }
            let _ = kill_process_group(group, signal);
        }
    }
    // SAFETY: leaves without running the proxy's exit handlers or destructors.
    unsafe { libc::_exit(0) }
}

/// Closes every other descriptor: a copy held here would keep a pipe open or a lock taken.
fn keep_only(watched: &PipeReader) -> PipeReader {
    // SAFETY: the values that own the closed descriptors are never used or dropped in this
    // process, and descriptor 0 has no other owner after `dup2`.
    unsafe {
        libc::dup2(watched.as_raw_fd(), 0);
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 1, libc::c_uint::MAX, 0) == 0 {
            return PipeReader::from_raw_fd(0);
        }
        // Limits can be in the billions; the proxy's own descriptors are the lowest free ones.
        for descriptor in 1..libc::getdtablesize().min(4096) {
            libc::close(descriptor);
        }
        PipeReader::from_raw_fd(0)
    }
}

fn empties_within(group: Pid, patience: Duration) -> bool {
    let deadline = Instant::now() + patience;
    while test_kill_process_group(group).is_ok() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(CHECK_EVERY);
    }
    true
}
