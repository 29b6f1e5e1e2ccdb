//! `midwire gateway register` and `unregister`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use midwire_capture::Home;
use midwire_editors::{EntryAction, EntryChange, Error, ProxyPath, Wrapping};
use midwire_inspector::gateway::{self, ConnectRequest};
use midwire_proxy::gateway::Config;

use crate::terminal::{confirm, shell_word};
use crate::wrap::open;
use crate::wrap::report::{Report, servers};

const COWORK: &str = "cowork";

#[derive(clap::Args)]
pub struct Target {
    /// Such as cursor, vscode, claude-code or cowork. Any other name shows an entry to paste
    #[arg(id = "target", value_name = "CLIENT")]
    client: String,
    /// The client's config [default: its global one, else that of this folder]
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
    let wrapping = open(home, ProxyPath::Stable)?;
    if let Some(path) = target.config(&wrapping)? {
        ensure!(config.is_none(), "a client's config gets its own gateway file: omit --config");
        let names = only.iter().map(|name| name.trim().to_owned());
        let servers = (!only.is_empty()).then(|| names.collect());
        return change(target, path, EntryAction::Register { servers }, &wrapping);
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
    let wrapping = open(home, ProxyPath::Stable)?;
    if let Some(path) = target.config(&wrapping)? {
        return change(target, path, EntryAction::Unregister, &wrapping);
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
    fn config(&self, wrapping: &Wrapping) -> Result<Option<PathBuf>> {
        let folder = env::current_dir().context("cannot find the current folder")?;
        Ok(self.file.clone().or_else(|| wrapping.config_of(&self.client, &folder)))
    }
}

fn change(
    target: &Target,
    path: PathBuf,
    action: EntryAction,
    wrapping: &Wrapping,
) -> Result<ExitCode> {
    let is_undo = action == EntryAction::Unregister;
    let wants_all_named = matches!(action, EntryAction::Register { servers: Some(_) });
    let change = EntryChange { path, client: Some(target.client.clone()), action };
    let mut report = Report::new();
    let plan = match wrapping.plan_entries(&change) {
        Err(Error::Refused { path, fault }) if fault.paste.is_some() => {
            report.untouched(&path, &fault)?;
            if !is_undo && !target.dry_run {
                let file = wrapping.prepare_gateway_by_hand(&change)?;
                report.line(&format!("List its servers in {}", file.display()))?;
            }
            return Ok(ExitCode::FAILURE);
        }
        plan => plan?,
    };
    for skipped in &plan.skipped {
        report.line(&format!("Skipped {}: {}", skipped.name, skipped.reason))?;
    }
    let falls_short = (wants_all_named || is_undo) && !plan.skipped.is_empty();
    let status = if falls_short { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    if plan.file.hunks.is_empty() {
        report.line(&format!("Nothing to change in {}", plan.file.path.display()))?;
        return Ok(status);
    }

    report.file_plan(&plan.file)?;
    if let Some(file) = &plan.gateway_file {
        report.line(&format!("  Gateway file: {}", file.display()))?;
    }
    report.line("")?;
    let way = if is_undo { "back out of" } else { "into" };
    let what = format!("{} {way} the gateway", servers(plan.file.servers.len()));
    if target.dry_run {
        report.line("Dry run: nothing was changed.")?;
    } else if target.yes || confirm(&format!("Move {what}?"), true)? {
        wrapping.apply_entries(&change, &plan.file.token)?;
        report.line(&format!("Moved {what}. {}", plan.file.editor.restart))?;
        if !is_undo {
            let file = plan.file.path.to_string_lossy();
            let (client, file) = (shell_word(&target.client), shell_word(&file));
            report.line(&format!("To undo: midwire gateway unregister {client} {file}"))?;
        }
    } else {
        report.line("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    Ok(status)
}
