//! Breakpoints, and what becomes of a held line.

use super::*;

#[test]
fn a_new_breakpoint_takes_a_hold_over_and_ends_with_its_app() {
    let mut session = Transcript::new(intercept()).with_app();
    session.client(&call(1, "a"));
    let (filter, app) = (Some("tool:a".into()), Some("app-1".into()));
    session.config.breakpoints = vec![Breakpoint { filter, app, ..Breakpoint::default() }];
    assert_eq!(session.reload(), ["read OpenApps"]);
    (session.config, session.open_apps) = Default::default();
    assert_eq!(session.reload()[1..], ["release 1: Forward by AppExit", "ToServer call 1"]);
}

#[test]
fn an_edit_is_sent_and_a_refused_reply_becomes_an_error() {
    let mut config = intercept();
    config.breakpoints[0].stage = Some(BreakOn::Both);
    let mut session = Transcript::new(config);
    session.client(&call(1, "a"));
    let text = call(1, "b").to_string();
    assert_eq!(
        session.decide(1, &Verdict::Edit { text: text.clone() }),
        ["release 1: Edit by User", "ToServer call 1"]
    );
    assert_eq!(session.sent, text);
    assert_eq!(session.server(&reply(1)), ["record reply 1: hold 2 by Intercept"]);
    assert_eq!(
        session.decide(2, &Verdict::Refuse),
        ["release 2: Refuse by User", "record reply 1: Made by Intercept", "ToClient reply 1"]
    );
    assert!(session.sent.contains("The user dropped"));
}

#[test]
fn a_held_call_never_runs_once_it_is_cancelled_or_its_client_has_gone() {
    let mut session = Transcript::new(intercept());
    session.client(&call(1, "a"));
    assert_eq!(
        session.client(&cancel(1)),
        ["record notification: Withheld by Intercept", "release 1: Drop by Cancel"]
    );
    session.client(&call(2, "a"));
    session.client(&cancel(9));
    assert_eq!(
        session.input(Interceptor::end_input),
        [
            "release 2: Drop by EndOfInput",
            "release 3: Forward by EndOfInput",
            "ToServer notification"
        ]
    );
}

#[test]
fn a_hold_that_cannot_be_recorded_does_not_wait() {
    let mut session = Transcript::new(intercept());
    session.can_record = false;
    session.client(&call(1, "a"));
    assert!(session.interceptor.holds.has_unrecorded());
    let said = session.input(|interceptor, facts| interceptor.releases().release_unrecorded(facts));
    assert_eq!(said, ["ToServer call 1"]);
}

#[test]
fn a_lost_hold_is_recorded_again_only_once() {
    let mut session = Transcript::new(intercept());
    session.client(&call(1, "a"));
    let lost = session.interceptor.holds.records();
    let mut record_again = || {
        session.input(|interceptor, _| {
            interceptor.releases().record_again(&lost);
            Ok(())
        })
    };
    assert_eq!(record_again(), ["record call 1: hold 1 by Intercept"]);
    assert!(record_again().is_empty());
}
