//! mcpsnoop's JSON export of one session. Its events are the frames of the log under other keys.

use midwire_capture::{Body, Gap};
use midwire_protocol::Json;
use midwire_protocol::compose::Members;
use serde_json::{Value, json};

use super::Translator;
use crate::import::document;
use crate::import::error::ImportError;
use crate::import::source::Source;
use crate::import::stage::{StagingArea, Translate};
use crate::import::values::{checked_time, instant};

pub fn read(source: &Source, session: &Value, stage: &mut StagingArea) -> Result<(), ImportError> {
    let started = checked_time(session["first"].as_str().and_then(instant), "first")?;
    let mut translator = Translator::default();
    let meta = json!({
        "session_id": "", "direction": "meta", "ts": session["first"], "server_label": session["label"]
    });
    translator.record(&meta.to_string(), stage)?;
    if let Some(missing @ 1..) = session["missing_frames"].as_u64() {
        let gap = Gap::new(format!("mcpsnoop missed {missing} of this session's frames"));
        stage.write(translator.sessions[""].0, started, Body::Gap(gap))?;
    }
    document::stream(source, &["events"], |_, event| {
        let event = Json::new(event);
        let [time, status] = event.fields(["timestamp", "http_status"]);
        let frame = Members::of(Some(event))
            .with("session_id", r#""""#)
            .with("ts", time.ok_or(ImportError::Field("timestamp"))?.text())
            .with("status", status.map_or("null", Json::text));
        translator.record(&frame.finish(), stage)
    })
}
