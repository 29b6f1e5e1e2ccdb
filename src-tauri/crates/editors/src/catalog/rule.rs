//! One restriction, in no editor's own form.
//!
//! The tools of a server are not known before it runs. So the question is always whether a rule
//! can match some name that starts with the server's prefix, and in doubt it can.

use crate::pattern::fits_wildcards;
use crate::syntax::settings_file::Settings;

const WILDCARDS: [char; 2] = ['*', '?'];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleEffect {
    /// The user or a hook has a say first.
    Ask,
    Deny,
}

pub(crate) enum Target {
    Server(String),
    /// All that an allow list leaves out.
    UnlistedServers,
    /// Tools by the name that the editor gives them. `*` is any text, and `?` any character.
    Tools(String),
}

pub(crate) struct Rule {
    pub effect: RuleEffect,
    pub target: Target,
    /// The key under which the user finds it.
    pub setting: &'static str,
}

impl Rule {
    pub fn switch(setting: &'static str, server: &str) -> Self {
        Self { effect: RuleEffect::Deny, target: Target::Server(server.into()), setting }
    }

    pub fn tools(setting: &'static str, effect: RuleEffect, pattern: &str) -> Self {
        Self { effect, target: Target::Tools(plain(pattern)), setting }
    }

    /// Of a hook's matcher, which is a regular expression. Only its literal start is understood.
    pub fn hooks(setting: &'static str, matcher: &str) -> Vec<Self> {
        let matcher = matcher.trim_start_matches(['^', '(']).trim_end_matches(['$', ')']);
        let alternative = |text: &str| {
            let text = text.trim().trim_start_matches('^').trim_end_matches('$');
            let is_literal = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
            let (start, rest) = text.split_at(text.find(|c| !is_literal(c)).unwrap_or(text.len()));
            let is_open_ended = rest.split(".*").all(|part| matches!(part, "" | "*" | "__"));
            let end = if is_open_ended { "*" } else { "*?" };
            Self::tools(setting, RuleEffect::Ask, &format!("{start}{end}"))
        };
        matcher.split(['|', ',']).map(alternative).collect()
    }

    pub fn names_server(&self, server: &str) -> bool {
        matches!(&self.target, Target::Server(name) if plain(name.trim()) == plain(server.trim()))
    }

    /// Whether it can match the tool that the editor calls `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.pattern().is_some_and(|pattern| fits_wildcards(&plain(name), pattern, &WILDCARDS))
    }

    /// Whether it can match a name that starts with `prefix`.
    pub fn may_match(&self, prefix: &str) -> bool {
        let Some(pattern) = self.pattern() else { return false };
        let mut pattern = pattern.chars();
        for letter in plain(prefix).chars() {
            match pattern.next() {
                Some('*') => return true,
                Some(wanted) if wanted == letter || wanted == '?' => {}
                _ => return false,
            }
        }
        true
    }

    /// Whether it matches every name that starts with `prefix`.
    pub fn covers(&self, prefix: &str) -> bool {
        self.pattern().and_then(|pattern| pattern.split_once('*')).is_some_and(|(start, rest)| {
            plain(prefix).starts_with(start)
                && !rest.ends_with('_')
                && rest.chars().all(|c| matches!(c, '*' | '_'))
        })
    }

    /// Whether it can match names that start with `prefix`, by a start that `other` does not share.
    pub fn is_bound_to(&self, prefix: &str, other: &str) -> bool {
        self.may_match(prefix) && !self.may_match(other)
    }

    /// The pattern for the tool's own name, if the rule spells out `prefix`.
    pub fn tools_after(&self, prefix: &str) -> Option<&str> {
        self.pattern()?.strip_prefix(&plain(prefix))
    }

    pub fn described(&self, file: &Settings) -> String {
        format!("\"{}\" in {}", self.setting, file.path.display())
    }

    fn pattern(&self) -> Option<&str> {
        match &self.target {
            Target::Tools(pattern) => Some(pattern),
            Target::Server(_) | Target::UnlistedServers => None,
        }
    }
}

/// Editors differ in the signs that they replace in a name, and in whether case counts.
fn plain(name: &str) -> String {
    let is_kept = |c: char| c.is_ascii_alphanumeric() || WILDCARDS.contains(&c);
    name.replace(|c| !is_kept(c), "_").to_ascii_lowercase()
}
