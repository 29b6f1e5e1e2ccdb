//! OpenCode. Its restrictions are `permission` and the older `tools`, for all agents and for each.

use midwire_protocol::clients::table::OPENCODE;

use std::path::PathBuf;

use serde_json::Value;

use super::{LOCAL, NOT_ENABLED, ONLY_HOOKS, OTHER, typed};
use crate::catalog::PathSpec::{First, Home, Machine, On, Variable};
use crate::catalog::System::{MacOs, Windows};
use crate::catalog::hooks::{HookFile, HookFormat};
use crate::catalog::restrictions::{RestrictionFiles, members};
use crate::catalog::rule::{Rule, RuleEffect};
use crate::catalog::{ArgsAre, Client, Quirk, Shape, Variables};
use crate::syntax::settings_file::Settings;

pub(super) const CLIENT: Client = Client {
    restart: "Exit OpenCode and start it again.",
    global: &[
        First(&[
            Variable("XDG_CONFIG_HOME", "opencode/opencode.json"),
            Home(".config/opencode/opencode.json"),
        ]),
        First(&[
            Variable("XDG_CONFIG_HOME", "opencode/opencode.jsonc"),
            Home(".config/opencode/opencode.jsonc"),
        ]),
        // These are merged with the two above.
        Variable("OPENCODE_CONFIG", ""),
        Variable("OPENCODE_CONFIG_DIR", "opencode.json"),
        Variable("OPENCODE_CONFIG_DIR", "opencode.jsonc"),
    ],
    project: &[
        "opencode.json",
        "opencode.jsonc",
        ".opencode/opencode.json",
        ".opencode/opencode.jsonc",
    ],
    tables: &[&["mcp"]],
    shape: Shape {
        args: ArgsAre::InCommand,
        env: "environment",
        preset: &[LOCAL],
        off: NOT_ENABLED,
        http: typed("remote"),
        ..Shape::USUAL
    },
    variables: Variables::Curly,
    quirks: &[Quirk::NoShell, Quirk::StartsInProject],
    restrictions: Some(&RESTRICTIONS),
    ..OTHER.of(&OPENCODE)
};

/// It also loads the plugins in `OPENCODE_CONFIG_DIR`, but these always.
pub(super) const HOOKS: HookFile = HookFile {
    client: &Client { blank: "", ..ONLY_HOOKS.of(&OPENCODE) },
    path: First(&[
        Variable("XDG_CONFIG_HOME", "opencode/plugins/midwire.js"),
        Home(".config/opencode/plugins/midwire.js"),
    ]),
    folder: First(&[Variable("XDG_CONFIG_HOME", "opencode"), Home(".config/opencode")]),
    transcripts: First(&[
        Variable("XDG_DATA_HOME", "opencode/log/*.log"),
        Home(".local/share/opencode/log/*.log"),
    ]),
    format: HookFormat::Module,
    events: &[],
    next_step: CLIENT.restart,
    switches: &[],
};

const RESTRICTIONS: RestrictionFiles = RestrictionFiles {
    prefix: |server| format!("{server}_"),
    global: &[&[
        First(&[
            Variable("XDG_CONFIG_HOME", "opencode/config.json"),
            Home(".config/opencode/config.json"),
        ]),
        First(&[
            Variable("XDG_CONFIG_HOME", "opencode/agent*/*.md"),
            Home(".config/opencode/agent*/*.md"),
        ]),
        Variable("OPENCODE_CONFIG_DIR", "agent*/*.md"),
        First(&[
            On(Windows, &Variable("ProgramData", "opencode/opencode.json*")),
            On(MacOs, &Machine("Library/Application Support/opencode/opencode.json*")),
            Machine("etc/opencode/opencode.json*"),
        ]),
    ]],
    project: &[".opencode/agent*/*.md"],
    rules,
    ..RestrictionFiles::USUAL
};

fn rules(file: &Settings, _: &[PathBuf]) -> Vec<Rule> {
    let agents = ["agent", "mode"].into_iter().flat_map(|key| members(file.get(&[key])));
    let mut rules = Vec::new();
    for scope in file.get(&[]).into_iter().chain(agents.map(|(_, agent)| agent)) {
        let permission = &scope["permission"];
        let for_all = permission.is_string().then_some(("*", permission));
        let named = members(Some(permission)).map(|(tools, action)| (tools.as_str(), action));
        rules.extend(
            named.chain(for_all).filter_map(|(tools, action)| {
                Some(Rule::tools("permission", effect(action)?, tools))
            }),
        );
        let off = members(scope.get("tools")).filter(|(_, is_on)| **is_on == false);
        rules.extend(off.map(|(tools, _)| Rule::tools("tools", RuleEffect::Deny, tools)));
    }
    rules
}

/// The strictest that an action, or a table of them, can have.
fn effect(action: &Value) -> Option<RuleEffect> {
    match action.as_str() {
        Some("allow") => None,
        Some("ask") => Some(RuleEffect::Ask),
        Some(_) => Some(RuleEffect::Deny),
        None => members(Some(action)).filter_map(|(_, inner)| effect(inner)).max(),
    }
}
