//! Wrapping, moving behind the gateway and their undoing, in any order.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use midwire_editors::{
    EntryAction, Logging, RecordDepth, ServerChoice, WrapAction, WrapState, removal,
};

use crate::gateway::{change, names};
use crate::user::{User, read};

const SEEDS: u64 = 40;
const SERVERS: [&str; 3] = ["a", "b", "c"];

/// Each has the three servers, and comments where its syntax has them.
const CONFIGS: [(&str, &str); 5] = [
    (
        ".config/Code/User/mcp.json",
        "\u{feff}{\r\n\t\"servers\": {\r\n\t\t// Ask first\r\n\t\t\"a\": {\r\n\t\t\t\"command\": \"x\" // é\r\n\t\t},\r\n\t\t// \"old\": {},\r\n\t\t\"b\": {\"type\": \"http\", \"url\": \"https://b.invalid\", \"headers\": {\"K\": \"v\"}}, // Staging\r\n\t\t\"c\": {\"command\": \"x\", \"args\": [],},\r\n\t}\r\n}",
    ),
    (
        ".claude.json",
        r#"{"n":1,"mcpServers":{"a":{"command":"x"},"b":{"command":"x","args":["y"]},"c":{"command":"x","env":{"K":"v"}}},"z":2}"#,
    ),
    (
        ".config/opencode/opencode.json",
        "{\n  \"mcp\": {\n    \"a\": {\"type\": \"local\", \"command\": [\"x\"]},\n\n    \"b\": {\"command\": [\"x\", \"y\"]},\n    \"c\": {\"command\": [\"x\"]}\n  }\n}\n",
    ),
    (
        ".codex/config.toml",
        "model = 'o'\n\n# Mine\n[mcp_servers.a] # Ask\ncommand = 'x'\n\n[mcp_servers.b]\ncommand = \"x\"\nargs = ['y']\n\n[mcp_servers.b.env]\nK = \"v\"\n\n[mcp_servers.c]\ncommand = 'x'\n\n[tui]\nx = 1\n",
    ),
    (
        ".config/goose/config.yaml",
        "extensions:\n  # Mine\n  a:\n    cmd: x\n    args: []\n  b:\n    cmd: x # Ask\n    args:\n    - y\n  c:\n    cmd: x\n    args: [z]\nMODE: auto\n",
    ),
];

fn wrap(user: &User, path: &Path, action: WrapAction, servers: Vec<String>) {
    let plan =
        user.wrapping().plan(action, &[ServerChoice { path: path.into(), servers }]).unwrap();
    assert_eq!(plan.refused, []);
    assert!(user.apply(&plan).iter().all(|result| result.error.is_none()));
}

/// Returns what it did.
fn take_a_step(user: &User, path: &Path, random: &mut Rng) -> String {
    let mut servers = names(user, path);
    servers.retain(|name| SERVERS.contains(&name.as_str()) && random.u8(..3) > 0);
    let step = random.choice(["wrap", "unwrap", "register", "unregister", "logging"]).unwrap();
    let done = format!("{step} {servers:?}");
    match step {
        "wrap" => wrap(user, path, WrapAction::Wrap, servers),
        "unwrap" => wrap(user, path, WrapAction::Unwrap, servers),
        "register" => {
            let plan = change(user, path, EntryAction::Register { servers: Some(servers) });
            assert_eq!(plan.skipped, []);
        }
        "unregister" => assert_eq!(change(user, path, EntryAction::Unregister).skipped, []),
        _ => {
            let mut servers = user.inspect(path).servers.into_iter();
            if let Some(server) = servers.find(|server| server.state == WrapState::Wrapped) {
                let logging =
                    Logging { record: RecordDepth::Calls, redact_parameters: random.bool() };
                change(user, path, EntryAction::SetLogging { server: server.name, logging });
            }
        }
    }
    done
}

/// Each server is in the config or in the gateway file, and never in both.
fn assert_each_runs_once(user: &User, path: &Path, story: &[String]) {
    let in_config = names(user, path);
    let gateway = user.inspect(path).gateway.map(|file| read(&file)).unwrap_or_default();
    for name in SERVERS {
        let is_moved = gateway.contains(&format!("\"name\": \"{name}\""));
        assert_ne!(in_config.iter().any(|other| other == name), is_moved, "{name}: {story:?}");
    }
}

#[test]
fn any_order_of_changes_is_undone_to_the_same_bytes() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let (file, original) = random.choice(CONFIGS).unwrap();
        let user = User::new();
        let path = user.write(file, original);
        let mut story = vec![format!("{file}, seed {seed}")];
        for _ in 0..8 {
            story.push(take_a_step(&user, &path, &mut random));
            assert_each_runs_once(&user, &path, &story);
        }

        if random.bool() {
            let mut removals = removal::plan(&user.wrapping(), std::slice::from_ref(&path));
            removal::apply(&user.wrapping(), &mut removals).unwrap();
        } else {
            user.unwrap(&path);
            change(&user, &path, EntryAction::Unregister);
            user.unwrap(&path);
        }
        assert_eq!(read(&path), original, "{story:?}");
    }
}

#[test]
fn no_server_is_lost_when_the_home_folder_goes_at_any_point() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let (file, original) = random.choice(CONFIGS).unwrap();
        let user = User::new();
        let path = user.write(file, original);
        let mut story = vec![format!("{file}, seed {seed}")];
        for _ in 0..6 {
            story.push(take_a_step(&user, &path, &mut random));
            if random.u8(..3) == 0 && user.path(".midwire").exists() {
                fs::remove_dir_all(user.path(".midwire")).unwrap();
                story.push("delete the home".into());
            }
        }
        change(&user, &path, EntryAction::Unregister);
        assert_eq!(names(&user, &path), SERVERS, "{story:?}");
    }
}
