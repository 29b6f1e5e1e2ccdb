//! The wizard and the Servers screen: find configs, preview a change, apply it.

pub mod attribution;
mod projects;
pub mod sign_in_check;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use midwire_editors::{
    AgentHooks, ConfigFile, Endpoint, EntryChange, EntryPlan, Environment, FilePlan, ProxyPath,
    Roots, ServerChoice, ServerTrace, WrapAction, WrapPlan, Wrapping, entries, hook_status,
};
use midwire_home::{Home, Settings, SettingsError};
use midwire_traffic::{Failure, FailureCode};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::attribution::Attribution;
use self::projects::RecordedFolders;
use self::sign_in_check::Applied;

const FOLDERS_KEY: &str = "project_folders";
const FILES_KEY: &str = "config_files";

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Editors(#[from] midwire_editors::Error),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("{0} is not a folder.")]
    NotAFolder(String),
    #[error("{0} is not a file.")]
    NotAFile(String),
    #[error("Nothing was moved, because \"{name}\" would not work behind the gateway. {reason}")]
    CannotMove { name: String, reason: String },
}

impl From<SetupError> for Failure {
    fn from(error: SetupError) -> Self {
        Self::new(FailureCode::BadFile, error.to_string())
    }
}

/// The user's home folder and editor configs. Most functions in this crate take it.
pub struct Setup {
    home: Home,
    wrapping: Wrapping,
    /// Kept because the window asks how servers are doing whenever traffic arrives.
    last_scan: Mutex<Option<Arc<SetupScan>>>,
    recorded_folders: RecordedFolders,
}

impl Setup {
    /// `sidecar` is this build's `midwire` program. Nothing is read or written yet.
    pub fn new(home: Home, sidecar: &Path) -> Result<Self, SetupError> {
        let roots = Roots::of_this_user(home.root(), home.is_default())?;
        let wrapping = Wrapping::new(roots, sidecar, ProxyPath::Stable)?;
        Ok(Self {
            home,
            wrapping,
            last_scan: Mutex::default(),
            recorded_folders: RecordedFolders::default(),
        })
    }

    pub fn wrapping(&self) -> &Wrapping {
        &self.wrapping
    }

    /// What the last [`scan`] found. It scans only if there has been none.
    pub fn last_scan(&self) -> Arc<SetupScan> {
        let last = self.last_scan.lock().clone();
        last.unwrap_or_else(|| Arc::new(scan(self)))
    }

    /// Matches recorded sessions to the entries that the last scan found.
    pub fn attribution(&self) -> Attribution {
        Attribution::of(&self.last_scan().files)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Heeds the settings of every project that the user has added, or that a server has run in.
    pub fn wrapping_for_all_projects(&self) -> Wrapping {
        self.wrapping.with_projects([added_folders(&self.home), self.recorded_folders()].concat())
    }

    /// The folders in which servers have run on this computer, and the folders above those.
    pub(crate) fn recorded_folders(&self) -> Vec<PathBuf> {
        self.recorded_folders.list(&self.home)
    }

    /// The paths of the configs that [`scan`] lists, found without reading the configs.
    pub(crate) fn known_configs(&self) -> Vec<PathBuf> {
        let (folders, picked_files) = remembered(&self.home).unwrap_or_default();
        let wrapped = self.wrapping.wrapped_files().unwrap_or_default();
        [self.wrapping.roots().discover(&folders), picked_files, wrapped].concat()
    }

    /// The `env` of a recorded server's entry, from the known configs and those of its folder.
    pub fn environment(&self, trace: &ServerTrace) -> Option<Environment> {
        self.wrapping.environment(&self.configs_for(trace), trace)
    }

    /// The URL and headers of the entry behind an HTTP session that was recorded here.
    pub fn endpoint(&self, trace: &ServerTrace) -> Option<Endpoint> {
        self.wrapping.endpoint(&self.configs_for(trace), trace)
    }

    fn configs_for(&self, trace: &ServerTrace) -> Vec<PathBuf> {
        let (mut folders, mut paths) = remembered(&self.home).unwrap_or_default();
        folders.extend(trace.is_trusted.then(|| trace.folder.to_owned()));
        paths.extend(self.wrapping.roots().discover(&folders));
        paths.extend(self.wrapping.wrapped_files().unwrap_or_default());
        paths
    }

    /// For the app's start: after an update, wrapped entries get the new proxy.
    pub fn refresh_stable_copy(&self) -> Result<(), SetupError> {
        Ok(self.wrapping.refresh_stable_copy()?)
    }
}

/// Every config that is global, in a remembered folder, picked, or wrapped from anywhere.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct SetupScan {
    pub files: Vec<ConfigFile>,
    /// Those of plugins and extensions, whose servers are seen and not recorded.
    pub plugin_files: Vec<ConfigFile>,
    /// Every agent that can have Midwire's hooks.
    pub hooks: Vec<AgentHooks>,
    /// The remembered project folders.
    pub folders: Vec<PathBuf>,
    /// The remembered files that were picked one by one.
    pub picked_files: Vec<PathBuf>,
    /// For showing paths with `~`.
    pub user_home: PathBuf,
    /// Errors in Midwire's own files that may have left configs out of the list.
    pub warnings: Vec<String>,
}

/// A folder or file to remember or forget.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SetupPath {
    pub path: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct PlanRequest {
    pub action: WrapAction,
    pub files: Vec<ServerChoice>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ApplyRequest {
    /// The plan that was shown, unchanged.
    pub plan: WrapPlan,
}

/// Reads the configs as they are now. An error in Midwire's own files gives only a warning.
pub fn scan(setup: &Setup) -> SetupScan {
    let mut warnings = Vec::new();
    let (folders, picked_files) = remembered(&setup.home).unwrap_or_else(|error| {
        warnings.push(error.to_string());
        Default::default()
    });
    let roots = setup.wrapping.roots();
    let mut paths = roots.discover(&folders);
    paths.extend_from_slice(&picked_files);
    match setup.wrapping.wrapped_files() {
        Ok(wrapped) => paths.extend(wrapped),
        Err(error) => warnings.push(error.to_string()),
    }
    let files = setup.wrapping.with_projects(folders.clone()).inspect(&paths);
    let (plugin_files, user_home) = (roots.plugin_configs(), roots.user_home.clone());
    let hooks = hook_status::of_agents(&setup.wrapping);
    let scan = SetupScan { files, plugin_files, hooks, folders, picked_files, user_home, warnings };
    *setup.last_scan.lock() = Some(Arc::new(scan.clone()));
    scan
}

/// Remembers a project folder, and scans again.
pub fn add_folder(setup: &Setup, SetupPath { path }: SetupPath) -> Result<SetupScan, SetupError> {
    if !Path::new(&path).is_dir() {
        return Err(SetupError::NotAFolder(path));
    }
    Settings::update(&setup.home, |settings| settings.add_to_list(FOLDERS_KEY, &path))?;
    Ok(scan(setup))
}

/// Remembers a config file, and scans again.
pub fn add_file(setup: &Setup, SetupPath { path }: SetupPath) -> Result<SetupScan, SetupError> {
    if !Path::new(&path).is_file() {
        return Err(SetupError::NotAFile(path));
    }
    Settings::update(&setup.home, |settings| settings.add_to_list(FILES_KEY, &path))?;
    Ok(scan(setup))
}

/// Forgets a folder or file, and scans again. What is still wrapped stays listed.
pub fn forget(setup: &Setup, SetupPath { path }: SetupPath) -> Result<SetupScan, SetupError> {
    Settings::update(&setup.home, |settings| {
        settings.remove_from_list(FOLDERS_KEY, &path);
        settings.remove_from_list(FILES_KEY, &path);
        Ok(())
    })?;
    Ok(scan(setup))
}

pub fn plan(
    setup: &Setup,
    PlanRequest { action, files }: PlanRequest,
) -> Result<WrapPlan, SetupError> {
    Ok(setup.wrapping.with_projects(added_folders(&setup.home)).plan(action, &files)?)
}

pub fn apply(setup: &Setup, ApplyRequest { plan }: ApplyRequest) -> Result<Applied, SetupError> {
    let wrapping = setup.wrapping.with_projects(added_folders(&setup.home));
    Ok(sign_in_check::apply(&setup.home, &wrapping, plan)?)
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ApplyEntriesRequest {
    pub change: EntryChange,
    /// The preview that was shown, unchanged.
    pub plan: FilePlan,
}

pub fn plan_entries(setup: &Setup, change: &EntryChange) -> Result<EntryPlan, SetupError> {
    Ok(entries::plan(&setup.wrapping_for_all_projects(), change)?)
}

pub fn apply_entries(
    setup: &Setup,
    request: &ApplyEntriesRequest,
) -> Result<EntryPlan, SetupError> {
    let wrapping = setup.wrapping_for_all_projects();
    sign_in_check::apply_entries(&setup.home, &wrapping, &request.change, &request.plan)
}

/// The project folders that the user has added. None while the settings cannot be read.
pub fn added_folders(home: &Home) -> Vec<PathBuf> {
    remembered(home).unwrap_or_default().0
}

/// The folders, then the files.
pub(crate) fn remembered(home: &Home) -> Result<(Vec<PathBuf>, Vec<PathBuf>), SettingsError> {
    let settings = Settings::load(home)?;
    let paths = |key| settings.get(key).map(Option::unwrap_or_default);
    Ok((paths(FOLDERS_KEY)?, paths(FILES_KEY)?))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use midwire_editors::WrapState;

    use super::*;

    /// A user with one project, whose `.mcp.json` has the server `git`.
    fn user() -> (tempfile::TempDir, Setup, String) {
        let folder = tempfile::tempdir().unwrap();
        let root = &dunce::canonicalize(folder.path()).unwrap();
        let project = root.join("project");
        fs::create_dir(&project).unwrap();
        fs::write(project.join(".mcp.json"), r#"{"mcpServers": {"git": {"command": "g"}}}"#)
            .unwrap();
        let home = Home::locate(Some(root.join(".midwire"))).unwrap();
        let roots = Roots::of_user_at(root);
        let wrapping = Wrapping::new(roots, &root.join("midwire"), ProxyPath::Local).unwrap();
        let project = project.to_str().unwrap().to_owned();
        (
            folder,
            Setup {
                home,
                wrapping,
                last_scan: Mutex::default(),
                recorded_folders: RecordedFolders::default(),
            },
            project,
        )
    }

    #[test]
    fn a_forgotten_folder_stays_listed_while_it_is_wrapped() {
        let (_folder, setup, project) = user();
        assert!(scan(&setup).files.is_empty());
        let found = add_folder(&setup, SetupPath { path: project.clone() }).unwrap();
        assert_eq!(found.folders, [Path::new(&project)]);
        let change = |action| {
            let path = found.files[0].path.clone();
            let files = vec![ServerChoice { path, servers: vec!["git".into()] }];
            let plan = plan(&setup, PlanRequest { action, files }).unwrap();
            apply(&setup, ApplyRequest { plan }).unwrap()
        };

        change(WrapAction::Wrap);
        let after = forget(&setup, SetupPath { path: project }).unwrap();
        assert!(after.folders.is_empty());
        assert_eq!(after.files[0].servers[0].state, WrapState::Wrapped);
        change(WrapAction::Unwrap);
        assert!(scan(&setup).files.is_empty());
    }

    #[test]
    fn a_picked_file_is_remembered_and_a_folder_is_no_file() {
        let (_folder, setup, project) = user();
        let error = add_file(&setup, SetupPath { path: project.clone() }).unwrap_err();
        assert!(matches!(error, SetupError::NotAFile(_)));
        add_file(&setup, SetupPath { path: format!("{project}/.mcp.json") }).unwrap();
        assert_eq!(scan(&setup).files[0].editor.id, "claude-code");
    }

    #[test]
    fn broken_settings_are_a_warning() {
        let (_folder, setup, _) = user();
        fs::write(setup.home.create_dir("").unwrap().join("settings.json"), "{").unwrap();
        assert!(scan(&setup).warnings[0].contains("settings.json"));
    }
}
