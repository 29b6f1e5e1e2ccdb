//! Our own records. They are checked and kept as they are, also those of unknown types.

use midwire_capture::{Body, FORMAT_VERSION, LogName, Origin, Record, SessionId, Start};
use midwire_protocol::{Json, Micros};

use super::document::Heading;
use super::error::ImportError;
use super::stage::{DraftId, StagingArea, Translate};
use super::values::{checked_time, text};

const KNOWN_TYPES: [&str; 10] =
    ["start", "msg", "raw", "stderr", "gap", "release", "listing", "http", "link", "exit"];

#[derive(Default)]
pub struct Translator {
    heading: Heading,
    /// The session's id in the home that recorded it.
    origin: Option<SessionId>,
    /// The session being staged, with its `start` until it exits.
    current: Option<(DraftId, Option<Start>)>,
}

impl Translator {
    /// `parts` are those of one log, if the files are named as such.
    pub fn of_log(parts: &[LogName]) -> Self {
        let heading = Heading::of_parts(parts.iter().map(|log| log.part).collect());
        Self { heading, origin: parts.first().map(|log| log.session.clone()), current: None }
    }

    pub fn of_export(heading: Heading) -> Self {
        Self { origin: heading.id.as_deref().and_then(SessionId::parse), heading, current: None }
    }

    /// Each part of a session repeats its `start`. Any other is from logs that were joined.
    fn start(
        &mut self,
        t: Micros,
        start: Start,
        line: &str,
        stage: &mut StagingArea,
    ) -> Result<(), ImportError> {
        if start.v > FORMAT_VERSION {
            return Err(ImportError::Version(start.v.to_string()));
        }
        let redacted = start.redacted || self.heading.redacted;
        let mut line = line.to_owned();
        let draft = match &self.current {
            Some((draft, Some(first))) if is_repeat(first, &start) => *draft,
            _ => {
                // A session that is passed on again keeps its first origin.
                if let (None, Some(origin)) = (&start.origin, self.describe_origin()) {
                    line = with_last(&line, "origin", &serde_json::to_string(&origin)?);
                }
                stage.begin(t, &Start { redacted, ..start.clone() }, self.origin.take())?
            }
        };
        if redacted != start.redacted {
            line = with_last(&line, "redacted", "true");
        }
        self.current = Some((draft, Some(start)));
        stage.write_line(draft, line)
    }

    fn describe_origin(&self) -> Option<Origin> {
        let Heading { parts, ended, .. } = self.heading.clone();
        Some(Origin { session: self.origin.as_ref()?.to_string(), parts, ended })
    }

    /// Makes up a `start` for records that lack one.
    fn draft(&mut self, t: Micros, stage: &mut StagingArea) -> Result<DraftId, ImportError> {
        if let Some((draft, _)) = self.current {
            return Ok(draft);
        }
        let Heading { client, name, redacted, .. } = self.heading.clone();
        let start = Start { client, name: name.unwrap_or_default(), redacted, ..Start::default() };
        Ok(self.current.insert((stage.begin_with(t, start, self.origin.take())?, None)).0)
    }
}

impl Translate for Translator {
    fn record(&mut self, line: &str, stage: &mut StagingArea) -> Result<(), ImportError> {
        let [kind, t, msg] = Json::new(line).fields(["type", "t", "msg"]);
        let kind = text(kind).ok_or(ImportError::Field("type"))?;
        let t = checked_time(t.and_then(Json::as_i64), "t")?;
        let body = Record::decode(line.as_bytes()).map(|record| record.body);
        if let Some(Body::Start(start)) = body {
            return self.start(t, *start, line, stage);
        }
        let draft = self.draft(t, stage)?;
        stage.note(draft, t, matches!(body, Some(Body::Msg { repeat: false, .. })));
        match (body, msg) {
            (None, _) if KNOWN_TYPES.contains(&&*kind) => Err(ImportError::Record(kind)),
            (Some(Body::Msg { text, .. }), Some(msg)) => {
                if text.trim_ascii() == msg.text() {
                    stage.write_line(draft, line)
                } else {
                    // Readers take all that follows "msg" for the message.
                    stage.write_line(draft, with_last(line, "msg", msg.text()))
                }
            }
            (Some(Body::Exit(_)), _) => {
                self.current = Some((draft, None));
                stage.write_line(draft, line)
            }
            _ => stage.write_line(draft, line),
        }
    }
}

/// An import gives only the first `start` of a session its origin.
fn is_repeat(first: &Start, later: &Start) -> bool {
    let mut expected = Start { origin: None, ..first.clone() };
    if first.hooks {
        // Each part is begun by another process, in the folder where the agent is by then.
        expected.cwd.clone_from(&later.cwd);
        expected.midwire.clone_from(&later.midwire);
    }
    *later == expected
}

/// The object with `key` as its last member, and the other members as they were.
fn with_last(object: &str, key: &str, value: &str) -> String {
    let mut members = Json::new(object).members();
    members.retain(|(name, _)| name != key);
    members.push((key.into(), Json::new(value)));
    let member =
        |(name, value): &(_, Json)| format!("{}:{}", serde_json::json!(name), value.text());
    format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
}
