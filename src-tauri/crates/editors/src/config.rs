//! A config file as read from disk, and what there is to say about it.

use std::cell::OnceCell;
use std::fs;
use std::io;
use std::path::Path;

use crate::clients::{Quirk, ServerList, UNKNOWN};
use crate::discovery::{Location, resolved};
use crate::document::{Document, fault_after};
use crate::entry::Entry;
use crate::gateway::{self, movable};
use crate::http::Remote;
use crate::invocation::{Proxy, traffic_name};
use crate::view::{
    ConfigFault, ConfigFaultKind, ConfigFile, ConfigNotice, ConfigNoticeKind, ConfigScope,
    ConfigServer, WrapAction, WrapState,
};
use crate::{git, mcp_entry};

const MAX_BYTES: u64 = 64 << 20;

/// What a proxy records when it is given no `--client`.
const UNNAMED_CLIENT: &str = "unknown";

pub(crate) struct Config {
    pub location: Location,
    pub document: Document,
    pub is_read_only: bool,
    pub exists: bool,
    server_lists: OnceCell<Vec<(ServerList, Vec<String>)>>,
}

impl Config {
    pub fn of(location: Location, document: Document) -> Self {
        Self {
            location,
            document,
            is_read_only: false,
            exists: true,
            server_lists: OnceCell::new(),
        }
    }

    /// A known client's config that is missing or empty reads as one with no servers.
    pub fn read_or_begin(location: &Location) -> Result<Self, ConfigFault> {
        let is_blank = || match fs::read(&location.path) {
            Ok(bytes) => bytes.trim_ascii().is_empty(),
            Err(_) => location.path.symlink_metadata().is_err(),
        };
        match Self::read(location) {
            Err(fault)
                if matches!(fault.kind, ConfigFaultKind::Missing | ConfigFaultKind::Empty)
                    && location.client.is_some()
                    && is_blank() =>
            {
                let document =
                    Document::parse(location.client.unwrap_or(UNKNOWN).blank, location.client)?;
                Ok(Self { exists: false, ..Self::of(location.clone(), document) })
            }
            read => read,
        }
    }

    /// Those of the client's lists that the file has, with the names in them.
    pub fn server_lists(&self) -> &[(ServerList, Vec<String>)] {
        let read = |&list| {
            let (ServerList::Allowed(keys) | ServerList::Excluded(keys)) = list;
            Some((list, serde_json::from_value(self.document.setting(keys)?).ok()?))
        };
        (self.server_lists)
            .get_or_init(|| self.document.client.server_lists.iter().filter_map(read).collect())
    }

    pub fn read(location: &Location) -> Result<Self, ConfigFault> {
        let metadata = fs::metadata(&location.path).map_err(|error| read_fault(&error))?;
        if !metadata.is_file() {
            return Err(ConfigFault::new(ConfigFaultKind::Unreadable, "It is not a file."));
        }
        if metadata.len() > MAX_BYTES {
            let message = "The file is larger than 64 MiB, the limit for a config.";
            return Err(ConfigFault::new(ConfigFaultKind::TooLarge, message));
        }
        let bytes = fs::read(&location.path).map_err(|error| read_fault(&error))?;
        let content = str::from_utf8(&bytes).map_err(|error| {
            let before = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
            let cause = "The text is not UTF-8 (it may be UTF-16 or ANSI). Save it as UTF-8";
            fault_after(ConfigFaultKind::Encoding, cause, &before)
        })?;
        let config = Self::of(location.clone(), Document::parse(content, location.client)?);
        Ok(Self { is_read_only: metadata.permissions().readonly(), ..config })
    }

    /// Why `action` must leave this file alone.
    pub fn fault(&self, action: WrapAction) -> Option<ConfigFault> {
        let dialect = (action == WrapAction::Wrap).then(|| self.document.dialect_fault());
        dialect.flatten().or_else(|| {
            let fault = ConfigFault::new(ConfigFaultKind::ReadOnly, "The file is read-only.");
            self.is_read_only.then_some(fault)
        })
    }

    pub fn server(&self, entry: &Entry, proxy: &Proxy) -> ConfigServer {
        let client = self.document.client;
        let mut server = ConfigServer {
            name: entry.name.clone(),
            project: entry.project.clone(),
            state: WrapState::Unwrapped,
            reason: None,
            command: entry.server_command(),
            origin: entry.remote.as_ref().map(Remote::origin),
            traffic_client: client.id.into(),
            traffic_name: traffic_name(client, &entry.key),
            logging: entry.wrapped().map(|wrapped| wrapped.logging),
            unmovable: movable::program(self, entry).err(),
        };
        if let Some(wrapped) = entry.wrapped() {
            server.state = WrapState::Wrapped;
            server.traffic_client = wrapped.client.unwrap_or(UNNAMED_CLIENT).into();
            server.traffic_name = wrapped.name.map_or(server.traffic_name, String::from);
        } else if let Some(reason) = self.obstacle(entry, proxy) {
            server.state = WrapState::Skipped;
            server.reason = Some(reason);
        }
        server
    }

    fn obstacle(&self, entry: &Entry, proxy: &Proxy) -> Option<String> {
        if self.location.is_managed() {
            return Some("An administrator manages this file.".into());
        }
        entry.obstacle.clone().or_else(|| proxy.obstacle(self.document.client))
    }

    pub fn notices(&self, action: WrapAction) -> Vec<ConfigNotice> {
        use ConfigNoticeKind::{ByteOrderMark, Caution, GitTracked, LikelyLive, QuitFirst};
        let Document { client, entries, has_bom, foreign_table, .. } = &self.document;
        let label = client.label;
        let mut notices = Vec::new();
        let mut note = |kind, message: &str| notices.push(ConfigNotice::new(kind, message));

        if client.has(Quirk::LosesEdits) {
            note(QuitFirst, &format!("Quit {label} first: it loses edits made while it runs."));
        }
        if self.location.path.is_symlink() {
            let target = resolved(&self.location.path);
            note(Caution, &format!("This is a link. The change goes to {}.", target.display()));
        }
        if action == WrapAction::Unwrap {
            return notices;
        }
        if git::is_tracked(&self.location.path) {
            note(
                GitTracked,
                "Git tracks this file. Midwire's entries hold a path that is yours alone, so \
                 committing them would break the servers for others.",
            );
        }
        if *has_bom {
            let advice = if client.has(Quirk::RejectsBom) {
                &format!("{label} may refuse or reset such a file: save it without one.")
            } else {
                "It is invisible, and Midwire keeps it."
            };
            note(ByteOrderMark, &format!("The file starts with a byte order mark (BOM). {advice}"));
        }
        if self.location.packaged {
            note(LikelyLive, &format!("The packaged (MSIX) {label} most likely reads this file."));
        }
        if let Some(key) = foreign_table {
            note(Caution, &format!("{label} does not look for servers under \"{key}\"."));
        }
        if entries.iter().any(|entry| entry.sandboxed) {
            note(Caution, "A sandboxed server may not let Midwire record. Traffic still passes.");
        }
        if client.has(Quirk::DevContainers) && self.project_has_dev_container() {
            note(
                Caution,
                "This project has a dev container. Wrapped servers cannot start inside it, \
                 because Midwire is not there.",
            );
        }
        notices
    }

    fn project_has_dev_container(&self) -> bool {
        let project = self.location.path.parent().and_then(Path::parent);
        self.location.scope == ConfigScope::Project
            && project.is_some_and(|project| {
                [".devcontainer", ".devcontainer.json"].iter().any(|it| project.join(it).exists())
            })
    }
}

pub(crate) fn describe(location: Location, proxy: &Proxy) -> ConfigFile {
    let read = Config::read(&location);
    let gateway = read.as_ref().ok().and_then(|it| gateway::registered_file(&it.document));
    let mcp_entry = read.as_ref().ok().and_then(|it| mcp_entry::find(&it.document)).map(Into::into);
    let (client, notices, fault, servers) = match read {
        Ok(config) => (
            config.document.client,
            config.notices(WrapAction::Wrap),
            config.fault(WrapAction::Wrap),
            config.document.entries.iter().map(|entry| config.server(entry, proxy)).collect(),
        ),
        Err(fault) => (location.client.unwrap_or(UNKNOWN), Vec::new(), Some(fault), Vec::new()),
    };
    ConfigFile {
        path: location.path,
        editor: client.editor(),
        scope: location.scope,
        git_tracked: notices.iter().any(|notice| notice.kind == ConfigNoticeKind::GitTracked),
        notices,
        fault,
        servers,
        gateway,
        mcp_entry,
    }
}

fn read_fault(error: &io::Error) -> ConfigFault {
    if error.kind() == io::ErrorKind::NotFound {
        ConfigFault::new(ConfigFaultKind::Missing, "The file does not exist.")
    } else {
        ConfigFault::new(ConfigFaultKind::Unreadable, format!("The file cannot be read: {error}."))
    }
}

/// Refuses to make a config that could not be read again to undo the change.
pub(crate) fn check_size(content: &str) -> Result<(), ConfigFault> {
    if content.len() as u64 <= MAX_BYTES {
        return Ok(());
    }
    let message = "The change would make the file larger than 64 MiB, the limit for a config.";
    Err(ConfigFault::new(ConfigFaultKind::TooLarge, message))
}
