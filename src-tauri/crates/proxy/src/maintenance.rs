//! Starts `midwire maintain` when it has work, so that limits hold with no daemon and no app.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use midwire_capture::{Home, schedule};

use crate::os;

/// The server's start and the handshake have the machine to themselves.
const FIRST_LOOK: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_mins(30);

/// A sleeping thread that looks now and then, until this is dropped.
#[derive(Debug)]
pub struct MaintenanceWatch {
    _stop: Sender<Infallible>,
}

impl MaintenanceWatch {
    /// `sidecar` is the `midwire` program, unless that is the running one.
    pub fn start(home: Home, sidecar: Option<PathBuf>) -> Self {
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            let has_slept = |span| stopped.recv_timeout(span) == Err(RecvTimeoutError::Timeout);
            if !has_slept(FIRST_LOOK) {
                return;
            }
            // Asked once: after an update has replaced the file, Linux no longer gives its path.
            let Some(sidecar) = sidecar.or_else(|| env::current_exe().ok()) else { return };
            loop {
                if schedule::is_due(&home, SystemTime::now()) {
                    maintain(&sidecar, &home);
                }
                if !has_slept(LOOK_EVERY) {
                    return;
                }
            }
        };
        // Without it, the work stays due for the next proxy or app.
        let _ = thread::Builder::new().name("maintenance".into()).spawn(watch);
        Self { _stop: stop }
    }
}

/// Waits for the process only to reap it: it goes on if we end first.
fn maintain(sidecar: &Path, home: &Home) {
    let mut command = Command::new(sidecar);
    command.arg("--home").arg(home.root()).args(["maintain", "--if-due"]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // Our own folder is the user's project, which it must not keep busy.
    command.current_dir(home.root());
    os::detach(&mut command);
    // What keeps it from its work is shown in Settings, and by running it in a terminal.
    let _ = command.status();
}
