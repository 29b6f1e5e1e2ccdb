//! Zed.

use midwire_protocol::clients::table::ZED;

use std::path::PathBuf;

use super::{NOT_ENABLED, OTHER, URL};
use crate::catalog::PathSpec::{Config, First, Home, On, Variable};
use crate::catalog::System::{Linux, Windows};
use crate::catalog::restrictions::{RestrictionFiles, members};
use crate::catalog::rule::{Rule, RuleEffect};
use crate::catalog::{ArgsAre, Client, Quirk, Shape};
use crate::syntax::settings_file::Settings;

pub(super) const CLIENT: Client = Client {
    restart: "Zed restarts a changed server by itself. If it does not, restart Zed.",
    global: &[First(&[
        On(Windows, &Config("Zed/settings.json")),
        On(Linux, &Variable("FLATPAK_XDG_CONFIG_HOME", "zed/settings.json")),
        On(Linux, &Config("zed/settings.json")),
        Home(".config/zed/settings.json"),
    ])],
    project: &[".zed/settings.json"],
    tables: &[&["context_servers"]],
    shape: Shape {
        args: ArgsAre::Required,
        nested: Some(("command", "path")),
        off: NOT_ENABLED,
        http: URL,
        ..Shape::USUAL
    },
    quirks: &[Quirk::ExtensionEntries, Quirk::RunsRemotely, Quirk::StartsInProject],
    restrictions: Some(&RESTRICTIONS),
    ..OTHER.of(&ZED)
};

const RESTRICTIONS: RestrictionFiles = RestrictionFiles {
    prefix: |server| format!("mcp:{server}:"),
    rules,
    ..RestrictionFiles::USUAL
};

fn rules(file: &Settings, _: &[PathBuf]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (tool, permission) in members(file.get(&["agent", "tool_permissions", "tools"])) {
        let effect = match permission["default"].as_str() {
            Some("deny") => RuleEffect::Deny,
            Some("confirm") => RuleEffect::Ask,
            _ => continue,
        };
        rules.push(Rule::tools("agent.tool_permissions", effect, tool));
    }
    for (_, profile) in members(file.get(&["agent", "profiles"])) {
        for (server, preset) in members(profile.get("context_servers")) {
            let off = members(preset.get("tools")).filter(|(_, is_on)| **is_on == false);
            rules.extend(off.map(|(tool, _)| {
                Rule::tools("agent.profiles", RuleEffect::Deny, &format!("mcp:{server}:{tool}"))
            }));
        }
    }
    rules
}
