//! What the window offers for each config.

use std::path::{Path, PathBuf};

use crate::Wrapping;
use crate::changes::gateway::{ConfigState, entry_name, movable, registered_file};
use crate::changes::journal::WrapJournal;
use crate::model::config::Config;
use crate::model::restrictions::Restrictions;
use crate::paths::distinct;
use crate::view::{GatewayUse, MoveCandidate};

/// Describes each readable config in `paths`, and each deleted config whose servers are in a
/// gateway.
pub fn list(wrapping: &Wrapping, paths: &[PathBuf]) -> Vec<GatewayUse> {
    let journal = WrapJournal::load(&wrapping.roots().home).unwrap_or_default();
    let moved = journal.files().iter().filter(|record| !record.moves.is_empty());
    let paths = distinct(paths.iter().chain(moved.map(|record| &record.path)));
    paths.into_iter().filter_map(|path| describe(wrapping, path, &journal)).collect()
}

fn describe(wrapping: &Wrapping, path: &Path, journal: &WrapJournal) -> Option<GatewayUse> {
    let config = &Config::read_or_begin(&wrapping.roots().locate(path)).ok()?;
    let state = ConfigState { journal, config };
    let document = &config.document;
    let restrictions = Restrictions::read(config);
    let gateway = entry_name(document, |name| restrictions.is_defined_elsewhere(name));
    let others = document.entries.iter().filter(|entry| entry.name != gateway);
    let candidates = others.map(|entry| MoveCandidate {
        server: config.server(entry, wrapping.proxy()),
        movability: movable::movability(config, entry, &restrictions, &gateway),
    });
    let registered = registered_file(document);
    let own = state.own_file();
    let is_left_behind =
        !state.record().moves.is_empty() || (own.exists() && !state.is_shared(&own));
    Some(GatewayUse {
        path: config.location.path.clone(),
        editor: document.client.editor(),
        is_registered: registered.is_some(),
        file: registered.or(is_left_behind.then_some(own)),
        candidates: candidates.collect(),
    })
}
