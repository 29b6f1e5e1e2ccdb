//! What passes at once, and the order in which the stages are asked.

use super::*;

#[test]
fn gates_close_only_for_what_a_stage_could_stop() {
    let gates = |config| {
        let mut session = Transcript::new(config);
        let params = json!({"clientInfo": {"name": "editor", "version": "1"}});
        session.client(&json!({"id": 0, "method": "initialize", "params": params}));
        session.server(&reply(0));
        session.interceptor.update_gates()
    };
    let watching = Gates { watches: true, ..OPEN };
    let one_way = Gates { stops_to_server: true, ..watching };
    assert_eq!(gates(Config::default()), OPEN);
    assert_eq!(gates(rules(Mode::Monitor, &[])), OPEN);
    assert_eq!(gates(rules(Mode::Monitor, &[("tool:a", Ruling::Deny)])), watching);
    assert_eq!(gates(rules(Mode::Guardrails, &[])), one_way);
    assert_eq!(gates(guard()), one_way);
    assert_eq!(gates(intercept()), Gates { stops_to_client: true, ..one_way });
}

#[test]
fn a_listing_is_recorded_then_compared_then_sent() {
    let mut session = Transcript::new(Config::default());
    let list = json!({"id": 1, "method": "tools/list"});
    assert_eq!(session.client(&list), ["record call 1", "ToServer call 1"]);
    assert_eq!(
        session.server(&reply(1)),
        ["record reply 1", "compare reply 1", "ToClient reply 1"]
    );
}

#[test]
fn rules_come_before_the_guard_and_the_guard_before_breakpoints() {
    let mut session = after_a_cancelled_call(guard()).with_app();
    session.config.breakpoints = intercept().breakpoints;
    session.reload();
    assert_eq!(session.client(&call(2, "pay"))[3], "record call 2: hold 1 by Guard");
    session.config.rulebook = rules(Mode::Guardrails, &[("is:retry", Ruling::Deny)]).rulebook;
    session.reload();
    assert_eq!(
        session.client(&call(3, "pay"))[..2],
        ["read OtherNotes", "record call 3: Blocked by Rule"]
    );
}
