//! Conversations in, outcomes out. `>` is client to server, and each line is a second later.
#![cfg(test)]

use midwire_protocol::Outcome::{self, *};
use midwire_protocol::{Call, Cancel, Direction, Link, Message, Pairing, ReplyKind, SECOND};

/// The outcome of each request, in a session that still runs.
fn outcomes(transcript: &str) -> Vec<Outcome> {
    let (mut pairing, mut calls) = (Pairing::default(), Vec::<Call>::new());
    for (second, line) in (0..).zip(transcript.trim().lines()) {
        let (arrow, text) = line.trim().split_at(1);
        let direction = if arrow == ">" { Direction::ToServer } else { Direction::ToClient };
        let time = second * SECOND;
        for message in Message::in_line(text) {
            match pairing.observe(direction, &message, calls.len()) {
                Link::Opens(_) => calls.push(Call::new(time)),
                Link::Answers(call) => calls[call].answered(time, ReplyKind::of(&message)),
                Link::Cancels(call) => calls[call].cancelled(time, Cancel::of(&message)),
                Link::Reports(_) | Link::Alone => {}
            }
        }
    }
    calls.iter().map(|call| call.outcome(true)).collect()
}

#[test]
fn results_errors_and_tool_errors() {
    let transcript = r#"
        > [{"id":1,"method":"a"},{"id":2,"method":"b"},{"id":3,"method":"c"},{"id":4,"method":"d"}]
        < {"id":3,"result":{"content":[],"isError":true}}
        < {"id":2,"error":{"code":-32602,"message":"no"}}
        < {"id":1,"result":{"structuredContent":{"isError":true}},"error":null}"#;
    assert_eq!(outcomes(transcript), [Ok, Error, ToolError, Pending]);
}

#[test]
fn ids_match_by_type_value_and_direction() {
    let transcript = r#"
        > {"id":1,"method":"a"}
        > {"id":"1","method":"a"}
        < {"id":1,"method":"roots/list"}
        > {"id":5.0,"method":"a"}
        > {"id":18446744073709551617,"method":"a"}
        < {"id":"\u0031","result":{}}
        > {"id":1,"error":{"code":1}}
        < {"id":5,"result":{}}
        < {"id":18446744073709551616,"result":{}}"#;
    assert_eq!(outcomes(transcript), [Pending, Ok, Error, Ok, Pending]);
}

#[test]
fn each_sdks_way_of_giving_up() {
    let after = |reason: &str, reply: &str| {
        outcomes(&format!(
            r#"> {{"id":0,"method":"tools/call"}}
               > {{"method":"notifications/cancelled","params":{{"requestId":0{reason}}}}}
               < {reply}"#
        ))[0]
    };
    let timeout = r#","reason":"McpError: MCP error -32001: Request timed out""#;
    assert_eq!(after(timeout, "{}"), TimedOut);
    assert_eq!(after(r#","reason":"request TIMEOUT""#, "{}"), TimedOut);
    assert_eq!(after(r#","reason":"AbortError: This operation was aborted""#, "{}"), Cancelled);
    assert_eq!(
        after("", r#"{"id":0,"error":{"code":0,"message":"Request cancelled"}}"#),
        Cancelled
    );
    assert_eq!(after(timeout, r#"{"id":0,"error":{"code":-32800}}"#), TimedOut);
    assert_eq!(after(timeout, r#"{"id":0,"error":{"code":0,"message":"Disk full"}}"#), LateReply);
    assert_eq!(after("", r#"{"id":0,"result":{}}"#), LateReply);
}

#[test]
fn a_cancellation_after_the_reply_changes_nothing() {
    let transcript = r#"
        > {"id":1,"method":"a"}
        < {"id":1,"result":{}}
        > {"method":"notifications/cancelled","params":{"requestId":1,"reason":"timeout"}}"#;
    assert_eq!(outcomes(transcript), [Ok]);
}

#[test]
fn a_reused_id_answers_the_call_that_still_waits() {
    let transcript = r#"
        > {"id":1,"method":"a"}
        > {"method":"notifications/cancelled","params":{"requestId":1}}
        > {"id":1,"method":"a"}
        > {"id":1,"method":"a"}
        < {"id":1,"result":{}}"#;
    assert_eq!(outcomes(transcript), [Cancelled, Ok, Pending]);
}

#[test]
fn a_server_can_cancel_only_a_listen_of_the_client() {
    let transcript = r#"
        > {"id":"listen:0","method":"subscriptions/listen"}
        > {"id":1,"method":"tools/call"}
        < {"method":"notifications/cancelled","params":{"requestId":"listen:0"}}
        < {"method":"notifications/cancelled","params":{"requestId":1}}"#;
    assert_eq!(outcomes(transcript), [Cancelled, Pending]);
}

#[test]
fn progress_follows_its_token_and_not_the_id() {
    let mut pairing = Pairing::default();
    let mut observe = |direction, text, handle| {
        pairing.observe(direction, &Message::in_line(text).next().unwrap(), handle)
    };
    let progress = r#"{"method":"notifications/progress","params":{"progressToken":2}}"#;
    observe(
        Direction::ToServer,
        r#"{"id":1,"method":"a","params":{"_meta":{"progressToken":2}}}"#,
        'a',
    );
    observe(Direction::ToServer, r#"{"id":2,"method":"b"}"#, 'b');
    assert_eq!(observe(Direction::ToClient, progress, '-'), Link::Reports('a'));
    assert_eq!(observe(Direction::ToServer, progress, '-'), Link::Alone);
}
