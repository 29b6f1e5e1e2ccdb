//! Finds where the range "Since the last restart" begins.

use midwire_protocol::{Micros, SECOND};

use crate::index::{Index, Item, ItemId};
use crate::query::search::Search;

/// An editor starts its servers one after the other. That is one restart.
const TOGETHER: Micros = 5 * SECOND;

pub fn of(index: &Index, search: &Search) -> Option<Micros> {
    let sessions = (index.sessions())
        .filter(|(_, session)| search.covers(session) && !session.is_from_hooks());
    let latest_of_each = sessions.filter_map(|(slot, session)| {
        let entries = session.interventions.all().rev().map(|(entry, _)| entry).chain([0]);
        let item = |entry| index.get(ItemId { slot, entry });
        let unmarked = entries.filter_map(item).find(Item::is_start);
        let marked = session.restarts.last().copied().and_then(item);
        let time = unmarked.into_iter().chain(marked).map(|start| start.entry.time).max()?;
        Some((time, session.server_name()))
    });
    let mut starts: Vec<_> = latest_of_each.collect();
    starts.sort_unstable();

    let (mut since, server) = starts.pop()?;
    let mut servers = vec![server];
    while let Some((time, server)) = starts.pop() {
        if since.saturating_sub(time) > TOGETHER || servers.contains(&server) {
            break;
        }
        since = time;
        servers.push(server);
    }
    Some(since)
}
