//! `midwire gateway register` and `unregister`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use midwire_editors::{EntryAction, EntryChange, EntryPlan, Error, Wrapping, entries};
use midwire_home::{Home, command};
use midwire_proxy::gateway::Config;
use midwire_setup::configs::{Setup, sign_in_check};
use midwire_setup::gateway::{self, ConnectRequest};

use crate::terminal::{confirm, shell_word};
use crate::wrap::report::{Report, servers, unregister_command};

const COWORK: &str = "cowork";

#[derive(clap::Args)]
pub struct Target {
    /// Such as cursor, vscode, claude-code or cowork. Any other name shows an entry to paste
    #[arg(id = "target", value_name = "CLIENT")]
    client: String,
    /// The client's config [default: its global one, else that of this folder]. Naming it counts
    /// as naming each of its servers
    file: Option<PathBuf>,
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn register(
    target: &Target,
    only: &[String],
    config: Option<&Path>,
    home: &Home,
) -> Result<ExitCode> {
    let wrapping = open(home)?.wrapping_for_all_projects();
    if let Some(path) = target.config(&wrapping)? {
        ensure!(config.is_none(), "a client's config gets its own gateway file: omit --config");
        return move_in(target, path, only, home, &wrapping);
    }
    ensure!(only.is_empty(), "--only needs a config to take servers from: name the FILE");

    let path = config.map_or_else(|| Config::default_path(home), PathBuf::from);
    let request = ConnectRequest { path, client: target.client.clone() };
    let mut report = Report::new();
    let is_cowork = target.client == COWORK;
    if is_cowork && !target.dry_run {
        let plugin = gateway::write_cowork_plugin(&wrapping, &request.path)?;
        report.line(&format!("Wrote the plugin {}", plugin.folder.display()))?;
        report.line(plugin.next_step)?;
    } else {
        let entry = if target.dry_run {
            gateway::entry_text(&wrapping, &request)
        } else {
            gateway::entry_to_paste(&wrapping, &request)?
        };
        report.line(&if is_cowork {
            format!("Dry run: {} would get:", gateway::cowork_folder(&wrapping).display())
        } else {
            format!("Add this to the MCP config of {}:", target.client)
        })?;
        entry.lines().try_for_each(|line| report.line(line))?;
    }
    report.line(&format!("List its servers in {}", request.path.display()))?;
    Ok(ExitCode::SUCCESS)
}

pub fn unregister(target: &Target, home: &Home) -> Result<ExitCode> {
    let wrapping = open(home)?.wrapping_for_all_projects();
    if let Some(path) = target.config(&wrapping)? {
        let change = target.change(path, EntryAction::Unregister);
        let Some(plan) = plan(target, &change, &wrapping)? else { return Ok(ExitCode::FAILURE) };
        return confirm_and_apply(target, &change, &plan, true, home, &wrapping);
    }
    let plugin = gateway::cowork_folder(&wrapping);
    if target.client == COWORK && !target.dry_run && plugin.exists() {
        fs::remove_dir_all(&plugin)
            .with_context(|| format!("cannot remove {}", plugin.display()))?;
    }
    Report::new().line(&format!("Remove \"midwire\" in the settings of {}.", target.client))?;
    Ok(ExitCode::SUCCESS)
}

impl Target {
    fn change(&self, path: PathBuf, action: EntryAction) -> EntryChange {
        EntryChange { path, client: Some(self.client.clone()), action }
    }

    fn config(&self, wrapping: &Wrapping) -> Result<Option<PathBuf>> {
        let folder = env::current_dir().context("cannot find the current folder")?;
        Ok(self.file.clone().or_else(|| entries::config_of(wrapping, &self.client, &folder)))
    }
}

pub(super) fn open(home: &Home) -> Result<Setup> {
    let program = env::current_exe().context("cannot find this program's own file")?;
    Ok(Setup::new(home.clone(), &program)?)
}

/// As with `wrap`, naming the file counts as naming each of its servers.
fn move_in(
    target: &Target,
    path: PathBuf,
    only: &[String],
    home: &Home,
    wrapping: &Wrapping,
) -> Result<ExitCode> {
    let servers = if only.is_empty() {
        target.file.as_ref().map(|_| server_names(wrapping, &path))
    } else {
        Some(only.iter().map(|name| name.trim().to_owned()).collect())
    };
    let are_named = servers.is_some();
    let change = target.change(path, EntryAction::Register { servers });
    let Some(plan) = plan(target, &change, wrapping)? else { return Ok(ExitCode::FAILURE) };
    if are_named {
        let risks: BTreeSet<_> = plan.opt_in.iter().map(|server| &server.reason).collect();
        risks.into_iter().try_for_each(|risk| Report::new().line(risk))?;
    }

    let status = confirm_and_apply(target, &change, &plan, !only.is_empty(), home, wrapping)?;
    if !are_named && !plan.opt_in.is_empty() {
        let unnamed: Vec<_> = plan.opt_in.iter().map(|server| server.name.as_str()).collect();
        let (client, names) = (shell_word(&target.client), unnamed.join(","));
        Report::new().line(&format!(
            "Check the skipped servers, then name those to move: {} gateway register \
             {client} --only {}",
            command::name(),
            shell_word(&names)
        ))?;
    }
    Ok(status)
}

fn server_names(wrapping: &Wrapping, config: &Path) -> Vec<String> {
    let servers = wrapping.inspect(&[config.into()]).into_iter().flat_map(|file| file.servers);
    servers.map(|server| server.name).collect()
}

/// None when Midwire cannot edit the config. What to write into it by hand is then printed.
fn plan(target: &Target, change: &EntryChange, wrapping: &Wrapping) -> Result<Option<EntryPlan>> {
    match entries::plan(wrapping, change) {
        Err(Error::Refused { path, error }) if error.paste.is_some() => {
            let mut report = Report::new();
            report.untouched(&path, &error)?;
            if change.action != EntryAction::Unregister && !target.dry_run {
                let file = entries::prepare_gateway_by_hand(wrapping, change)?;
                report.line(&format!("List its servers in {}", file.display()))?;
            }
            Ok(None)
        }
        plan => Ok(Some(plan?)),
    }
}

/// With `needs_all`, a server that is skipped makes it a failure.
fn confirm_and_apply(
    target: &Target,
    change: &EntryChange,
    plan: &EntryPlan,
    needs_all: bool,
    home: &Home,
    wrapping: &Wrapping,
) -> Result<ExitCode> {
    let is_undo = change.action == EntryAction::Unregister;
    let mut report = Report::new();
    for skipped in &plan.skipped {
        report.line(&format!("Skipped {}: {}", skipped.name, skipped.reason))?;
    }
    let falls_short = needs_all && !plan.skipped.is_empty();
    let status = if falls_short { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    if plan.is_empty {
        report.line(&format!("Nothing to change in {}", plan.file.path.display()))?;
        return Ok(status);
    }

    report.file_plan(&plan.file)?;
    if let Some(file) = &plan.gateway_file {
        report.line(&format!("  Gateway file: {}", file.display()))?;
    }
    if let Some(copy) = &plan.copy {
        report.line(&format!("  Copy of the entries: {}", copy.display()))?;
    }
    report.line("")?;
    let way = if is_undo { "back out of" } else { "into" };
    let what = format!("{} {way} the gateway", servers(plan.file.servers.len()));
    if target.dry_run {
        report.line("Dry run: nothing was changed.")?;
    } else if target.yes || confirm(&format!("Move {what}?"), true)? {
        sign_in_check::apply_entries(home, wrapping, change, &plan.file)?;
        report.line(&format!("Moved {what}. {}", plan.file.editor.restart))?;
        if !is_undo {
            let undo = unregister_command(&target.client, &plan.file.path);
            report.line(&format!("To undo: {undo}"))?;
        }
    } else {
        report.line("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    Ok(status)
}
