//! The preview of a change.

use std::ops::Range;

use midwire_policy::diff::{self, DiffHunk, DiffLine, DiffLineKind};
use similar::{DiffOp, DiffTag};

use crate::model::document::Document;
use crate::model::redaction::{redacted, redactor_for};

/// A line of more bytes is shown without the stretches that stay the same.
const LONGEST_LINE: usize = 1000;
/// The bytes that are shown at each end of such a stretch.
const CONTEXT_BYTES: usize = 60;

/// The lines that really change, without credentials, and shortened where they are very long.
pub(crate) fn hunks(old: &Document, new: &Document) -> Vec<DiffHunk> {
    if old.text() == new.text() {
        return Vec::new();
    }
    let redactor = redactor_for(old.entries.iter().chain(&new.entries));
    let (old_shown, new_shown) = (redacted(old, &redactor), redacted(new, &redactor));
    let [old_lines, new_lines, old_shown, new_shown] =
        [old.text(), new.text(), &old_shown, &new_shown]
            .map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let hunk = |operations: &Vec<DiffOp>| DiffHunk {
        lines: operations
            .iter()
            .flat_map(|operation| lines(operation, &old_shown, &new_shown))
            .collect(),
    };
    diff::operations_by_hunk(&old_lines, &new_lines).iter().map(hunk).collect()
}

fn lines(operation: &DiffOp, old: &[&str], new: &[&str]) -> Vec<DiffLine> {
    let (tag, old_range, new_range) = operation.as_tag_tuple();
    // A last line that was all part of a credential is gone.
    let block = |lines: &[&str], range: &Range<usize>| -> String {
        lines.iter().take(range.end).skip(range.start).copied().collect()
    };
    let (mut old, mut new) = (block(old, &old_range), block(new, &new_range));
    if old.lines().chain(new.lines()).any(|line| line.len() > LONGEST_LINE) {
        (old, new) = shortened(&old, &new);
    }
    let line = |kind, old_index: Option<usize>, new_index: Option<usize>, text: &str| DiffLine {
        kind,
        old_number: old_index.map(|index| index + 1),
        new_number: new_index.map(|index| index + 1),
        text: text.into(),
    };
    if tag == DiffTag::Equal {
        let numbered = old_range.zip(new_range).zip(old.lines());
        let context = |((old, new), text)| line(DiffLineKind::Context, Some(old), Some(new), text);
        return numbered.map(context).collect();
    }
    let removed = |(index, text)| line(DiffLineKind::Removed, Some(index), None, text);
    let added = |(index, text)| line(DiffLineKind::Added, None, Some(index), text);
    old_range.zip(old.lines()).map(removed).chain(new_range.zip(new.lines()).map(added)).collect()
}

/// Both texts, with an ellipsis for the middle of each long stretch that they share.
fn shortened(old: &str, new: &str) -> (String, String) {
    let [old, new] =
        [old, new].map(|text| text.split_inclusive(['"', ',', '\n']).collect::<Vec<_>>());
    let mut texts = (String::new(), String::new());
    for (tag, old_range, new_range) in diff::operations(&old, &new).iter().map(DiffOp::as_tag_tuple)
    {
        let (mut old, mut new) = (old[old_range].concat(), new[new_range].concat());
        if tag == DiffTag::Equal {
            old = old.split_inclusive('\n').map(without_middle).collect();
            new.clone_from(&old);
        }
        texts.0 += &old;
        texts.1 += &new;
    }
    texts
}

fn without_middle(text: &str) -> String {
    if text.len() <= 4 * CONTEXT_BYTES {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(CONTEXT_BYTES)];
    format!("{head} … {}", &text[text.ceil_char_boundary(text.len() - CONTEXT_BYTES)..])
}
