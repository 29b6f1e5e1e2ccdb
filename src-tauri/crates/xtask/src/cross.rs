//! `cargo xtask cross`: the sidecar for Windows and macOS, as far as Linux can check it.

mod toolchain;
mod wine;

use anyhow::{Context, Result, ensure};

use crate::{setup, workspace};
use toolchain::Toolchain;
use wine::Wine;

const WINDOWS: &str = "x86_64-pc-windows-gnu";
const MACOS: &str = "aarch64-apple-darwin";
const PACKAGES: &[&str] = &["build-essential", "gcc-mingw-w64-x86-64", "wine", "wine64"];

/// Runs the portable tests under Wine, with `test_args`, then lints for macOS.
pub fn run(test_args: &[String]) -> Result<()> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "this needs x86-64 Linux. Here, `cargo test -p midwire --test portable` runs the same tests"
    );
    setup::install_packages(PACKAGES)?;
    let toolchain = Toolchain::find_or_install(&workspace::target()?.join("cross"))?;
    // A failure does not hide the other system's.
    let windows = test_for_windows(&toolchain, test_args);
    let macos = lint_for_macos(&toolchain);
    windows.context("the Windows tests failed").and(macos.context("the macOS lints failed"))
}

fn test_for_windows(toolchain: &Toolchain, test_args: &[String]) -> Result<()> {
    let wine = Wine::start()?;
    let mut cargo = toolchain.cargo("test", WINDOWS);
    // Clippy as the compiler lints in the same pass. `cargo clippy` would check all dependencies again.
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings");
    cargo.env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", wine.runner());
    workspace::run(cargo.args(["--test", "portable", "--"]).args(test_args))
}

fn lint_for_macos(toolchain: &Toolchain) -> Result<()> {
    workspace::run(toolchain.cargo("clippy", MACOS).args(["--all-targets", "--", "-Dwarnings"]))
}
