//! `midwire maintain`: the background work, done now.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use midwire_editors::{ProxyPath, stable_copy};
use midwire_home::Home;
use midwire_share::history::maintain::{self, When};
use midwire_share::sync::{self, Outcomes};
use midwire_share::worker;

use crate::output::{complain, say};
use crate::wrap;

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct MaintainArgs {
    /// Leave at once if no work is due, or if another process is doing it
    #[arg(long)]
    if_due: bool,
    /// Sync for as long as there is something to send
    #[arg(long, hide = true)]
    worker: bool,
    /// Start the worker and leave, so that it is nobody's child
    #[arg(long, hide = true)]
    start_worker: bool,
}

#[expect(clippy::needless_pass_by_value, reason = "every subcommand is called alike")]
pub fn run(args: MaintainArgs, home: &Home) -> Result<ExitCode> {
    if args.worker {
        worker::run(home, &env::current_exe()?)?;
    } else if args.start_worker {
        midwire_proxy::start_worker(&worker_program(home)?, home)?;
    } else if args.if_due {
        // Proxies from before sync outlive an update, and ask only in this way.
        sync::begin(home, &env::current_exe()?);
        return report(maintain::run(home, When::IfDue)?);
    } else {
        return report(maintain::run(home, When::Now)?);
    }
    Ok(ExitCode::SUCCESS)
}

/// The worker may run for days, and on Windows no installer can replace a program that runs.
fn worker_program(home: &Home) -> Result<PathBuf> {
    let own = env::current_exe()?;
    let stable_copy = || {
        let wrapping = wrap::open(home, ProxyPath::Stable).ok()?;
        let copy = stable_copy::path(&wrapping);
        (copy == own || wrapping.make_stable_copy().is_ok()).then_some(copy)
    };
    Ok(cfg!(windows).then(stable_copy).flatten().unwrap_or(own))
}

pub fn report(outcomes: Outcomes) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for outcome in outcomes {
        match outcome {
            Ok(sentence) => say(&sentence)?,
            Err(failure) => {
                status = ExitCode::FAILURE;
                complain(&failure.message)?;
            }
        }
    }
    Ok(status)
}
