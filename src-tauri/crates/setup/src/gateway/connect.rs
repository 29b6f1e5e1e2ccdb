//! Clients whose config Midwire does not edit: an entry to paste, and a plugin for Cowork.

use std::fs;
use std::path::{Path, PathBuf};

use midwire_editors::{Wrapping, entries, install_gateway_file};
use midwire_home::disk;
use midwire_traffic::Failure;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::configs::SetupError;

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ConnectRequest {
    pub path: PathBuf,
    pub client: String,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct CoworkPlugin {
    pub folder: PathBuf,
    pub next_step: &'static str,
}

/// Writes nothing.
pub fn entry_text(wrapping: &Wrapping, ConnectRequest { path, client }: &ConnectRequest) -> String {
    let program = entries::gateway_program(wrapping, path, client);
    let entry = json!({"command": program.command, "args": program.args});
    format!("{:#}", json!({"mcpServers": {"midwire": entry}}))
}

/// Also makes sure that the program and the file that the entry names exist.
pub fn entry_to_paste(wrapping: &Wrapping, request: &ConnectRequest) -> Result<String, Failure> {
    wrapping.make_stable_copy().map_err(SetupError::from)?;
    install_gateway_file(&request.path).map_err(SetupError::from)?;
    Ok(entry_text(wrapping, request))
}

pub fn cowork_folder(wrapping: &Wrapping) -> PathBuf {
    wrapping.roots().home.join("plugins").join("midwire")
}

/// A plugin has its manifest in `.claude-plugin` and its servers in `.mcp.json` at its root.
pub fn write_cowork_plugin(wrapping: &Wrapping, file: &Path) -> Result<CoworkPlugin, Failure> {
    let request = ConnectRequest { path: file.into(), client: "cowork".into() };
    let servers = entry_to_paste(wrapping, &request)?;
    let manifest = json!({
        "name": "midwire",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "The MCP servers behind your Midwire gateway",
    });
    let folder = cowork_folder(wrapping);
    let inner = folder.join(".claude-plugin");
    fs::create_dir_all(&inner)
        .and_then(|()| {
            disk::write_private(&inner.join("plugin.json"), format!("{manifest:#}\n").as_bytes())
        })
        .and_then(|()| disk::write_private(&folder.join(".mcp.json"), (servers + "\n").as_bytes()))
        .map_err(|error| Failure::io("write to", &folder, &error))?;
    let next_step = "Zip the folder's contents, hidden files included, and upload the zip as a \
                     plugin in Cowork's Customize settings.";
    Ok(CoworkPlugin { folder, next_step })
}
