//! Waiting for a file that another program has open for a moment.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

const TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_EVERY: Duration = Duration::from_millis(2);

/// `ERROR_ACCESS_DENIED`, `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const IN_USE_ON_WINDOWS: [i32; 3] = [5, 32, 33];

/// Windows does not rename or replace a file while a virus scanner reads it. Linux does not run a
/// new program while a child between fork and exec still has it open for writing.
pub fn retry_while_in_use<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && Instant::now() < deadline => {
                thread::sleep(RETRY_EVERY);
            }
            outcome => return outcome,
        }
    }
}

/// [`fs::rename`], which waits for a file that is in use.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while_in_use(|| fs::rename(from, to))
}

fn is_in_use(error: &io::Error) -> bool {
    error.kind() == ErrorKind::ExecutableFileBusy
        || cfg!(windows)
            && error.raw_os_error().is_some_and(|code| IN_USE_ON_WINDOWS.contains(&code))
}
