//! A finished draft: what the user previews, and what is then written.

use midwire_policy::digest;

use crate::changes::backup::{self, PlannedBackup};
use crate::changes::draft::{Draft, GatewayChange};
use crate::changes::preview;
use crate::model::config::Config;
use crate::view::{ConfigNotice, ConfigNoticeKind, FilePlan};

pub(crate) struct Change {
    /// As it is on disk.
    pub config: Config,
    pub draft: Draft,
    pub backup: PlannedBackup,
    /// There is nothing to write.
    pub is_empty: bool,
    notices: Vec<ConfigNotice>,
}

impl Change {
    pub fn new(config: Config, draft: Draft) -> Self {
        let mut notices = [config.notices(draft.direction), draft.notices.clone()].concat();
        let mut caution =
            |message| notices.push(ConfigNotice::new(ConfigNoticeKind::Caution, message));
        if !draft.set_aside.is_empty() {
            let file = backup::set_aside_path(&draft.path);
            caution(format!("What the config does not get is saved in {}.", file.display()));
        }
        if config.exists && draft.removes_file() {
            caution("Midwire made this file, and deletes it now that it is empty.".into());
        }
        let backup =
            if draft.needs_backup { PlannedBackup::of(&config) } else { PlannedBackup::default() };
        Self { config, draft, backup, is_empty: false, notices }
    }

    /// Stands for the texts before and after.
    pub fn token(&self) -> String {
        let (old, new) = (&self.config.document, &self.draft.document);
        let gateway = self.draft.gateway.as_ref().map(|gateway| match gateway {
            GatewayChange::Write(file) => file.content(),
            GatewayChange::Delete(_) => String::new(),
        });
        digest::of_parts([
            new.has_bom.to_string(),
            digest::of_parts(old.previewed()),
            digest::of_parts(new.previewed()),
            digest::of_parts(gateway),
            digest::of_parts(&self.draft.set_aside),
        ])
    }

    /// Everything that writing it does to the config and beside it.
    pub fn preview(&self) -> FilePlan {
        FilePlan {
            path: self.draft.path.clone(),
            editor: self.config.document.client.editor(),
            servers: self.draft.servers.clone(),
            notices: self.notices.clone(),
            hunks: preview::hunks(&self.config.document, &self.draft.document),
            backup: self.backup.path.clone(),
            git_exclude: self.backup.git_exclude.clone(),
            token: self.token(),
        }
    }
}
