//! Which of a running server's tools its editor restricts by name. Under another name, such a
//! tool would slip past the restriction, or fall under one that was meant for another tool.

use std::path::PathBuf;

use super::{RESTRICTING_FIELDS, sources};
use crate::catalog::CLIENTS;
use crate::catalog::restrictions::{RestrictionFiles, texts};
use crate::catalog::rule::{Rule, RuleEffect};
use crate::model::config::Config;
use crate::model::discovery::Roots;
use crate::model::entry::Entry;

/// The rules of one editor that tell the tools of one server apart.
#[derive(Default)]
pub struct ToolRules {
    /// Each with what the editor puts before the names of the server's tools.
    rules: Vec<(String, Rule)>,
    /// A file that cannot be read may have more.
    is_incomplete: bool,
}

impl ToolRules {
    /// `client` is an editor's id, and `server` the name that the server is recorded under.
    pub fn read(roots: &Roots, client: &str, server: &str) -> Self {
        let row = CLIENTS.iter().find(|row| row.id == client);
        let editor = row.and_then(|row| row.restrictions).unwrap_or(&RestrictionFiles::USUAL);
        let projects = sources::with_parents(&roots.projects);
        let paths = sources::configs(roots, client, &projects);
        let files = sources::settings_after(Vec::new(), roots, client, editor, &projects);
        let entries = entries_of(roots, &paths, server);
        let mut keys: Vec<_> = entries.iter().map(|entry| &*entry.key).chain([server]).collect();
        keys.dedup();

        let mut rules = Vec::new();
        for prefix in keys.iter().map(|key| (editor.prefix)(key)) {
            let in_files = files.iter().flat_map(|file| (editor.rules)(file, &projects));
            let in_entries = entries.iter().flat_map(|entry| listed_tools(entry, &prefix));
            let selective = in_files.chain(in_entries).filter(|rule| !rule.covers(&prefix));
            rules.extend(selective.map(|rule| (prefix.clone(), rule)));
        }
        let is_incomplete = files.iter().any(|file| keys.iter().any(|key| file.may_mention(key)));
        Self { rules, is_incomplete }
    }

    /// For when the editor's files cannot be found. They may name any tool.
    pub fn unknown() -> Self {
        Self { rules: Vec::new(), is_incomplete: true }
    }

    /// Whether any of them names `tool`, or may do so.
    pub fn name(&self, tool: &str) -> bool {
        self.is_incomplete
            || self.rules.iter().any(|(prefix, rule)| rule.matches(&format!("{prefix}{tool}")))
    }
}

fn entries_of(roots: &Roots, paths: &[PathBuf], server: &str) -> Vec<Entry> {
    let of_config = |mut config: Config| {
        let mut entries = std::mem::take(&mut config.document.entries);
        entries.retain(|entry| config.traffic_names(entry).1 == server);
        entries
    };
    let configs = paths.iter().filter_map(|path| Config::read(&roots.locate(path)).ok());
    configs.flat_map(of_config).collect()
}

/// The tools that an entry switches on or off, or has settings for.
fn listed_tools(entry: &Entry, prefix: &str) -> Vec<Rule> {
    let of_field = |field: &'static str| {
        let value = entry.fields.get(field);
        let keys = value.and_then(|value| value.as_object()).into_iter().flat_map(|all| all.keys());
        let tools = texts(value).chain(keys.map(String::as_str));
        // Gemini CLI also takes a name with arguments in brackets.
        let names = tools.map(|tool| tool.split_once('(').map_or(tool, |(name, _)| name));
        names.map(move |name| Rule::tools(field, RuleEffect::Deny, &format!("{prefix}{name}")))
    };
    RESTRICTING_FIELDS.into_iter().flat_map(of_field).collect()
}
