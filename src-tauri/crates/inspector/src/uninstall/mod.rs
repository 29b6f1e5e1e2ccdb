//! Removing Midwire: the configs first, and last the stable copy, once nothing names it.

mod configs;
mod leftovers;
mod records;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use midwire_editors::{ConfigFile, FilePlan, gateways_folder};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::leftovers::Leftover;
use self::records::Records;
use crate::gateway::cowork_folder;
use crate::setup::{self, Setup};
use crate::{Failure, FailureCode};

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct RemovalChoice {
    pub delete_recordings: bool,
    /// Project folders to look in, beside every place that Midwire knows.
    pub folders: Vec<PathBuf>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct RemovalPlan {
    pub configs: Vec<FilePlan>,
    pub deletions: Vec<Leftover>,
    /// While there is one, the stable copy stays.
    pub obstacles: Vec<Obstacle>,
    pub notes: Vec<String>,
    /// For showing paths with `~`.
    pub user_home: PathBuf,
    /// Stands for the plan, so that only what was previewed is done.
    pub token: String,
}

/// A file that keeps the removal from being complete.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Obstacle {
    pub path: PathBuf,
    pub reason: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct RemovalRequest {
    pub choice: RemovalChoice,
    /// Of the plan that was shown.
    pub token: String,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Removal {
    /// Empty when the removal is complete.
    pub obstacles: Vec<Obstacle>,
    pub summary: &'static str,
}

/// Every config that Midwire has touched or been shown.
struct Survey {
    records: Records,
    files: Vec<ConfigFile>,
    /// Midwire's own files that cannot be read, and so may hide a config.
    obstacles: Vec<Obstacle>,
}

impl Survey {
    fn of(setup: &Setup, choice: &RemovalChoice) -> Self {
        let wrapping = setup.wrapping();
        let mut obstacles = Vec::new();
        let records = Records::load(wrapping).unwrap_or_else(|reason| {
            obstacles.push(Obstacle { path: Records::path(wrapping), reason });
            Records::default()
        });
        let mut paths: Vec<_> = records.files.iter().map(|record| record.path.clone()).collect();
        paths.extend(setup::scan(setup).files.into_iter().map(|file| file.path));
        paths.extend(wrapping.roots().discover(&choice.folders));
        paths.retain(|path| !matches!(path.try_exists(), Ok(false)));
        Self { records, files: wrapping.inspect(&paths), obstacles }
    }
}

/// Changes nothing.
pub fn plan(setup: &Setup, choice: &RemovalChoice) -> RemovalPlan {
    let wrapping = setup.wrapping();
    let Survey { records, files, mut obstacles } = Survey::of(setup, choice);
    let mut plans = Vec::new();
    for file in &files {
        let reason = match configs::preview(wrapping, &records, file) {
            Err(reason) => Some(reason),
            Ok(found) if found.is_empty() => dependence(setup, file),
            Ok(found) => {
                plans.extend(found);
                None
            }
        };
        obstacles.extend(reason.map(|reason| Obstacle { path: file.path.clone(), reason }));
    }
    let mut deletions = leftovers::list(wrapping, &records, &files, choice.delete_recordings);
    deletions.retain(|leftover| !leftover.is_needed_by(&obstacles));

    let mut hasher = DefaultHasher::new();
    (plans.iter().map(|plan| &plan.token).collect::<Vec<_>>(), &deletions).hash(&mut hasher);
    RemovalPlan {
        configs: plans,
        deletions,
        obstacles,
        notes: records.gone().map(may_have_moved).chain(notes(setup)).collect(),
        user_home: wrapping.roots().user_home.clone(),
        token: format!("{:016x}", hasher.finish()),
    }
}

/// A file that fails stops no other, and running it again finishes the job.
pub fn apply(setup: &Setup, request: &RemovalRequest) -> Result<Removal, Failure> {
    let wrapping = setup.wrapping();
    let plan = plan(setup, &request.choice);
    if plan.token != request.token {
        let message = "Files changed after the preview, so nothing was removed. Try again.";
        return Err(Failure::new(FailureCode::BadFile, message));
    }
    let Survey { records, files, mut obstacles } = Survey::of(setup, &request.choice);
    for file in &files {
        let reason = configs::undo(wrapping, &records, file).err();
        let reason = reason.or_else(|| dependence(setup, file));
        obstacles.extend(reason.map(|reason| Obstacle { path: file.path.clone(), reason }));
    }

    // Listed anew: undoing a wrap that was made by hand saves a backup too.
    let records = Records::load(wrapping).unwrap_or(records);
    for leftover in leftovers::list(wrapping, &records, &files, request.choice.delete_recordings) {
        if !leftover.is_needed_by(&obstacles)
            && let Err(error) = leftover.remove(wrapping)
        {
            let reason = format!("It cannot be removed: {error}.");
            obstacles.push(Obstacle { path: leftover.path, reason });
        }
    }
    if !obstacles.is_empty() {
        let summary = "Midwire is not fully removed. Its proxy stays, so that no editor \
                       breaks. Mend the files that are listed, then remove it again.";
        return Ok(Removal { obstacles, summary });
    }
    // Each goes only if it is empty.
    let home = &wrapping.roots().home;
    fs::remove_dir(gateways_folder(home)).ok();
    fs::remove_dir(home).ok();
    let summary = "Midwire is out of your editors' configs. Restart the editors, since servers \
                   that still run go on being recorded. Then remove the program in the way that \
                   you installed it.";
    Ok(Removal { obstacles, summary })
}

/// What is wrong with the file, if anything, tells best how to mend it.
fn dependence(setup: &Setup, file: &ConfigFile) -> Option<String> {
    let reason = configs::dependence(setup.wrapping(), &file.path)?;
    Some(file.fault.as_ref().map_or(reason, |fault| fault.message.clone()))
}

fn may_have_moved(config: &Path) -> String {
    format!(
        "{} used Midwire and is gone. If you moved or renamed it, run `midwire uninstall` in its \
         new project folder, or add that folder under Editors first. Otherwise its servers will not start.",
        config.display()
    )
}

fn notes(setup: &Setup) -> Vec<String> {
    let home = &setup.wrapping().roots().home;
    let mut notes = Vec::new();
    if cowork_folder(setup.wrapping()).exists() {
        notes.push("If you uploaded Midwire's plugin to Cowork, remove it there first.".into());
    }
    if home.join("gateway.json").exists() {
        notes.push("If you pasted a gateway entry into another app, remove it there first.".into());
    }
    if let Some(key) = leftovers::sync_key(setup.wrapping()).filter(|key| key.starts_with(home)) {
        notes.push(format!(
            "Your key for encrypted sync stays in {}. Move it elsewhere before you delete that \
             folder: nothing else opens the store.",
            key.display()
        ));
    }
    notes.push(format!("Your settings, rules and gateway files stay in {}.", home.display()));
    notes
}
