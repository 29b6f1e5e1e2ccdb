//! Rules, and calls that wait to be confirmed.

use super::*;

#[test]
fn a_monitoring_rule_marks_a_line_that_passes_an_open_gate() {
    let mut session = Transcript::new(rules(Mode::Monitor, &[("is:drifted", Ruling::Deny)]));
    session.drifted_tool = "rm";
    let text = call(1, "rm").to_string();
    let mut record = Body::msg(ToServer, &text, midwire_capture::Ending::Lf);
    let said = session.input(|interceptor, facts| interceptor.on_passing(&mut record, facts));
    assert_eq!(said, ["read Drift(\"rm\")"]);
    let Handling { fate, ruled, .. } = record.handling().unwrap().clone();
    assert_eq!((fate, ruled.unwrap().action), (Fate::Passed, Ruling::Deny));
}

#[test]
fn guardrails_answer_a_denied_batch_and_read_no_file_for_it() {
    let mut session = Transcript::new(rules(Mode::Guardrails, &[("tool:rm", Ruling::Deny)]));
    assert_eq!(session.client(&call(1, "ls")), ["record call 1", "ToServer call 1"]);
    assert_eq!(
        session.client(&json!([call(2, "ls"), call(3, "rm")])),
        [
            "record call 2, call 3: Blocked by Rule",
            "record reply 2: Made by Rule",
            "ToClient reply 2",
            "record reply 3: Made by Rule",
            "ToClient reply 3"
        ]
    );
    assert!(session.sent.contains("its whole batch was stopped"));
}

#[test]
fn a_call_to_confirm_waits_only_while_an_app_is_open() {
    let config = rules(Mode::Guardrails, &[("tool:rm", Ruling::Confirm)]);
    let mut session = Transcript::new(config).with_app();
    assert_eq!(
        session.client(&call(1, "rm")),
        ["read OpenApps", "await app-1", "record call 1: hold 1 by Rule", "time hold 1"]
    );
    assert_eq!(
        session.decide(1, &Verdict::Forward),
        ["release 1: Forward by User", "ToServer call 1"]
    );
    assert_eq!(session.decide(1, &Verdict::Forward), ["this message is no longer held"]);

    session.client(&call(2, "rm"));
    session.open_apps.clear();
    assert_eq!(
        session.reload(),
        [
            "read OpenApps",
            "release 2: Refuse by AppExit",
            "record reply 2: Made by Rule",
            "ToClient reply 2"
        ]
    );
    assert_eq!(session.client(&call(3, "rm"))[1], "record call 3: Blocked by Rule");
    assert!(session.sent.contains("Ask the user first"));
}

#[test]
fn confirming_one_rule_does_not_confirm_another() {
    let both = [("tool:a", Ruling::Confirm), ("tool:b", Ruling::Confirm)];
    let mut session = Transcript::new(rules(Mode::Guardrails, &both)).with_app();
    session.client(&call(1, "a"));
    assert_eq!(
        session.decide(1, &Verdict::Edit { text: call(1, "b").to_string() }),
        [
            "release 1: Refuse by Rule",
            "record reply 1: Made by Rule",
            "ToClient reply 1",
            "guardrails stopped it (rule \"tool:b\")"
        ]
    );
}

#[test]
fn a_release_is_judged_by_the_rules_of_that_moment() {
    let mut session = Transcript::new(intercept());
    assert_eq!(session.client(&call(1, "ls")), ["record call 1: hold 1 by Intercept"]);
    session.client(&call(2, "rm"));
    session.config = rules(Mode::Guardrails, &[("is:drifted", Ruling::Deny)]);
    session.drifted_tool = "rm";
    assert_eq!(
        session.reload(),
        [
            "read OpenApps",
            "read Drift(\"ls\")",
            "release 1: Forward by Switch",
            "ToServer call 1",
            "read Drift(\"rm\")",
            "release 2: Refuse by Rule",
            "record reply 2: Made by Rule",
            "ToClient reply 2"
        ]
    );
}

#[test]
fn a_replay_obeys_the_rules_and_its_reply_stays_from_the_client() {
    let mut session = Transcript::new(rules(Mode::Guardrails, &[("tool:rm", Ruling::Confirm)]));
    let mut replay = |tool| {
        let request = call(1, tool).to_string();
        session.input(|interceptor, facts| interceptor.replay(&request, None, facts).map(drop))
    };
    assert_eq!(replay("rm"), ["record call midwire-7-1: Blocked by Replay"]);
    assert_eq!(
        replay("ls"),
        ["record call midwire-7-2: Made by Replay", "ToServer call midwire-7-2"]
    );
    assert!(session.interceptor.update_gates().stops_to_client);
    assert_eq!(
        session.server(&reply("midwire-7-2")),
        ["record reply midwire-7-2: Withheld by Replay", "hand over reply midwire-7-2"]
    );
    assert!(!session.interceptor.update_gates().stops_to_client);
}
