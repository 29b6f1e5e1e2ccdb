//! The stderr that belongs to a row, as one text.

use crate::Failure;
use crate::index::{Item, Kind, count};
use crate::payloads::Payloads;
use crate::query::folding::stderr_lines;

/// Of more stderr, this many bytes of the log are read at each end.
const BYTES_AT_EACH_END: u64 = 2 << 20;

/// What was written while a call ran, the block that a line stands in, or all before an exit.
pub fn of_row(item: Item<'_>) -> Vec<Item<'_>> {
    let blocks = match item.entry.kind {
        Kind::Exit => return of_session(item),
        Kind::Stderr => {
            let block = item.session.stderr.containing(item.id.entry);
            block.map(|block| block.entries.clone()).into_iter().collect()
        }
        _ => stderr_lines(&item.row_item()),
    };
    blocks.into_iter().flatten().map(|position| item.sibling(position)).collect()
}

pub fn of_session(item: Item<'_>) -> Vec<Item<'_>> {
    let positions = 0..count(&item.session.entries);
    positions
        .map(|position| item.sibling(position))
        .filter(|item| item.entry.kind == Kind::Stderr)
        .collect()
}

/// Whether the server's next line would be added to `lines`.
pub fn may_grow(lines: &[Item]) -> bool {
    lines.last().is_some_and(|last| {
        last.session.is_live && last.id.entry + 1 == count(&last.session.entries)
    })
}

/// The text, and whether it leaves nothing out.
pub fn text(lines: &[Item], payloads: &mut Payloads) -> Result<(String, bool), Failure> {
    let (head, rest) = lines.split_at(fitting(lines.iter()));
    let (omitted, tail) = rest.split_at(rest.len() - fitting(rest.iter().rev()));
    let mut read = |lines: &[Item]| -> Result<Vec<String>, Failure> {
        lines.iter().map(|line| Ok(payloads.read(line)?.text)).collect()
    };
    let gap = (!omitted.is_empty()).then(|| {
        format!("⋯ Midwire leaves out {} lines here. Messages shows them. ⋯", omitted.len())
    });
    let text = [read(head)?, gap.into_iter().collect(), read(tail)?].concat().join("\n");
    Ok((text, omitted.is_empty()))
}

/// How many of `lines` begin within the limit.
fn fitting<'a>(lines: impl Iterator<Item = &'a Item<'a>>) -> usize {
    let mut bytes = 0;
    lines
        .take_while(|line| {
            let start = bytes;
            bytes += u64::from(line.entry.span.len);
            start < BYTES_AT_EACH_END
        })
        .count()
}
