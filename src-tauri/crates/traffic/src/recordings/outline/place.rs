//! The places in a log that an outline notes.

use midwire_capture::{LogName, LogReader, Record, SessionId};
use midwire_home::Home;
use midwire_protocol::Micros;
use serde::{Deserialize, Serialize};

/// One line, or several that follow each other. `line` and `time` are those of the first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LineSpan {
    pub part: u32,
    pub line: u32,
    pub offset: u64,
    /// Just past the last newline.
    pub end: u64,
    pub time: Micros,
}

/// A line that is later than all before it, so that its time alone says what it follows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub place: LineSpan,
    /// Rows up to this time may depend on lines that are skipped.
    pub incomplete_until: Micros,
}

/// Lines with the time up to which a checkpoint needs them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Kept {
    pub place: LineSpan,
    pub until: Micros,
}

impl Checkpoint {
    pub fn serves(&self, horizon: Micros) -> bool {
        self.incomplete_until < horizon
    }
}

impl LineSpan {
    pub fn position(&self) -> (u32, u32) {
        (self.part, self.line)
    }

    pub fn precedes(&self, other: Self) -> bool {
        self.position() < other.position()
    }

    pub fn reader(&self) -> LogReader {
        LogReader::at(self.offset, self.line)
    }

    /// Whether the log has a single record of this length and time here.
    pub fn is_in(&self, home: &Home, id: &SessionId) -> bool {
        let path = LogName { session: id.clone(), part: self.part }.path(home);
        let (mut reader, mut buffer) = (self.reader(), Vec::new());
        let lines = reader.next_lines_before(self.end, &path, &mut buffer).unwrap_or_default();
        let [line] = &lines[..] else { return false };
        reader.offset() == self.end
            && Record::decode(line.bytes).is_some_and(|record| record.t == self.time)
    }
}
