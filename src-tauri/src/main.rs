//! The desktop shell: one window, one command and one event. The inspector does the work.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

use std::{env, path::PathBuf, sync::Arc};

use anyhow::Context;
use clap::Parser;
use midwire_capture::Home;
use midwire_inspector::{Failure, Inspector};
use serde_json::{Value, json};
use tauri::{Emitter, Manager, State, async_runtime::spawn_blocking};

/// Shows and controls what AI editors say to their MCP servers.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The folder for Midwire's files, instead of `$MIDWIRE_HOME` or `~/.midwire`
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
}

/// A failure to open is kept and answers every command, so the window can say what is wrong:
/// a desktop launch has no terminal.
type Opened = Arc<Result<Inspector, Failure>>;

#[tauri::command]
async fn rpc(opened: State<'_, Opened>, command: String, request: Value) -> Result<Value, Value> {
    let opened = Arc::clone(&opened);
    spawn_blocking(move || match &*opened {
        Ok(inspector) => inspector.call(&command, &request).map_err(|failure| json!(failure)),
        Err(failure) => Err(json!(failure)),
    })
    .await
    .unwrap_or_else(|crash| Err(json!({ "code": "internal", "message": crash.to_string() })))
}

fn main() -> anyhow::Result<()> {
    let home = Home::locate(Options::parse().home)?;
    let sidecar = env::current_exe()
        .context("cannot tell where Midwire is installed")?
        .with_file_name(format!("midwire{}", env::consts::EXE_SUFFIX));

    tauri::Builder::default()
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .setup(|app| {
            let window = app.handle().clone();
            let opened = Inspector::open(home, sidecar, move |event| {
                // This fails only while the window is closing.
                let _ = window.emit("midwire", event);
            });
            app.manage(Opened::new(opened));
            Ok(())
        })
        .invoke_handler(tauri::generate_handler![rpc])
        .run(tauri::generate_context!())
        .context("cannot open the window")
}
