//! Removing Midwire: the configs first, and last the stable copy, once nothing names it.

mod leftovers;
mod survey;

use std::fs;
use std::path::{Path, PathBuf};

use midwire_editors::{FilePlan, gateways_folder, removal};
use midwire_home::command;
use midwire_policy::digest;
use midwire_traffic::{Failure, FailureCode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::leftovers::Leftover;
use self::survey::Survey;
use crate::configs::{Setup, SetupError};
use crate::gateway::cowork_folder;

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
    /// A hash of the plan, so that only what was previewed is done.
    pub token: String,
}

/// A file that keeps the removal from being complete.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct Obstacle {
    pub path: PathBuf,
    pub reason: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct RemovalRequest {
    pub choice: RemovalChoice,
    /// The token of the plan that was shown.
    pub token: String,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Removal {
    /// Empty when the removal is complete.
    pub obstacles: Vec<Obstacle>,
    pub summary: &'static str,
}

/// Changes nothing.
pub fn plan(setup: &Setup, choice: &RemovalChoice) -> RemovalPlan {
    preview(setup, &Survey::of(setup, &choice.folders), choice)
}

fn preview(setup: &Setup, survey: &Survey, choice: &RemovalChoice) -> RemovalPlan {
    let configs: Vec<_> =
        survey.configs.iter().filter_map(|config| config.change.clone()).collect();
    let obstacles = survey.obstacles();
    let mut deletions = leftovers::list(setup, survey, choice.delete_recordings);
    deletions.retain(|leftover| !leftover.is_needed_by(&obstacles));

    let tokens = configs.iter().map(|config| config.token.clone());
    let token = digest::of_parts(tokens.chain([format!("{deletions:?}")]));
    RemovalPlan {
        configs,
        deletions,
        obstacles,
        notes: notes(setup, survey),
        user_home: setup.wrapping().roots().user_home.clone(),
        token,
    }
}

/// A file that fails stops no other, and running it again finishes the job.
pub fn apply(setup: &Setup, request: &RemovalRequest) -> Result<Removal, Failure> {
    let wrapping = setup.wrapping();
    let mut survey = Survey::of(setup, &request.choice.folders);
    if preview(setup, &survey, &request.choice).token != request.token {
        let message = "Files changed after the preview, so nothing was removed. Try again.";
        return Err(Failure::new(FailureCode::BadFile, message));
    }
    removal::apply(wrapping, &mut survey.configs).map_err(SetupError::from)?;

    let mut obstacles = survey.obstacles();
    // Listed anew, since taking the lock may have made a folder.
    for leftover in leftovers::list(setup, &survey, request.choice.delete_recordings) {
        if !leftover.is_needed_by(&obstacles)
            && let Err(error) = leftover.remove(setup)
        {
            let reason = format!("It cannot be removed: {error}.");
            obstacles.push(Obstacle { path: leftover.path, reason });
        }
    }
    if !obstacles.is_empty() {
        let summary = "Midwire is not fully removed. Its proxy stays, so that no editor \
                       breaks. Fix the files that are listed, then remove it again.";
        return Ok(Removal { obstacles, summary });
    }
    // Each folder is removed only if it is empty.
    let home = &wrapping.roots().home;
    fs::remove_dir(gateways_folder(home)).ok();
    fs::remove_dir(home).ok();
    let summary = "Midwire is out of your editors' configs. Restart the editors, since servers \
                   that still run go on being recorded. Then remove the program in the way that \
                   you installed it.";
    Ok(Removal { obstacles, summary })
}

fn may_have_moved(config: &Path) -> String {
    format!(
        "{} used Midwire and is gone. If you moved or renamed it, run `{} uninstall` in its \
         new project folder, or add that folder under Servers, Setup first. Otherwise its servers will not start.",
        config.display(),
        command::name()
    )
}

fn notes(setup: &Setup, survey: &Survey) -> Vec<String> {
    let home = &setup.wrapping().roots().home;
    let mut notes: Vec<_> = survey.gone().map(may_have_moved).collect();
    let restored = survey.configs.iter().filter(|config| config.obstacle.is_none());
    notes.extend(restored.flat_map(|config| &config.needed_backups).map(|backup| {
        format!("{} stays, because it has a server that the config lacks.", backup.display())
    }));
    if cowork_folder(setup.wrapping()).exists() {
        notes.push("If you uploaded Midwire's plugin to Cowork, remove it there first.".into());
    }
    if home.join("gateway.json").exists() {
        notes.push("If you pasted a gateway entry into another app, remove it there first.".into());
    }
    if let Some(key) = leftovers::sync_key(setup.home()).filter(|key| key.starts_with(home)) {
        notes.push(format!(
            "Your key for encrypted sync stays in {}. Move it elsewhere before you delete that \
             folder: nothing else opens the store.",
            key.display()
        ));
    }
    notes.push(format!(
        "Your settings, rules and any other gateway files stay in {}.",
        home.display()
    ));
    notes
}
