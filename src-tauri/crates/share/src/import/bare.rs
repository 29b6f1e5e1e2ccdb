//! JSON-RPC messages and nothing else, as `tee` leaves them: no times, no directions.

use midwire_capture::Start;
use midwire_protocol::{Json, Micros, Shape};

use super::error::ImportError;
use super::payload::Payload;
use super::run::Run;
use super::source::Source;
use super::stage::{StagingArea, Translate};
use super::{directions, lines};

const NO_TIMES: &str =
    "It has no times, so it is dated 1 January 1970 and its durations mean nothing.";

/// `is_laid_out` says that a message spans lines.
pub fn read(
    source: &Source,
    stage: &mut StagingArea,
    is_laid_out: bool,
) -> Result<(), ImportError> {
    stage.counts.remarks.insert(NO_TIMES);
    let mut translator = Translator { run: Run::new(0, Start::default()), t: 0 };
    if is_laid_out {
        lines::read_values(source, stage, &mut translator)?;
    } else {
        lines::for_each(source, |line| translator.line(line, stage))?;
    }
    translator.run.flush(stage)
}

struct Translator {
    run: Run,
    /// It only counts messages. The file's own date would make each copy of it a new session.
    t: Micros,
}

impl Translator {
    fn line(&mut self, line: &[u8], stage: &mut StagingArea) -> Result<(), ImportError> {
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let payload = Payload::new(line);
        let messages = payload.messages();
        let replies = messages.iter().filter(|message| message.shape() == Shape::Reply).count();
        if replies == 0 || replies == messages.len() {
            return self.send(&payload, stage);
        }
        // A list with both sides in it is no batch, but the whole exchange.
        let items = Json::new(str::from_utf8(line).unwrap_or_default().trim());
        (items.items().iter())
            .try_for_each(|item| self.send(&Payload::new(item.text().as_bytes()), stage))
    }

    fn send(&mut self, payload: &Payload, stage: &mut StagingArea) -> Result<(), ImportError> {
        self.t += 1;
        if self.run.is_ended_by(payload) {
            self.run.flush(stage)?;
            self.run = Run::new(self.t, Start::default());
        }
        let dir = directions::infer(&self.run, payload);
        self.run.send(stage, self.t, dir, payload)
    }
}

impl Translate for Translator {
    fn record(&mut self, record: &str, stage: &mut StagingArea) -> Result<(), ImportError> {
        self.line(record.as_bytes(), stage)
    }
}
