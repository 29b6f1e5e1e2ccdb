//! The `env` that an editor gives a server, for starting that server without the editor.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::catalog::{Quirk, Variables};
use crate::model::config::Config;
use crate::model::discovery::{Location, Roots};
use crate::model::entry::Entry;
use crate::model::env_file;
use crate::model::http::{HeaderValue, Remote};
use crate::model::variables;

/// A server as its traffic names it.
pub struct ServerTrace<'a> {
    pub client: &'a str,
    pub name: &'a str,
    pub command: &'a [String],
    pub folder: &'a Path,
    /// The session was recorded on this computer. An imported one does not get an entry's secrets
    /// just because the names match.
    pub is_trusted: bool,
}

/// It has no `Debug` and no `Serialize`, since the values are secrets.
pub struct Environment {
    pub file: PathBuf,
    pub values: Vec<(String, String)>,
    /// The names whose values only the editor can fill in, such as `${input:token}`.
    pub unresolved: Vec<String>,
}

/// Where an HTTP server is. It has no `Debug` and no `Serialize` either.
pub struct Endpoint {
    /// None when only the editor can fill it in.
    pub url: Option<String>,
    /// The headers, by name.
    pub headers: Environment,
}

struct Candidate {
    /// A project's own entry overrides a global one. `None` in another project.
    nearness: Option<usize>,
    has_same_command: bool,
    file: PathBuf,
    env: Vec<(String, String)>,
}

pub(crate) fn find(roots: &Roots, configs: &[Config], trace: &ServerTrace) -> Option<Environment> {
    let mut found = filled(roots, configs, trace, |entry| {
        let file = entry.fields.get(ENV_FILE).and_then(|path| path.as_str());
        let file = file.map(|path| (ENV_FILE.into(), path.into()));
        let values = entry.env.iter().cloned().chain(file);
        (entry.remote.is_none() || trace.is_trusted).then(|| values.collect())
    })?;
    if let Some((_, path)) = found.values.pop_if(|(name, _)| name == ENV_FILE) {
        // An imported session must not choose, by its folder, which project's file is read.
        let text = trace.is_trusted.then(|| fs::read_to_string(trace.folder.join(path)).ok());
        match text.flatten() {
            Some(text) => found.add_defaults(env_file::parse(&text)),
            None => found.unresolved.push(ENV_FILE.into()),
        }
    }
    Some(found)
}

/// The field, whose path is filled in along with the entry's variables.
const ENV_FILE: &str = "envFile";

impl Environment {
    /// The entry's own `env` wins, also where it cannot be filled in.
    fn add_defaults(&mut self, mut defaults: Vec<(String, String)>) {
        defaults.retain(|(name, _)| {
            !self.unresolved.contains(name) && self.values.iter().all(|(own, _)| own != name)
        });
        self.values.extend(defaults);
    }
}

/// Only for a session that was recorded here, whose `command` is left empty.
pub(crate) fn endpoint(roots: &Roots, configs: &[Config], trace: &ServerTrace) -> Option<Endpoint> {
    let values = |entry: &Entry| entry.remote.as_ref().filter(|_| trace.is_trusted).map(settings);
    filled(roots, configs, trace, values).map(Endpoint::from_settings)
}

/// The address and headers of each unwrapped HTTP server among `names`.
pub(crate) fn endpoints(config: &Config, names: &[String]) -> Vec<(String, Endpoint)> {
    let Location { path, roots, .. } = &config.location;
    let entries = names.iter().filter_map(|name| config.document.entry(name));
    let endpoints = entries.filter(|entry| entry.is_remote).filter_map(|entry| {
        let values = in_usual_form(config, settings(entry.remote.as_ref()?));
        let project = entry.project.as_deref().map(Path::new).or_else(|| config.location.project());
        let filled = fill(roots, path.clone(), values, project);
        Some((entry.name.clone(), Endpoint::from_settings(filled)))
    });
    endpoints.collect()
}

/// No header can have this name.
const URL: &str = ":url";

/// The headers, then the address.
fn settings(remote: &Remote) -> Vec<(String, String)> {
    let headers = remote.headers.iter().map(|header| match &header.value {
        HeaderValue::Written { text, .. } => (header.name.clone(), text.clone()),
        HeaderValue::Inherited(name) => (header.name.clone(), format!("${{{name}}}")),
    });
    headers.chain([(URL.into(), remote.url.clone())]).collect()
}

impl Endpoint {
    fn from_settings(mut headers: Environment) -> Self {
        headers.unresolved.retain(|name| name != URL);
        let url = headers.values.pop_if(|(name, _)| name == URL).map(|(_, url)| url);
        Self { url, headers }
    }
}

/// The `values` of the entry that fits best, with their variables filled in.
fn filled(
    roots: &Roots,
    configs: &[Config],
    trace: &ServerTrace,
    values: impl Fn(&Entry) -> Option<Vec<(String, String)>>,
) -> Option<Environment> {
    let mut candidates = Vec::new();
    for config in configs {
        for entry in &config.document.entries {
            let (client, name) = config.traffic_names(entry);
            let has_same_command =
                entry.remote.is_none() && entry.server_command() == trace.command;
            if (client, name.as_str()) == (trace.client, trace.name)
                && (has_same_command || trace.is_trusted)
                && let Some(env) = values(entry)
            {
                let file = config.location.path.clone();
                let env = in_usual_form(config, env);
                let nearness = match &entry.project {
                    // Nearer than the project's own file.
                    Some(project) => trace
                        .folder
                        .starts_with(project)
                        .then(|| Path::new(project).components().count() + 1),
                    None => nearness(config, trace.folder),
                };
                candidates.push(Candidate { nearness, has_same_command, file, env });
            }
        }
    }
    // Two entries that fit equally may lead to different accounts, so neither is guessed.
    let rank = |candidate: &Candidate| (candidate.has_same_command, candidate.nearness);
    candidates.retain(|candidate| candidate.has_same_command || candidate.nearness.is_some());
    candidates.sort_by_key(rank);
    let best = candidates.pop()?;
    if candidates.iter().any(|other| rank(other) == rank(&best) && other.env != best.env) {
        return None;
    }
    Some(fill(roots, best.file, best.env, Some(trace.folder)))
}

fn fill(
    roots: &Roots,
    file: PathBuf,
    values: Vec<(String, String)>,
    folder: Option<&Path>,
) -> Environment {
    let variable = |name: &str| match name {
        "workspaceFolder" => folder?.to_str().map(String::from),
        "userHome" => roots.user_home.to_str().map(String::from),
        _ => variables::own(name),
    };
    let mut found = Environment { file, values: Vec::new(), unresolved: Vec::new() };
    for (name, value) in values {
        match variables::expand(&value, variable).ok() {
            Some(value) => found.values.push((name, value)),
            None => found.unresolved.push(name),
        }
    }
    found
}

#[expect(clippy::expect_used, reason = "the pattern is a constant, and the tests use it")]
static BARE_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$([A-Za-z_][A-Za-z0-9_]*)").expect("a valid pattern"));

/// Writes `{env:X}`, `{file:path}` and `$X` with a dollar and braces, as most editors do.
fn in_usual_form(config: &Config, values: Vec<(String, String)>) -> Vec<(String, String)> {
    let client = config.document.client;
    let braced = |value: String| match client.variables {
        Variables::Curly => value.replace("{env:", "${env:").replace("{file:", "${file:"),
        Variables::Bare if client.has(Quirk::ExpandsEverywhere) => {
            BARE_VARIABLE.replace_all(&value, "$${$1}").into()
        }
        _ => value,
    };
    values.into_iter().map(|(name, value)| (name, braced(value))).collect()
}

pub(crate) fn nearness(config: &Config, folder: &Path) -> Option<usize> {
    let Some(project) = config.location.project() else { return Some(0) };
    folder.starts_with(project).then(|| project.components().count())
}
