use midwire_proxy::control::Verdict;

use crate::steering::{MIRROR, breakpoint, call, cancel, request};
use crate::support::{User, is_alive, wait_until};

#[test]
fn pending_calls_fail_and_the_handshake_is_repeated_unseen() {
    let user = User::new();
    let (mut session, control) = user.steer(&[], MIRROR);
    session.ask(request(0, "initialize", r#"{"capabilities":{"tools":{}}}"#));
    session.ask([call(1, "silent"), call(2, "silent"), cancel(2), call(3, "a")].concat());

    for round in 0..2 {
        control.restart().unwrap();
        if round == 0 {
            let failure = session.message();
            assert_eq!((&failure["id"], &failure["error"]["code"]), (&1.into(), &(-32603).into()));
        }
        assert_eq!(session.message()["method"], "notifications/tools/list_changed");
        assert_eq!(session.ask(call(4 + round, "a"))["id"], 4 + round);
    }
    let output = session.finish("");
    assert!(output.status.success() && output.stdout.is_empty());
    assert_eq!(user.received().matches("\"initialize\"").count(), 3);
    assert_eq!(user.received().matches("notifications/initialized").count(), 2);
}

#[test]
fn the_new_server_takes_over_a_subscription() {
    let user = User::new();
    let (mut session, control) = user.steer(&[], MIRROR);
    let listen = request(
        7,
        "subscriptions/listen",
        r#"{"notifications":{"toolsListChanged":true},"x":"silent"}"#,
    );
    session.ask([listen.clone(), call(1, "a")].concat());
    for servers in 2..=3 {
        control.restart().unwrap();
        assert_eq!(
            session.message()["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
            7
        );
        // The next restart could end this server before it has read anything.
        wait_until("it is subscribed", || user.received().matches(&listen).count() == servers);
    }
    assert_eq!(session.finish("").stdout, b"");
    assert_eq!(user.received().matches(&listen).count(), 3);
}

#[test]
fn a_server_that_hangs_in_mid_line_is_replaced_too() {
    let user = User::new();
    let script = format!(
        "if [ -e once ]; then {MIRROR}; else touch once; echo $$; printf half; sleep 999; fi"
    );
    let (mut session, control) = user.steer(&[], &script);
    let old = session.reported_pid();
    control.restart().unwrap();
    wait_until("the old server is gone", || !is_alive(old));
    assert_eq!(session.line(), "half\n");
    assert_eq!(session.ask(call(1, "a"))["id"], 1);
}

#[test]
fn requests_that_never_reached_the_old_server_are_not_failed() {
    let user = User::new();
    user.switch([breakpoint("tool:a")]);
    let (mut session, control) = user.steer(&[], MIRROR);
    session.send([call(1, "a"), call(2, "a")].concat());
    user.hold(2);
    control.decide(1, Verdict::Drop).unwrap();
    control.restart().unwrap();
    control.decide(2, Verdict::Forward).unwrap();
    assert_eq!(session.message()["result"]["name"], "a");
}
