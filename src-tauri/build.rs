//! Builds the UI first, so that a plain `cargo build` gives an app with the current UI inside.

#[path = "crates/xtask/src/npm.rs"]
mod npm;

use std::path::Path;

const UI_SOURCES: [&str; 5] =
    ["src", "index.html", "package-lock.json", "tsconfig.json", "vite.config.ts"];

fn main() -> anyhow::Result<()> {
    let ui = Path::new("../ui");
    for source in UI_SOURCES {
        println!("cargo::rerun-if-changed={}", ui.join(source).display());
    }
    npm::install(ui)?;
    npm::run(ui, &["run", "build"])?;
    tauri_build::try_build(tauri_build::Attributes::new())
}
