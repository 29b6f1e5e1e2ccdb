//! The MCP Inspector's history: a list of messages, in which a request holds its reply.

use midwire_capture::Start;
use midwire_policy::redact::Redactor;
use midwire_protocol::{Direction, Json};

use super::document;
use super::error::ImportError;
use super::run::Run;
use super::source::Source;
use super::stage::StagingArea;
use super::timeline::{self, Budget, Event};
use super::values::{after_milliseconds, iso_time, text};

pub fn read(source: &Source, stage: &mut StagingArea) -> Result<(), ImportError> {
    let (mut events, mut budget) = (Vec::new(), Budget::default());
    document::stream(source, &[], |_, entry| {
        budget.spend(entry.len())?;
        let [time, origin, message, response, duration, refusal] = Json::new(entry).fields([
            "timestamp",
            "origin",
            "message",
            "response",
            "duration",
            "clientError",
        ]);
        let t = iso_time(time, "timestamp")?;
        let answered = after_milliseconds(t, duration, "duration")?;
        // Early versions do not say who sent a message.
        let dir = match text(origin).as_deref() {
            Some("client") => Some(Direction::ToServer),
            Some("server") => Some(Direction::ToClient),
            _ => None,
        };
        let message = message.ok_or(ImportError::Field("message"))?;
        events.push((t, Event::Line(dir, message.text().into())));
        if let Some(response) = response.filter(|response| !response.is_null()) {
            let dir = dir.map(Direction::reversed);
            events.push((answered, Event::Line(dir, response.text().into())));
        }
        if let Some(refusal) = text(refusal) {
            events.push((answered, Event::Note(format!("MCP Inspector: {refusal}"))));
        }
        Ok(())
    })?;
    let start = Start { client: Some("mcp-inspector".into()), ..Start::default() };
    timeline::write(stage, events, |t| Run::new(t, start.clone()), &Redactor::default())
}
