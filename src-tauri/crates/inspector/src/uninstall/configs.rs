//! Taking Midwire out of one config, and telling whether it is out.

use std::path::Path;
use std::{fs, io};

use midwire_editors::{
    ConfigFile, EntryAction, EntryChange, FilePlan, ServerChoice, WrapAction, WrapPlan, WrapState,
    Wrapping,
};

use super::records::Records;

/// The diffs of taking out our entries and of unwrapping, each against the file as it is now.
pub fn preview(
    wrapping: &Wrapping,
    records: &Records,
    file: &ConfigFile,
) -> Result<Vec<FilePlan>, String> {
    let mut plans = Vec::new();
    let gateway = is_registered(records, file).then_some(EntryAction::Unregister);
    for action in gateway.into_iter().chain(file.mcp_entry.as_ref().map(|_| EntryAction::RemoveMcp))
    {
        let plan = wrapping.plan_entries(&change(&file.path, action)).map_err(sentence)?;
        plans.extend(Some(plan.file).filter(|file| !file.hunks.is_empty()));
    }
    plans.extend(plan_unwrap(wrapping, &file.path)?.files);
    Ok(plans)
}

/// Newest change first, which is the order that gives the same bytes back.
pub fn undo(wrapping: &Wrapping, records: &Records, file: &ConfigFile) -> Result<(), String> {
    let is_as_left = |after: Option<&str>| {
        after.is_some_and(|it| fs::read_to_string(&file.path).is_ok_and(|text| text.contains(it)))
    };
    let remove_mcp_if_newest = || {
        if is_as_left(records.with_mcp(&file.path)) {
            make(wrapping, &change(&file.path, EntryAction::RemoveMcp))?;
        }
        Ok::<_, String>(())
    };
    remove_mcp_if_newest()?;
    if is_registered(records, file) {
        if !is_as_left(records.last_move(&file.path)) {
            unwrap(wrapping, &file.path)?;
            remove_mcp_if_newest()?;
        }
        make(wrapping, &change(&file.path, EntryAction::Unregister))?;
        remove_mcp_if_newest()?;
    }
    // Servers that were wrapped before they moved have come back wrapped.
    unwrap(wrapping, &file.path)?;
    if file.mcp_entry.is_some() {
        make(wrapping, &change(&file.path, EntryAction::RemoveMcp))?;
    }
    Ok(())
}

/// Why the config may still need the stable copy. It goes by the text, so that it also finds
/// entries written by hand, paths that begin with a variable, and files that do not parse.
pub fn dependence(wrapping: &Wrapping, path: &Path) -> Option<String> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
        Err(error) => return Some(format!("It cannot be read: {error}.")),
    };
    // Without the zeros, UTF-16 reads like UTF-8 for this purpose.
    let text = String::from_utf8_lossy(&bytes).replace('\0', "");
    let text = text.replace("\\\\", "/").replace("\\/", "/").replace('\\', "/");
    let home = wrapping.roots().home.file_name().unwrap_or_default().to_string_lossy();
    // Other letters may be written as escapes.
    let home = home.rsplit(|letter: char| !letter.is_ascii()).next().unwrap_or_default();
    text.contains(&format!("{home}/bin/midwire"))
        .then(|| "It names Midwire's proxy in a way that must be removed by hand.".into())
}

fn is_registered(records: &Records, file: &ConfigFile) -> bool {
    file.gateway.is_some() || records.last_move(&file.path).is_some()
}

fn change(path: &Path, action: EntryAction) -> EntryChange {
    EntryChange { path: path.into(), client: None, action }
}

fn make(wrapping: &Wrapping, change: &EntryChange) -> Result<(), String> {
    // An earlier step has removed a config that Midwire made.
    if !change.path.exists() {
        return Ok(());
    }
    let plan = wrapping.plan_entries(change).map_err(sentence)?;
    wrapping.apply_entries(change, &plan.file.token).map(drop).map_err(sentence)
}

fn plan_unwrap(wrapping: &Wrapping, path: &Path) -> Result<WrapPlan, String> {
    let servers: Vec<_> = (wrapping.inspect(&[path.into()]).into_iter())
        .flat_map(|file| file.servers)
        .filter(|server| server.state == WrapState::Wrapped)
        .map(|server| server.name)
        .collect();
    let choice = (!servers.is_empty()).then(|| ServerChoice { path: path.into(), servers });
    let plan = wrapping.plan(WrapAction::Unwrap, choice.as_slice()).map_err(sentence)?;
    match plan.refused.first() {
        Some(refused) => Err(refused.fault.message.clone()),
        None => Ok(plan),
    }
}

fn unwrap(wrapping: &Wrapping, path: &Path) -> Result<(), String> {
    let results = wrapping.apply(&plan_unwrap(wrapping, path)?).map_err(sentence)?;
    results.into_iter().find_map(|result| result.fault).map_or(Ok(()), |fault| Err(fault.message))
}

fn sentence(error: midwire_editors::Error) -> String {
    match error {
        midwire_editors::Error::Refused { fault, .. } => fault.message,
        other => other.to_string(),
    }
}
