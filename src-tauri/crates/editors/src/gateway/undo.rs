//! Puts moved servers back, and takes the gateway out of the config.

use std::path::Path;

use super::file::{GatewayFile, gateways_folder};
use super::{ENTRY_NAME, movable, registered_file};
use crate::config::Config;
use crate::entries::{Booking, Draft};
use crate::ledger::Move;
use crate::splice::Edit;
use crate::view::{ConfigFault, SkippedServer};

pub(crate) fn draft(config: &Config, moves: &[Move], home: &Path) -> Result<Draft, ConfigFault> {
    let mut draft = Draft::of(&config.document)?;
    let path = registered_file(&config.document);
    if path.is_none() && moves.is_empty() {
        return Ok(draft);
    }
    // A file elsewhere is the user's own, and other clients may share it.
    let path = path.filter(|path| path.starts_with(gateways_folder(home)));
    let file = match path.as_deref().map(GatewayFile::read).transpose() {
        Err(fault) if moves.is_empty() => return Err(fault),
        Err(_) => {
            draft
                .caution("The gateway file is broken. It stays, and its edits are not taken over.");
            None
        }
        Ok(file) => file,
    };

    for step in moves.iter().rev() {
        take_back(&mut draft, step)?;
    }
    if registered_file(&draft.new).is_some() {
        draft.new = draft.new.without_entry(ENTRY_NAME)?;
    }
    if let Some(file) = &file {
        take_over_edits(&mut draft, config, file)?;
        draft.servers.iter().for_each(|name| file.remove(name));
        if !file.is_empty() {
            draft.caution(format!("{} stays, with the servers left in it.", file.path.display()));
        }
    }
    draft.removes_file &= draft.new.entries.is_empty();
    draft.booking = Booking::Undone;
    draft.gateway = file;
    Ok(draft)
}

/// To the same bytes while the text is as it was left, else entry by entry.
pub(crate) fn take_back(draft: &mut Draft, step: &Move) -> Result<(), ConfigFault> {
    let now = &draft.new;
    let mut spans = now.table.clone().into_iter().chain(std::iter::once(0..now.text.len()));
    if let Some(span) = spans.find(|span| now.text[span.clone()] == step.after) {
        draft.removes_file = step.before.is_none();
        let before = step.before.as_deref().unwrap_or(now.client.blank);
        draft.new = now.with_edits(vec![Edit::replace(&span, before)])?;
        draft.servers.extend(step.entries.iter().map(|entry| entry.name.clone()));
        return Ok(());
    }
    for entry in &step.entries {
        if draft.new.entry(&entry.name).is_some() {
            draft.name_is_taken(&entry.name);
        } else {
            draft.new = draft.new.with_entry_text(&entry.name, &entry.text)?;
            draft.servers.push(entry.name.clone());
        }
    }
    Ok(())
}

/// What was added or changed in the gateway file, such as a new token, is the newer truth.
fn take_over_edits(draft: &mut Draft, old: &Config, file: &GatewayFile) -> Result<(), ConfigFault> {
    let restored = Config::of(old.location.clone(), draft.new.with_text(&draft.new.text)?);
    for name in file.names() {
        let Some(program) = file.program(&name) else {
            // Not readable as a program, so it must not be dropped from the file.
            draft.servers.retain(|it| *it != name);
            continue;
        };
        match restored.document.entry(&name) {
            None => draft.servers.push(name.clone()),
            Some(_) if !draft.servers.contains(&name) => {
                draft.name_is_taken(&name);
                continue;
            }
            Some(entry) if movable::program(&restored, entry).is_ok_and(|it| it != program) => {
                draft.caution(format!(
                    "\"{name}\" was edited in the gateway file. It comes back as it is there, and \
                     not wrapped."
                ));
                draft.new = draft.new.without_entry(&name)?;
            }
            Some(_) => continue,
        }
        if program.env.values().any(|value| value.contains("${")) {
            draft.caution(format!(
                "\"{name}\" has a variable in its \"env\". Check that the editor fills it in."
            ));
        }
        draft.new = draft.new.with_entry(&name, &program)?;
    }
    Ok(())
}

impl Draft {
    fn name_is_taken(&mut self, name: &str) {
        if !self.skipped.iter().any(|it| it.name == name) {
            let reason = "The config has another server of this name now.".into();
            self.skipped.push(SkippedServer { name: name.into(), reason });
        }
    }
}
