//! Says in words how a call or a session ended.

use midwire_capture::{Action, Cause, Exit, Fate, Releaser};
use midwire_protocol::{Cancel, Direction, Outcome};

use crate::index::{Intervention, Item, Kind};
use crate::units::duration;

/// For the outcomes that the reply, if there is one, does not explain.
pub fn of_call(item: &Item) -> Option<String> {
    let (call, session) = (item.call()?, item.session);
    let is_from_client = item.sibling(call.request).entry.direction == Some(Direction::ToServer);
    let (client, server) = (session.client_title(), session.server_name());
    let (asker, answerer) = if is_from_client { (client, server) } else { (server, client) };
    let request = format!("{} #{}", item.method()?, call.id.to_json());

    let Some((cancelled_at, reason)) = call.story.cancel else {
        return (item.outcome()? == Outcome::NoResponse && call.story.detour.is_none())
            .then(|| format!("The session ended before {answerer} answered {request}"));
    };
    let waited = cancelled_at.saturating_sub(call.story.sent).max(0);
    let (verb, cause) = match reason {
        Cancel::Timeout => ("gave up on", " (timeout)"),
        Cancel::NoReason if item.is_probable_timeout() => ("cancelled", " (probably a timeout)"),
        _ => ("cancelled", ""),
    };
    let gave_up = format!("{asker} {verb} {request} after {}{cause}", duration(waited));
    // A reply that came in time and was held is not the server's lateness.
    let came_in_time = item.reply().is_some_and(|reply| reply.entry.time < cancelled_at);
    if item.outcome()? != Outcome::LateReply || came_in_time {
        return Some(gave_up);
    }
    let late_by = item.reply()?.entry.time.saturating_sub(cancelled_at).max(0);
    Some(format!("{gave_up}, and {answerer} answered {} later", duration(late_by)))
}

/// What Midwire did with a row's messages, where that is more than a passing hold.
pub fn of_interventions(item: &Item) -> Option<String> {
    let sentences = item.parts().filter_map(|part| of_intervention(&part, part.intervention()?));
    sentences.reduce(|first, second| format!("{first}. {second}"))
}

fn of_intervention(part: &Item, intervention: &Intervention) -> Option<String> {
    let Intervention { handling, release, .. } = intervention;
    let (subject, is_reply) = match part.entry.kind {
        Kind::Request(_) => ("Request", false),
        Kind::Reply(_) | Kind::StrayReply => ("Reply", true),
        _ => ("Message", false),
    };
    let Some(release) = release else {
        return Some(match (handling.fate, handling.cause, &handling.reason) {
            (Fate::Held, ..) if !part.session.is_live => {
                format!("{subject} was still held when the session ended")
            }
            (Fate::Held, Cause::Guard, _) => "Held by the duplicate-call guard".into(),
            (Fate::Held, _, Some(filter)) => format!("{subject} held at the breakpoint {filter}"),
            (Fate::Held, ..) if is_reply => "Reply held".into(),
            (Fate::Blocked, ..) => "Not sent: the duplicate-call guard answered it".into(),
            (Fate::Made, Cause::Restart, _) => format!("{subject} sent by Midwire for a restart"),
            (Fate::Made, Cause::Replay, _) if !is_reply => "Replay, unseen by the client".into(),
            _ => return None,
        });
    };
    let what = match (release.action, release.by) {
        (Action::Refuse, Releaser::Cancel) => "refused, because part of its batch was cancelled",
        (_, Releaser::Cancel) => "discarded unsent, because it was cancelled",
        (Action::Drop, Releaser::EndOfInput) => "discarded unsent, because the client had gone",
        (Action::Forward, Releaser::Switch) => "forwarded when intercept was switched off",
        (Action::Forward, Releaser::AppExit) => "forwarded when the app closed",
        (Action::Forward, _) => "forwarded",
        (Action::Edit, _) => "edited",
        (Action::Answer, _) => "not sent, and answered with the first call's result",
        (Action::Refuse, _) => "dropped, and answered with an error",
        (Action::Drop | Action::Other, _) => "dropped",
    };
    Some(format!("{subject} held for {}, then {what}", duration(release.held_for)))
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
