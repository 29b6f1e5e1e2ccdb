//! Moves servers into a config's own gateway file, and puts the gateway in their place.

use std::path::Path;

use super::file::{GatewayFile, gateways_folder, own_path};
use super::{ENTRY_NAME, movable, registered_file};
use crate::change::not_lossless;
use crate::config::Config;
use crate::entries::{Booking, Draft};
use crate::http::SIGN_IN_AGAIN;
use crate::invocation::Proxy;
use crate::ledger::{Move, MovedEntry};
use crate::view::{ConfigFault, ConfigFaultKind, SkippedServer};

pub(crate) fn draft(
    config: &Config,
    chosen: Option<&[String]>,
    home: &Path,
    proxy: &Proxy,
) -> Result<Draft, ConfigFault> {
    let old = &config.document;
    let refuse = |message: String| Err(ConfigFault::new(ConfigFaultKind::Shape, message));
    if let Some(name) = chosen.into_iter().flatten().find(|name| old.entry(name).is_none()) {
        return refuse(format!("No server is named \"{name}\"."));
    }
    if let Some(obstacle) = proxy.obstacle(old.client) {
        return refuse(obstacle);
    }

    let mut draft = Draft::of(old)?;
    let path = match registered_file(old) {
        Some(path) if path.starts_with(gateways_folder(home)) => path,
        _ if old.entry(ENTRY_NAME).is_some() => {
            return refuse(format!("Another entry is named \"{ENTRY_NAME}\". Rename it first."));
        }
        _ => {
            let path = own_path(home, old.client.id, &config.location.path);
            let program = proxy.gateway(&path.to_string_lossy(), old.client.id);
            draft.new = old.with_entry(ENTRY_NAME, &program)?;
            path
        }
    };

    let file = GatewayFile::read(&path)?;
    let mut entries = Vec::new();
    for entry in old.entries.iter().filter(|entry| entry.name != ENTRY_NAME) {
        let name = &entry.name;
        if chosen.is_some_and(|chosen| !chosen.contains(name)) {
            continue;
        }
        let moved = movable::program(config, entry).and_then(|program| {
            if let Some(reason) = old
                .source
                .as_ref()
                .and_then(|it| it.obstacle(&[old.keys, &[name.as_str()]].concat()))
            {
                return Err(reason.into());
            }
            // An interrupted run may have put it there already.
            if file.program(name).as_ref() == Some(&program) {
                return Ok(());
            }
            if let Some(other) = file.names().iter().find(|other| prefix(other) == prefix(name)) {
                return Err(format!("The gateway has a server named \"{other}\" already."));
            }
            file.add(name, &program, entry.wrapped().map(|wrapped| wrapped.logging));
            Ok(())
        });
        if let Err(reason) = moved {
            draft.skipped.push(SkippedServer { name: name.clone(), reason });
            continue;
        }
        let text = old.entry_text(name).ok_or_else(not_lossless)?;
        entries.push(MovedEntry { name: name.clone(), text });
        draft.servers.push(name.clone());
        draft.new = draft.new.without_entry(name)?;
    }

    if entries.is_empty() && !draft.skipped.is_empty() {
        // A gateway with nothing behind it is not what was asked for.
        return Ok(Draft { skipped: draft.skipped, ..Draft::of(old)? });
    }
    if !entries.is_empty() {
        draft.caution(format!(
            "Tools are renamed to <server>__<tool>, so they lose their approvals in {}, and its \
             rules that name them no longer match.",
            old.client.label
        ));
    }
    if draft.servers.iter().any(|name| old.entry(name).is_some_and(|it| it.is_remote)) {
        draft.caution(SIGN_IN_AGAIN);
    }
    draft.booking = Booking::Moved(Move::between(config, &draft.new, entries));
    draft.gateway = Some(file);
    Ok(draft)
}

/// Two names that differ only in signs would give their tools the same prefix.
fn prefix(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
