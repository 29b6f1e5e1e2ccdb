//! The entry that starts `midwire mcp`: adding it to a config, and taking it out.

use crate::config::Config;
use crate::document::Document;
use crate::entries::{Booking, Draft};
use crate::entry::Launch;
use crate::gateway::undo::take_back;
use crate::invocation::{Proxy, starts_midwire};
use crate::ledger::Move;
use crate::table::Program;
use crate::view::{ConfigFault, ConfigFaultKind};

const NAME: &str = "midwire-traffic";
const SUBCOMMAND: &str = "mcp";

/// The name of the entry that starts it, whoever wrote that.
pub(crate) fn find(document: &Document) -> Option<&str> {
    let starts_it = |launch: &Launch| {
        starts_midwire(launch)
            && launch.arguments().first().is_some_and(|it| it.value == SUBCOMMAND)
    };
    let mut entries = document.entries.iter().filter(|entry| entry.project.is_none());
    entries.find(|entry| entry.launch.as_ref().is_some_and(starts_it)).map(|entry| &*entry.name)
}

pub(crate) fn add(config: &Config, proxy: &Proxy) -> Result<Draft, ConfigFault> {
    let old = &config.document;
    let mut draft = Draft::of(old)?;
    if find(old).is_some() {
        return Ok(draft);
    }
    let taken =
        old.entry(NAME).map(|_| format!("Another entry is named \"{NAME}\". Rename it first."));
    if let Some(obstacle) = taken.or_else(|| proxy.obstacle(old.client)) {
        return Err(ConfigFault::new(ConfigFaultKind::Shape, obstacle));
    }
    let mut args = vec![SUBCOMMAND.to_owned()];
    args.extend(proxy.home.iter().flat_map(|home| ["--home".into(), home.clone()]));
    let program = Program { command: proxy.program.clone(), args, ..Program::default() };
    draft.new = old.with_entry(NAME, &program)?;
    draft.servers.push(NAME.into());
    draft.booking = Booking::McpAdded(Move::between(config, &draft.new, Vec::new()));
    Ok(draft)
}

/// To the same bytes, while the text is as the `addition` left it.
pub(crate) fn remove(config: &Config, addition: Option<&Move>) -> Result<Draft, ConfigFault> {
    let mut draft = Draft::of(&config.document)?;
    if let Some(addition) = addition {
        take_back(&mut draft, addition)?;
    }
    while let Some(name) = find(&draft.new) {
        draft.new = draft.new.without_entry(name)?;
    }
    draft.servers.extend(find(&config.document).map(String::from));
    draft.removes_file &= draft.new.entries.is_empty();
    draft.booking = Booking::McpRemoved;
    Ok(draft)
}
