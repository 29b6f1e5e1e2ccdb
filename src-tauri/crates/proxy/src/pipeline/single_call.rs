//! Takes a hook's one call through the interceptor, with no thread, socket or log of its own.

use std::{env, process};

use midwire_capture::{Handling, Limits, Start, now};
use midwire_home::{Home, Rulebook};
use midwire_protocol::Direction::{self, ToClient, ToServer};

use super::interceptor::{Interceptor, InterceptorConfig, Output};
use super::session::{Facts, Need, Session, SharedLine, text_of};
use crate::control::Apps;

#[derive(Default)]
pub(crate) struct Decided {
    /// The lines for the log: the request, and the answer if it was stopped.
    pub lines: Vec<(Direction, SharedLine, Option<Handling>)>,
    pub is_passed: bool,
    /// The reply that stops it.
    pub answer: Option<String>,
}

/// `None` if the user is to be asked, which takes a whole [`Pipeline`](super::Pipeline).
/// `incomplete` says why the request is not all of the agent's call, if it is not.
pub(crate) fn decide_at_once(
    home: &Home,
    start: &Start,
    rulebook: &Rulebook,
    request: &SharedLine,
    incomplete: Option<String>,
) -> Option<Decided> {
    let user_home = env::home_dir().map(|home| home.to_string_lossy().into());
    let mut session = Session::new(None, start.clone(), Limits::default().line, user_home);
    session.incomplete = incomplete;
    let mut interceptor = Interceptor::new(session, process::id());
    let mut facts = Facts { now: now(), ..Facts::default() };
    interceptor.configure(&InterceptorConfig::of_hook(rulebook), &facts).ok()?;
    while let Err(need) = interceptor.on_line(ToServer, request, &facts) {
        match need {
            Need::OpenApps => facts.apps = Some(Apps::read(home)),
            // A hook never sees a tool's definition.
            Need::Drift(tool) => facts.drift.push((tool, false)),
            Need::OtherNotes | Need::Subscriptions | Need::EditorRules { .. } => return None,
        }
    }

    let mut decided = Decided::default();
    for output in interceptor.take_outputs() {
        match output {
            Output::Record(direction, line, handling) => {
                decided.lines.push((direction, line, handling));
            }
            Output::Send(ToClient, line) => decided.answer = Some(text_of(&line).into()),
            Output::Send(ToServer, _) => decided.is_passed = true,
            Output::RecordHold(..) => return None,
            _ => {}
        }
    }
    Some(decided)
}
