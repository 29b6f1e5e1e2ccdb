//! The stable copy of the proxy. App bundles move, and `bin/midwire` does not.

use std::path::{Path, PathBuf};
use std::{fs, io};

use semver::Version;

use crate::{Error, disk, program};

pub(crate) fn path_in(home: &Path) -> PathBuf {
    home.join("bin").join(format!("midwire{}", std::env::consts::EXE_SUFFIX))
}

/// Makes the stable copy equal to `sidecar`, which is of this build, unless the copy is newer.
pub(crate) fn refresh(home: &Path, sidecar: &Path) -> Result<(), Error> {
    let path = path_in(home);
    let installed = version_of(&path);
    if installed > Version::parse(env!("CARGO_PKG_VERSION")).ok() {
        return Ok(());
    }
    let bytes = fs::read(sidecar).map_err(|cause| Error::Io {
        verb: "read",
        path: sidecar.to_owned(),
        cause,
    })?;
    if installed.is_some() && fs::read(&path).is_ok_and(|current| current == bytes) {
        return Ok(());
    }
    install(home, &path, &bytes).map_err(|cause| Error::Io { verb: "write", path, cause })
}

/// By rename, so that running proxies keep the old file and none starts from half a new one.
fn install(home: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    disk::create_private_dir(&home.join("bin"))?;
    let staged = disk::stage(path, bytes)?;
    #[cfg(unix)]
    staged.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    // Windows lets a running program be renamed, but not replaced.
    #[cfg(windows)]
    if path.exists() {
        fs::rename(path, path.with_extension("old"))?;
    }
    disk::commit(staged, path)
}

/// None when the file is missing or does not run.
fn version_of(path: &Path) -> Option<Version> {
    let output = program::quiet(path).arg("--version").output().ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().strip_prefix("midwire ")?.parse().ok()
}
