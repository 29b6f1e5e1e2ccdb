//! How to start a recorded server again.

use std::env;
use std::path::{Path, PathBuf};

use midwire_capture::Privacy;
use midwire_editors::{Environment, ServerTrace};
use midwire_protocol::text::shell_word;
use midwire_protocol::{Direction, Json, mcp};
use midwire_proxy::gateway::Config;
use serde_json::json;

use super::recorded::{
    has_placeholder, is_foreign, modern_meta, requests, requests_towards, sent_text,
};
use super::{ServerStart, refusal};
use crate::Failure;
use crate::doctor::login_shell;
use crate::index::{Index, Item, Slot};
use crate::payloads::Payloads;
use crate::setup::Setup;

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

/// The first request of each era, by the JSON text of what it carries.
pub enum Opening {
    Initialize { params: String },
    Discover { meta: String },
}

impl Default for Opening {
    fn default() -> Self {
        let client = json!({"name": "Midwire", "version": env!("CARGO_PKG_VERSION")});
        let params =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        Self::Initialize { params: params.to_string() }
    }
}

impl Launch {
    /// The server of a session, in the era of `request`, as yet without its environment.
    pub(super) fn recorded(
        index: &Index,
        slot: Slot,
        request: &str,
        payloads: &mut Payloads,
    ) -> Result<Self, Failure> {
        let session = index.session(slot);
        let (name, is_imported) = (session.server_name(), is_foreign(session));
        let cannot = |why: &str| refusal(format!("{name} cannot be started: {why}."));
        let start = session.start.as_ref().filter(|it| !it.command.is_empty() || it.url.is_some());
        let start = start.ok_or_else(|| cannot("its session does not name a command"))?;
        let words = [&start.command].into_iter().chain(&start.args).cloned();
        let command: Vec<_> = words.filter(|_| start.url.is_none()).collect();
        if is_imported && command.iter().any(|word| has_placeholder(word)) {
            return Err(cannot("parts of its command were redacted. Import a raw export instead"));
        }
        let folder = match Path::new(&start.cwd) {
            folder if folder.is_dir() => folder.to_owned(),
            // Another machine's folders and PATH mean nothing here, and a bridge needs neither.
            _ if is_imported || start.url.is_some() => env::current_dir().unwrap_or_default(),
            _ => return Err(cannot(&format!("its folder {} is gone", start.cwd))),
        };

        let mut member = |item: Option<Item>, key| {
            Some(Json::new(&sent_text(&item?, payloads).ok()?.text).get(key)?.text().to_owned())
        };
        let initialize = requests(index, slot).rfind(|it| it.method() == Some(mcp::INITIALIZE));
        let opening = match (modern_meta(request), member(initialize, "params")) {
            (Some(meta), _) => Opening::Discover { meta },
            (None, Some(params)) => Opening::Initialize { params },
            (None, None) => Opening::default(),
        };
        let roots = requests_towards(index, slot, Direction::ToClient)
            .filter(|it| it.method() == Some("roots/list") && !is_imported)
            .filter_map(|it| it.reply())
            .next_back();
        Ok(Self {
            client: start.client.clone(),
            name: name.into(),
            command,
            folder,
            path: start.path.clone().filter(|_| !is_imported),
            environment: None,
            opening,
            roots: member(roots, "result"),
            is_imported,
            privacy: start.privacy,
            // An imported file must not choose whose secrets its command gets.
            gateway: start.gateway.as_ref().filter(|_| !is_imported).map(|it| (&it.config).into()),
        })
    }

    pub(super) fn find_environment(&mut self, setup: &Setup) {
        self.environment = self.entry_environment(setup);
        let mut variables = self.environment.iter().flat_map(|it| &it.values);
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

    pub fn describe(&self) -> ServerStart {
        let environment = match &self.environment {
            None => "Midwire's own, as no config entry was found for it".into(),
            Some(environment) => provenance("env", environment),
        };
        ServerStart {
            url: None,
            command: self.command.iter().map(|it| shell_word(it)).collect::<Vec<_>>().join(" "),
            folder: self.folder.display().to_string(),
            environment,
            is_imported: self.is_imported,
        }
    }
}

/// Where the `values` of an entry come from, and which are missing.
pub(super) fn provenance(
    values: &str,
    Environment { file, unresolved, .. }: &Environment,
) -> String {
    let source = format!("With the {values} of its entry in {}", file.display());
    if unresolved.is_empty() {
        return source;
    }
    format!("{source}, except {}, which only the editor can fill in", unresolved.join(", "))
}

/// A `${VAR}` comes from the environment that the editor gives the gateway, which is not ours.
pub(crate) fn upstream_environment(file: &Path, name: &str) -> Option<Environment> {
    let upstream =
        Config::load(file).ok()?.upstream_servers.into_iter().find(|it| it.name == name)?;
    let (unresolved, values): (Vec<_>, _) =
        upstream.env.into_iter().partition(|(_, value)| value.contains("${"));
    let unresolved = unresolved.into_iter().map(|(name, _)| name).collect();
    Some(Environment { file: file.into(), values, unresolved })
}
