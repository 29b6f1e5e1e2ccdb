//! What was delivered is in the log, and trouble with the log never reaches the traffic.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use midwire_capture::{LogName, SessionLock};
use rustix::process::{Resource, Rlimit, Signal, prlimit};
use serde_json::json;

use crate::support::{MIDWIRE, PING, Session, User, text};

#[test]
fn a_killed_proxy_has_recorded_all_it_delivered_and_is_seen_as_ended_at_once() {
    let user = User::new();
    let mut session = user.start("trap '' TERM; cat; sleep 300");
    (0..50).for_each(|_| session.echo(PING));
    let id = LogName::list(&user.home()).unwrap().remove(0).session;
    assert!(SessionLock::is_held(&user.home(), &id));

    session.signal(Signal::KILL);
    session.status();
    assert!(!SessionLock::is_held(&user.home(), &id), "the server or the watchdog has the lock");
    assert_eq!(user.records_where("type", "msg").len(), 100);
}

#[test]
fn in_a_burst_each_request_stands_before_its_reply_and_time_moves_on() {
    let user = User::new();
    let input = (0..20_000).map(|number| format!("{number}\n")).collect::<Vec<_>>().concat();
    assert!(text(&user.run("cat", &input).stdout) == input);

    let (mut requests, mut replies) = (0, 0);
    let records = user.records_where("type", "msg");
    for record in &records {
        let count = if record["dir"] == "c2s" { &mut requests } else { &mut replies };
        assert_eq!(record["msg"], *count);
        *count += 1;
        assert!(replies <= requests);
    }
    assert_eq!(replies, 20_000);
    assert!(records.is_sorted_by_key(|record| record["t"].as_i64()));
}

#[test]
fn half_a_request_is_recorded_when_the_server_exits_on_it() {
    let user = User::new();
    let mut session = user.start("head -c 5 > /dev/null");
    session.send("{\"a\":");
    session.status();
    assert_eq!(user.types(), ["start", "raw", "exit"]);
    assert_eq!(user.records()[1]["text"], "{\"a\":");
}

#[test]
fn files_are_for_the_owner_alone() {
    let user = User::new();
    let mut session = user.start("cat");
    session.echo(PING);
    let mut modes = Vec::new();
    let mut paths = vec![user.home().root().to_owned()];
    while let Some(path) = paths.pop() {
        modes.push(path.metadata().unwrap().permissions().mode() & 0o077);
        paths.extend(fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path()));
    }
    assert!(modes.len() >= 5 && modes.iter().all(|&mode| mode == 0), "{modes:?}");
}

#[test]
fn deleting_the_logs_starts_a_new_part_with_the_very_next_message() {
    let user = User::new();
    let mut session = user.start(r#"read request; echo '{"id":0,"result":{}}'; cat"#);
    session.send("{\"id\":0,\"method\":\"initialize\"}\n");
    session.line();
    fs::remove_dir_all(user.home().sessions()).unwrap();
    // Sooner than that, a message counts as part of a burst.
    std::thread::sleep(std::time::Duration::from_millis(1));
    session.echo(PING);
    assert_eq!(text(&session.finish("").stderr), "");

    assert_eq!(LogName::list(&user.home()).unwrap()[0].part, 2);
    assert_eq!(user.types(), ["start", "msg", "msg", "gap", "msg", "msg", "exit"]);
    let records = user.records();
    assert_eq!(json!([records[1]["repeat"], records[2]["repeat"]]), json!([true, true]));
    assert_eq!(records[1]["msg"]["method"], "initialize");
}

#[test]
fn traffic_passes_and_stderr_says_so_once_when_nothing_can_be_recorded() {
    let user = User::new();
    fs::write(user.home().root(), "a file where the folder should be").unwrap();
    let mut session = user.start("cat");
    (0..3).for_each(|_| session.echo(PING));
    let output = session.finish("");
    assert!(output.status.success());
    let lines: Vec<_> = text(&output.stderr).lines().collect();
    assert!(matches!(lines[..], [line] if line.contains("not being recorded")), "{lines:?}");
}

#[test]
fn traffic_passes_when_the_home_cannot_be_located() {
    let user = User::new();
    let mut command = user.command("sh");
    let script = r#"mkdir gone; cd gone; rmdir ../gone; exec "$0" --home relative -- cat"#;
    let output = Session::start(command.args(["-c", script, MIDWIRE])).finish(PING);
    assert_eq!(text(&output.stdout), PING);
    assert!(text(&output.stderr).contains("not being recorded"));
}

#[test]
fn after_a_write_fails_halfway_the_log_goes_on_from_a_new_line() {
    let user = User::new();
    let mut session = user.start("cat");
    session.echo("1\n");
    let proxy = Some(session.pid());
    let room = Some(user.log().len() as u64 + 10);
    let before = prlimit(proxy, Resource::Fsize, Rlimit { current: room, maximum: None }).unwrap();
    session.echo("2\n");
    prlimit(proxy, Resource::Fsize, before).unwrap();
    session.echo("3\n");

    assert_eq!(text(&session.finish("").stderr).lines().count(), 1);
    assert_eq!(user.types(), ["start", "msg", "msg", "gap", "msg", "msg", "exit"]);
    assert_eq!(user.log().lines().count(), 8, "the torn line stands alone");
}
