//! Cursor.

use midwire_protocol::clients::table::CURSOR;

use super::OTHER;
use crate::catalog::PathSpec::{Config, Home, Variable};
use crate::catalog::restrictions::{RestrictionFiles, texts};
use crate::catalog::rule::{Rule, RuleEffect};
use crate::catalog::{Client, Quirk, Shape, Variables};

pub(super) const CLIENT: Client = Client {
    restart: "Restart Cursor, or switch each changed server off and on in its MCP settings.",
    global: &[Home(".cursor/mcp.json")],
    project: &[".cursor/mcp.json"],
    variables: Variables::Prefixed,
    shape: Shape { off: None, ..Shape::USUAL },
    quirks: &[Quirk::SplitsCommand],
    restrictions: Some(&RESTRICTIONS),
    ..OTHER.of(&CURSOR)
};

const RESTRICTIONS: RestrictionFiles = RestrictionFiles {
    // The app keeps its switches in a database. Only the command line's rules are in files.
    keeps_all_in_files: false,
    prefix: |server| format!("Mcp({server}:"),
    global: &[&[
        Variable("CURSOR_CONFIG_DIR", "cli-config.json"),
        Config("cursor/cli-config.json"),
        Home(".cursor/cli-config.json"),
    ]],
    project: &[".cursor/cli.json"],
    rules: |file, _| {
        let rule = |text: &str| {
            Rule::tools("permissions.deny", RuleEffect::Deny, text.trim_end_matches(')'))
        };
        texts(file.get(&["permissions", "deny"])).map(rule).collect()
    },
    ..RestrictionFiles::USUAL
};
