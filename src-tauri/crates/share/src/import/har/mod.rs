//! An HTTP archive (HAR), as browsers and debugging proxies save it. Only its MCP requests are read.

mod body;
mod exchange;
mod side;

use std::collections::{BTreeMap, HashMap};

use midwire_capture::Start;
use midwire_policy::redact::{Credentials, Redactor};
use midwire_protocol::{Direction, Json, Message, Micros, Shape};

use self::exchange::{Connection, Exchange};
use super::document;
use super::error::ImportError;
use super::run::Run;
use super::source::Source;
use super::stage::StagingArea;
use super::timeline::{self, Budget, Event};

pub fn read(source: &Source, stage: &mut StagingArea) -> Result<(), ImportError> {
    let mut connections = BTreeMap::<Connection, Vec<Exchange>>::new();
    let (mut credentials, mut budget) = (Credentials::default(), Budget::default());
    document::stream(source, &["log", "entries"], |_, entry| {
        let Some(exchange) = Exchange::read(Json::new(entry), &mut credentials)? else {
            stage.counts.unrelated += 1;
            return Ok(());
        };
        connections.entry(exchange.connection.clone()).or_default().push(exchange);
        budget.spend(entry.len())
    })?;
    if connections.is_empty() {
        let cause = "it has no MCP requests, or was saved without their content";
        return Err(ImportError::Other(cause.into()));
    }

    // A server can repeat a credential in any answer, so all of them have to be known first.
    let redactor = Redactor::for_credentials(&credentials);
    for mut exchanges in connections.into_values() {
        exchanges.sort_by_key(|exchange| exchange.sent);
        let remote = &exchanges[0].remote;
        let url = redactor.redact_copies(&remote.shown()).into_owned();
        let start = Start { name: remote.host().into(), url: Some(url), ..Start::default() };
        timeline::write(stage, events(exchanges), |t| Run::new(t, start.clone()), &redactor)?;
    }
    Ok(())
}

/// The events of a long-lived stream have no times. Each is put as early as it can have come: after
/// the one before it, and a reply after its request.
fn events(exchanges: Vec<Exchange>) -> Vec<(Micros, Event)> {
    let (mut events, mut streams, mut accepted) = (Vec::new(), Vec::new(), HashMap::new());
    for exchange in exchanges {
        accepted.extend(exchange.calls.into_iter().map(|id| (id, exchange.ended)));
        events.extend(exchange.events);
        streams.push((exchange.answered, exchange.streamed));
    }
    for (mut t, lines) in streams {
        for line in lines {
            let replies = Message::in_line(&line).filter(|message| message.shape() == Shape::Reply);
            t = replies.filter_map(|reply| accepted.get(&reply.id?).copied()).fold(t, Micros::max);
            events.push((t, Event::Line(Some(Direction::ToClient), line)));
        }
    }
    events
}
