//! `gateway.json`, which has the shape of Omnodex's proxy config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use midwire_capture::{Depth, Privacy};
use midwire_editors::variables;
use midwire_home::Home;
use midwire_home::jsonc::{self, FileError};
use midwire_policy::redact::Credentials;
use midwire_protocol::mcp::portable_name;
use serde::{Deserialize, Serialize};

use crate::credentials;
use crate::remote::Remote;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{}: {error}", path.display())]
    Invalid { path: PathBuf, error: FileError },
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("the variable {0} is not set where the gateway was started")]
pub struct Unset(pub String);

/// A value with its name: a variable or a header.
type Named = (String, String);

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    #[serde(default, rename = "version")]
    _version: jsonc::VersionOne,
    #[serde(default = "calls_only")]
    pub record: Depth,
    #[serde(default)]
    pub redact_parameters: bool,
    pub upstream_servers: Vec<UpstreamConfig>,
    #[serde(default)]
    pub upstream_connection: Timing,
    #[serde(flatten)]
    unknown: BTreeMap<String, serde_json::Value>,
}

fn calls_only() -> Depth {
    Depth::Calls
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct UpstreamConfig {
    pub name: String,
    #[serde(default)]
    pub transport: Transport,
    pub command: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
    pub url: Option<String>,
    pub bearer_token_env_var: Option<String>,
    #[serde(default)]
    pub http_headers: BTreeMap<String, String>,
    /// The name of the variable that holds each header's value.
    #[serde(default)]
    pub env_http_headers: BTreeMap<String, String>,
    /// The prefix of its tools' names, in place of `name`.
    pub name_override: Option<String>,
    pub record: Option<Depth>,
    pub redact_parameters: Option<bool>,
    pub tool_timeout_sec: Option<f64>,
    #[serde(flatten, skip_serializing)]
    unknown: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub discovery_window_ms: u32,
    pub discovery_window_uncached_ms: u32,
    pub connect_timeout_ms: u32,
    pub retry_initial_delay_ms: u32,
    pub retry_give_up_delay_ms: u32,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            discovery_window_ms: 500,
            discovery_window_uncached_ms: 45_000,
            connect_timeout_ms: 30_000,
            retry_initial_delay_ms: 1_000,
            retry_give_up_delay_ms: 180_000,
        }
    }
}

impl Config {
    pub fn default_path(home: &Home) -> PathBuf {
        home.root().join("gateway.json")
    }

    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let text = fs::read_to_string(path)
            .map_err(|source| ConfigError::Io { path: path.into(), source })?;
        Self::parse(&text).map_err(|error| ConfigError::Invalid { path: path.into(), error })
    }

    pub fn parse(text: &str) -> Result<Self, FileError> {
        let config: Self = jsonc::parse(text)?;
        for (index, upstream) in config.upstream_servers.iter().enumerate() {
            if let Some((field, reason)) = upstream.invalid_field(&config.upstream_servers[..index])
            {
                return Err(jsonc::error_at(
                    text,
                    &["upstream_servers", &index.to_string(), field],
                    reason,
                ));
            }
        }
        Ok(config)
    }

    pub fn privacy(&self, upstream: &UpstreamConfig) -> Privacy {
        Privacy {
            record: upstream.record.unwrap_or(self.record),
            redact_parameters: upstream.redact_parameters.unwrap_or(self.redact_parameters),
        }
    }

    /// They are ignored, since another tool may read the same file. One may be a typo, though.
    pub fn unknown_fields(&self) -> Vec<String> {
        let inner = self.upstream_servers.iter().flat_map(|upstream| {
            upstream.unknown.keys().map(|key| format!("{key} (of {})", upstream.name))
        });
        self.unknown.keys().filter(|key| *key != "$schema").cloned().chain(inner).collect()
    }
}

impl UpstreamConfig {
    pub fn prefix(&self) -> &str {
        self.name_override.as_deref().unwrap_or(&self.name)
    }

    /// `env` with each `${VAR}` filled in from the gateway's own environment.
    pub(super) fn environment(&self) -> Result<Vec<Named>, Unset> {
        self.env.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect()
    }

    /// The URL and the headers of an HTTP upstream, with their variables filled in.
    pub fn address(&self) -> Result<(String, Vec<Named>), Unset> {
        let variable = |name: &String| {
            env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| Unset(name.clone()))
        };
        let written =
            self.http_headers.iter().map(|(name, value)| Ok((name.clone(), expand(value)?)));
        let named = self
            .env_http_headers
            .iter()
            .map(|(name, source)| Ok((name.clone(), variable(source)?)));
        let bearer = (self.bearer_token_env_var.iter())
            .map(|source| Ok(("Authorization".into(), format!("Bearer {}", variable(source)?))));
        let all: Vec<Named> = written.chain(named).chain(bearer).collect::<Result<_, _>>()?;
        // Of two with one name, the later counts.
        let headers: BTreeMap<_, _> =
            all.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
        Ok((expand(self.url.as_deref().unwrap_or_default())?, headers.into_iter().collect()))
    }

    /// Its URL without credentials. `None` if it is no valid URL.
    pub fn shown_url(&self) -> Option<String> {
        let url = self.url.as_deref()?;
        Some(Remote::new(expand(url).as_deref().unwrap_or(url), []).ok()?.shown())
    }

    /// The first field that is wrong, and why. `earlier` are the upstreams before it in the file.
    fn invalid_field(&self, earlier: &[Self]) -> Option<(&'static str, &'static str)> {
        let is_blank = |text: Option<&str>| text.is_none_or(|text| text.trim().is_empty());
        let prefix_field = if self.name_override.is_some() { "name_override" } else { "name" };
        Some(match self.transport {
            _ if is_blank(Some(&self.name)) => ("name", "it cannot be empty"),
            _ if earlier.iter().any(|other| other.name == self.name) => {
                ("name", "another upstream has this name")
            }
            _ if earlier
                .iter()
                .any(|other| portable_name(other.prefix()) == portable_name(self.prefix())) =>
            {
                (prefix_field, "another upstream's tools would get the same prefix")
            }
            Transport::Stdio if is_blank(self.command.as_deref()) => {
                ("command", "a stdio upstream needs it")
            }
            Transport::Http if is_blank(self.url.as_deref()) => {
                ("url", "an HTTP upstream needs it")
            }
            _ if self.tool_timeout_sec.is_some_and(|seconds| seconds <= 0.0) => {
                ("tool_timeout_sec", "it has to be above 0")
            }
            _ => return None,
        })
    }
}

/// The credentials in these upstreams' entries, and in the environment that they inherit.
pub(super) fn credentials_of<'a>(
    upstreams: impl IntoIterator<Item = &'a UpstreamConfig>,
) -> Credentials {
    let mut credentials = credentials::of_environment();
    // An upstream with an unset variable is never started, so it is handed nothing.
    for upstream in upstreams {
        credentials.add_arguments(&upstream.args);
        for (name, value) in upstream.environment().unwrap_or_default() {
            credentials.add_variable(&name, &value);
        }
        let (url, headers) = upstream.address().unwrap_or_default();
        credentials.add_url(&url);
        for (name, value) in headers {
            credentials.add_header(&name, &value);
        }
    }
    credentials
}

/// Fills in `${VAR}` and `${VAR:-default}`.
fn expand(value: &str) -> Result<String, Unset> {
    variables::expand(value, |name| env::var(name).ok()).map_err(|name| Unset(name.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_its_field_and_its_line() {
        let file = |second: &str| {
            format!(
                "\u{feff}{{ // é\r\n\"upstream_servers\": [\r\n{{\"name\": \"a.b\", \"command\": \"x\"}},\r\n{second},\r\n]}}"
            )
        };
        for (second, field) in [
            (r#"{"name": "c", "command": "x", "args": "y"}"#, "upstream_servers[1].args"),
            (r#"{"name": "c", "command": "x", "record": "all"}"#, "upstream_servers[1].record"),
            (r#"{"name": "c", "comand": "x"}"#, "upstream_servers[1].command"),
            (r#"{"name": "a_b", "command": "x"}"#, "upstream_servers[1].name"),
            (r#"{"command": "x"}"#, "missing field `name`"),
            (r#"{"name" "c"}"#, "colon"),
        ] {
            let error = Config::parse(&file(second)).unwrap_err().to_string();
            assert!(error.starts_with("line 4") && error.contains(field), "{error}");
        }
    }

    #[test]
    fn an_upstream_takes_its_privacy_from_the_file_unless_it_has_its_own() {
        let text = r#"{"version":1,"redact_parameters":true,"later":0,"upstream_servers":[
            {"name":"a","command":"x"}, {"name":"b","command":"x","record":"full","redact_parameters":false}]}"#;
        let config = Config::parse(text).unwrap();
        let privacy: Vec<_> =
            config.upstream_servers.iter().map(|upstream| config.privacy(upstream)).collect();
        assert_eq!(
            privacy,
            [Privacy { record: Depth::Calls, redact_parameters: true }, Privacy::default()]
        );
        assert_eq!(config.unknown_fields(), ["later"]);
    }

    #[test]
    fn variables_are_filled_in_or_named() {
        assert_eq!(
            expand("${PATH}:${NO_SUCH:-d} $x ${").unwrap(),
            env::var("PATH").unwrap() + ":d $x ${"
        );
        assert!(expand("${NO_SUCH}").unwrap_err().to_string().contains("NO_SUCH"));
    }
}
