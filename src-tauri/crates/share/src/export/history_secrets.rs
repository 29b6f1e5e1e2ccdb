//! The secrets in all of history, so that no selection shows what another hides.
//!
//! Searching gigabytes for each answer, report or push would be too slow. So
//! `state/secret-places.json` says how far each log was searched and where its secrets stand. Each
//! process saves a whole state that was true of the logs, so it does not matter which saves last.

use std::collections::BTreeMap;
use std::time::Instant;
use std::{fs, io};

use midwire_capture::LogName;
use midwire_home::{Home, disk};
use midwire_policy::digest;
use midwire_policy::redact::{Finding, RULES_VERSION, Redactor, Secrets};
use midwire_traffic::Failure;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::error::ExportError;
use super::log_secrets::{LogSecrets, OnLine};
use super::terms;

const FILE: &str = "secret-places.json";
/// The state is saved after searching this many bytes. Searching fewer again is quicker than
/// saving.
const WORTH_SAVING: u64 = 256 << 10;
/// Less than this is searched sooner than threads are started for it.
const WORTH_THREADS: u64 = 4 << 20;

/// Finds the secrets in all logs. Keep it between uses, and each line is searched only once.
#[derive(Default)]
pub struct HistorySecrets {
    state: SearchState,
    /// Finds secrets by the rules and the user's terms alone.
    plain: Redactor,
    /// Those of a deleted log stay for as long as the process runs.
    secrets: Secrets,
    /// `None` while there are secrets that it does not know.
    redactor: Option<Redactor>,
    /// How many bytes had been searched when the state was last loaded or saved.
    saved_bytes: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct SearchState {
    /// A hash of all that decides what is found.
    rules: String,
    logs: BTreeMap<String, LogSecrets>,
}

impl HistorySecrets {
    /// About how many bytes [`Self::redactor`] would search in a new process.
    pub fn backlog(home: &Home) -> u64 {
        disk::load::<SearchState>(&home.state_file(FILE)).unwrap_or_default().unsearched(home)
    }

    /// Searches what is new. The redactor removes the user's terms, the credentials that servers
    /// were started with, secrets, and the copies of every secret in any log.
    pub fn redactor(&mut self, home: &Home, on_line: OnLine) -> Result<Redactor, ExportError> {
        self.list(home)?;
        let outcome = (self.state.logs.iter_mut())
            .try_for_each(|(name, log)| catch_up(home, name, log, &self.plain, on_line));
        self.save(home);
        outcome?;
        Ok(self.finish(home)?)
    }

    /// As [`Self::redactor`], on all cores. It also returns how many bytes were left at the
    /// `deadline`, and may miss secrets while there are any.
    pub fn redactor_by(
        &mut self,
        home: &Home,
        deadline: Instant,
    ) -> Result<(Redactor, u64), Failure> {
        self.list(home)?;
        let search = |(name, log): (&String, &mut LogSecrets)| {
            let mut on_line =
                |_| if Instant::now() > deadline { Err(ExportError::Stopped) } else { Ok(()) };
            catch_up(home, name, log, &self.plain, &mut on_line)
        };
        let outcome = if self.state.unsearched(home) < WORTH_THREADS {
            self.state.logs.iter_mut().try_for_each(search)
        } else {
            self.state.logs.par_iter_mut().try_for_each(search)
        };
        self.save(home);
        let left = match outcome {
            Ok(()) => 0,
            // Even with nothing left to search, some logs' known secrets may be unread.
            Err(ExportError::Stopped) => self.state.unsearched(home).max(1),
            Err(error) => return Err(error.into()),
        };
        Ok((self.finish(home)?, left))
    }

    /// What earlier lines give away in `text`, which stands at `offset` of a log.
    pub fn across_lines(&self, log: &LogName, offset: u64, text: &str) -> Vec<Finding> {
        let log = self.state.logs.get(&log.to_string());
        log.into_iter().flat_map(|log| log.across_lines(offset, text)).collect()
    }

    /// Takes up the user's present terms, and the logs that there are now.
    fn list(&mut self, home: &Home) -> Result<(), Failure> {
        let terms = terms::with_credentials(home)?;
        let rules =
            digest::sha256(format!("{} {RULES_VERSION} {terms:?}", env!("CARGO_PKG_VERSION")));
        if rules != self.state.rules {
            let plain = Redactor::new(&terms)?;
            let saved = disk::load::<SearchState>(&home.state_file(FILE))
                .filter(|saved| saved.rules == rules);
            let state = saved.unwrap_or(SearchState { rules, logs: BTreeMap::new() });
            *self = Self { saved_bytes: state.searched(), state, plain, ..Self::default() };
        }
        let logs =
            LogName::list(home).map_err(|error| Failure::io("list", &home.sessions(), &error))?;
        let mut known = std::mem::take(&mut self.state.logs);
        self.state.logs.extend(logs.iter().map(LogName::to_string).map(|name| {
            let log = known.remove(&name).unwrap_or_default();
            (name, log)
        }));
        let deleted: u64 = known.values().map(LogSecrets::searched).fold(0, u64::saturating_add);
        self.saved_bytes = self.saved_bytes.saturating_sub(deleted);
        Ok(())
    }

    fn save(&mut self, home: &Home) {
        let searched = self.state.searched();
        if searched.abs_diff(self.saved_bytes) >= WORTH_SAVING {
            self.saved_bytes = searched;
            // Without it the next search only takes longer.
            let saved = home
                .create_dir(Home::STATE)
                .and_then(|_| disk::save(&home.state_file(FILE), &self.state));
            if let Err(error) = saved {
                tracing::warn!(%error, "cannot save how far secrets were searched for");
            }
        }
    }

    fn finish(&mut self, home: &Home) -> Result<Redactor, Failure> {
        for secret in self.state.logs.values_mut().flat_map(LogSecrets::take_new) {
            if self.secrets.learn_one(&secret) {
                self.redactor = None;
            }
        }
        let redactor = match &self.redactor {
            Some(redactor) => redactor,
            None => self.redactor.insert(self.plain.clone().knowing(&self.secrets)?),
        };
        terms::with_remembered(home, redactor.clone())
    }
}

impl SearchState {
    fn searched(&self) -> u64 {
        self.logs.values().map(LogSecrets::searched).fold(0, u64::saturating_add)
    }

    fn unsearched(&self, home: &Home) -> u64 {
        let left = |log: &LogName| {
            let searched = self.logs.get(&log.to_string()).map_or(0, LogSecrets::searched);
            fs::metadata(log.path(home)).map_or(0, |file| file.len().saturating_sub(searched))
        };
        LogName::list(home).unwrap_or_default().iter().map(left).sum()
    }
}

fn catch_up(
    home: &Home,
    name: &str,
    log: &mut LogSecrets,
    plain: &Redactor,
    on_line: OnLine,
) -> Result<(), ExportError> {
    let Some(path) = LogName::parse(name).map(|name| name.path(home)) else { return Ok(()) };
    match log.catch_up(&path, plain, on_line) {
        // History limits may delete a log at any time.
        Err(ExportError::Write(error)) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(ExportError::Write(error)) => Err(Failure::io("read", &path, &error).into()),
        outcome => outcome,
    }
}
