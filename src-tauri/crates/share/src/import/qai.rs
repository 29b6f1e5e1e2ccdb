//! A session of q-ai, now called ctpf: one document with a list of messages.

use midwire_capture::Start;
use midwire_protocol::{Direction, Json};

use super::document::{self, DocumentHeader};
use super::error::ImportError;
use super::source::Source;
use super::stage::StagingArea;
use super::values::{checked_time, instant, iso_time, message, text};

pub fn read(
    source: &Source,
    outline: &DocumentHeader,
    stage: &mut StagingArea,
) -> Result<(), ImportError> {
    // Chat transcripts have "messages" too.
    let started = outline.started_at.as_deref().ok_or(ImportError::UnknownFormat)?;
    let started = checked_time(instant(started), "started_at")?;
    let draft = stage.begin_with(started, start(outline), None)?;
    document::stream(source, &["messages"], |_, line| {
        let record = Json::new(line);
        let [time, direction, payload, original] =
            record.fields(["timestamp", "direction", "payload", "original_payload"]);
        let t = iso_time(time, "timestamp")?;
        let dir = match text(direction).as_deref() {
            Some("client_to_server") => Direction::ToServer,
            Some("server_to_client") => Direction::ToClient,
            _ => return Err(ImportError::Field("direction")),
        };
        if original.is_some_and(|original| !original.is_null()) {
            stage.keep(draft, t, "q-ai", record)?;
        }
        stage.write(draft, t, message(dir, payload.ok_or(ImportError::Field("payload"))?))
    })
}

fn start(outline: &DocumentHeader) -> Start {
    let command_line = outline.server_command.as_deref().unwrap_or_default();
    let mut words = command_line.split_whitespace().map(String::from);
    if let Some(command) = words.next() {
        return Start { command, args: words.collect(), ..Start::default() };
    }
    // Names appear where payloads do not, so of a URL only the host becomes one.
    let url = outline.server_url.clone().unwrap_or_default();
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    let host = authority.and_then(|authority| authority.rsplit('@').next()).unwrap_or_default();
    Start { name: host.into(), command: url, ..Start::default() }
}
