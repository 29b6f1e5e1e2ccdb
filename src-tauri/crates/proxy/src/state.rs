//! The small files that proxies share.

use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;

const READER_PATIENCE: Duration = Duration::from_secs(2);
const RETRY_EVERY: Duration = Duration::from_millis(10);

/// Readers see the old file or the new one, never a part. It is for its owner alone.
pub(crate) fn replace(path: &Path, content: &impl Serialize) -> io::Result<()> {
    replace_bytes(path, &serde_json::to_vec(content)?)
}

pub(crate) fn replace_bytes(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    let deadline = Instant::now() + READER_PATIENCE;
    while let Err(refused) = file.persist(path) {
        // Windows does not replace a file while a proxy or a virus scanner is reading it.
        let is_in_use = cfg!(windows) && refused.error.kind() == io::ErrorKind::PermissionDenied;
        if !is_in_use || Instant::now() >= deadline {
            return Err(refused.error);
        }
        file = refused.file;
        thread::sleep(RETRY_EVERY);
    }
    Ok(())
}
