//! The server starts as it would have without the proxy, or the user learns why it cannot.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{MIDWIRE, PING, Session, User, text};

fn write_script(user: &User, name: &str, content: &str) {
    // Written by another process: a file that a thread of ours has open may be busy for `exec`.
    let mut writer = user.command("sh");
    writer.args(["-c", r#"mkdir -p "$(dirname "$0")"; cat > "$0"; chmod +x "$0""#, name]);
    assert!(Session::start(&mut writer).finish(content).status.success());
}

#[test]
fn arguments_arrive_intact() {
    let arguments: [&[u8]; 8] =
        [b"a b", b"", b"--name", b"--", b"$X", b"x&y", b"\xff\xfe", b"--help"];
    let user = User::new();
    write_script(&user, "My App/srv", "#!/bin/sh\nprintf '%s|' \"$@\"");
    let mut proxy = user.proxy(["./My App/srv"]);
    let output = Session::start(proxy.args(arguments.map(OsStr::from_bytes))).finish("");
    assert_eq!(output.stdout, b"a b||--name|--|$X|x&y|\xff\xfe|--help|");
}

#[test]
fn the_environment_arrives_unchanged_and_is_not_recorded() {
    let user = User::new();
    let mut command = user.proxy(["sh", "-c", "env > seen; pwd >> seen"]);
    Session::start(command.env("TOKEN", "hunter2")).finish("");
    let mut direct = user.command("sh");
    let direct = Session::start(direct.args(["-c", "env; pwd"]).env("TOKEN", "hunter2")).finish("");

    assert_eq!(fs::read_to_string(user.0.path().join("seen")).unwrap(), text(&direct.stdout));
    assert_eq!(user.types(), ["start", "exit"]);
    assert!(!user.log().contains("hunter2"));
}

#[test]
fn signal_dispositions_and_the_mask_are_the_editors() {
    let show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"];
    let ignoring = "--ignore-signal=PIPE,CHLD,HUP,URG,XFSZ";
    for given in [&["--default-signal"][..], &[ignoring, "--block-signal=USR1,URG,CHLD"]] {
        let user = User::new();
        let run = |proxy: &[&str]| {
            Session::start(user.command("env").args(given).args(proxy).args(show)).finish("")
        };
        let (direct, proxied) = (run(&[]), run(&[MIDWIRE, "--"]));
        assert_eq!(text(&proxied.stdout), text(&direct.stdout));
        assert!(direct.status.success() && proxied.status.success());
    }
}

#[test]
fn the_server_inherits_no_descriptor_of_the_proxy() {
    let user = User::new();
    let direct = Session::start(user.command("ls").arg("/proc/self/fd")).finish("");
    assert_eq!(text(&user.run("exec ls /proc/self/fd", "").stdout), text(&direct.stdout));
}

#[test]
fn a_missing_command_is_explained_on_stderr_and_in_the_log() {
    let user = User::new();
    let output =
        Session::start(user.proxy(["no-such-npx"]).env("PATH", "/usr/bin:/bin")).finish("");
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(127), ""));

    let exit = &user.records_where("type", "exit")[0];
    for explanation in [text(&output.stderr), exit["error"].as_str().unwrap()] {
        for fact in ["no-such-npx", "PATH: /usr/bin:/bin", user.0.path().to_str().unwrap()] {
            assert!(explanation.contains(fact), "{explanation}");
        }
    }
}

#[test]
fn a_script_that_cannot_run_is_told_apart_from_a_missing_one() {
    let user = User::new();
    write_script(&user, "srv", "#!/bin/sh\r\necho hi\r\n");
    let output = Session::start(&mut user.proxy(["./srv"])).finish("");
    assert!(text(&output.stderr).contains("its line ends"), "{output:?}");

    fs::set_permissions(user.0.path().join("srv"), fs::Permissions::from_mode(0o644)).unwrap();
    let output = Session::start(&mut user.proxy(["./srv"])).finish("");
    assert_eq!(output.status.code(), Some(126));
}

#[test]
fn the_start_record_names_the_session() {
    let named = ["--client", "vscode", "--name", "-odd name"];
    for (options, client, name) in
        [(&named[..], json!("vscode"), "-odd name"), (&[], json!(null), "cat")]
    {
        let user = User::new();
        Session::start(user.command(MIDWIRE).args(options).args(["--", "cat", "-u"])).finish("");
        let start = &user.records()[0];
        let fields =
            ["type", "v", "client", "name", "command", "args", "cwd"].map(|key| &start[key]);
        assert_eq!(json!(fields), json!(["start", 1, client, name, "cat", ["-u"], user.0.path()]));
    }
}

#[test]
fn xdg_variables_do_not_move_the_log() {
    let user = User::new();
    let elsewhere = user.0.path().join("xdg");
    Session::start(user.proxy(["cat"]).env("XDG_DATA_HOME", &elsewhere)).finish(PING);
    assert_eq!(user.types(), ["start", "msg", "msg", "exit"]);
    assert!(!elsewhere.exists());
}

#[test]
fn a_session_outlives_an_update_of_the_binary() {
    let user = User::new();
    assert!(user.command("cp").args([MIDWIRE, "midwire"]).status().unwrap().success());
    let copy = user.0.path().join("midwire");
    let mut session = Session::start(user.command(copy.to_str().unwrap()).args(["--", "cat"]));
    session.echo(PING);
    fs::remove_file(copy).unwrap();
    session.echo(PING);
    assert!(session.finish("").status.success());
}
