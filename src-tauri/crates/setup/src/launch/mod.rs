//! Starts a server in place of an editor, and speaks to it as a [`Client`].

mod address;
mod client;
mod listener;
pub mod login_shell;
mod process;
mod server;
mod wire;

use std::path::{Path, PathBuf};

use midwire_capture::Privacy;
use midwire_editors::{Environment, ServerTrace};
use midwire_policy::redact::Credentials;
use midwire_protocol::text::shell_word;
use midwire_protocol::{Id, Json, mcp};
use midwire_proxy::control::OPENING_ID;
use midwire_proxy::gateway::Config;
use midwire_traffic::index::Session;
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

pub use self::address::Address;
pub use self::client::{Client, named_params, typed_object};
pub use self::listener::{Listener, Progress, UNANSWERED, Unattended};
pub use self::server::Server;
pub use self::wire::WaitLimit;
use crate::configs::Setup;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ServerStart {
    /// A remote server's address, with credentials masked. `command` is then the bridge's.
    pub url: Option<String>,
    pub command: String,
    pub folder: String,
    /// Where its variables or headers come from. Never their values.
    pub environment: String,
    pub is_imported: bool,
}

/// All that it takes to start one server.
pub struct Launch {
    pub client: Option<String>,
    pub name: String,
    /// The program and its arguments. A remote server has none.
    pub command: Vec<String>,
    pub folder: PathBuf,
    pub path: Option<String>,
    pub environment: Option<Environment>,
    pub opening: Opening,
    /// The result to give when the server asks for `roots/list`.
    pub roots: Option<String>,
    pub is_imported: bool,
    pub privacy: Privacy,
    /// The file of the gateway that ran it, where its `env` stands.
    pub gateway: Option<PathBuf>,
}

/// The first request of each protocol version, by the JSON text of what it carries.
pub enum Opening {
    Initialize {
        params: String,
    },
    Discover {
        meta: String,
    },
    /// `initialize`, and `server/discover` if the server refuses that.
    Either {
        params: String,
        meta: String,
    },
}

impl Default for Opening {
    fn default() -> Self {
        Self::Initialize { params: initialize_params(&json!({})) }
    }
}

impl Opening {
    pub(crate) fn modern() -> Self {
        Self::Discover { meta: modern_meta(&json!({})) }
    }

    /// For any server, by a client that takes its questions.
    pub(crate) fn either() -> Self {
        let capabilities = json!({"elicitation": {"form": {}}});
        Self::Either { params: initialize_params(&capabilities), meta: modern_meta(&capabilities) }
    }
}

fn client_info() -> Value {
    json!({"name": "Midwire", "version": env!("CARGO_PKG_VERSION")})
}

fn initialize_params(capabilities: &Value) -> String {
    let version = mcp::LEGACY_REVISIONS[0];
    json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client_info()})
        .to_string()
}

fn modern_meta(capabilities: &Value) -> String {
    let meta = json!({
        mcp::PROTOCOL_VERSION: mcp::MODERN_REVISION,
        mcp::CLIENT_INFO: client_info(),
        mcp::CLIENT_CAPABILITIES: capabilities,
    });
    meta.to_string()
}

/// A JSON-RPC error's message and code.
pub fn error_text(error: Json) -> String {
    let [message, code] = error.fields(["message", "code"]);
    match (message.and_then(Json::as_str), code) {
        (Some(message), Some(code)) => format!("{message} (error {})", code.text()),
        _ => error.text().into(),
    }
}

impl Launch {
    pub fn find_environment(&mut self, setup: &Setup) {
        self.environment = self.entry_environment(setup);
        let mut variables = self.environment.iter().flat_map(|environment| &environment.values);
        let own = variables.find(|(name, _)| name == "PATH").map(|(_, path)| path);
        self.path = login_shell::widen(self.path.as_ref().or(own).map(String::as_str));
    }

    fn entry_environment(&self, setup: &Setup) -> Option<Environment> {
        if let Some(file) = &self.gateway {
            return upstream_environment(file, &self.name);
        }
        setup.environment(&ServerTrace {
            client: self.client.as_deref().unwrap_or("unknown"),
            name: &self.name,
            command: &self.command,
            folder: &self.folder,
            is_trusted: !self.is_imported,
        })
    }

    /// Those in its arguments and its variables.
    pub(crate) fn credentials(&self) -> Credentials {
        let mut credentials = Credentials::default();
        credentials.add_arguments(&self.command);
        for (name, value) in self.environment.iter().flat_map(|environment| &environment.values) {
            credentials.add_variable(name, value);
        }
        credentials
    }

    pub fn describe(&self) -> ServerStart {
        let environment = match &self.environment {
            None => "Midwire's own, as no config entry was found for it".into(),
            Some(environment) => provenance("env", environment),
        };
        ServerStart {
            url: None,
            command: self.command.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
            folder: self.folder.display().to_string(),
            environment,
            is_imported: self.is_imported,
        }
    }
}

/// Where the `values` of an entry come from, and which are missing.
fn provenance(values: &str, Environment { file, unresolved, .. }: &Environment) -> String {
    let source = format!("With the {values} of its entry in {}", file.display());
    if unresolved.is_empty() {
        return source;
    }
    format!("{source}, except {}, which only the editor can fill in", unresolved.join(", "))
}

/// A `${VAR}` comes from the environment that the editor gives the gateway, which is not ours.
fn upstream_environment(file: &Path, name: &str) -> Option<Environment> {
    let upstreams = Config::load(file).ok()?.upstream_servers;
    let upstream = upstreams.into_iter().find(|upstream| upstream.name == name)?;
    Some(environment_in(file, upstream.env))
}

/// From the `env` of an upstream in this gateway file.
pub(crate) fn environment_in(
    file: &Path,
    env: impl IntoIterator<Item = (String, String)>,
) -> Environment {
    let (unresolved, values): (Vec<_>, _) =
        env.into_iter().partition(|(_, value)| value.contains("${"));
    let unresolved = unresolved.into_iter().map(|(name, _)| name).collect();
    Environment { file: file.into(), values, unresolved }
}

/// Follows [`OPENING_ID`] in a session that Connect or a command like it opened.
const CONNECTED: &str = "connect-";

/// Whether Midwire is its client, and not only there for a replay.
pub fn is_connection(session: &Session) -> bool {
    opening_id(session).is_some_and(|id| id.starts_with(CONNECTED))
}

/// In a session that Midwire started itself, the rest of the id that it opened with.
pub fn opening_id(session: &Session) -> Option<&str> {
    match &session.calls.first()?.id {
        Id::String(id) => id.strip_prefix(OPENING_ID),
        _ => None,
    }
}
