//! Moving servers behind the gateway and back, and the other changes to whole entries.

use std::fs;
use std::path::Path;

use midwire_editors::{
    EntryAction, EntryChange, EntryPlan, Logging, RecordDepth, WrapAction, entries,
    install_gateway_file, removal,
};
use serde_json::{Value, json};

use crate::user::{ONE_SERVER, User, read};

const CURSOR: &str = ".cursor/mcp.json";
pub const ALL: EntryAction = EntryAction::Register { servers: None };
const TWO: &str = "\u{feff}{\r\n\t\"mcpServers\": {\r\n\t\t// é\r\n\t\t\"git\": {\"command\": \"uvx\", \"env\": {\"TOKEN\": \"hunter2\"}}, // mine\r\n\t\t\"db\": {\"command\": \"db\"}\r\n\t}\r\n}";

pub fn change(user: &User, path: &Path, action: EntryAction) -> EntryPlan {
    let change = EntryChange { path: path.into(), client: None, action };
    let plan = entries::plan(&user.wrapping(), &change).unwrap();
    entries::apply(&user.wrapping(), &change, &plan.file.token).unwrap()
}

/// Names each server, so that those move too whose editor hides its switches.
pub fn all_by_name(user: &User, path: &Path) -> EntryAction {
    EntryAction::Register { servers: Some(names(user, path)) }
}

pub fn names(user: &User, path: &Path) -> Vec<String> {
    user.inspect(path).servers.into_iter().map(|server| server.name).collect()
}

#[test]
fn moves_in_any_order_and_layout_are_undone_to_the_same_bytes() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..20 {
        let user = User::new();
        let mut gap =
            || random.choice(["", " ", "\n  ", "\r\n\t", " /* , */ ", " // }\n"]).unwrap();
        let entries = ["a", "b", "c"]
            .map(|name| format!("{}\"{name}\":{}{{\"command\": \"x\"}}{}", gap(), gap(), gap()));
        let original = format!("{{\"mcpServers\":{{{}}}}}", entries.join(","));
        let path = user.write(CURSOR, &original);
        let first = random.choice(["a", "b", "c"]).unwrap().to_owned();
        change(&user, &path, EntryAction::Register { servers: Some(vec![first]) });
        let file = change(&user, &path, all_by_name(&user, &path)).gateway_file.unwrap();
        assert_eq!(names(&user, &path), ["midwire"], "{original}");
        change(&user, &path, EntryAction::Unregister);
        assert_eq!((read(&path), file.exists()), (original, false));
    }
}

#[test]
fn a_wrapped_server_moves_with_its_logging_and_no_value_is_shown() {
    let user = User::new();
    let path = user.write(CURSOR, TWO);
    let wrapped = user.wrap(&path);
    let plan = change(&user, &path, all_by_name(&user, &path));
    assert!(!format!("{plan:?}").contains("hunter2"));
    assert!(plan.file.notices.iter().any(|it| it.message.contains("approvals")));
    let file = plan.gateway_file.unwrap();
    assert!(read(&file).contains("hunter2") && read(&file).contains(r#""record": "full""#));
    assert!(!read(&file).contains("--client"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    assert_eq!(user.plan(WrapAction::Wrap, &path).files, []);

    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), wrapped);
    assert_eq!(user.unwrap(&path), TWO);
}

#[test]
fn edits_to_either_file_outlive_the_undo_with_or_without_the_ledger() {
    for has_ledger in [true, false] {
        let user = User::new();
        let path = user.write(CURSOR, TWO);
        let file = change(&user, &path, all_by_name(&user, &path)).gateway_file.unwrap();
        let added = read(&path).replace("\"midwire\":", r#""new": {"command": "n"}, "midwire":"#);
        fs::write(&path, added).unwrap();
        fs::write(&file, read(&file).replace("hunter2", "rotated")).unwrap();
        if !has_ledger {
            user.lose_ledger();
        }
        change(&user, &path, EntryAction::Unregister);
        let mut names = names(&user, &path);
        names.sort();
        assert_eq!(names, ["db", "git", "new"]);
        assert!(read(&path).contains("rotated") && read(&path).contains("// mine"));
    }
}

#[test]
fn what_only_the_gateway_file_can_say_is_set_aside_by_unregister_and_by_removal() {
    let db = r#""name": "db","#;
    let list = r#""upstream_servers": ["#;
    for (anchor, edit) in [
        (db, ""),
        (db, r#""tool_timeout_sec": 7,"#),
        (db, "/* The old token was t0. */"),
        (r#""version": 1,"#, r#""upstream_connection": {"connect_timeout_ms": 7},"#),
        (list, r#"{"command": "nameless"},"#),
        (list, r#"{"name": "db", "command": "db"},"#),
    ] {
        for is_removal in [false, true] {
            let user = User::new();
            let path = user.write(CURSOR, TWO);
            let file = change(&user, &path, all_by_name(&user, &path)).gateway_file.unwrap();
            fs::write(&file, read(&file).replace(anchor, &format!("{anchor}{edit}"))).unwrap();
            if is_removal {
                let mut removals = removal::plan(&user.wrapping(), std::slice::from_ref(&path));
                removal::apply(&user.wrapping(), &mut removals).unwrap();
            } else {
                change(&user, &path, EntryAction::Unregister);
            }
            assert_eq!(read(&path), TWO);
            let saved = fs::read_to_string(user.path(".cursor/mcp.json.midwire/set-aside.txt"));
            let has_edit = saved.ok().map(|text| text.contains(edit));
            assert_eq!(has_edit, (!edit.is_empty()).then_some(true), "{edit}");
        }
    }
}

#[test]
fn entries_that_rely_on_the_editor_stay_with_a_reason() {
    let cases = [
        (json!({"command": "x", "args": ["$HOME"]}), "variable"),
        (json!({"command": "x", "envFile": ".env"}), "envFile"),
        (json!({"command": "x", "includeTools": []}), "includeTools"),
        (json!({"command": "x", "cwd": "sub"}), "relative"),
        (json!({"url": "https://a.invalid", "headers": {"Key": "$KEY"}}), "variable"),
        (json!({"url": "https://a.invalid", "oauth": {"clientId": "a"}}), "oauth"),
        (json!({"command": "x"}), "mcp.excluded"),
    ];
    for (entry, reason) in cases {
        let user = User::new();
        let original = json!({"mcp": {"excluded": if reason == "mcp.excluded" { ["a"] } else { ["z"] }}, "mcpServers": {"a": entry}});
        let path = user.write(".gemini/settings.json", original.to_string());
        let plan = change(&user, &path, ALL);
        assert!(plan.skipped[0].reason.contains(reason), "{plan:?}");
        assert_eq!(read(&path), original.to_string());
    }
}

#[test]
fn a_missing_config_is_made_in_its_clients_shape_and_removed_again() {
    let user = User::new();
    let path = user.path("project/.vscode/mcp.json");
    change(&user, &path, ALL);
    let config: Value = serde_json::from_str(&read(&path)).unwrap();
    assert_eq!(config["servers"]["midwire"]["type"], "stdio");
    change(&user, &path, EntryAction::Unregister);
    assert!(!path.exists());

    let add = EntryAction::Add { name: "docs".into(), command: "d".into(), args: vec![] };
    change(&user, &path, add);
    assert_eq!(names(&user, &path), ["docs"]);
}

#[test]
fn private_logging_is_read_back_and_unwraps_to_the_same_bytes() {
    let user = User::new();
    let path = user.write(CURSOR, ONE_SERVER);
    let wrapped = user.wrap(&path);
    let set = |logging| {
        change(&user, &path, EntryAction::SetLogging { server: "git".into(), logging });
        assert_eq!(user.inspect(&path).servers[0].logging, Some(logging));
    };
    let private = Logging { record: RecordDepth::Calls, redact_parameters: true };
    set(private);
    set(Logging::default());
    assert_eq!(read(&path), wrapped);
    set(private);
    assert_eq!(user.unwrap(&path), ONE_SERVER);
}

#[test]
fn a_version_1_gateway_file_is_never_overwritten_and_is_edited_in_place() {
    let user = User::new();
    let frozen = include_str!("fixtures/gateway-v1.json");
    let path = user.write(".midwire/gateway.json", frozen);
    assert!(!install_gateway_file(&path).unwrap());
    entries::set_gateway_logging(
        &user.wrapping(),
        &path,
        None,
        Some(RecordDepth::Calls),
        Some(true),
    )
    .unwrap();
    assert_eq!(read(&path), frozen.replace("false", "true"));
}

#[test]
fn a_gateway_file_that_runs_can_be_edited() {
    let user = User::new();
    let text = "{'redact_parameters': false, 'upstream_servers': [{'name': 'a', 'command': 'b'}]}";
    let path = user.write(".midwire/gateway.json", text);
    assert!(midwire_home::jsonc::parse::<Value>(text).is_ok());
    entries::set_gateway_logging(&user.wrapping(), &path, None, None, Some(true)).unwrap();
    assert_eq!(read(&path), text.replace("false", "true"));
}

#[test]
fn a_version_1_move_is_undone() {
    let user = User::new();
    let registered = r#"{"mcpServers": {"midwire": {"command": "midwire", "args": ["gateway"]}}}"#;
    let path = user.write(CURSOR, registered);
    let ledger = include_str!("fixtures/wraps-v1-moves.json");
    user.write(".midwire/wraps.json", ledger.replace("\"CONFIG\"", &json!(path).to_string()));
    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), r#"{"mcpServers": { "git" : {"command": "uvx"} }}"#);
}

#[test]
fn the_mcp_entry_in_a_ledger_of_version_1_is_taken_out() {
    let user = User::new();
    let added = r#"{"mcpServers": {"midwire-traffic": {"command": "midwire", "args": ["mcp"]}}}"#;
    let path = user.write(CURSOR, added);
    let ledger = include_str!("fixtures/wraps-v1-mcp.json");
    user.write(".midwire/wraps.json", ledger.replace("\"CONFIG\"", &json!(path).to_string()));
    change(&user, &path, EntryAction::RemoveMcp);
    assert_eq!(read(&path), r#"{"mcpServers": {   }}"#);
}

#[test]
fn a_setting_between_top_level_servers_stays_when_they_move() {
    let user = User::new();
    let text = r#"{"a": {"command": "a"}, "version": 1, "b": {"command": "b"}}"#;
    let path = user.write("p/.github/mcp.json", text);
    change(&user, &path, EntryAction::Register { servers: Some(vec!["b".into()]) });
    assert_eq!(names(&user, &path), ["a", "midwire"]);
    assert_eq!(read(&path).parse::<Value>().unwrap()["version"], 1);
    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), text);
}
