//! For one server name: what was accepted and what was listed last, wherever it runs.

use std::collections::BTreeMap;

use midwire_protocol::Micros;
use serde::{Deserialize, Serialize};

use super::{Change, Fingerprint};

/// What tells servers of one name apart. The command is no part of it: a change of that is drift.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub client: Option<String>,
    /// The names of the client's capabilities, by which servers choose their tools.
    pub capabilities: Option<Vec<String>>,
    /// The file of the gateway that it runs behind.
    pub gateway: Option<String>,
    pub folder: String,
}

impl Source {
    /// Whether a session that has told only this much of itself could be `other`, in some folder.
    fn resembles(&self, other: &Self) -> bool {
        self.gateway == other.gateway
            && (self.client.is_none() || self.client == other.client)
            && (self.capabilities.is_none() || self.capabilities == other.capabilities)
    }
}

/// Listings are named by the ids of their fingerprints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub source: Source,
    pub accepted: String,
    pub latest: String,
    /// When `latest` was first listed.
    pub since: Micros,
    /// The user accepted the step from `accepted` to this elsewhere, and is not asked again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    approved: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub version: u32,
    pub server: String,
    pub salt: String,
    pub standings: Vec<Standing>,
    fingerprints: BTreeMap<String, Fingerprint>,
}

impl Ledger {
    pub const VERSION: u32 = 1;

    pub fn new(server: String, salt: String) -> Self {
        let (standings, fingerprints) = Default::default();
        Self { version: Self::VERSION, server, salt, standings, fingerprints }
    }

    pub fn standing(&self, source: &Source) -> Option<&Standing> {
        self.standings.iter().find(|it| it.source == *source)
    }

    /// Takes in a listing, and says whether that changed anything here.
    pub fn note(&mut self, source: &Source, listed: &Fingerprint, now: Micros) -> bool {
        let (id, old) = (listed.id(), self.standing(source));
        if old.is_some_and(|old| old.latest == id) {
            return false;
        }
        let baseline = old.or_else(|| self.sibling(source, listed));
        let differs = |it: &&Standing| {
            let accepted = self.fingerprints.get(&it.accepted);
            it.approved.as_ref() != Some(&id)
                && accepted.is_some_and(|accepted| !accepted.changes_to(listed).is_empty())
        };
        let accepted = baseline.filter(differs).map_or(&id, |it| &it.accepted).clone();
        let approved =
            baseline.filter(|it| it.accepted == accepted).and_then(|it| it.approved.clone());
        self.fingerprints.insert(id.clone(), listed.clone());
        self.standings.retain(|it| it.source != *source);
        let source = source.clone();
        self.standings.push(Standing { source, accepted, latest: id, since: now, approved });
        self.forget_unused();
        true
    }

    /// The same entry in another folder. Opening a new project must not accept a changed server.
    fn sibling(&self, source: &Source, listed: &Fingerprint) -> Option<&Standing> {
        let siblings = self.standings.iter().filter(|it| {
            source.resembles(&it.source)
                && self.fingerprints.get(&it.accepted).is_some_and(|accepted| {
                    ["command", "args"]
                        .iter()
                        .all(|&it| accepted.facts.get(it) == listed.facts.get(it))
                })
        });
        let id = listed.id();
        siblings.max_by_key(|it| (it.accepted == id, it.since))
    }

    /// The open findings.
    pub fn changes(&self, standing: &Standing) -> Vec<Change<'_>> {
        let [old, new] = [&standing.accepted, &standing.latest].map(|id| self.fingerprints.get(id));
        old.zip(new).map(|(old, new)| old.changes_to(new)).unwrap_or_default()
    }

    /// Accepts the listing `only`, or all that are open. Says whether there was any.
    pub fn accept(&mut self, only: Option<&str>) -> bool {
        let mut steps = Vec::new();
        for it in &mut self.standings {
            if it.accepted != it.latest && only.is_none_or(|id| id == it.latest) {
                let from = std::mem::replace(&mut it.accepted, it.latest.clone());
                steps.push((from, it.latest.clone()));
                it.approved = None;
            }
        }
        for (from, to) in &steps {
            for it in self.standings.iter_mut().filter(|it| it.accepted != *to) {
                if it.accepted == *from || it.approved.as_ref() == Some(from) {
                    it.approved = Some(to.clone());
                }
            }
        }
        self.forget_unused();
        !steps.is_empty()
    }

    /// For a session that may never have listed: it takes the findings of the nearest sources.
    pub fn is_drifted(&self, session: &Source, tool: &str) -> bool {
        let nearness = |it: &Standing| {
            let resembles = session.resembles(&it.source);
            (it.source == *session, resembles, resembles && it.source.folder == session.folder)
        };
        let best = self.standings.iter().map(nearness).max();
        let mut nearest = self.standings.iter().filter(|it| Some(nearness(it)) == best);
        nearest.any(|it| self.changes(it).iter().any(|change| change.tool() == Some(tool)))
    }

    pub fn uses(&self, id: &str) -> bool {
        self.fingerprints.contains_key(id)
    }

    fn forget_unused(&mut self) {
        let standings = &self.standings;
        self.fingerprints
            .retain(|id, _| standings.iter().any(|it| it.accepted == *id || it.latest == *id));
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::print;
    use super::*;

    fn at(client: &str, folder: &str) -> Source {
        Source { client: Some(client.into()), folder: folder.into(), ..Source::default() }
    }

    fn setup() -> (Ledger, Fingerprint, Fingerprint) {
        let [old, new] =
            [r#"[{"name":"t"}]"#, r#"[{"name":"t","title":"T"}]"#].map(|it| print(None, it));
        let mut ledger = Ledger::new("s".into(), String::new());
        ledger.note(&at("a", "/1"), &old, 0);
        (ledger, old, new)
    }

    #[test]
    fn an_undone_change_closes_and_only_what_was_seen_is_accepted() {
        let ((mut ledger, old, new), here) = (setup(), at("a", "/1"));
        ledger.note(&here, &new, 1);
        assert!(ledger.is_drifted(&here, "t") && ledger.is_drifted(&Source::default(), "t"));
        assert!(!ledger.accept(Some(&old.id())));
        ledger.note(&here, &old, 2);
        assert!(!ledger.is_drifted(&here, "t") && !ledger.accept(None));
    }

    #[test]
    fn other_clients_and_other_projects_commands_stand_apart() {
        let (mut ledger, _, mut new) = setup();
        ledger.note(&at("b", "/1"), &new, 1);
        new.facts.insert("command".into(), "other".into());
        ledger.note(&at("a", "/2"), &new, 2);
        assert!(!ledger.accept(None));
    }

    #[test]
    fn a_new_folder_accepts_nothing_and_one_acceptance_serves_all_folders() {
        let (mut ledger, _, new) = setup();
        ledger.note(&at("a", "/2"), &new, 1);
        assert!(ledger.is_drifted(&at("a", "/2"), "t") && !ledger.is_drifted(&at("a", "/1"), "t"));
        assert!(ledger.accept(Some(&new.id())));
        ledger.note(&at("a", "/1"), &new, 2);
        assert!(!ledger.accept(None));
    }
}
