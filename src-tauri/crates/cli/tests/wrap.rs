//! `wrap`, `unwrap` and `status` on the real binary, and the entries that they write, started
//! as an editor would start them.
#![cfg(test)]
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const MIDWIRE: &str = env!("CARGO_BIN_EXE_midwire");
const CURSOR: &str = ".cursor/mcp.json";
const STABLE: &str = ".midwire/bin/midwire";
const CONFIG: &str = r#"{
  "mcpServers": {
    "echo": { "command": "cat", "env": { "TOKEN": "hunter2" } },
    "-args": { "command": "printf", "args": ["[%s]", "a b", "", "--name", "$X"] },
    "remote": { "url": "https://example.com/mcp" }
  }
}
"#;
const PING: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n";

struct User {
    _folder: TempDir,
    home: PathBuf,
}

impl User {
    /// Works in `~/project`, and has a global Cursor config.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let user = Self { home: folder.path().canonicalize().unwrap(), _folder: folder };
        fs::create_dir(user.path("project")).unwrap();
        user.write(CURSOR, CONFIG);
        user
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.home.join(relative)
    }

    fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// With the few variables that an editor passes on.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/bin:/bin");
        command.current_dir(self.path("project"));
        command
    }

    /// Returns stdout, then stderr.
    #[track_caller]
    fn run(&self, args: &str, expected_status: i32) -> String {
        self.run_with(&args.split(' ').collect::<Vec<_>>(), expected_status)
    }

    #[track_caller]
    fn run_with(&self, args: &[&str], expected_status: i32) -> String {
        let output = self.command(MIDWIRE).args(args).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(expected_status), "{text}");
        text
    }

    fn entry(&self, name: &str) -> Value {
        serde_json::from_str::<Value>(&self.read(CURSOR)).unwrap()["mcpServers"][name].take()
    }

    fn start(&self, name: &str) -> Child {
        let entry = self.entry(name);
        let args = entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
        let mut command = self.command(entry["command"].as_str().unwrap());
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    fn install_script_as_stable_copy(&self, version: &str) {
        self.write("text", &format!("#!/bin/sh\necho midwire {version}\n"));
        // Written by another process: a file that a thread of ours has open may be busy for `exec`.
        let copy = Command::new("cp").arg(self.path("text")).arg(self.path("script")).status();
        assert!(copy.unwrap().success());
        fs::set_permissions(self.path("script"), Permissions::from_mode(0o700)).unwrap();
        fs::rename(self.path("script"), self.path(STABLE)).unwrap();
    }
}

fn ping(server: &mut Child) {
    server.stdin.as_mut().unwrap().write_all(PING.as_bytes()).unwrap();
    let mut reply = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
    assert_eq!(reply, PING);
}

fn ping_and_end(mut server: Child) {
    ping(&mut server);
    assert!(server.wait().unwrap().success());
}

#[test]
fn wrapped_entries_start_their_servers_and_unwrap_restores_the_bytes() {
    let user = User::new();
    let output = user.run("wrap --yes", 0);
    assert!(output.contains("Wrapped 2 servers") && output.contains("Restart Cursor"), "{output}");
    assert!(!(output + &user.read(".midwire/wraps.json")).contains("hunter2"));
    assert_eq!(user.read(".cursor/mcp.json.midwire-backup"), CONFIG);
    assert_eq!(user.entry("echo")["command"], json!(user.path(STABLE)));

    ping_and_end(user.start("echo"));
    assert_eq!(user.start("-args").wait_with_output().unwrap().stdout, b"[a b][][--name][$X]");

    let wrapped = user.read(CURSOR);
    assert!(user.run("wrap --yes", 0).contains("Nothing to wrap"));
    assert_eq!(user.read(CURSOR), wrapped);
    user.run("unwrap --yes", 0);
    assert_eq!(user.read(CURSOR), CONFIG);
}

#[test]
fn status_prints_a_line_for_each_server_and_for_a_file_that_cannot_be_read() {
    let user = User::new();
    user.run("wrap --yes --local --only echo", 0);
    assert_eq!(user.entry("echo")["command"], MIDWIRE);
    assert!(!user.path(STABLE).exists());
    user.write("project/.mcp.json", "{\n  ]");

    let output = user.run("status --json", 1);
    let lines: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let file = user.path(CURSOR);
    assert_eq!(
        lines[0],
        json!({"client": "cursor", "file": file, "server": "echo", "state": "wrapped", "reason": null})
    );
    let rest: Value =
        lines[1..].iter().map(|line| json!([line["server"], line["state"]])).collect();
    assert_eq!(rest, json!([["-args", "unwrapped"], ["remote", "skipped"], [null, "skipped"]]));
    assert!(lines[3]["reason"].as_str().unwrap().starts_with("Line 2, column 3"));
}

#[test]
fn a_dry_run_a_missing_terminal_and_a_wrong_name_write_nothing() {
    let user = User::new();
    for (args, status, says) in [
        ("wrap --dry-run --yes", 0, "-    \"echo\": { \"command\": \"cat\""),
        ("wrap", 1, "--yes"),
        ("wrap --yes --only echo,ecko", 1, "no server is named \"ecko\""),
        ("wrap --yes --only remote", 1, "HTTP"),
        ("wrap --yes nowhere.json", 1, "does not exist"),
        ("unwrap", 0, "Nothing to unwrap"),
    ] {
        let output = user.run(args, status);
        assert!(output.contains(says), "{output}");
        assert_eq!(user.read(CURSOR), CONFIG);
        assert!(!user.path(".midwire").exists(), "{args}");
    }
}

#[test]
fn broken_and_empty_files_are_named_and_stop_no_other() {
    let user = User::new();
    user.write(".gemini/config/mcp_config.json", "");
    assert!(user.run("wrap --dry-run", 0).contains("The file is empty"));

    user.write("project/.mcp.json", &CONFIG[..40]);
    assert!(user.run("wrap --local --yes", 1).contains("Line 3"));
    assert_eq!(user.read("project/.mcp.json"), CONFIG[..40]);
    assert_eq!(user.entry("echo")["command"], MIDWIRE);
}

#[test]
fn a_file_wrapped_elsewhere_is_listed_and_unwrapped_only_by_name() {
    let user = User::new();
    user.write("other/.mcp.json", CONFIG);
    user.run("wrap --local --yes ../other/.mcp.json", 0);
    assert_eq!(user.read(CURSOR), CONFIG);
    let path = user.path("other/.mcp.json").display().to_string();
    assert!(user.run("status", 0).contains(&path));
    assert!(user.run("unwrap --yes", 0).contains(&path));
    assert_ne!(user.read("other/.mcp.json"), CONFIG);
    user.run("unwrap --yes ../other/.mcp.json", 0);
    assert_eq!(user.read("other/.mcp.json"), CONFIG);
}

#[test]
fn a_config_cannot_steer_the_terminal() {
    let user = User::new();
    user.write(CURSOR, r#"{"mcpServers": {"\u001b[2J": {"command": "\u001b[H"}}}"#);
    let output = user.run("status", 0);
    assert!(output.contains(r"\u{1b}[2J") && output.contains(r"\u{1b}[H"), "{output}");
}

#[test]
fn a_closed_pipe_does_not_stop_a_wrap() {
    let user = User::new();
    let (_, writer) = std::io::pipe().unwrap();
    let mut command = user.command(MIDWIRE);
    assert!(command.args(["wrap", "--local", "--yes"]).stdout(writer).status().unwrap().success());
    assert_eq!(user.entry("echo")["command"], MIDWIRE);
}

#[test]
fn a_proxy_without_our_variables_records_into_the_chosen_home() {
    let user = User::new();
    let mut command = user.command(MIDWIRE);
    command.args(["wrap", "--yes"]).env("MIDWIRE_HOME", "my home").env("XDG_DATA_HOME", &user.home);
    assert!(command.output().unwrap().status.success());
    ping_and_end(user.start("echo"));
    assert_eq!(fs::read_dir(user.path("project/my home/sessions")).unwrap().count(), 1);
    assert!(!user.path(".midwire").exists());
}

#[test]
fn entries_outlive_the_folder_that_midwire_ran_from() {
    let user = User::new();
    let mount = user.path(".mount_abc");
    fs::create_dir(&mount).unwrap();
    // Copied by another process: a file that this one had open for writing may refuse to run.
    assert!(user.command("cp").arg(MIDWIRE).arg(&mount).status().unwrap().success());
    let wrap = user.command(mount.join("midwire")).args(["wrap", "--yes"]).output().unwrap();
    assert!(wrap.status.success());
    fs::remove_dir_all(mount).unwrap();
    ping_and_end(user.start("echo"));
}

#[test]
fn the_stable_copy_is_updated_under_a_running_session_and_never_downgraded() {
    let user = User::new();
    let inode = || fs::metadata(user.path(STABLE)).unwrap().ino();
    user.run("wrap --yes", 0);
    let mut running = user.start("echo");
    ping(&mut running);

    // Another build of the same version, as after an update from source.
    let other_build = "cp \"$0\" update && echo >> update && ./update wrap --yes";
    let before = inode();
    let update = user.command("sh").args(["-c", other_build, MIDWIRE]).output().unwrap();
    assert!(update.status.success(), "{update:?}");
    assert_ne!(inode(), before);
    ping_and_end(running);

    user.install_script_as_stable_copy("0.0.9");
    user.run("wrap --yes", 0);
    ping_and_end(user.start("echo"));

    user.install_script_as_stable_copy("1000.0.0");
    user.run("wrap --yes", 0);
    assert!(user.read(STABLE).contains("1000.0.0"));
}

#[test]
fn a_wrap_that_would_break_elsewhere_is_made_only_by_name() {
    let user = User::new();
    let configs = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    let vscode = &format!("{configs}/Code/User/mcp.json");
    let servers = r#"{"servers": {"a": {"command": "cat"}}}"#;
    user.write(vscode, servers);
    user.write(&format!("{configs}/Code/User/sync/mcp/lastSyncmcp.json"), "{}");
    for command in ["wrap --yes", "status", "status --json"] {
        assert!(user.run(command, 0).contains("Settings Sync copies this file"), "{command}");
    }
    assert_eq!(user.read(vscode), servers);
    for naming in ["--only=a", &format!("../{vscode}")] {
        let output = user.run_with(&["wrap", "--yes", naming], 0);
        assert!(
            output.contains("Warning: Settings Sync") && output.contains("Wrapped 1"),
            "{output}"
        );
        user.run("unwrap --yes", 0);
    }
}

#[test]
fn a_broken_config_fails_only_a_command_that_is_about_it() {
    let user = User::new();
    user.write(".claude.json", "{");
    user.run("wrap --yes --only echo", 0);
    user.run("unwrap --yes --only echo", 0);
    user.run("wrap --yes", 1);
}

#[test]
fn an_entry_whose_midwire_is_missing_is_called_broken() {
    let user = User::new();
    user.run("wrap --yes --only echo", 0);
    fs::remove_dir_all(user.path(".midwire")).unwrap();
    assert!(user.run("status", 0).contains("broken"));
    assert!(!user.run("wrap --yes --only echo", 0).contains("broken"));
    ping_and_end(user.start("echo"));

    user.write(CURSOR, &user.read(CURSOR).replace(user.home.to_str().unwrap(), "/Users/other"));
    assert!(user.run("wrap --yes --only echo", 1).contains("is not on this computer"));
}
