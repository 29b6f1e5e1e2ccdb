//! The problems that the user dismissed. Each is one row, so a new occurrence is not among them.

use std::collections::BTreeMap;

use midwire_home::Home;
use midwire_home::disk::{self, Stamp};

use super::ProblemKind;
use super::finding::Finding;
use crate::Failure;

const FILE: &str = "dismissed.json";
const LOCK: &str = "dismissed";

/// What was wrong with each row, by [`Finding::key`]. If that changes, as when a long wait ends in a
/// timeout, the row is a problem again.
pub type Rows = BTreeMap<String, ProblemKind>;

#[derive(Default)]
pub struct Dismissed {
    by_session: BTreeMap<String, Rows>,
    /// How the file was when it was read.
    read_as: Option<Stamp>,
    /// Increases with each change.
    pub version: u64,
}

impl Dismissed {
    pub fn of_session(&self, session: &str) -> Option<&Rows> {
        self.by_session.get(session)
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.of_session(finding.item.session.id.as_str()).is_some_and(|rows| {
            let key = finding.key();
            [key.as_str(), row_of(&key)].iter().any(|key| rows.get(*key) == Some(&finding.kind))
        })
    }

    /// Reads the file if it has changed.
    pub fn refresh(&mut self, home: &Home) {
        let path = home.state_file(FILE);
        let stamp = Stamp::at(&path);
        if std::mem::replace(&mut self.read_as, stamp) != stamp {
            self.by_session = disk::load(&path).unwrap_or_default();
            self.version += 1;
        }
    }

    /// Changes the file under its lock, since another window may be doing the same.
    pub fn edit(
        &mut self,
        home: &Home,
        change: impl FnOnce(&mut BTreeMap<String, Rows>),
    ) -> Result<(), Failure> {
        let path = home.state_file(FILE);
        let failure = |error| Failure::io("write", &path, &error);
        let _lock = home.lock(LOCK).map_err(failure)?;
        let mut by_session: BTreeMap<String, Rows> = disk::load(&path).unwrap_or_default();
        change(&mut by_session);
        by_session.retain(|_, rows| !rows.is_empty());
        disk::save(&path, &by_session).map_err(failure)?;
        self.by_session = by_session;
        self.version += 1;
        Ok(())
    }
}

/// The `ref` in a key. A name that is too long may have been dismissed under that alone.
pub fn row_of(key: &str) -> &str {
    key.split_once(' ').map_or(key, |(reference, _)| reference)
}

pub fn restore(rows: &mut Rows, key: &str, kind: ProblemKind) {
    for key in [key, row_of(key)] {
        if rows.get(key) == Some(&kind) {
            rows.remove(key);
        }
    }
}
