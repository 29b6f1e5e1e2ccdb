//! What can be known of a server's config entry and its package, beyond its command.

use std::path::{Path, PathBuf};
use std::{env, fs};

use midwire_capture::Start;
use midwire_policy::fingerprint::{NpxPackage, Offer};
use midwire_protocol::Json;

use crate::gateway::Config;

/// Only an upstream has these facts: a wrapped server's own variables cannot be told from those
/// that its editor passes on, which differ from launch to launch.
pub(super) fn declared(start: &Start) -> Offer {
    let mut offer = Offer::default();
    let config = start.gateway.as_ref().and_then(|it| Config::load(Path::new(&it.config)).ok());
    let mut upstreams = config.iter().flat_map(|config| &config.upstream_servers);
    if let Some(entry) = upstreams.find(|it| it.name == start.name) {
        let variables = entry.env.keys().chain(&entry.bearer_token_env_var);
        let headers = entry.http_headers.keys().chain(entry.env_http_headers.keys());
        offer.set_fact("variables", &variables.collect::<Vec<_>>());
        offer.set_fact("headers", &headers.collect::<Vec<_>>());
    }
    offer
}

/// As `name@version`.
pub(super) fn installed_package(start: &Start) -> Option<String> {
    let package = NpxPackage::of(&start.command, &start.args)?;
    let cached = npm_cache().map(|cache| cache.join("_npx").join(package.cache_folder()));
    let mut roots: Vec<_> = Path::new(&start.cwd).ancestors().collect();
    // A project's own copy always serves a bare name, and a version only if it fits.
    let place = if package.spec == package.name { roots.len() } else { 0 };
    roots.splice(place..place, cached.as_deref());
    roots.into_iter().find_map(|root| {
        let manifest = root.join("node_modules").join(package.name).join("package.json");
        let manifest = fs::read_to_string(manifest).ok()?;
        let version =
            Json::new(manifest.trim_start_matches('\u{feff}')).get("version")?.as_str()?;
        Some(format!("{}@{version}", package.name))
    })
}

fn npm_cache() -> Option<PathBuf> {
    let chosen = ["npm_config_cache", "NPM_CONFIG_CACHE"].into_iter().find_map(env::var_os);
    chosen.map(PathBuf::from).or_else(|| {
        if cfg!(windows) {
            Some(Path::new(&env::var_os("LOCALAPPDATA")?).join("npm-cache"))
        } else {
            Some(env::home_dir()?.join(".npm"))
        }
    })
}
