//! The difference between two texts, line by line.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{ChangeTag, DiffOp, DiffableStr};
use ts_rs::TS;

/// The unchanged lines that are shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// Past this, the diff is still right but may not be the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// A run of changed lines with their context.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct DiffHunk {
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct DiffLine {
    pub kind: DiffLineKind,
    /// Counted from 1; none for an added line.
    pub old_number: Option<usize>,
    /// Counted from 1; none for a removed line.
    pub new_number: Option<usize>,
    /// Without its line end. That of a config has no credentials, and is shortened if very long.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum DiffLineKind {
    Context,
    Removed,
    Added,
}

impl DiffHunk {
    /// The changed lines of any two texts, as they are.
    pub fn between(old: &str, new: &str) -> Vec<Self> {
        let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
        let hunk = |operations: &Vec<DiffOp>| Self {
            lines: (operations.iter().flat_map(|operation| operation.iter_changes(&old, &new)))
                .map(|change| DiffLine {
                    kind: match change.tag() {
                        ChangeTag::Equal => DiffLineKind::Context,
                        ChangeTag::Delete => DiffLineKind::Removed,
                        ChangeTag::Insert => DiffLineKind::Added,
                    },
                    old_number: change.old_index().map(|index| index + 1),
                    new_number: change.new_index().map(|index| index + 1),
                    text: change.value().trim_end_matches(['\r', '\n']).to_owned(),
                })
                .collect(),
        };
        operations_by_hunk(&old, &new).iter().map(hunk).collect()
    }
}

/// The operations that turn `old` into `new`.
///
/// It names the algorithm, since the library's shorter ways compile all six into the program.
pub fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(Instant::now() + SEARCH_TIME);
    let Ok(()) = myers::diff_deadline(&mut found, old, 0..old.len(), new, 0..new.len(), deadline);
    found.into_inner().into_inner().into_ops()
}

/// [`operations`] for each run of changed lines, with its context.
pub fn operations_by_hunk(old: &[&str], new: &[&str]) -> Vec<Vec<DiffOp>> {
    similar::group_diff_ops(operations(old, new), CONTEXT_LINES)
}
