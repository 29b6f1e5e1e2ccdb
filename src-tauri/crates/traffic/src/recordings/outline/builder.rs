//! Works out checkpoints and kept lines from what one load has read.

use midwire_capture::{Line, Record};
use midwire_protocol::Micros;

use super::place::{Checkpoint, Kept, LineSpan};
use super::relevance;
use crate::crash;
use crate::index::{Entry, Kind, Session, count};

/// A checkpoint is due after this many lines or bytes.
const LINES_APART: usize = 512;
const BYTES_APART: u64 = 256 << 10;

pub struct OutlineBuilder {
    /// Where reading began, after the lines that were kept for it.
    start: Option<Checkpoint>,
    lines: Vec<Kept>,
    /// The latest time so far. An imported log's times may go back.
    clock: Micros,
    /// The lines since the last one that was due, and their bytes.
    distance: (usize, u64),
    due: Vec<LineSpan>,
    checkpoints: Vec<Checkpoint>,
}

impl OutlineBuilder {
    pub fn new(start: Option<Checkpoint>) -> Self {
        let (lines, due, checkpoints) = Default::default();
        Self { start, lines, clock: Micros::MIN, distance: (0, 0), due, checkpoints }
    }

    pub fn add(&mut self, part: u32, line: &Line, record: &Record) {
        let (offset, length) = (line.offset, line.bytes.len() as u64 + 1);
        let place =
            LineSpan { part, line: line.number, offset, end: offset + length, time: record.t };
        if !self.is_before_start(place) {
            let (lines, bytes) = self.distance;
            if (lines >= LINES_APART || bytes >= BYTES_APART) && record.t > self.clock {
                self.due.push(place);
                self.distance = (0, 0);
            }
            self.distance = (self.distance.0 + 1, self.distance.1 + length);
        }
        self.clock = self.clock.max(record.t);
        self.lines.push(Kept { place, until: relevance::of_record(&record.body, self.clock) });
    }

    /// `session` is what the index made of the lines.
    pub fn finish(&mut self, session: &Session) {
        if self.due.is_empty() {
            return;
        }
        relevance::extend_by_calls(&mut self.lines, session);
        let first_stderr = session.entries.iter().position(|entry| entry.kind == Kind::Stderr);
        let checkpoints = self.due.iter().filter_map(|&place| {
            let is_before = |entry: &Entry| (entry.span.part, entry.line) < place.position();
            let next = session.entries.partition_point(is_before);
            // The row of a crash quotes the stderr before it.
            let incomplete_until = if first_stderr.is_some_and(|first| first < next) {
                crash::last_to_look_before(session, count(&session.entries[..next]))?
                    .max(place.time)
            } else {
                place.time
            };
            Some(Checkpoint { place, incomplete_until })
        });
        self.checkpoints = checkpoints.collect();
    }

    pub(super) fn start(&self) -> Option<Checkpoint> {
        self.start
    }

    pub(super) fn checkpoints(&self) -> &[Checkpoint] {
        &self.checkpoints
    }

    /// The last line of each part, from that of the start on.
    pub(super) fn ends(&self) -> impl Iterator<Item = LineSpan> {
        let parts = self.lines.chunk_by(|one, other| one.place.part == other.place.part);
        let ends = parts.filter_map(|lines| Some(lines.last()?.place));
        ends.filter(|&end| !self.is_before_start(end))
    }

    /// The lines that some checkpoint needs, with neighbours joined.
    pub(super) fn kept(&self) -> Vec<Kept> {
        let mut kept: Vec<Kept> = Vec::new();
        for line in self.lines.iter().filter_map(|&line| self.if_needed(line)) {
            let is_neighbour = |last: &&mut Kept| {
                (last.place.part, last.place.end, last.until)
                    == (line.place.part, line.place.offset, line.until)
            };
            match kept.last_mut().filter(is_neighbour) {
                Some(last) => last.place.end = line.place.end,
                None => kept.push(line),
            }
        }
        kept
    }

    fn if_needed(&self, line: Kept) -> Option<Kept> {
        if let Some(start) = self.start.filter(|start| line.place.precedes(start.place)) {
            // What it needed was worked out from more of the log than was read now.
            return Some(Kept { until: line.until.max(start.place.time), ..line });
        }
        let next = self.checkpoints.partition_point(|next| !line.place.precedes(next.place));
        (line.until >= self.checkpoints.get(next)?.place.time).then_some(line)
    }

    fn is_before_start(&self, place: LineSpan) -> bool {
        self.start.is_some_and(|start| place.precedes(start.place))
    }
}
