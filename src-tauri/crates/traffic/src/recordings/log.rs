//! Reads the files of one session into the index.

use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;
use std::{fs, io};

use midwire_capture::{LogName, LogReader, SessionId, SessionLock};
use midwire_home::Home;
use midwire_protocol::Micros;

use super::outline::{Checkpoint, Outline, OutlineBuilder};
use crate::index::origin::is_own;
use crate::index::{LONGEST_LINK_WAIT, Slot, parse};
use crate::{Failure, Recordings};

/// How far one session's files have been read.
#[derive(Default)]
pub struct Log {
    parts: BTreeMap<u32, LogReader>,
    /// A file went or was replaced, so what was read no longer holds.
    pub must_reload: bool,
    /// Its proxy was gone before the last read began. Only a log that hooks share can still grow.
    pub has_ended: bool,
    coverage: Coverage,
}

/// How much of a session the index has.
#[derive(Clone, Copy, Default)]
enum Coverage {
    #[default]
    Nothing,
    From(Checkpoint),
    Whole,
}

impl Log {
    pub fn last_written(&self, home: &Home, id: &SessionId) -> Micros {
        let modified = self.parts.keys().next_back().and_then(|&part| {
            let file = fs::metadata(LogName { session: id.clone(), part }.path(home)).ok()?;
            file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_micros().try_into().ok()
        });
        modified.unwrap_or(Micros::MAX)
    }

    /// Whether it was last written too long before `horizon` to bear on any later row.
    pub fn is_too_old(&self, home: &Home, id: &SessionId, horizon: Option<Micros>) -> bool {
        let may_have_links = id.is_shared() || !is_own(id);
        let lasts = if may_have_links { LONGEST_LINK_WAIT } else { 0 };
        horizon.is_some_and(|horizon| self.last_written(home, id).saturating_add(lasts) < horizon)
    }

    /// Whether the index has what the rows from `horizon` on need of it.
    pub fn covers(&self, horizon: Option<Micros>) -> bool {
        match self.coverage {
            Coverage::Nothing => false,
            Coverage::From(start) => horizon.is_some_and(|horizon| start.serves(horizon)),
            Coverage::Whole => true,
        }
    }

    pub fn was_read(&self) -> bool {
        !matches!(self.coverage, Coverage::Nothing)
    }

    /// The last part, and how many of its bytes have been read.
    pub fn reached(&self) -> Option<(u32, u64)> {
        self.parts.last_key_value().map(|(&part, reader)| (part, reader.offset()))
    }

    pub fn has_unread(&self, home: &Home, id: &SessionId) -> bool {
        self.reached().is_some_and(|(part, offset)| {
            size_of_part(home, id, part).is_some_and(|size| size != offset)
        })
    }

    /// Returns whether they differ from the known ones.
    pub fn set_parts(&mut self, parts: &[u32]) -> bool {
        let known: Vec<u32> = self.parts.keys().copied().collect();
        self.must_reload |= !parts.starts_with(&known);
        self.parts.retain(|part, _| parts.contains(part));
        for part in parts {
            self.parts.entry(*part).or_default();
        }
        known != parts
    }

    /// With a `horizon`, it may skip lines that cannot bear on the rows from then on.
    pub fn catch_up(
        &mut self,
        recordings: &Recordings,
        id: &SessionId,
        horizon: Option<Micros>,
        on_progress: &impl Fn(),
    ) {
        let home = recordings.home();
        // Checked before reading, so that a session is only marked as ended once all of it was
        // read.
        let is_live = SessionLock::is_held(home, id);
        let slot = recordings.index.write().slot_for(id, is_live);

        let has_shrunk = self.parts.iter().any(|(&part, reader)| {
            reader.offset() > 0
                && size_of_part(home, id, part).is_some_and(|size| size < reader.offset())
        });
        let lacks_lines = self.was_read() && !self.covers(horizon);
        if std::mem::take(&mut self.must_reload) || has_shrunk || lacks_lines {
            self.parts.values_mut().for_each(|reader| *reader = LogReader::default());
            self.coverage = Coverage::Nothing;
            recordings.index.write().clear(slot);
            on_progress();
        }

        let mut pass =
            Pass { recordings, id, slot, on_progress, builder: None, buffer: Vec::new() };
        if self.was_read() {
            self.read_rest(&mut pass);
        } else if let Some(horizon) = horizon.filter(|_| self.is_long(home, id)) {
            self.read_by_outline(horizon, &mut pass);
        } else {
            self.coverage = Coverage::Whole;
            self.read_rest(&mut pass);
        }

        if !is_live && !self.has_ended {
            self.has_ended = true;
            recordings.index.write().end(slot);
            on_progress();
        }
    }

    fn is_long(&self, home: &Home, id: &SessionId) -> bool {
        let sizes = self.parts.keys().filter_map(|&part| size_of_part(home, id, part));
        sizes.sum::<u64>() >= Outline::SHORTEST_LOG
    }

    fn read_rest(&mut self, pass: &mut Pass) {
        for (&part, reader) in &mut self.parts {
            pass.read(part, reader, u64::MAX);
        }
    }

    fn read_by_outline(&mut self, horizon: Micros, pass: &mut Pass) {
        let (home, id) = (pass.recordings.home(), pass.id);
        let parts: Vec<u32> = self.parts.keys().copied().collect();
        let mut outline = Outline::load(home, id, &parts);
        if outline.checkpoint_for(horizon).is_some_and(|start| !start.place.is_in(home, id)) {
            outline = Outline::default();
        }
        let start = outline.checkpoint_for(horizon);
        self.coverage = start.map_or(Coverage::Whole, Coverage::From);
        pass.builder = Some(OutlineBuilder::new(start));
        if let Some(start) = start {
            for kept in outline.kept_for(start) {
                pass.read(kept.part, &mut kept.reader(), kept.end);
            }
            for end in outline.ends_before(start) {
                self.parts.insert(end.part, LogReader::at(end.end, end.line + 1));
            }
            self.parts.insert(start.place.part, start.place.reader());
        }
        self.read_rest(pass);
        if let Some(builder) = &mut pass.builder {
            pass.recordings.read(|index| builder.finish(index.session(pass.slot)));
            outline.update(home, id, parts, builder);
        }
    }
}

fn size_of_part(home: &Home, id: &SessionId, part: u32) -> Option<u64> {
    Some(fs::metadata(LogName { session: id.clone(), part }.path(home)).ok()?.len())
}

/// One reading of a session's files.
struct Pass<'a> {
    recordings: &'a Recordings,
    id: &'a SessionId,
    slot: Slot,
    on_progress: &'a dyn Fn(),
    /// It is given up when a file cannot be read.
    builder: Option<OutlineBuilder>,
    buffer: Vec<u8>,
}

impl Pass<'_> {
    /// Adds the lines of `part` up to the offset `end` to the index.
    fn read(&mut self, part: u32, reader: &mut LogReader, end: u64) {
        let recordings = self.recordings;
        let path = LogName { session: self.id.clone(), part }.path(recordings.home());
        while reader.offset() < end {
            let lines = match reader.next_lines_before(end, &path, &mut self.buffer) {
                Ok(lines) if lines.is_empty() => return,
                Ok(lines) => lines,
                Err(error) => {
                    // The next listing will notice a file that went.
                    if error.kind() != io::ErrorKind::NotFound {
                        recordings.report_error(Failure::io("read", &path, &error));
                    }
                    self.builder = None;
                    return;
                }
            };
            let records = parse::decode(&lines);
            if let Some(builder) = &mut self.builder {
                for (line, record) in &records {
                    builder.add(part, line, record);
                }
            }
            let parsed_records = parse::parse(part, &records);
            let signing_key = recordings.signing_key();
            recordings.index.write().extend(self.slot, parsed_records, signing_key);
            (self.on_progress)();
        }
    }
}
