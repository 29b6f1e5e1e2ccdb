//! Each editor has one file here, with all that Midwire knows of its configs and its settings.
//!
//! What a [`Client`] leaves out is as in [`OTHER`]. Its id, its title and how it behaves on the wire
//! come from `protocol/src/clients/table/`. `docs/contributing/common-changes.md` has the steps to
//! add one.

mod antigravity;
pub(crate) mod claude_code;
pub(crate) mod claude_desktop;
mod cline;
pub(crate) mod codex;
mod continue_dev;
pub(crate) mod copilot_cli;
mod cursor;
mod devin;
pub(crate) mod gemini_cli;
mod goose;
mod kiro;
mod opencode;
pub(crate) mod vscode;
mod windsurf;
mod zed;

use super::hooks::HookFile;
use super::{Client, Http, Shape, Variables};
use crate::syntax::Syntax;

/// Where two rows claim a file, the first has it.
pub(crate) static CLIENTS: &[Client] = &[
    vscode::CLIENT,
    vscode::INSIDERS,
    vscode::VSCODIUM,
    cursor::CLIENT,
    claude_desktop::CLIENT,
    claude_code::PROJECT_FILE,
    claude_code::USER_FILE,
    windsurf::CLIENT,
    gemini_cli::CLIENT,
    antigravity::CLIENT,
    copilot_cli::CLIENT,
    codex::CLIENT,
    devin::CLIENT,
    zed::CLIENT,
    cline::CLIENT,
    kiro::CLIENT,
    opencode::CLIENT,
    goose::CLIENT,
    continue_dev::YAML_FILES,
    continue_dev::JSON_FILES,
];

pub(crate) static HOOK_FILES: &[HookFile] =
    &[claude_code::HOOKS, codex::HOOKS, gemini_cli::HOOKS, copilot_cli::HOOKS, opencode::HOOKS];

/// What is assumed of a file that no known editor claims, and where a row is silent.
const OTHER: Client = Client {
    id: "other",
    label: "Other editor",
    restart: "Restart the editor that reads this file.",
    global: &[],
    project: &[],
    recognised: &[],
    syntax: Syntax::Jsonc,
    tables: &[MCP_SERVERS],
    variables: Variables::Bare,
    blank: "{}\n",
    shape: Shape::USUAL,
    or_else: None,
    lock: None,
    quirks: &[],
    list_readers: &[],
    restrictions: None,
};

pub(crate) static UNKNOWN: &Client = &OTHER;

/// What is assumed of a file that has hooks and no servers.
const ONLY_HOOKS: Client = Client { tables: &[], variables: Variables::None, ..OTHER };

/// Such as Crush: OpenCode's key, with entries of the usual shape.
const OTHER_UNDER_MCP: Client = Client { tables: opencode::CLIENT.tables, ..OTHER };

/// Whose keys to try, in order, when the path says nothing.
pub(crate) static BY_SHAPE: &[&Client] =
    &[&OTHER, &vscode::CLIENT, &zed::CLIENT, &opencode::CLIENT, &OTHER_UNDER_MCP];

// What several editors have in common.
const MCP_SERVERS: &[&str] = &["mcpServers"];
const STDIO: (&str, &str) = ("type", r#""stdio""#);
const LOCAL: (&str, &str) = ("type", r#""local""#);
const NOT_ENABLED: Option<(&str, bool)> = Some(("enabled", false));
const URL: Http = Http::URL;

const fn typed(kind: &'static str) -> Http {
    Http { kind, needs_kind: true, ..URL }
}

const SERVER_URL: Http = Http { urls: &["serverUrl", "url"], ..URL };
