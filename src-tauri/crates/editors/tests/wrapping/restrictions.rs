//! No move into the gateway or out of it lets an agent do what its editor forbade.

use std::path::PathBuf;

use midwire_editors::{
    EntryAction, EntryChange, Error, Movability, ToolRules, entries, gateway_use,
};
use serde_json::json;

use crate::gateway::{ALL, all_by_name, change, names};
use crate::user::{User, read};

const CLAUDE: &str = ".claude.json";
const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";
const COPILOT: &str = ".copilot/mcp-config.json";
const CURSOR: &str = ".cursor/mcp.json";
const GEMINI: &str = ".gemini/settings.json";
const GOOSE: &str = ".config/goose/config.yaml";
const OPENCODE: &str = ".config/opencode/opencode.json";
const ZED: &str = ".config/zed/settings.json";

/// A config with the servers `db` and `docs`, of a user who works in the folder `app`.
fn user_of(config: &str) -> (User, PathBuf) {
    let mut user = User::new();
    user.roots.projects.push(user.path("app/src"));
    let both = |entry: serde_json::Value| json!({"db": entry, "docs": entry});
    let text = match config {
        CODEX => "[mcp_servers.db]\ncommand = 'x'\n[mcp_servers.docs]\ncommand = 'x'\n".into(),
        GOOSE => "extensions:\n  db:\n    cmd: x\n  docs:\n    cmd: x\n".into(),
        OPENCODE => json!({"mcp": both(json!({"type": "local", "command": ["x"]}))}).to_string(),
        ZED => json!({"context_servers": both(json!({"command": "x"}))}).to_string(),
        _ => json!({"mcpServers": both(json!({"command": "x"}))}).to_string(),
    };
    let path = user.write(config, text);
    (user, path)
}

/// The servers that stay even when they are named. Each reason has to name `file`.
fn staying(config: &str, file: &str, text: impl AsRef<[u8]>) -> Vec<String> {
    let (user, path) = user_of(config);
    let file = user.write(file, text);
    let plan = change(&user, &path, all_by_name(&user, &path));
    for skipped in &plan.skipped {
        let name = file.file_name().unwrap().to_str().unwrap();
        assert!(skipped.reason.contains(name), "{}", skipped.reason);
        assert!(names(&user, &path).contains(&skipped.name));
    }
    plan.skipped.into_iter().map(|skipped| skipped.name).collect()
}

#[test]
fn a_server_that_its_editor_restricts_by_name_stays_and_the_other_moves() {
    let hook = |matcher: &str| json!({"hooks": {"PreToolUse": [{"matcher": matcher}]}}).to_string();
    let policy = |fields: &str| format!("[[rule]]\n{fields}\npriority = 1\n");
    let cases: &[(&str, &str, &str)] = &[
        (CLAUDE, CLAUDE_SETTINGS, r#"{"permissions": {"deny": ["mcp__db__wipe"]}}"#),
        (CLAUDE, CLAUDE_SETTINGS, r#"{"permissions": {"ask": ["mcp__db"]}}"#),
        (
            CLAUDE,
            CLAUDE_SETTINGS,
            "\u{feff}{\r\n\t// é\r\n\"permissions\":{\"ask\":[\"mcp__db*\"]}}",
        ),
        (CLAUDE, CLAUDE_SETTINGS, r#"{"permissions": {"deny": ["mcp__db__wipe" "x"]"#),
        (CLAUDE, CLAUDE_SETTINGS, &hook("^(Bash|mcp__db__.*)$")),
        (CLAUDE, "app/.claude/settings.local.json", r#"{"permissions": {"deny": ["mcp__db__*"]}}"#),
        (CLAUDE, "app/.mcp.json", r#"{"mcpServers": {"db": {"command": "x", "args": ["-r"]}}}"#),
        (
            CLAUDE,
            ".claude/agents/reader.md",
            "---\r\ndescription: Use when: asked\r\ndisallowedTools: Write, mcp__db__wipe\r\n---\r\nHi",
        ),
        (CODEX, "app/.codex/config.toml", "[mcp_servers.db]\nenabled = false\n"),
        (CODEX, ".codex/hooks.json", &hook("mcp__db__wipe")),
        (COPILOT, ".copilot/settings.json", r#"{"disabledMcpServers": ["db"]}"#),
        (CURSOR, "app/.cursor/cli.json", r#"{"permissions": {"deny": ["Mcp(db:wipe)"]}}"#),
        (GEMINI, ".gemini/mcp-server-enablement.json", r#"{"DB": {"enabled": false}}"#),
        (GEMINI, ".gemini/policies/a.toml", &policy("mcpName = 'db'\ndecision = 'ask_user'")),
        (GEMINI, ".gemini/policies/a.toml", &policy("toolName = ['mcp_db_a']\ndecision = 'deny'")),
        (GEMINI, "app/.gemini/settings.json", r#"{"mcp": {"excluded": ["db"]}}"#),
        (GEMINI, "app/.gemini/settings.json", r#"{"tools": {"exclude": ["mcp_db_wipe"]}}"#),
        (GOOSE, ".config/goose/permission.yaml", "user:\n  never_allow:\n  - db__wipe\n"),
        (OPENCODE, "app/opencode.jsonc", r#"{"permission": {"db_wipe": "deny"}}"#),
        (OPENCODE, "app/opencode.json", r#"{"agent": {"plan": {"tools": {"db*": false}}}}"#),
        (OPENCODE, "app/opencode.json", r#"{"mcp": {"db": {"enabled": false}}}"#),
        (OPENCODE, ".config/opencode/agents/a.md", "---\npermission:\n  db_wipe: ask\n---\n"),
        (
            ZED,
            "app/.zed/settings.json",
            r#"{"agent": {"tool_permissions": {"tools": {"mcp:db:wipe": {"default": "deny"}}}}}"#,
        ),
    ];
    for (config, file, text) in cases {
        assert_eq!(staying(config, file, text), ["db"], "{file}: {text}");
    }
}

#[test]
fn no_way_of_saving_a_file_hides_its_restriction() {
    let permissions = "{\n  // Mine\n  \"permissions\": {\"deny\": [\"mcp__db__wipe\"]}\n}\n";
    let agent = "---\ndescription: Reads\n\"disallowedTools\": mcp__db__wipe\n---\nHi\n";
    for (config, file, text) in [
        (CLAUDE, CLAUDE_SETTINGS, permissions),
        (CLAUDE, ".claude/agents/reader.md", agent),
        (CODEX, "app/.codex/config.toml", "# Mine\n[mcp_servers.db]\n  enabled = false\n"),
        (GEMINI, ".gemini/mcp-server-enablement.json", "{\n  \"DB\": {\"enabled\": false}\n}"),
        (GOOSE, ".config/goose/permission.yaml", "# Mine\nuser:\n  never_allow:\n  - db__wipe\n"),
    ] {
        let with_bom = format!("\u{feff}{text}");
        for (form, bytes) in [
            ("clean", text.into()),
            ("BOM", with_bom.clone().into_bytes()),
            ("UTF-16", with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("CR", text.replace('\n', "\r").into_bytes()),
            ("tabs", text.replace("  ", "\t").into_bytes()),
            ("blank first line", format!("\n{text}").into_bytes()),
        ] {
            assert_eq!(staying(config, file, bytes), ["db"], "{file}: {form}");
        }
    }
}

#[test]
fn a_restriction_behind_a_yaml_alias_is_not_missed() {
    let text = "risky: &risky [db__wipe]\nuser:\n  never_allow: *risky\n";
    assert!(staying(GOOSE, ".config/goose/permission.yaml", text).contains(&"db".into()));
}

#[test]
fn a_rule_that_may_name_a_tool_of_any_server_keeps_them_all() {
    for (config, file, text) in [
        (CLAUDE, CLAUDE_SETTINGS, r#"{"permissions": {"deny": ["mcp__*__wipe"]}}"#),
        (CLAUDE, CLAUDE_SETTINGS, r#"{"disabledMcpjsonServers": ["midwire"]}"#),
        (GEMINI, "app/.gemini/settings.json", r#"{"tools": {"exclude": ["wipe"]}}"#),
        (GEMINI, "app/.gemini/settings.json", r#"{"mcp": {"allowed": ["docs"]}}"#),
        (OPENCODE, "app/opencode.json", r#"{"permission": {"*": "deny", "db_*": "allow"}}"#),
    ] {
        assert_eq!(staying(config, file, text), ["db", "docs"], "{file}: {text}");
    }
}

#[test]
fn rules_for_other_tools_and_rules_that_go_on_applying_keep_no_server() {
    for (config, file, text) in [
        (
            CLAUDE,
            CLAUDE_SETTINGS,
            r#"{"permissions": {"deny": ["Bash(rm *)", "mcp__dbx", "mcp__d__a"], "ask": ["mcp__*"],
                "allow": ["mcp__db"]},
                "hooks": {"PreToolUse": [{"matcher": "(Edit|Write)"}, {"matcher": "mcp__.*"}]}}"#,
        ),
        (CLAUDE, "other/.claude/settings.json", r#"{"permissions": {"deny": ["mcp__db"]}}"#),
        (GEMINI, ".gemini/mcp-server-enablement.json", r#"{"db": {"enabled": true}}"#),
        (GEMINI, ".gemini/policies/a.toml", "[[rule]]\nmcpName = '*'\ndecision = 'ask_user'\n"),
        (GEMINI, ".gemini/policies/a.toml", "[[rule]]\nmcpName = 'db'\ndecision = 'allow'\n"),
        (
            OPENCODE,
            "app/opencode.json",
            r#"{"permission": {"*": "ask", "bash": {"rm *": "deny"}}}"#,
        ),
    ] {
        assert_eq!(staying(config, file, text), [""; 0], "{file}: {text}");
    }
}

#[test]
fn claude_codes_own_list_of_projects_leads_to_their_switches_and_rules() {
    let user = User::new();
    let servers = json!({"a": {"command": "x"}, "b": {"command": "x"}, "c": {"command": "x"}});
    let (one, two) = (user.path("one"), user.path("two"));
    let projects =
        json!({one.to_str().unwrap(): {"disabledMcpServers": ["a"]}, two.to_str().unwrap(): {}});
    let path = user.write(CLAUDE, json!({"mcpServers": servers, "projects": projects}).to_string());
    user.write("two/.claude/settings.json", r#"{"permissions": {"deny": ["mcp__b__wipe"]}}"#);
    assert_eq!(change(&user, &path, ALL).file.servers, ["c"]);

    // Neither bears on a third project's own servers.
    let servers = json!({"mcpServers": {"c": {"command": "y"}}});
    let path = user.write("three/.mcp.json", servers.to_string());
    assert_eq!(change(&user, &path, ALL).file.servers, ["c"]);
    assert_eq!(names(&user, &path), ["midwire-2"], "it would hide the global gateway");
    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), servers.to_string());
}

#[test]
fn where_restrictions_are_out_of_reach_only_named_servers_move() {
    for config in [CURSOR, COPILOT, ".config/Claude/claude_desktop_config.json"] {
        let (user, path) = user_of(config);
        let original = read(&path);
        let candidates =
            gateway_use::list(&user.wrapping(), std::slice::from_ref(&path)).remove(0).candidates;
        assert!(matches!(candidates[0].movability, Movability::ByName { .. }));
        assert_eq!(change(&user, &path, ALL).skipped.len(), 2);
        assert_eq!(read(&path), original);
        change(&user, &path, EntryAction::Register { servers: Some(vec!["docs".into()]) });
        assert_eq!(names(&user, &path), ["db", "midwire"]);
    }
}

#[test]
fn servers_do_not_leave_a_gateway_that_is_restricted() {
    let refusal = |user: &User, path: &PathBuf| {
        let change =
            EntryChange { path: path.clone(), client: None, action: EntryAction::Unregister };
        entries::plan(&user.wrapping(), &change).err().as_ref().map(Error::to_string)
    };
    let (user, path) = user_of(CLAUDE);
    change(&user, &path, ALL);
    let deny = |rules: &[&str]| {
        user.write(CLAUDE_SETTINGS, json!({"permissions": {"deny": rules}}).to_string());
        refusal(&user, &path)
    };
    assert!(deny(&["mcp__midwire__db__wipe"]).unwrap().contains("\"db\""));
    assert!(deny(&["mcp__midwire", "mcp__db"]).unwrap().contains("\"docs\""));
    assert_eq!(deny(&["mcp__midwire__db__wipe", "mcp__db__wipe"]), None);
    assert_eq!(deny(&["mcp__midwire__midwire_status", "mcp__*"]), None);
    user.write(CLAUDE_SETTINGS, r#"{"permissions": {"deny": ["mcp__midwire__db__wipe"]"#);
    assert!(refusal(&user, &path).unwrap().contains("cannot be read"));

    let (user, path) = user_of(CODEX);
    change(&user, &path, ALL);
    user.write(CODEX, read(&path) + "disabled_tools = ['db__wipe']\n");
    assert!(refusal(&user, &path).unwrap().contains("disabled_tools"));
}

#[test]
fn a_rule_names_the_tools_that_it_tells_apart_from_the_others() {
    let claude = |rule| json!({"permissions": {"ask": [rule]}}).to_string();
    let policy = "[[rule]]\nmcpName = 'db'\ntoolName = 'drop.all'\ndecision = 'deny'";
    let entry = "[mcp_servers.db]\ncommand = 'x'\ndisabled_tools = ['drop.all']";
    for (client, config, file, text, named) in [
        ("claude-code", CLAUDE, CLAUDE_SETTINGS, claude("mcp__db__drop_all"), [true, false]),
        ("claude-code", CLAUDE, "app/.claude/settings.json", claude("mcp__db__re*"), [false, true]),
        ("claude-code", CLAUDE, CLAUDE_SETTINGS, claude("mcp__db"), [false, false]),
        ("claude-code", CLAUDE, CLAUDE_SETTINGS, claude("mcp__docs__read"), [false, false]),
        ("claude-code", CLAUDE, CLAUDE_SETTINGS, "{broken: mcp__db__".into(), [true, true]),
        ("gemini-cli", GEMINI, ".gemini/policies/a.toml", policy.into(), [true, false]),
        ("codex", CODEX, CODEX, entry.into(), [true, false]),
        ("copilot-cli", COPILOT, ".copilot/settings.json", "{}".into(), [false, false]),
    ] {
        let (user, _) = user_of(config);
        user.write(file, &text);
        let rules = ToolRules::read(&user.roots, client, "db");
        assert_eq!(["drop.all", "read"].map(|tool| rules.name(tool)), named, "{text}");
    }
}
