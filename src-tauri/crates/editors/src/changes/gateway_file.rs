//! A gateway file, edited with its comments kept. It holds `env` values, so it is never shown.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use midwire_home::{disk, jsonc};

use crate::Error;
use crate::model::program::{Fields, Program};
use crate::paths::resolved;
use crate::syntax::BOM;
use crate::view::{ConfigError, ConfigErrorKind, Logging, RecordDepth};

const TEMPLATE: &str = include_str!("gateway_template.jsonc");
const UPSTREAMS: &str = "upstream_servers";
/// The keys that Midwire writes at the top of the file.
const FILE_KEYS: [&str; 4] = ["version", "record", "redact_parameters", UPSTREAMS];
/// The keys of an upstream that its [`Program`] and its [`Logging`] hold.
const UPSTREAM_KEYS: [&str; 10] = [
    "name",
    "transport",
    "command",
    "args",
    "env",
    "cwd",
    "url",
    "http_headers",
    "record",
    "redact_parameters",
];

/// Where each client config's own gateway file is kept.
pub fn gateways_folder(home: &Path) -> PathBuf {
    home.join("gateways")
}

/// Writes the commented template. False when there is a file already, which is left as it is.
pub fn install_gateway_file(path: &Path) -> Result<bool, Error> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    (path.parent().map_or(Ok(()), disk::create_private_dir))
        .and_then(|()| Ok(disk::stage(path, TEMPLATE.as_bytes())?.persist_noclobber(path)?))
        .map(|_| true)
        .map_err(|cause| Error::Io { verb: "write", path: path.into(), cause })
}

/// The path of a config's own gateway file. The hash in it must stay the same in every release.
pub(crate) fn own_path(home: &Path, client: &str, config: &Path) -> PathBuf {
    let fnv1a = (resolved(config).to_string_lossy().bytes())
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
    gateways_folder(home).join(format!("{client}-{:012x}.json", fnv1a >> 16))
}

pub(crate) struct GatewayFile {
    pub path: PathBuf,
    has_bom: bool,
    root: CstRootNode,
    object: CstObject,
}

impl GatewayFile {
    /// A file that does not exist reads as the template.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            let message = format!("Fix the gateway file {} first: {cause}.", path.display());
            ConfigError::new(ConfigErrorKind::Unreadable, message)
        };
        let content = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => TEMPLATE.into(),
            content => content.map_err(|error| unreadable(&error))?,
        };
        let root = CstRootNode::parse(content.trim_start_matches(BOM), &jsonc::dialect())
            .map_err(|error| unreadable(&error))?;
        let object = (root.object_value().filter(|object| object.array_value(UPSTREAMS).is_some()))
            .ok_or_else(|| unreadable(&"it has no list \"upstream_servers\""))?;
        Ok(Self { path: path.into(), has_bom: content.starts_with(BOM), root, object })
    }

    pub fn content(&self) -> String {
        if self.has_bom { format!("{BOM}{}", self.root) } else { self.root.to_string() }
    }

    pub fn save(&self) -> io::Result<()> {
        self.path.parent().map_or(Ok(()), disk::create_private_dir)?;
        disk::write_private(&self.path, self.content().as_bytes())
    }

    pub fn names(&self) -> Vec<String> {
        self.upstreams().map(|(name, _)| name).collect()
    }

    /// The upstream as it is written.
    pub fn text_of(&self, name: &str) -> String {
        self.upstream(name).map(|upstream| upstream.to_string()).unwrap_or_default()
    }

    /// The upstream's own choices, else the file's, else the gateway's defaults.
    pub fn logging(&self, name: &str) -> Logging {
        let choice = |key| {
            let mut objects = self.upstream(name).into_iter().chain([self.object.clone()]);
            objects.find_map(|object| {
                object.get(key)?.value()?.to_serde_value().filter(|value| !value.is_null())
            })
        };
        let is_full = choice("record").is_some_and(|depth| depth == RecordDepth::Full.word());
        Logging {
            record: if is_full { RecordDepth::Full } else { RecordDepth::Calls },
            redact_parameters: choice("redact_parameters").is_some_and(|value| value != false),
        }
    }

    /// None unless there is such an upstream and an editor's entry can say the same.
    pub fn program(&self, name: &str) -> Option<Program> {
        let upstream = self.upstream(name)?;
        let reads_variables = ["bearer_token_env_var", "env_http_headers"]
            .iter()
            .any(|key| upstream.get(key).is_some());
        let program: Program = serde_json::from_value(upstream.to_serde_value()?).ok()?;
        (!reads_variables && program.command.is_empty() == program.url.is_some()).then_some(program)
    }

    /// Whether the file holds something that the user wrote and no editor's entry can take over: a
    /// comment, a setting that only the gateway knows, or an upstream without a name of its own.
    pub fn has_gateway_only_edits(&self) -> bool {
        let listed = self.object.array_value(UPSTREAMS).map_or(0, |list| list.elements().len());
        HashSet::<String>::from_iter(self.names()).len() < listed
            || has_other_keys(&self.object, &FILE_KEYS)
            || self.upstreams().any(|(_, upstream)| has_other_keys(&upstream, &UPSTREAM_KEYS))
            || self.root.children().iter().any(has_users_comment)
    }

    pub fn add(&self, name: &str, program: &Program, logging: Option<Logging>) {
        let mut fields: Fields = vec![("name".into(), name.into())];
        fields.extend(program.fields());
        if let Some(Logging { record, redact_parameters }) = logging {
            fields.push(("record".into(), record.word().into()));
            fields.extend(redact_parameters.then(|| ("redact_parameters".into(), true.into())));
        }
        self.object.array_value_or_set(UPSTREAMS).append(CstInputValue::Object(fields));
    }

    pub fn remove(&self, name: &str) {
        if let Some(upstream) = self.upstream(name) {
            upstream.remove();
        }
    }

    /// Sets the file's own choice or an upstream's. None takes the field out.
    pub fn set_logging(
        &self,
        upstream: Option<&str>,
        record: Option<RecordDepth>,
        redact_parameters: Option<bool>,
    ) -> Result<(), ConfigError> {
        let object = upstream.map_or(Some(self.object.clone()), |name| self.upstream(name));
        let object = object.ok_or_else(|| {
            ConfigError::new(ConfigErrorKind::Changed, "The file no longer has this server.")
        })?;
        let values: [(_, Option<CstInputValue>); 2] = [
            ("record", record.map(|depth| depth.word().into())),
            ("redact_parameters", redact_parameters.map(Into::into)),
        ];
        for (key, value) in values {
            match (object.get(key), value) {
                (Some(property), Some(value)) => property.set_value(value),
                (Some(property), None) => property.remove(),
                (None, Some(value)) => _ = object.append(key, value),
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn upstream(&self, name: &str) -> Option<CstObject> {
        self.upstreams().find(|(own_name, _)| own_name == name).map(|(_, object)| object)
    }

    fn upstreams(&self) -> impl Iterator<Item = (String, CstObject)> {
        let elements = self.object.array_value(UPSTREAMS).as_ref().map(CstArray::elements);
        elements.into_iter().flatten().filter_map(|element| {
            let object = element.as_object()?;
            let name = object.get("name")?.value()?.as_string_lit()?.decoded_value().ok()?;
            Some((name, object))
        })
    }
}

fn has_other_keys(object: &CstObject, known: &[&str]) -> bool {
    object.properties().iter().any(|property| {
        let key = property.name().and_then(|name| name.decoded_value().ok());
        key.is_none_or(|key| !known.contains(&key.as_str()))
    })
}

fn has_users_comment(node: &CstNode) -> bool {
    (node.is_comment() && !TEMPLATE.contains(node.to_string().trim_end()))
        || node.children().iter().any(has_users_comment)
}
