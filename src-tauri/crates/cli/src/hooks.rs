//! `midwire hooks`: putting Midwire's hooks into agents, and taking them out.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use midwire_editors::{
    ProxyPath, WrapAction, WrapPlan, Wrapping, hook_agents, hook_files, hook_status,
};
use midwire_home::{Home, command};

use crate::hook_logging::{self, LoggingArgs};
use crate::terminal::confirm;
use crate::wrap::report::Report;
use crate::wrap::{exit_code, open};

#[derive(Args)]
pub struct HooksArgs {
    #[command(subcommand)]
    command: HooksCommand,
}

#[derive(Subcommand)]
enum HooksCommand {
    /// Add Midwire's hooks, beside your own
    Install(ChangeArgs),
    /// Take Midwire's hooks out again
    Uninstall(ChangeArgs),
    /// Show or set what the log keeps of the calls that hooks record
    Logging(LoggingArgs),
}

#[derive(Args)]
struct ChangeArgs {
    /// The agents [default: all that are on this computer]
    #[arg(value_name = "CLIENT", value_parser = PossibleValuesParser::new(hook_agents()))]
    clients: Vec<String>,
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: HooksArgs, home: &Home) -> Result<ExitCode> {
    match args.command {
        HooksCommand::Install(args) => change(WrapAction::Wrap, args, home),
        HooksCommand::Uninstall(args) => change(WrapAction::Unwrap, args, home),
        HooksCommand::Logging(args) => hook_logging::run(args, home),
    }
}

fn change(action: WrapAction, args: ChangeArgs, home: &Home) -> Result<ExitCode> {
    let wrapping = open(home, ProxyPath::Stable)?;
    let agents =
        if args.clients.is_empty() { all_agents(action, &wrapping)? } else { args.clients };
    let plan = hook_files::plan(&wrapping, action, &agents)?;
    let mut report = Report::new();
    plan.files.iter().try_for_each(|file| report.file_plan(file))?;
    report.line("")?;
    plan.refused.iter().try_for_each(|file| report.untouched(&file.path, &file.error))?;

    let mut failed = !plan.refused.is_empty();
    let (question, nothing_to_do) = match action {
        WrapAction::Wrap => ("Install the hooks?", "The hooks are installed already."),
        WrapAction::Unwrap => ("Uninstall the hooks?", "No hooks of Midwire's were found."),
    };
    if plan.files.is_empty() {
        if !failed {
            report.line(nothing_to_do)?;
        }
        if action == WrapAction::Wrap && !args.dry_run {
            wrapping.refresh_stable_copy()?;
        }
    } else if args.dry_run {
        report.line("Dry run: nothing was changed.")?;
    } else if args.yes || confirm(question, true)? {
        failed |= !apply(&wrapping, &plan, &mut report)?;
    } else {
        report.line("Nothing was changed.")?;
        failed = true;
    }
    Ok(exit_code(failed))
}

fn all_agents(action: WrapAction, wrapping: &Wrapping) -> Result<Vec<String>> {
    let mut agents = hook_status::of_agents(wrapping);
    if action == WrapAction::Wrap {
        agents.retain(|agent| agent.is_found);
    }
    let names = hook_agents().collect::<Vec<_>>().join(", ");
    ensure!(!agents.is_empty(), "no agent was found. Start yours once, or name it: {names}");
    Ok(agents.into_iter().map(|agent| agent.editor.id).collect())
}

/// False if a file could not be changed.
fn apply(wrapping: &Wrapping, plan: &WrapPlan, report: &mut Report) -> Result<bool> {
    let results = hook_files::apply(wrapping, plan)?;
    for result in &results {
        let (label, path) = (&result.editor.label, result.path.display());
        match (&result.error, plan.action) {
            (Some(error), _) => report.untouched(&result.path, error)?,
            (None, WrapAction::Wrap) => {
                report.done(&format!("Installed the hooks for {label} in {path}"))?;
                report.line(&format!("  {}", result.editor.restart))?;
            }
            (None, WrapAction::Unwrap) => {
                report.done(&format!("Uninstalled the hooks for {label} from {path}"))?;
            }
        }
    }
    if results.iter().any(|result| result.error.is_none()) {
        report.line(&match plan.action {
            WrapAction::Wrap => {
                format!(
                    "Then watch the calls in the Midwire app, or with `{} log`.",
                    command::name()
                )
            }
            WrapAction::Unwrap => "An agent that is running may use them until it restarts.".into(),
        })?;
    }
    Ok(results.iter().all(|result| result.error.is_none()))
}
