//! Puts traffic in order of time, for files that keep each reply with its request.

use midwire_capture::{Body, Gap, Http, Stderr};
use midwire_policy::redact::Redactor;
use midwire_protocol::{Direction, Micros};

use super::directions;
use super::error::ImportError;
use super::payload::Payload;
use super::run::Run;
use super::stage::StagingArea;
use super::values::status_error;

/// All of a file's traffic is in memory while it is sorted.
const MOST_BYTES: usize = 512 << 20;

pub enum Event {
    /// Without a direction, it is inferred.
    Line(Option<Direction>, String),
    Http(Box<Http>),
    /// The error reply that stands for an HTTP status.
    StatusError(String),
    Gap(&'static str),
    Note(String),
}

/// Counts the bytes that are kept for sorting.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, bytes: usize) -> Result<(), ImportError> {
        self.0 += bytes;
        if self.0 > MOST_BYTES {
            let limit = MOST_BYTES >> 20;
            return Err(ImportError::Other(format!("it has over {limit} MiB of MCP traffic")));
        }
        Ok(())
    }
}

/// Stages a session for each handshake, without the credentials that `redactor` was given.
pub fn write(
    stage: &mut StagingArea,
    mut events: Vec<(Micros, Event)>,
    begin: impl Fn(Micros) -> Run,
    redactor: &Redactor,
) -> Result<(), ImportError> {
    events.sort_by_key(|(t, _)| *t);
    let Some(mut run) = events.first().map(|(t, _)| begin(*t)) else { return Ok(()) };
    for (t, event) in events {
        match event {
            Event::Line(dir, line) => {
                let line = redactor.redact_copies(&line);
                let payload = Payload::new(line.as_bytes());
                if run.is_ended_by(&payload) {
                    run.flush(stage)?;
                    run = begin(t);
                }
                let dir = dir.unwrap_or_else(|| directions::infer(&run, &payload));
                run.send(stage, t, dir, &payload)?;
            }
            Event::Http(mut http) => {
                let headers = http.request_headers.iter_mut().chain(&mut http.response_headers);
                for text in headers.map(|header| &mut header.value).chain([&mut http.url]) {
                    *text = redactor.redact_copies(text).into_owned();
                }
                run.write(stage, t, Body::Http(http))?;
            }
            Event::StatusError(reply) => {
                run.write(stage, t, status_error(&redactor.redact_copies(&reply)))?;
            }
            Event::Gap(reason) => run.write(stage, t, Body::Gap(Gap::new(reason)))?,
            Event::Note(note) => run.write(stage, t, Body::Stderr(Stderr::new(note.as_bytes())))?,
        }
    }
    run.flush(stage)
}
