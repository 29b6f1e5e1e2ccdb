//! What an editor forbids or asks about by name: its switches, its deny and ask rules, its hooks.
//!
//! Behind the gateway a server has no name of its own and its tools have other names, so none of
//! these would apply to it any more. The same goes the other way for those that name the gateway.

mod sources;
pub(crate) mod tools;

use std::path::PathBuf;

use serde_json::Value;

use crate::catalog::Client;
use crate::catalog::restrictions::RestrictionFiles;
use crate::catalog::rule::{Rule, RuleEffect, Target};
use crate::model::config::Config;
use crate::model::entry::{Entry, is_idle};
use crate::syntax::settings_file::Settings;
use crate::view::Movability;

/// The keys by which an entry is switched off, or offers only some of its tools.
const RESTRICTING_FIELDS: [&str; 9] = [
    "enabled",
    "disabled",
    "tools",
    "enabled_tools",
    "disabled_tools",
    "disabledTools",
    "includeTools",
    "excludeTools",
    "available_tools",
];

/// Every restriction that may apply to the servers of one config.
pub(crate) struct Restrictions {
    label: &'static str,
    /// None for an editor whose rules Midwire cannot read at all.
    editor: Option<&'static RestrictionFiles>,
    files: Vec<(Settings, Vec<Rule>)>,
    /// The keys of the servers that the editor reads beside this config's, each with its file.
    other_servers: Vec<(String, PathBuf)>,
}

impl Restrictions {
    pub fn read(config: &Config) -> Self {
        let client = config.document.client;
        let editor = client.restrictions;
        let projects = sources::projects(config, editor);
        let files = editor.into_iter().flat_map(|editor| {
            sources::settings(config, editor, &projects).into_iter().map(|mut file| {
                // An alias in the config itself is reported for just the entries that use it.
                if file.path == config.location.path {
                    file.trust_parsed_part();
                }
                let rules = (editor.rules)(&file, &projects);
                (file, rules)
            })
        });
        Self {
            label: client.label,
            editor,
            files: files.collect(),
            other_servers: sources::other_servers(config, &projects),
        }
    }

    /// Whether the editor has a server of this name from somewhere else too.
    pub fn is_defined_elsewhere(&self, name: &str) -> bool {
        self.other_servers.iter().any(|(key, _)| key == name)
    }

    /// `server` and `gateway` are keys in the config.
    pub fn movability(&self, server: &str, gateway: &str) -> Movability {
        let label = self.label;
        if let Some(reason) = self.lost_behind_gateway(server, gateway) {
            return Movability::Stays { reason };
        }
        if !self.editor.is_some_and(|editor| editor.keeps_all_in_files) {
            let reason = format!(
                "Midwire cannot see all that is switched off or denied in {label}. Behind the \
                 gateway, such a server or tool would be usable again."
            );
            return Movability::ByName { reason };
        }
        match self.other_servers.iter().find(|(key, _)| key == server) {
            Some((_, file)) => Movability::Stays {
                reason: format!(
                    "It overrides, or is overridden by, an entry of the same name in {}. Behind \
                     the gateway, {label} would use both.",
                    file.display()
                ),
            },
            None => Movability::Free,
        }
    }

    /// Why `server` must not leave the gateway: a restriction holds there that it lacks outside.
    pub fn lost_outside_gateway(&self, server: &str, gateway: &str) -> Option<String> {
        let editor = self.editor?;
        let (inside, outside) = (editor.gateway_prefix(gateway, server), (editor.prefix)(server));
        let gateway_tools = (editor.prefix)(gateway);
        if let Some(reason) = self.unreadable_rule(&[gateway_tools.trim_end_matches('_')], server) {
            return Some(reason);
        }
        let has_counterpart = |rule: &Rule| {
            self.rules().any(|(_, other)| {
                other.effect >= rule.effect
                    && (other.names_server(server)
                        || other.covers(&outside)
                        || other.tools_after(&outside).is_some_and(|tools| {
                            rule.tools_after(&inside).is_some_and(|inner| inner == tools)
                        }))
            })
        };
        let (file, rule) = self.rules().find(|(_, rule)| {
            let names_gateway = rule.names_server(gateway) || rule.is_bound_to(&inside, &outside);
            names_gateway && !has_counterpart(rule)
        })?;
        Some(format!(
            "{} would no longer apply to \"{server}\" outside the gateway. Add the same for \
             \"{server}\" itself, or remove it, and try again.",
            rule.described(file)
        ))
    }

    fn lost_behind_gateway(&self, server: &str, gateway: &str) -> Option<String> {
        let editor = self.editor?;
        let (inside, outside) = (editor.gateway_prefix(gateway, server), (editor.prefix)(server));
        if let Some(reason) = self.unreadable_rule(&[server, "*"], server) {
            return Some(reason);
        }
        self.rules().find_map(|(file, rule)| {
            let setting = rule.described(file);
            match &rule.target {
                Target::UnlistedServers => Some(format!("{setting} decides whether it runs.")),
                _ if rule.names_server(gateway) => {
                    Some(format!("{setting} switches the gateway off."))
                }
                _ if rule.names_server(server) => {
                    Some(format!("{setting} restricts it, and would not apply behind the gateway."))
                }
                _ if rule.effect == RuleEffect::Ask && rule.covers(&inside) => None,
                _ if rule.covers(&inside) => {
                    Some(format!("{setting} would deny its tools behind the gateway."))
                }
                _ => rule.may_match(&outside).then(|| {
                    format!("{setting} restricts tools by names that the gateway would change.")
                }),
            }
        })
    }

    /// Names a file that cannot be read, and that may have a rule with one of `names` in it.
    fn unreadable_rule(&self, names: &[&str], server: &str) -> Option<String> {
        let mut files = self.files.iter().map(|(file, _)| file);
        let file = files.find(|file| names.iter().any(|name| file.may_mention(name)))?;
        let path = file.path.display();
        Some(format!("{path} cannot be read, and may restrict \"{server}\". Fix that file first."))
    }

    fn rules(&self) -> impl Iterator<Item = (&Settings, &Rule)> {
        self.files.iter().flat_map(|(file, rules)| rules.iter().map(move |rule| (file, rule)))
    }
}

/// Why the servers must not leave the gateway: its own entry restricts them.
pub(crate) fn of_gateway_entry(entry: &Entry, client: &Client) -> Option<String> {
    let restricts = |key: &str, value: &Value| {
        RESTRICTING_FIELDS.contains(&key)
            && !is_idle(key, value)
            && !client.shape.presets().any(|preset| preset.0 == key && preset.1 == *value)
    };
    let (key, _) = entry.fields.iter().find(|(key, value)| restricts(key, value))?;
    Some(format!(
        "The entry \"{}\" has \"{key}\", which would no longer apply to the servers that come \
         back. Remove it and try again, then set it on those servers.",
        entry.name
    ))
}
