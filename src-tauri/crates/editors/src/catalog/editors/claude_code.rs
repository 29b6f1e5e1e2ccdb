//! Claude Code. It keeps switches in `.claude.json`, rules and hooks in its settings, and the tools
//! that a subagent may not use in the subagent's file.

use midwire_protocol::clients::table::CLAUDE_CODE;

use std::path::{Path, PathBuf};

use super::{MCP_SERVERS, ONLY_HOOKS, OTHER, copilot_cli, typed};
use crate::catalog::PathSpec::{self, First, Home, Machine, On, Variable};
use crate::catalog::System::{MacOs, Windows};
use crate::catalog::hooks::{HookFile, HookFormat, HookSwitch, Off};
use crate::catalog::restrictions::{RestrictionFiles, hooks, members, switches, texts};
use crate::catalog::rule::{Rule, RuleEffect};
use crate::catalog::{Client, ListReader, Lock, Quirk, Shape, Variables};
use crate::syntax::Syntax;
use crate::syntax::settings_file::Settings;

const COMMON: Client = Client {
    restart: "Exit Claude Code and start it again. It may ask you to approve each changed \
              server again.",
    syntax: Syntax::Json,
    shape: Shape { off: None, http: typed("http"), ..Shape::USUAL },
    variables: Variables::Braced,
    quirks: &[
        Quirk::NoShell,
        Quirk::NeedsHttpType,
        Quirk::RejectsBom,
        Quirk::HidesPluginTwins,
        Quirk::StartsInProject,
    ],
    list_readers: &[ListReader::ClaudeCode],
    restrictions: Some(&RESTRICTIONS),
    ..OTHER.of(&CLAUDE_CODE)
};

pub(super) const PROJECT_FILE: Client = Client {
    project: &[".mcp.json"],
    recognised: &["managed-mcp.json"],
    or_else: Some(&copilot_cli::CLIENT),
    list_readers: SHARED_FILE_READERS,
    ..COMMON
};

pub(super) const USER_FILE: Client = Client {
    global: &[First(&[Variable("CLAUDE_CONFIG_DIR", ".claude.json"), Home(".claude.json")])],
    lock: Some(Lock::Empty),
    quirks: &[
        Quirk::NoShell,
        Quirk::NeedsHttpType,
        Quirk::RejectsBom,
        Quirk::Busy,
        Quirk::ProjectScopes,
        Quirk::HidesPluginTwins,
        Quirk::StartsInProject,
    ],
    ..COMMON
};

/// Never looked for: a plugin's file is wrapped only when it is named.
pub(crate) static CLAUDE_CODE_PLUGIN: &Client = &Client {
    tables: &[MCP_SERVERS, &[]],
    quirks: &[Quirk::RejectsBom, Quirk::OwnedByPlugin],
    ..COMMON
};

/// All three read a project's `.mcp.json`.
const SHARED_FILE_READERS: &[ListReader] =
    &[ListReader::ClaudeCode, ListReader::VsCode, ListReader::Copilot];

macro_rules! claude_code_managed {
    ($file:literal) => {
        First(&[
            On(Windows, &Variable("ProgramFiles", concat!("ClaudeCode/", $file))),
            On(MacOs, &Machine(concat!("Library/Application Support/ClaudeCode/", $file))),
            Machine(concat!("etc/claude-code/", $file)),
        ])
    };
}

pub(crate) const CLAUDE_CODE_MANAGED: &[PathSpec] = &[
    claude_code_managed!("managed-settings.json"),
    claude_code_managed!("managed-settings.d/*.json"),
    On(MacOs, &Machine("Library/Managed Preferences/com.anthropic.claudecode.plist")),
    // Its copy of the settings that the organisation's account delivers.
    First(&[
        Variable("CLAUDE_CONFIG_DIR", "remote-settings.json"),
        Home(".claude/remote-settings.json"),
    ]),
];
const USER_SETTINGS: PathSpec =
    First(&[Variable("CLAUDE_CONFIG_DIR", "settings.json"), Home(".claude/settings.json")]);
pub(crate) const CLAUDE_CODE_USER: &[PathSpec] = &[
    USER_SETTINGS,
    First(&[
        Variable("CLAUDE_CONFIG_DIR", "settings.local.json"),
        Home(".claude/settings.local.json"),
    ]),
];

/// Its plugins are installed below this.
pub(crate) const CLAUDE_CODE_FOLDER: PathSpec =
    First(&[Variable("CLAUDE_CONFIG_DIR", ""), Home(".claude")]);

pub(super) const HOOKS: HookFile = HookFile {
    client: &Client {
        syntax: Syntax::Json,
        variables: Variables::Braced,
        quirks: &[Quirk::RejectsBom],
        ..ONLY_HOOKS.of(&CLAUDE_CODE)
    },
    path: USER_SETTINGS,
    folder: CLAUDE_CODE_FOLDER,
    transcripts: First(&[
        Variable("CLAUDE_CONFIG_DIR", "projects/*/*.jsonl"),
        Home(".claude/projects/*/*.jsonl"),
    ]),
    format: HookFormat::ClaudeCode,
    events: &[
        ("PreToolUse", "before"),
        ("PostToolUse", "after"),
        ("PostToolUseFailure", "failure"),
        ("Stop", "stop"),
    ],
    next_step: "Exit Claude Code and start it again.",
    switches: &[
        HookSwitch { files: &[USER_SETTINGS], keys: &["disableAllHooks"], off: Off::When(true) },
        HookSwitch { files: CLAUDE_CODE_MANAGED, keys: &["disableAllHooks"], off: Off::When(true) },
        HookSwitch {
            files: CLAUDE_CODE_MANAGED,
            keys: &["allowManagedHooksOnly"],
            off: Off::When(true),
        },
    ],
};

const SWITCHES: [&str; 2] = ["disabledMcpServers", "disabledMcpjsonServers"];

const RESTRICTIONS: RestrictionFiles = RestrictionFiles {
    global: &[
        CLAUDE_CODE_MANAGED,
        CLAUDE_CODE_USER,
        &[First(&[Variable("CLAUDE_CONFIG_DIR", "agents/*.md"), Home(".claude/agents/*.md")])],
    ],
    project: &[".claude/settings.json", ".claude/settings.local.json", ".claude/agents/*.md"],
    project_lists: &[(
        First(&[Variable("CLAUDE_CONFIG_DIR", ".claude.json"), Home(".claude.json")]),
        &["projects"],
    )],
    rules,
    ..RestrictionFiles::USUAL
};

fn rules(file: &Settings, projects: &[PathBuf]) -> Vec<Rule> {
    let mut rules = hooks(file, "PreToolUse");
    let mut add = |setting, effect, list| {
        let names = texts(list).flat_map(|text| text.split(','));
        rules.extend(names.map(|name| Rule::tools(setting, effect, &pattern(name.trim()))));
    };
    add("permissions.deny", RuleEffect::Deny, file.get(&["permissions", "deny"]));
    add("permissions.ask", RuleEffect::Ask, file.get(&["permissions", "ask"]));
    add("disallowedTools", RuleEffect::Deny, file.get(&["disallowedTools"]));

    for key in SWITCHES {
        rules.extend(switches(file, &[key], key));
        for (folder, _) in members(file.get(&["projects"])) {
            if projects.iter().any(|project| project == Path::new(folder)) {
                rules.extend(switches(file, &["projects", folder, key], key));
            }
        }
    }
    rules
}

/// `mcp__db` stands for all the tools of `db`. What follows in brackets narrows a rule.
fn pattern(rule: &str) -> String {
    let name = rule.split('(').next().unwrap_or(rule);
    let is_server = name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"));
    if is_server { format!("{name}__*") } else { name.into() }
}
