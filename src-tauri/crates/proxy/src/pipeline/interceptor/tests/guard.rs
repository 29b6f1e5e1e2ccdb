//! The duplicate-call guard.

use super::*;

#[test]
fn the_guard_stops_a_retry_once_even_in_the_next_session() {
    let mut session = Transcript::new(guard());
    session.other_notes.extend(after_a_cancelled_call(guard()).notes);
    session.now = 100 * MILLISECOND;
    assert_eq!(
        session.client(&call(2, "pay")),
        [
            "read OtherNotes",
            "read OpenApps",
            "record call 2: Blocked by Guard",
            "record reply 2: Made by Guard",
            "ToClient reply 2"
        ]
    );
    assert_eq!(
        session.client(&call(3, "pay")),
        ["read OtherNotes", "record call 3", "ToServer call 3"]
    );
}

#[test]
fn a_held_retry_can_be_answered_with_the_late_result() {
    let mut session = after_a_cancelled_call(guard()).with_app();
    assert_eq!(
        session.client(&call(2, "pay"))[2..],
        ["await app-1", "record call 2: hold 1 by Guard"]
    );
    assert_eq!(
        session.decide(1, &Verdict::Answer),
        ["read OtherNotes", "there is no result of a first call to answer with"]
    );
    session.server(&reply(1));
    assert_eq!(
        session.decide(1, &Verdict::Answer)[1..],
        ["release 1: Answer by User", "record reply 2: Made by Guard", "ToClient reply 2"]
    );
    assert!(session.sent.contains("first"));
}
