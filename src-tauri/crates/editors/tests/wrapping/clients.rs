//! Each client's own shape of file, through every kind of change.

use std::fs;
use std::path::Path;

use midwire_editors::{
    EntryAction, EntryChange, Logging, RecordDepth, WrapAction, WrapState, entries, gateway_use,
};

use crate::user::{ONE_SERVER, User, read};

const CLINE: &str = ".cline/data/settings/cline_mcp_settings.json";
const GOOSE: &str = ".config/goose/config.yaml";
const ZED: &str = ".config/zed/settings.json";

/// Each has the server `git`, which runs `uvx git` with a secret in its environment.
const SHAPES: &[(&str, &str, &str)] = &[
    (
        "copilot-cli",
        "p/.mcp.json",
        r#"{"git": {"type": "local", "command": "uvx", "args": ["git"], "env": {"A": "hush"}, "tools": ["*"]}}"#,
    ),
    (
        "claude-code",
        ".claude.json",
        r#"{"primaryApiKey": "hush", "mcpServers": {"git": {"command": "uvx", "args": ["git"], "env": {"A": "hush"}}}}"#,
    ),
    (
        "zed",
        ZED,
        r#"{"context_servers": {"git": {"command": {"path": "uvx", "args": ["git"], "env": {"A": "hush"}}, "settings": {}}}}"#,
    ),
    (
        "zed",
        ZED,
        r#"{"context_servers": {"git": {"source": "custom", "command": "uvx", "args": ["git"], "env": {"A": "hush"}}}}"#,
    ),
    (
        "zed",
        ZED,
        "// Mine\n{\"context_servers\": {\"git\": {\"command\": \"uvx\", \"args\": [\"git\"], \"env\": {\"A\": \"hush\"},},},}",
    ),
    (
        "cline",
        CLINE,
        r#"{"mcpServers": {"git": {"command": "uvx", "args": ["git"], "env": {"A": "hush"}, "timeout": 60}}}"#,
    ),
    (
        "cline",
        CLINE,
        r#"{"mcpServers": {"git": {"transport": {"type": "stdio", "command": "uvx", "args": ["git"], "env": {"A": "hush"}}}}}"#,
    ),
    (
        "opencode",
        "p/opencode.json",
        r#"{"mcp":{"git":{"type":"local","command":["uvx","git"],"environment":{"A":"hush"}}}}"#,
    ),
    (
        "opencode",
        "p/opencode.jsonc",
        "{\"mcp\": {\"git\": {\n  \"command\": [\n    // Why\n    \"uvx\",\n    \"git\"\n  ],\n  \"environment\": {\"A\": \"hush\"}\n}}}\n",
    ),
    (
        "codex",
        ".codex/config.toml",
        "model = 'o'\n\n[mcp_servers.git] # Mine\ncommand = 'uvx'\nargs = [\"git\"]\n\n[mcp_servers.git.env]\nA = \"hush\"\n\n[tui]\nx = 1\n",
    ),
    (
        "goose",
        GOOSE,
        "OPENAI_API_KEY: hush\nextensions:\n  git:\n    args:\n    - git\n    cmd: uvx\n    enabled: true\n    envs:\n      A: hush\n    name: git\n    timeout: 300\n    type: stdio\n",
    ),
    (
        "continue",
        ".continue/config.yaml",
        "name: Mine\nmcpServers:\n  - name: git\n    command: uvx\n    args: [git]\n    env:\n      A: hush\n",
    ),
];

fn for_each_shape(check: impl Fn(&User, &str, &Path, &str)) {
    for (client, file, text) in SHAPES {
        for text in [(*text).to_owned(), text.replace('\n', "\r\n")] {
            let user = User::new();
            check(&user, client, &user.write(file, &text), &text);
        }
    }
}

fn change(user: &User, path: &Path, action: EntryAction) {
    let change = EntryChange { path: path.into(), client: None, action };
    let plan = entries::plan(&user.wrapping(), &change).unwrap();
    assert_eq!(plan.skipped, [], "{}", path.display());
    entries::apply(&user.wrapping(), &change, &plan.file.token).unwrap();
}

#[test]
fn every_shape_is_wrapped_logged_privately_and_unwrapped_to_the_same_bytes() {
    for_each_shape(|user, client, path, text| {
        let preview = format!("{:?}", user.plan(WrapAction::Wrap, path));
        assert!(!preview.contains("hush"), "{preview}");
        user.wrap(path);
        assert!(!read(&user.path(".midwire/wraps.json")).contains("hush"), "{text}");
        let logging = Logging { record: RecordDepth::Calls, redact_parameters: true };
        change(user, path, EntryAction::SetLogging { server: "git".into(), logging });

        let server = user.inspect(path).servers.remove(0);
        assert_eq!((&*server.traffic_client, server.logging), (client, Some(logging)));
        assert_eq!(server.command, ["uvx", "git"]);
        assert_eq!(user.unwrap(path), text);

        user.wrap(path);
        user.lose_ledger();
        assert_eq!(user.unwrap(path), text);
    });
}

#[test]
fn every_shape_moves_behind_the_gateway_and_back() {
    for_each_shape(|user, _, path, text| {
        change(user, path, EntryAction::Register { servers: Some(vec!["git".into()]) });
        let file = user.inspect(path);
        assert_eq!(file.servers.iter().map(|it| &it.name).collect::<Vec<_>>(), ["midwire"]);
        assert!(read(&file.gateway.unwrap()).contains("hush"), "{text}");
        change(user, path, EntryAction::Unregister);
        assert_eq!(read(path), text);
    });
}

#[test]
fn registering_makes_a_missing_config_and_unregistering_removes_it() {
    for client in ["codex", "goose", "continue", "zed", "opencode", "cline", "copilot-cli", "kiro"]
    {
        let user = User::new();
        let path = entries::config_of(&user.wrapping(), client, &user.path("p")).unwrap();
        change(&user, &path, EntryAction::Register { servers: None });
        assert!(user.inspect(&path).gateway.is_some(), "{client}");
        change(&user, &path, EntryAction::Unregister);
        assert!(!path.exists(), "{client}");
    }
}

#[test]
fn claude_codes_scopes_are_told_apart_and_its_state_may_change_after_the_preview() {
    let user = User::new();
    let state = |starts: u8, servers: &str| {
        let rest = &servers[1..];
        format!(r#"{{"numStartups": {starts}, "projects": {{"/p": {servers}, "/q": {{}}}}, {rest}"#)
    };
    let path = user.write(".claude.json", state(1, ONE_SERVER));
    let plan = user.plan(WrapAction::Wrap, &path);
    user.write(".claude.json", state(2, ONE_SERVER));
    let servers = user.apply(&plan).remove(0).servers;
    let seen: Vec<_> =
        servers.iter().map(|it| (&*it.name, it.key(), &*it.traffic_name, it.state)).collect();
    let wrapped = WrapState::Wrapped;
    assert_eq!(seen, [("git", "git", "git", wrapped), ("git (/p)", "git", "git", wrapped)]);
    let candidates =
        gateway_use::list(&user.wrapping(), std::slice::from_ref(&path)).remove(0).candidates;
    assert!(format!("{:?}", candidates[1].movability).contains("one project"));
    assert_eq!(user.unwrap(&path), state(2, ONE_SERVER));

    user.write(".claude.json", state(2, &ONE_SERVER.replace("uvx", "npx")));
    assert!(user.apply(&plan)[0].error.is_some());
}

#[test]
fn a_shared_anchor_is_refused_with_the_lines_to_write() {
    let user = User::new();
    let text = "extensions:\n  git:\n    cmd: uvx\n    args: &both [git]\n    envs: {A: hush}\n  twin:\n    cmd: uvx\n    args: *both\n";
    let error = user.plan(WrapAction::Wrap, &user.write(GOOSE, text)).refused.remove(0).error;
    assert!(error.message.contains("anchor"), "{error}");
    let args = r#"args: ["--client","goose","--name","git","--","uvx","git"]"#;
    let paste = error.paste.unwrap();
    assert!(paste.starts_with(&format!("# In \"git\":\ncmd: {}\n{args}", user.proxy())), "{paste}");
}

#[test]
fn what_cline_writes_under_its_lock_is_not_overwritten() {
    let user = User::new();
    let path = user.write(CLINE, ONE_SERVER);
    let plan = user.plan(WrapAction::Wrap, &path);
    let owner = user.write(&format!("{CLINE}.lock/owner.1"), "");
    let lock = owner.parent().unwrap();
    let clines = ONE_SERVER.replace("uvx", "npx");
    std::thread::scope(|scope| {
        let applying = scope.spawn(|| user.apply(&plan));
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert_eq!(read(&path), ONE_SERVER);
        fs::write(&path, &clines).unwrap();
        fs::remove_dir_all(lock).unwrap();
        assert!(applying.join().unwrap()[0].error.is_some());
    });
    assert_eq!(read(&path), clines);
    assert!(!lock.exists());
}
