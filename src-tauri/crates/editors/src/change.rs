//! The change to one file, worked out and checked in memory.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::discovery::Location;
use crate::document::Document;
use crate::entry::Entry;
use crate::invocation::Proxy;
use crate::ledger::{EntryRecord, Ledger};
use crate::splice::{self, Edit, LaunchText};
use crate::view::{ConfigFault, ConfigFaultKind, FilePlan, GitExclude, WrapAction, WrapState};
use crate::{diff, git};

pub(crate) struct Change {
    pub action: WrapAction,
    pub old: Config,
    pub new: Document,
    pub servers: Vec<String>,
    /// What a wrap replaces.
    pub records: BTreeMap<String, EntryRecord>,
    /// Where to save the old text, unless a backup is there.
    pub backup: Option<PathBuf>,
    pub git_exclude: Option<GitExclude>,
}

impl Change {
    /// None when every chosen server is already as wanted, or is skipped.
    pub fn prepare(
        action: WrapAction,
        location: &Location,
        chosen: &[String],
        proxy: &Proxy,
        ledger: &Ledger,
    ) -> Result<Option<Self>, ConfigFault> {
        let old = Config::read(location)?;
        let document = &old.document;
        let entries: Vec<&Entry> = (document.entries.iter())
            .filter(|entry| chosen.contains(&entry.name))
            .filter(|entry| old.server(entry, proxy).state == action.applies_to())
            .collect();
        if entries.is_empty() {
            return Ok(None);
        }
        if let Some(fault) = old.fault(action) {
            return Err(fault);
        }

        let known = ledger.file(&location.path);
        let edits = entries.iter().filter_map(|entry| match action {
            WrapAction::Wrap => wrap(document, entry, proxy),
            WrapAction::Unwrap => {
                unwrap(document, entry, known.and_then(|file| file.entries.get(&entry.name)))
            }
        });
        let text = splice::apply(&document.text, edits.flatten().collect());
        let new = Document::parse(&document.content_with(&text), Some(document.client))
            .map_err(|_| not_lossless())?;
        let records = match action {
            WrapAction::Wrap => reversal(document, &new, &entries).ok_or_else(not_lossless)?,
            WrapAction::Unwrap => BTreeMap::new(),
        };

        let backup = backup_path(&location.path);
        // Undoing our own change is no first change.
        let needs_backup = action == WrapAction::Wrap || known.is_none();
        let git_exclude = git::missing_exclude(&backup).filter(|_| needs_backup);
        let backup = (needs_backup && !backup.is_file()).then_some(backup);
        let servers = entries.iter().map(|entry| entry.name.clone()).collect();
        Ok(Some(Self { action, old, new, servers, records, backup, git_exclude }))
    }

    /// Compared within one run of the program only, so the hash need not be stable.
    pub fn token(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (self.new.has_bom, &self.old.document.text, &self.new.text).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    pub fn preview(self) -> FilePlan {
        FilePlan {
            token: self.token(),
            notices: self.old.notices(self.action),
            hunks: diff::hunks(&self.old.document, &self.new),
            path: self.old.location.path,
            editor: self.new.client.editor(),
            servers: self.servers,
            backup: self.backup,
            git_exclude: self.git_exclude,
        }
    }
}

impl WrapAction {
    /// The state of the servers that this action changes.
    pub fn applies_to(self) -> WrapState {
        match self {
            Self::Wrap => WrapState::Unwrapped,
            Self::Unwrap => WrapState::Wrapped,
        }
    }
}

fn wrap(document: &Document, entry: &Entry, proxy: &Proxy) -> Option<Vec<Edit>> {
    let arguments = proxy.arguments(document.client, &entry.name);
    Some(splice::wrap(&document.text, entry.launch.as_ref()?, &proxy.program, &arguments))
}

fn unwrap(document: &Document, entry: &Entry, record: Option<&EntryRecord>) -> Option<Vec<Edit>> {
    let text = &document.text;
    let launch = entry.launch.as_ref()?;
    let args = launch.args.as_ref()?;
    let program_index = entry.wrapped()?.program_index;
    Some(match record {
        Some(record) if record.wrapped == LaunchText::of(text, launch) => {
            splice::restore(text, launch, args, &record.original)
        }
        _ => {
            let had_args = record.is_some_and(|record| record.original.args.is_some());
            splice::derive(text, launch, args, program_index, had_args)
        }
    })
}

/// The records that undo a wrap, once it is proven that they give the same bytes back.
fn reversal(
    old: &Document,
    new: &Document,
    entries: &[&Entry],
) -> Option<BTreeMap<String, EntryRecord>> {
    let mut records = BTreeMap::new();
    let mut edits = Vec::new();
    for entry in entries {
        let wrapped = new.entry(&entry.name)?;
        let record = EntryRecord {
            original: LaunchText::of(&old.text, entry.launch.as_ref()?),
            wrapped: LaunchText::of(&new.text, wrapped.launch.as_ref()?),
        };
        edits.extend(unwrap(new, wrapped, Some(&record))?);
        records.insert(entry.name.clone(), record);
    }
    (splice::apply(&new.text, edits) == old.text).then_some(records)
}

pub(crate) fn backup_path(config: &Path) -> PathBuf {
    let mut backup = config.as_os_str().to_owned();
    backup.push(".midwire-backup");
    backup.into()
}

pub(crate) fn not_lossless() -> ConfigFault {
    let message = "Midwire cannot edit this file in a way that it can undo. Edit it by hand.";
    ConfigFault::new(ConfigFaultKind::Shape, message)
}
