//! Says in words how a call or a session ended.

use midwire_capture::Exit;
use midwire_protocol::{Cancel, Direction, Outcome};

use crate::index::Item;
use crate::units::duration;

/// For the outcomes that the reply, if there is one, does not explain.
pub fn of_call(item: &Item) -> Option<String> {
    let (call, session) = (item.call()?, item.session);
    let is_from_client = item.sibling(call.request).entry.direction == Some(Direction::ToServer);
    let (client, server) = (session.client_title(), session.server_name());
    let (asker, answerer) = if is_from_client { (client, server) } else { (server, client) };
    let request = format!("{} #{}", item.method()?, call.id.to_json());

    let Some((cancelled_at, reason)) = call.story.cancel else {
        return (item.outcome()? == Outcome::NoResponse)
            .then(|| format!("The session ended before {answerer} answered {request}"));
    };
    let waited = cancelled_at.saturating_sub(call.story.sent).max(0);
    let (verb, cause) = match reason {
        Cancel::Timeout => ("gave up on", " (timeout)"),
        Cancel::NoReason if item.is_probable_timeout() => ("cancelled", " (probably a timeout)"),
        _ => ("cancelled", ""),
    };
    let gave_up = format!("{asker} {verb} {request} after {}{cause}", duration(waited));
    if item.outcome()? != Outcome::LateReply {
        return Some(gave_up);
    }
    let late_by = (call.story.latency()? - waited).max(0);
    Some(format!("{gave_up}, and {answerer} answered {} later", duration(late_by)))
}

pub fn of_exit(exit: &Exit) -> String {
    match (&exit.error, exit.signal, exit.code) {
        (Some(error), ..) => format!("Could not start: {error}"),
        (_, Some(signal), _) => format!("Ended by signal {signal}{}", signal_name(signal)),
        (.., Some(code)) => format!("Exited with code {code}"),
        _ => "Ended".into(),
    }
}

/// Only those whose number is the same on Linux and macOS.
fn signal_name(signal: i32) -> &'static str {
    match signal {
        1 => " (SIGHUP)",
        2 => " (SIGINT)",
        6 => " (SIGABRT)",
        9 => " (SIGKILL)",
        11 => " (SIGSEGV)",
        13 => " (SIGPIPE)",
        15 => " (SIGTERM)",
        _ => "",
    }
}
