//! The small files that proxies share.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

/// Readers see the old file or the new one, never a part. It is for its owner alone.
pub(crate) fn replace(path: &Path, content: &impl Serialize) -> io::Result<()> {
    replace_bytes(path, &serde_json::to_vec(content)?)
}

pub(crate) fn replace_bytes(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}
