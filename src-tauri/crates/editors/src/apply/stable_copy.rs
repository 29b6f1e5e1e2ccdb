//! The stable copy of the proxy. App bundles move, and `bin/midwire` does not.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use midwire_home::disk;
use semver::Version;
use tempfile::NamedTempFile;

use crate::{Error, Wrapping, program};

/// How the name of a copy begins that was moved aside while it ran.
const RETIRED: &str = "midwire-retired-";

/// How the stable copy compares with this build.
pub enum StableCopy {
    /// The copy is of this version or a later one.
    Current,
    Older(Version),
    DoesNotRun,
    Missing,
}

/// Where the stable copy is, or would be.
pub fn path(wrapping: &Wrapping) -> PathBuf {
    path_in(&wrapping.roots().home)
}

pub fn examine(wrapping: &Wrapping) -> StableCopy {
    let path = path_in(&wrapping.roots().home);
    match version_of(&path).ok() {
        Some(version) if own_version().is_some_and(|own| version < own) => {
            StableCopy::Older(version)
        }
        Some(_) => StableCopy::Current,
        None if path.exists() => StableCopy::DoesNotRun,
        None => StableCopy::Missing,
    }
}

/// Servers that run from it go on. The caller has made sure that no config names it.
pub fn remove(wrapping: &Wrapping) -> io::Result<()> {
    let (path, folder) = (path(wrapping), wrapping.roots().home.join("bin"));
    match fs::remove_file(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(_) if cfg!(windows) => drop(retire(&path, &std::env::temp_dir())?),
        outcome => outcome?,
    }
    sweep(&folder);
    // Fails, as it should, when the user keeps something else there.
    fs::remove_dir(folder).ok();
    Ok(())
}

pub(crate) fn path_in(home: &Path) -> PathBuf {
    home.join("bin").join(format!("midwire{}", std::env::consts::EXE_SUFFIX))
}

/// Makes the stable copy equal to `sidecar`, which is of this build, unless the copy is newer.
/// A new copy that does not run changes nothing.
pub(crate) fn refresh(home: &Path, sidecar: &Path) -> Result<(), Error> {
    let path = path_in(home);
    let installed = version_of(&path).ok();
    if installed > own_version() {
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
    let unwritten = |cause| Error::Io { verb: "write", path: path.clone(), cause };
    let staged = stage(&path, &bytes).map_err(unwritten)?;
    // A missing library, a `noexec` mount or a policy would otherwise stop every wrapped server.
    version_of(staged.path())
        .map_err(|cause| Error::CopyDoesNotRun { path: path.clone(), cause })?;
    install(staged, &path).map_err(unwritten)
}

/// Not open for writing any more, so that it can be run.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    disk::create_private_dir(folder_of(path))?;
    let staged = disk::stage(path, bytes)?.into_temp_path();
    #[cfg(unix)]
    fs::set_permissions(&staged, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(NamedTempFile::from_parts(disk::retry_while_in_use(|| File::open(&staged))?, staged))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// By rename, so that running proxies keep the old file and none starts from half a new one.
fn install(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    let folder = folder_of(path);
    let retired = (cfg!(windows) && path.exists()).then(|| retire(path, folder)).transpose()?;
    if let Err(error) = disk::commit(staged, path) {
        // An old proxy is better than none.
        if let Some(retired) = retired {
            disk::rename(&retired, path).ok();
        }
        return Err(error);
    }
    sweep(folder);
    Ok(())
}

/// Windows lets a running program be renamed, but not replaced or deleted. The name is new each
/// time, because the copy of the update before may still be running too.
fn retire(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    let aside = tempfile::Builder::new().prefix(RETIRED).tempfile_in(folder)?.path().to_owned();
    disk::rename(path, &aside).map(|()| aside)
}

/// Deletes the retired copies that no longer run.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(RETIRED) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Fails when the file is missing or does not run.
fn version_of(path: &Path) -> io::Result<Version> {
    let output = disk::retry_while_in_use(|| program::quiet(path).arg("--version").output())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version = text.trim().strip_prefix("midwire ").and_then(|number| number.parse().ok());
    version.ok_or_else(|| io::Error::other(format!("it gave no version ({})", output.status)))
}

fn own_version() -> Option<Version> {
    env!("CARGO_PKG_VERSION").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retired_copies_never_collide_and_the_next_update_sweeps_them() {
        let home = tempfile::tempdir().unwrap();
        let (path, folder) = (path_in(home.path()), home.path().join("bin"));
        install(stage(&path, b"first").unwrap(), &path).unwrap();
        let first = retire(&path, &folder).unwrap();
        fs::write(&path, "second").unwrap();
        retire(&path, &folder).unwrap();
        assert_eq!(fs::read(first).unwrap(), b"first");

        install(stage(&path, b"third").unwrap(), &path).unwrap();
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        assert_eq!(fs::read(path).unwrap(), b"third");
    }
}
