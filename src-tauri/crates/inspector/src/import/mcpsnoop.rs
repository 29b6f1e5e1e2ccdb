//! The frames of an mcpsnoop log, in which sessions may take turns.

use std::collections::HashMap;

use midwire_capture::{Body, Gap, Start, Stderr};
use midwire_protocol::{Direction, Json};

use super::stage::{DraftId, Stage};
use super::values::{iso_time, message, raw_line, text, texts};
use super::{Refusal, Translate};

#[derive(Default)]
pub struct Translator {
    drafts: HashMap<String, DraftId>,
}

impl Translate for Translator {
    fn record(&mut self, line: &str, stage: &mut Stage) -> Result<(), Refusal> {
        let frame = Json::new(line);
        let [session, time, direction, raw, words, truncated] =
            frame.fields(["session_id", "ts", "direction", "raw", "text", "truncated"]);
        let session = text(session).ok_or(Refusal::Field("session_id"))?;
        let direction = text(direction).ok_or(Refusal::Field("direction"))?;
        let t = iso_time(time, "ts")?;
        let (raw, words) = (raw.filter(|raw| !raw.is_null()), text(words).unwrap_or_default());

        let Some(&draft) = self.drafts.get(&session) else {
            let is_meta = direction == "meta";
            let start = start(frame, raw.filter(|_| is_meta));
            self.drafts.insert(session, stage.begin_with(t, start, None)?);
            return if is_meta { Ok(()) } else { self.record(line, stage) };
        };
        let traffic = |dir| raw.map_or_else(|| raw_line(dir, &words), |raw| message(dir, raw));
        let body = match &*direction {
            "c2s" => traffic(Direction::ToServer),
            "s2c" => traffic(Direction::ToClient),
            "stderr" => Body::Stderr(Stderr::new(words.as_bytes())),
            _ => return stage.keep(draft, t, "mcpsnoop", frame),
        };
        stage.write(draft, t, body)?;
        if truncated.is_some_and(Json::is_true) {
            let reason = "mcpsnoop kept only the beginning of that line".into();
            stage.write(draft, t, Body::Gap(Gap { reason, bytes: None }))?;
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
