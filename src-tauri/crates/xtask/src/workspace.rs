//! Where the project's folders are, and how its tools are started.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(3).unwrap_or(xtask)
}

/// Cargo's target folder, wherever it was configured to be: this program runs from inside it.
pub fn target() -> Result<PathBuf> {
    let xtask = env::current_exe()?;
    Ok(xtask.ancestors().nth(2).context("start this with `cargo xtask`")?.to_owned())
}

/// The sidecar to measure, with the app beside it: the `given` one, or else a release build.
pub fn release_sidecar(given: Option<&Path>) -> Result<PathBuf> {
    if let Some(binary) = given {
        return binary.canonicalize().with_context(|| format!("cannot find {}", binary.display()));
    }
    run(&mut cargo(&["build", "--locked", "--release"]))?;
    Ok(target()?.join(format!("release/midwire{}", env::consts::EXE_SUFFIX)))
}

pub fn cargo(args: &[&str]) -> Command {
    let mut cargo = tool(env!("CARGO"));
    cargo.args(args);
    cargo
}

/// A program that runs cargo in the project's folder.
pub fn tool(program: &str) -> Command {
    let mut cargo = Command::new(program);
    cargo.current_dir(root());
    // `cargo run` describes this package in the environment. Build scripts that watch those
    // variables would run again each time a developer switches between xtask and plain cargo.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Runs `command` on our terminal and fails when it does.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// What `command` prints, or nothing when it cannot be started.
pub fn output(command: &mut Command) -> Option<String> {
    Some(String::from_utf8_lossy(&command.output().ok()?.stdout).trim().to_owned())
}
