//! Gemini CLI. Its restrictions are lists in its settings, a file of switches, and policies.

use midwire_protocol::clients::table::GEMINI_CLI;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{OTHER, URL};
use crate::catalog::PathSpec::{self, First, Home, Machine, On, Variable};
use crate::catalog::System::{MacOs, Windows};
use crate::catalog::hooks::{HookFile, HookFormat, HookSwitch, Off};
use crate::catalog::restrictions::{RestrictionFiles, hooks, items, members, switches, texts};
use crate::catalog::rule::{Rule, RuleEffect, Target};
use crate::catalog::{Client, Http, Quirk, Shape};
use crate::paths::below;
use crate::syntax::Syntax;
use crate::syntax::settings_file::Settings;

pub(super) const CLIENT: Client = Client {
    restart: "Exit Gemini CLI and start it again. It starts servers in trusted folders only.",
    global: &[First(&[
        Variable("GEMINI_CLI_HOME", ".gemini/settings.json"),
        Home(".gemini/settings.json"),
    ])],
    project: &[".gemini/settings.json"],
    syntax: Syntax::JsonWithComments,
    quirks: &[
        Quirk::NoShell,
        Quirk::ReadsCwd,
        Quirk::ExpandsEverywhere,
        Quirk::GeminiSandbox,
        Quirk::StartsInProject,
    ],
    shape: Shape { off: None, http: Http { urls: &["httpUrl", "url"], ..URL }, ..Shape::USUAL },
    restrictions: Some(&RESTRICTIONS),
    ..OTHER.of(&GEMINI_CLI)
};

pub(crate) const GEMINI_SYSTEM_DEFAULTS: PathSpec = First(&[
    Variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", ""),
    On(Windows, &Variable("ProgramData", "gemini-cli/system-defaults.json")),
    On(MacOs, &Machine("Library/Application Support/GeminiCli/system-defaults.json")),
    Machine("etc/gemini-cli/system-defaults.json"),
]);
pub(crate) const GEMINI_USER_SETTINGS: PathSpec =
    First(&[Variable("GEMINI_CLI_HOME", ".gemini/settings.json"), Home(".gemini/settings.json")]);
pub(crate) const GEMINI_SYSTEM_SETTINGS: PathSpec = First(&[
    Variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH", ""),
    On(Windows, &Variable("ProgramData", "gemini-cli/settings.json")),
    On(MacOs, &Machine("Library/Application Support/GeminiCli/settings.json")),
    Machine("etc/gemini-cli/settings.json"),
]);

/// The manifests of its extensions.
pub(crate) const GEMINI_EXTENSIONS: PathSpec = First(&[
    Variable("GEMINI_CLI_HOME", ".gemini/extensions/*/gemini-extension.json"),
    Home(".gemini/extensions/*/gemini-extension.json"),
]);

const SWITCHES_FILE: &str = "mcp-server-enablement.json";

/// Built-in tools that users often exclude, and whose names a server is unlikely to have too.
const BUILT_IN: [&str; 4] = ["run_shell_command", "ShellTool", "google_web_search", "save_memory"];

macro_rules! in_user_folder {
    ($path:literal) => {
        First(&[
            Variable("GEMINI_CLI_HOME", concat!(".gemini/", $path)),
            Home(concat!(".gemini/", $path)),
        ])
    };
}

const ALL_SETTINGS: &[PathSpec] = &[GEMINI_USER_SETTINGS, GEMINI_SYSTEM_SETTINGS];

pub(super) const HOOKS: HookFile = HookFile {
    client: &CLIENT,
    path: GEMINI_USER_SETTINGS,
    folder: in_user_folder!(""),
    transcripts: in_user_folder!("tmp/*/chats/*.jsonl"),
    format: HookFormat::Gemini,
    events: &[("BeforeTool", "before"), ("AfterTool", "after"), ("AfterAgent", "stop")],
    next_step: "Exit Gemini CLI and start it again. It runs hooks in trusted folders only.",
    switches: &[
        HookSwitch {
            files: ALL_SETTINGS,
            keys: &["hooksConfig", "enabled"],
            off: Off::When(false),
        },
        HookSwitch {
            files: ALL_SETTINGS,
            keys: &["hooksConfig", "disabled"],
            off: Off::WhenListed,
        },
    ],
};

const RESTRICTIONS: RestrictionFiles = RestrictionFiles {
    prefix: |server| format!("mcp_{server}_"),
    global: &[&[
        GEMINI_SYSTEM_DEFAULTS,
        GEMINI_SYSTEM_SETTINGS,
        in_user_folder!("mcp-server-enablement.json"),
        in_user_folder!("policies/*.toml"),
        in_user_folder!("extensions/*/policies/*.toml"),
        First(&[
            On(Windows, &Variable("ProgramData", "gemini-cli/policies/*.toml")),
            On(MacOs, &Machine("Library/Application Support/GeminiCli/policies/*.toml")),
            Machine("etc/gemini-cli/policies/*.toml"),
        ]),
    ]],
    project: &[".gemini/policies/*.toml"],
    named_files: policy_files,
    project_lists: &[
        (in_user_folder!("trustedFolders.json"), &[]),
        (in_user_folder!("projects.json"), &["projects"]),
    ],
    rules,
    ..RestrictionFiles::USUAL
};

fn rules(file: &Settings, _: &[PathBuf]) -> Vec<Rule> {
    if file.path.ends_with(SWITCHES_FILE) {
        let off = members(file.get(&[])).filter(|(_, state)| state["enabled"] == false);
        return off.map(|(server, _)| Rule::switch("enabled", server)).collect();
    }
    let mut rules = switches(file, &["mcp", "excluded"], "mcp.excluded");
    if file.get(&["mcp", "allowed"]).is_some() {
        let target = Target::UnlistedServers;
        rules.push(Rule { effect: RuleEffect::Deny, target, setting: "mcp.allowed" });
    }
    for tool in texts(file.get(&["tools", "exclude"])) {
        // Here a tool may also be named without its server.
        let is_bare = !tool.starts_with("mcp_") && !tool.contains('(') && !BUILT_IN.contains(&tool);
        let pattern = if is_bare { &format!("mcp_*_{tool}") } else { tool };
        rules.push(Rule::tools("tools.exclude", RuleEffect::Deny, pattern));
    }
    let confirmed = texts(file.get(&["tools", "confirmationRequired"]));
    rules.extend(
        confirmed.map(|tool| Rule::tools("tools.confirmationRequired", RuleEffect::Ask, tool)),
    );
    rules.extend(items(file.get(&["rule"])).flat_map(policy));
    rules.extend(hooks(file, "BeforeTool"));
    rules
}

fn policy(rule: &Value) -> Vec<Rule> {
    let effect = match rule["decision"].as_str() {
        Some("allow") => return Vec::new(),
        Some("ask_user") => RuleEffect::Ask,
        _ => RuleEffect::Deny,
    };
    let server = rule["mcpName"].as_str();
    let mut tools: Vec<_> = texts(rule.get("toolName")).collect();
    if tools.is_empty() && (server.is_some() || rule.get("toolAnnotations").is_some()) {
        tools.push("*");
    }
    // A rule for any tool goes by arguments or annotations, and the gateway changes neither.
    let has_condition =
        ["argsPattern", "toolAnnotations"].iter().any(|key| rule.get(key).is_some());
    let effect = if has_condition { RuleEffect::Ask } else { effect };
    let named = |tool: &str| match server {
        Some(server) if !tool.starts_with("mcp_") => format!("mcp_{server}_{tool}"),
        _ => tool.into(),
    };
    tools.into_iter().map(|tool| Rule::tools("rule", effect, &named(tool))).collect()
}

fn policy_files(file: &Settings, user_home: &Path) -> Vec<PathBuf> {
    let lists = ["policyPaths", "adminPolicyPaths"].map(|key| file.get(&[key]));
    let files = lists.into_iter().flat_map(texts).flat_map(|path| {
        // A relative path is read from the project, whose settings are in its `.gemini` folder.
        let project = file.path.ancestors().nth(2).unwrap_or(user_home);
        let path = path.strip_prefix("~/").map_or(project.join(path), |rest| user_home.join(rest));
        if path.is_dir() { below(&path, "*.toml") } else { vec![path] }
    });
    files.collect()
}
