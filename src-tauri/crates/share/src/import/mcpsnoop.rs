//! The frames of an mcpsnoop log, in which sessions may take turns.

pub mod export;
mod statuses;

use std::collections::HashMap;

use midwire_capture::{Body, Gap, Start, Stderr};
use midwire_protocol::{Direction, Json};

use self::statuses::Statuses;
use super::error::ImportError;
use super::stage::{DraftId, StagingArea, Translate};
use super::values::{iso_time, message, raw_line, text, texts};

#[derive(Default)]
pub struct Translator {
    sessions: HashMap<String, (DraftId, Statuses)>,
}

impl Translate for Translator {
    fn record(&mut self, line: &str, stage: &mut StagingArea) -> Result<(), ImportError> {
        let frame = Json::new(line);
        let [session, time, direction, raw, words, truncated] =
            frame.fields(["session_id", "ts", "direction", "raw", "text", "truncated"]);
        let session = text(session).ok_or(ImportError::Field("session_id"))?;
        let direction = text(direction).ok_or(ImportError::Field("direction"))?;
        let t = iso_time(time, "ts")?;
        let (raw, words) = (raw.filter(|raw| !raw.is_null()), text(words).unwrap_or_default());

        let Some(&mut (draft, ref mut statuses)) = self.sessions.get_mut(&session) else {
            let is_meta = direction == "meta";
            let start = start(frame, raw.filter(|_| is_meta));
            self.sessions.insert(session, (stage.begin_with(t, start, None)?, Statuses::default()));
            return if is_meta { Ok(()) } else { self.record(line, stage) };
        };
        let traffic = |dir| raw.map_or_else(|| raw_line(dir, &words), |raw| message(dir, raw));
        let body = match &*direction {
            "c2s" => {
                statuses.note_sent(frame, raw);
                traffic(Direction::ToServer)
            }
            "s2c" => match statuses.response(frame, raw, &words) {
                Some(response) if !response.has_traffic => {
                    stage.keep(draft, t, "mcpsnoop", frame)?;
                    return response.write(stage, draft, t);
                }
                Some(response) => {
                    response.write(stage, draft, t)?;
                    traffic(Direction::ToClient)
                }
                None => traffic(Direction::ToClient),
            },
            "stderr" => Body::Stderr(Stderr::new(words.as_bytes())),
            _ => return stage.keep(draft, t, "mcpsnoop", frame),
        };
        stage.write(draft, t, body)?;
        if truncated.is_some_and(Json::is_true) {
            let gap = Gap::new("mcpsnoop kept only the beginning of that line");
            stage.write(draft, t, Body::Gap(gap))?;
        }
        Ok(())
    }
}

fn start(frame: Json, meta: Option<Json>) -> Start {
    let [label, redacted] = frame.fields(["server_label", "redacted"]);
    let [command, cwd] = meta.map(|meta| meta.fields(["command", "cwd"])).unwrap_or_default();
    let mut words = text(command).into_iter().chain(texts(command));
    Start {
        name: text(label).unwrap_or_default(),
        command: words.next().unwrap_or_default(),
        args: words.collect(),
        cwd: text(cwd).unwrap_or_default(),
        redacted: redacted.is_some_and(Json::is_true),
        ..Start::default()
    }
}
