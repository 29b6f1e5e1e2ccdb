//! The one table of editors: where their configs are and how they read them.

use crate::view::Editor;

pub(crate) struct Client {
    pub id: &'static str,
    pub label: &'static str,
    pub restart: &'static str,
    pub global: &'static [Place],
    /// Paths below a project folder.
    pub project: &'static [&'static str],
    /// Ends of paths that are known as this client's when named, and never looked for.
    pub recognised: &'static [&'static str],
    pub syntax: Syntax,
    /// Exact key paths that may hold the servers. The first that exists counts.
    pub tables: &'static [&'static [&'static str]],
    pub variables: Variables,
    pub quirks: &'static [Quirk],
    pub server_lists: &'static [ServerList],
}

/// The keys of a list, outside the entries, that switches servers on or off by name.
#[derive(Clone, Copy)]
pub(crate) enum ServerList {
    Allowed(&'static [&'static str]),
    Excluded(&'static [&'static str]),
}

/// Where a global config is.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// Below the user's home folder, on every system.
    Home(&'static str),
    /// Below `~/.config`, `~/Library/Application Support` or `%APPDATA%`.
    Config(&'static str),
    /// Below the private copy of `%APPDATA%` that Windows gives an MSIX package.
    Packaged { family: &'static str, path: &'static str },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JsonWithComments,
    /// Comments and trailing commas. Also stands for "not known": an edit adds neither.
    Jsonc,
}

/// What the editor expands in a command and its arguments.
#[derive(Clone, Copy)]
pub(crate) enum Variables {
    None,
    /// `${NAME}`
    Braced,
    /// `$NAME` as well.
    Bare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// Writes its own copy of the config back, over edits made while it ran.
    LosesEdits,
    /// May refuse or reset a file that starts with a byte order mark.
    RejectsBom,
    /// Splits `command` at spaces when there are no `args`.
    SplitsCommand,
    /// Does not start an entry with `"disabled": true`.
    HonoursDisabled,
    /// Starts a project's servers inside the project's dev container.
    DevContainers,
    /// Its own entries say `"type": "stdio"`.
    NamesTransport,
}

const MCP_SERVERS: &[&str] = &["mcpServers"];
pub(crate) const DEV_CONTAINER_TABLE: &[&str] = &["customizations", "vscode", "mcp", "servers"];

const VSCODE: Client = Client {
    id: "vscode",
    label: "VS Code",
    restart: "Run \"Developer: Reload Window\" in VS Code. It may ask you to trust each changed \
              server again.",
    global: &[Place::Config("Code/User/mcp.json")],
    project: &[".vscode/mcp.json"],
    recognised: &[".vscode/settings.json", "User/settings.json"],
    syntax: Syntax::Jsonc,
    tables: &[&["servers"], &["mcp", "servers"], &["mcp.servers"], DEV_CONTAINER_TABLE],
    variables: Variables::Braced,
    quirks: &[Quirk::DevContainers, Quirk::NamesTransport],
    server_lists: &[],
};

pub(crate) static CLIENTS: &[Client] = &[
    VSCODE,
    Client {
        id: "cursor",
        label: "Cursor",
        restart: "Restart Cursor, or switch each changed server off and on in its MCP settings.",
        global: &[Place::Home(".cursor/mcp.json")],
        project: &[".cursor/mcp.json"],
        variables: Variables::Braced,
        quirks: &[Quirk::SplitsCommand],
        ..OTHER
    },
    Client {
        id: "claude-desktop",
        label: "Claude Desktop",
        restart: "Quit Claude Desktop from its menu or tray icon (closing the window is not \
                  enough), then start it again.",
        global: &[
            Place::Packaged { family: "Claude_", path: "Claude/claude_desktop_config.json" },
            Place::Config("Claude/claude_desktop_config.json"),
        ],
        recognised: &["claude_desktop_config.json"],
        syntax: Syntax::Json,
        variables: Variables::None,
        quirks: &[Quirk::LosesEdits, Quirk::RejectsBom],
        ..OTHER
    },
    Client {
        id: "claude-code",
        label: "Claude Code",
        restart: "Exit Claude Code and start it again. It may ask you to approve each changed \
                  server again.",
        project: &[".mcp.json"],
        recognised: &[".claude.json", "managed-mcp.json"],
        syntax: Syntax::Json,
        variables: Variables::Braced,
        quirks: &[Quirk::RejectsBom],
        ..OTHER
    },
    Client {
        id: "windsurf",
        label: "Windsurf",
        restart: "Restart Windsurf, or refresh the servers in its MCP panel.",
        global: &[
            Place::Home(".codeium/windsurf/mcp_config.json"),
            Place::Home(".codeium/mcp_config.json"),
        ],
        variables: Variables::Braced,
        ..OTHER
    },
    Client {
        id: "gemini-cli",
        label: "Gemini CLI",
        restart: "Exit Gemini CLI and start it again. It starts servers in trusted folders only.",
        global: &[Place::Home(".gemini/settings.json")],
        project: &[".gemini/settings.json"],
        syntax: Syntax::JsonWithComments,
        quirks: &[],
        server_lists: &[
            ServerList::Allowed(&["mcp", "allowed"]),
            ServerList::Excluded(&["mcp", "excluded"]),
        ],
        ..OTHER
    },
    Client {
        id: "antigravity",
        label: "Antigravity",
        restart: "Restart Antigravity.",
        global: &[Place::Home(".gemini/config/mcp_config.json")],
        recognised: &[".gemini/antigravity/mcp_config.json"],
        ..OTHER
    },
];

/// What is assumed of a file that no known editor claims, and where a row above is silent.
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
    quirks: &[Quirk::HonoursDisabled],
    server_lists: &[],
};

pub(crate) static UNKNOWN: &Client = &OTHER;

/// Whose keys to try, in order, when the path says nothing.
pub(crate) static BY_SHAPE: &[&Client] = &[&OTHER, &VSCODE];

pub(crate) fn by_id(id: &str) -> Option<&'static Client> {
    CLIENTS.iter().find(|client| client.id == id)
}

impl Client {
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// Whether the editor might change `text` before it passes it on.
    pub fn would_expand(&self, text: &str) -> bool {
        match self.variables {
            Variables::None => false,
            Variables::Braced => text.contains("${"),
            Variables::Bare => text.contains('$'),
        }
    }

    pub fn editor(&self) -> Editor {
        Editor { id: self.id.into(), label: self.label.into(), restart: self.restart.into() }
    }
}
