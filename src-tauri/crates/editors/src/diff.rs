//! The preview of a change.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::document::Document;
use crate::splice::{self, Edit};
use crate::view::{DiffHunk, DiffLine, DiffLineKind};

const CONTEXT_LINES: usize = 3;

/// Past this, the diff is still right but may not be the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

pub(crate) fn hunks(old: &Document, new: &Document) -> Vec<DiffHunk> {
    DiffHunk::between(&masked(old), &masked(new))
}

impl DiffHunk {
    /// The changed lines of any two texts.
    pub fn between(old: &str, new: &str) -> Vec<Self> {
        let diff = TextDiff::configure().timeout(SEARCH_TIME).diff_lines(old, new);
        let hunk = |operations: &Vec<similar::DiffOp>| Self {
            lines: (operations.iter().flat_map(|operation| diff.iter_changes(operation)))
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
        diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect()
    }
}

/// Previews end up in screenshots and bug reports, and tokens sit right next to `args`.
fn masked(document: &Document) -> String {
    let of_entries = document.entries.iter().flat_map(|entry| &entry.secrets);
    let mut secrets: Vec<_> = of_entries.chain(&document.secrets).collect();
    secrets.sort_by_key(|span| span.start);
    secrets.dedup_by(|next, kept| next.start < kept.end);
    let edits = secrets.into_iter().map(|span| Edit::replace(span, "\"••••\""));
    splice::apply(&document.text, edits.collect())
}
