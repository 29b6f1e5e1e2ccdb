//! What can be known of a server's config entry and its package, beyond its command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use midwire_capture::Start;
use midwire_editors::variables;
use midwire_policy::fingerprint::{NpxPackage, ToolListing};
use midwire_protocol::Json;

/// Only a gateway's upstream has one: a wrapped server's own variables cannot be told from those
/// that its editor passes on, which differ from launch to launch.
pub(crate) struct ConfigEntry {
    /// As written, with each `${VAR}` still in it.
    pub env: BTreeMap<String, String>,
    pub token_variable: Option<String>,
    pub header_names: Vec<String>,
}

pub(super) fn declared(entry: Option<&ConfigEntry>) -> ToolListing {
    let mut offer = ToolListing::default();
    if let Some(entry) = entry {
        let variables = entry.env.keys().chain(&entry.token_variable);
        offer.set_fact("variables", &variables.collect::<Vec<_>>());
        offer.set_fact("headers", &entry.header_names);
    }
    offer
}

/// As `name@version`.
pub(super) fn installed_package(start: &Start, entry: Option<&ConfigEntry>) -> Option<String> {
    let package = NpxPackage::of(&start.command, &start.args)?;
    let cached =
        npm_cache(start, entry).map(|cache| cache.join("_npx").join(package.cache_folder()));
    let mut roots: Vec<_> = Path::new(&start.cwd).ancestors().collect();
    // For a bare name, npx prefers the project's own copy. With a version, its cache comes first.
    let position = if package.spec == package.name { roots.len() } else { 0 };
    roots.splice(position..position, cached.as_deref());
    roots.into_iter().find_map(|root| {
        let manifest = root.join("node_modules").join(package.name).join("package.json");
        let manifest = fs::read_to_string(manifest).ok()?;
        let version =
            Json::new(manifest.trim_start_matches('\u{feff}')).get("version")?.as_str()?;
        Some(format!("{}@{version}", package.name))
    })
}

/// In npm's order: the environment, the project's `.npmrc`, the user's, and the default.
fn npm_cache(start: &Start, entry: Option<&ConfigEntry>) -> Option<PathBuf> {
    let variable = |name: &str| match entry.and_then(|entry| entry.env.get(name)) {
        Some(value) => expanded(value),
        None => env::var_os(name).map(PathBuf::from),
    };
    let (folder, home) = (Path::new(&start.cwd), env::home_dir()?);
    let project = folder.ancestors().find(|folder| folder.join("package.json").exists());
    let chosen = (["npm_config_cache", "NPM_CONFIG_CACHE"].into_iter().find_map(variable))
        .or_else(|| [project.unwrap_or(folder), &home].into_iter().find_map(cache_in_npmrc));
    match &chosen {
        Some(cache) if let Ok(rest) = cache.strip_prefix("~") => Some(home.join(rest)),
        Some(cache) => Some(folder.join(cache)),
        None if cfg!(windows) => Some(variable("LOCALAPPDATA")?.join("npm-cache")),
        None => Some(home.join(".npm")),
    }
}

fn cache_in_npmrc(folder: &Path) -> Option<PathBuf> {
    let text = fs::read_to_string(folder.join(".npmrc")).ok()?;
    let mut settings =
        text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split_once('='));
    let (_, value) = settings.rfind(|(key, _)| key.trim() == "cache")?;
    expanded(value.trim().trim_matches(['"', '\'']))
}

fn expanded(path: &str) -> Option<PathBuf> {
    variables::expand(path, variables::own).ok().map(Into::into)
}
