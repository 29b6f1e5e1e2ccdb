//! Finds the rows of stderr that belong to a crash.

use midwire_policy::crash::explaining_line;
use midwire_protocol::{Direction, Micros, SECOND};

use crate::index::{Item, Kind, Session, count};
use crate::payloads::Payloads;

/// Enough to reach the message above a dump of many threads.
const MOST_LINES: usize = 2_000;
/// How many entries from a session's end its stderr is looked for.
const LOOKBACK: usize = 10_000;
/// A longer line is data or minified source, not a message.
const LONGEST_LINE: u32 = 16 << 10;

/// The last stderr rows of `item`'s session since the server last sent a result, oldest first.
/// What it wrote before then did not stop it.
pub fn last_rows<'a>(item: &Item<'a>) -> Vec<Item<'a>> {
    // A revived server's session goes on after the crash.
    let is_exit = item.entry.kind == Kind::Exit;
    let end = if is_exit { item.id.entry } else { count(&item.session.entries) };
    let ended_at = item.session.entries.last().filter(|_| !is_exit).unwrap_or(item.entry).time;
    let entries = (0..end).rev().take(LOOKBACK);
    let recent = entries.map(|entry| item.sibling(entry));
    let mut rows: Vec<_> = recent
        .take_while(|row| {
            !shows_life(row, ended_at) && !row.is_revived_crash() && !row.is_restart_mark()
        })
        .filter(|row| row.entry.kind == Kind::Stderr)
        .take(MOST_LINES)
        .collect();
    rows.reverse();
    rows
}

/// The stderr row that best explains why `item`'s session ended, and its text.
pub fn cause<'a>(item: &Item<'a>, payloads: &mut Payloads) -> Option<(Item<'a>, String)> {
    let (rows, mut lines): (Vec<_>, Vec<_>) = (last_rows(item).into_iter())
        .filter(|row| row.entry.size <= LONGEST_LINE)
        .filter_map(|row| Some((row, payloads.read(&row).ok()?.text)))
        .unzip();
    let position = explaining_line(&lines)?;
    Some((rows[position], lines.swap_remove(position)))
}

/// Stderr and stdout are read apart, so a reply only counts once the log is well past it.
fn shows_life(row: &Item, end: Micros) -> bool {
    is_servers_reply(row.session, row.id.entry) && end.saturating_sub(row.entry.time) > SECOND
}

fn is_servers_reply(session: &Session, position: u32) -> bool {
    let entry = &session.entries[position as usize];
    matches!(entry.kind, Kind::Reply(_))
        && entry.direction == Some(Direction::ToClient)
        && session.interventions.of(position).is_none()
}

/// The time after which no crash looks at the entries before `first`, if the log has come so far.
pub(crate) fn last_to_look_before(session: &Session, first: u32) -> Option<Micros> {
    let mut latest = Micros::MIN;
    (first..count(&session.entries)).zip(0..).find_map(|(position, passed)| {
        latest = latest.max(session.entries[position as usize].time);
        (passed == LOOKBACK || is_servers_reply(session, position))
            .then(|| latest.saturating_add(SECOND))
    })
}
