use std::fs;

use midwire_proxy::control::{AppLock, ControlError, Verdict};
use rustix::process::Signal;

use crate::steering::{MIRROR, call, cancel, request};
use crate::support::{MIDWIRE, Session, User, text, wait_until};

fn guarded() -> User {
    let user = User::new();
    let settings = user.home().create_dir("").unwrap().join("settings.json");
    fs::write(settings, "\u{feff}{ // mine\r\n\"duplicate_guard\": [\"mock\",] }").unwrap();
    user
}

#[test]
fn with_no_app_a_retry_is_refused_once() {
    let user = guarded();
    let (mut session, _) = user.steer(&[], MIRROR);
    let answer = session.ask([call(1, "silent"), cancel(1), call(2, "silent")].concat());
    assert_eq!((&answer["id"], &answer["result"]["isError"]), (&2.into(), &true.into()));
    session.finish(call(3, "silent"));
    assert_eq!(user.received(), [call(1, "silent"), cancel(1), call(3, "silent")].concat());
}

#[test]
fn a_late_result_answers_the_retry() {
    let user = guarded();
    let (mut session, _) =
        user.steer(&[], r#"read a; read b; echo '{"id":1,"result":{"n":1.0}}'; cat > received"#);
    session.ask([call(1, "write"), cancel(1)].concat());
    session.send(call(2, "write"));
    assert_eq!(session.line(), "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{\"n\":1.0}}\n");
    session.finish("");
    assert_eq!(user.received(), "");
}

#[test]
fn it_remembers_across_a_killed_proxy() {
    let user = guarded();
    let (mut first, _) = user.steer(&[], MIRROR);
    first.send(call(1, "silent"));
    let folder = user.home().root().join("state/unanswered");
    let is_saved =
        |file: fs::DirEntry| file.path().extension().is_some_and(|extension| extension == "json");
    wait_until("the call is noted", || fs::read_dir(&folder).unwrap().flatten().any(is_saved));
    first.signal(Signal::KILL);
    first.status();
    assert_eq!(user.steer(&[], MIRROR).0.ask(call(1, "silent"))["result"]["isError"], true);
}

#[test]
fn read_only_tools_pass_also_when_they_were_listed_before_the_guard_was_on() {
    let user = User::new();
    let (mut session, _) = user.steer(&[], MIRROR);
    for id in 10..20 {
        session.ask(request(id, "ping", "{}"));
    }
    let tools = r#"{"tools":[{"name":"a","annotations":{"readOnlyHint":true}}]}"#;
    session.ask(request(0, "tools/list", tools));
    fs::write(user.home().root().join("settings.json"), r#"{"duplicate_guard":["mock"]}"#).unwrap();
    user.switch([]);
    let attempt = |id, tool| {
        request(id, "tools/call", &format!(r#"{{"name":"{tool}","arguments":"silent"}}"#))
    };
    let calls =
        [attempt(1, "a"), cancel(1), attempt(2, "a"), attempt(3, "b"), cancel(3), attempt(4, "b")];
    assert_eq!(session.ask(calls.concat())["id"], 4);
    session.finish("");
    assert!(user.received().ends_with(&calls[..5].concat()));
}

#[test]
fn with_an_app_it_holds_and_neither_off_nor_the_apps_end_lets_it_through() {
    let user = guarded();
    let app = AppLock::acquire(&user.home()).unwrap();
    let (mut session, control) = user.steer(&[], MIRROR);
    session.send([call(1, "silent"), cancel(1), call(2, "silent")].concat());
    assert_eq!(user.hold(1)["handling"]["cause"], "guard");
    assert!(matches!(control.decide(1, Verdict::Answer), Err(ControlError::Invalid(_))));
    user.switch([]);
    assert!(control.peek(1).is_ok());
    drop(app);
    assert_eq!(session.message()["result"]["isError"], true);
    session.finish("");
    assert_eq!(user.received(), [call(1, "silent"), cancel(1)].concat());
}

#[test]
fn a_call_that_a_restart_interrupted_may_have_run() {
    let user = guarded();
    let (mut session, control) = user.steer(&[], MIRROR);
    session.ask([call(1, "silent"), call(2, "a")].concat());
    control.restart().unwrap();
    assert_eq!(session.message()["error"]["code"], -32603);
    assert_eq!(session.ask(call(3, "silent"))["result"]["isError"], true);
}

/// Whether a retry is stopped, and what the proxy said.
fn retry(user: &User, session: Session) -> (bool, String) {
    let tool = format!("silent{}", session.child.id());
    let output = session.finish([call(1, &tool), cancel(1), call(2, &tool)].concat());
    (!user.received().contains(&call(2, &tool)), text(&output.stderr).into())
}

fn switch(user: &User, words: &[&str]) -> bool {
    let mut command = user.command(MIDWIRE);
    command.args(["intercept", "guard"]).args(words).output().unwrap().status.success()
}

#[test]
fn it_outlasts_a_typo_in_the_settings_and_says_so() {
    for typo in [
        r#"{"version": 1 "duplicate_guard": ["mock"]}"#,
        r#"{"duplicate_gaurd": ["mock"]}"#,
        r#"{"duplicate_guard": "mock"}"#,
        r#"{"duplicate_guard": [], "duplicate_guard": ["mock"]}"#,
        r#"{"version": 2}"#,
        "",
    ] {
        let user = guarded();
        let (running, _) = user.steer(&[], MIRROR);
        fs::write(user.home().settings(), typo).unwrap();
        let (new, _) = user.steer(&[], MIRROR);
        for session in [running, new] {
            let (is_stopped, said) = retry(&user, session);
            assert!(is_stopped && said.contains("stays on as it last was"), "{typo}: {said}");
        }
        assert!(!switch(&user, &["off", "mock"]), "{typo}");
    }
}

#[test]
fn the_commands_accept_the_settings_that_the_proxy_obeys() {
    let user = guarded();
    fs::write(user.home().settings(), r#"{"duplicate_guard": ['mock']}"#).unwrap();
    assert_eq!(retry(&user, user.steer(&[], MIRROR).0), (true, String::new()));
    assert!(switch(&user, &["off", "mock"]));
    assert_eq!(retry(&user, user.steer(&[], MIRROR).0), (false, String::new()));
}

#[test]
fn it_can_be_on_for_one_clients_server_alone() {
    let user = User::new();
    let is_guarded = |client| retry(&user, user.steer(&["--client", client], MIRROR).0).0;
    assert!(switch(&user, &["on", "mock", "--client", "cursor"]));
    assert!(switch(&user, &["off", "mock", "--client", "zed"]));
    assert_eq!(["cursor", "zed"].map(is_guarded), [true, false]);

    assert!(switch(&user, &["on", "mock"]) && !switch(&user, &["off", "mock", "--client", "zed"]));
    assert!(is_guarded("zed") && switch(&user, &["off", "mock"]) && !is_guarded("cursor"));
}

#[test]
fn a_retry_in_a_batch_stops_the_batch() {
    let user = guarded();
    let (mut session, _) = user.steer(&[], MIRROR);
    let batch = format!("[{},{}]\n", call(2, "other").trim(), call(3, "silent").trim());
    session.send([call(1, "silent"), cancel(1), batch].concat());
    for id in [2, 3] {
        let answer = session.message();
        assert_eq!((&answer["id"], &answer["result"]["isError"]), (&id.into(), &true.into()));
    }
    session.finish("");
    assert_eq!(user.received(), [call(1, "silent"), cancel(1)].concat());
}
