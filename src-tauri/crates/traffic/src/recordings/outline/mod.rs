//! Lets a question about a recent period skip most of a long log.
//!
//! An outline has checkpoints at which reading can begin, and the earlier lines that later rows
//! depend on, such as the handshake or a call that is still open. Those lines go through the same
//! parser and index as any other, under their true numbers, so the rows come out the same.

mod builder;
mod place;
mod relevance;
mod store;

use midwire_capture::{LogName, SessionId};
use midwire_home::Home;
use midwire_protocol::Micros;
use serde::{Deserialize, Serialize};

pub use self::builder::OutlineBuilder;
pub use self::place::{Checkpoint, Kept, LineSpan};

/// It holds offsets and times, and nothing of what the log says.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    parts: Vec<u32>,
    /// The last record that was read of each part.
    ends: Vec<LineSpan>,
    checkpoints: Vec<Checkpoint>,
    /// In the order of the log.
    kept: Vec<Kept>,
}

impl Outline {
    /// A shorter log is read faster than its outline is looked up.
    pub const SHORTEST_LOG: u64 = 256 << 10;

    /// The stored outline if the log still begins with what it describes, or else an empty one.
    pub fn load(home: &Home, id: &SessionId, parts: &[u32]) -> Self {
        let stored = first_log(id, parts).and_then(|log| store::get(home, &log));
        let outline = stored.and_then(|json| serde_json::from_slice(&json).ok());
        let fits = |outline: &Self| {
            parts.starts_with(&outline.parts) && outline.ends.iter().all(|end| end.is_in(home, id))
        };
        outline.filter(fits).unwrap_or_default()
    }

    /// The last checkpoint that serves for the rows from `horizon` on.
    pub fn checkpoint_for(&self, horizon: Micros) -> Option<Checkpoint> {
        self.checkpoints.iter().rfind(|checkpoint| checkpoint.serves(horizon)).copied()
    }

    /// The lines to read before going on from `checkpoint`.
    pub fn kept_for(&self, checkpoint: Checkpoint) -> impl Iterator<Item = LineSpan> {
        let start = checkpoint.place;
        let before = self.kept.iter().take_while(move |kept| kept.place.precedes(start));
        before.filter(move |kept| kept.until >= start.time).map(move |&Kept { place, .. }| {
            // Lines that were joined may reach past the checkpoint.
            let end =
                if place.part == start.part { place.end.min(start.offset) } else { place.end };
            LineSpan { end, ..place }
        })
    }

    /// Where each part before that of `checkpoint` ends.
    pub fn ends_before(&self, checkpoint: Checkpoint) -> impl Iterator<Item = &LineSpan> {
        self.ends.iter().filter(move |end| end.part < checkpoint.place.part)
    }

    /// Adds what a finished builder found, and stores the outline if it has gained a checkpoint.
    pub fn update(
        mut self,
        home: &Home,
        id: &SessionId,
        parts: Vec<u32>,
        builder: &OutlineBuilder,
    ) {
        let last_time = |checkpoints: &[Checkpoint]| Some(checkpoints.last()?.place.time);
        if last_time(builder.checkpoints()) <= last_time(&self.checkpoints) {
            return;
        }
        if let Some(start) = builder.start().map(|start| start.place) {
            self.ends.retain(|end| end.part < start.part);
            self.checkpoints.retain(|checkpoint| checkpoint.place.time <= start.time);
            self.kept.retain(|kept| kept.place.precedes(start) && kept.until < start.time);
        } else {
            self = Self::default();
        }
        self.parts = parts;
        self.ends.extend(builder.ends());
        self.checkpoints.extend(builder.checkpoints());
        self.kept.extend(builder.kept());
        self.kept.sort_by_key(|kept| kept.place.position());
        if let (Some(log), Ok(json)) = (first_log(id, &self.parts), serde_json::to_vec(&self)) {
            store::put(home, &log, &json);
        }
    }
}

fn first_log(id: &SessionId, parts: &[u32]) -> Option<LogName> {
    Some(LogName { session: id.clone(), part: *parts.first()? })
}
