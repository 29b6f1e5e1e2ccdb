//! `midwire maintain`: the background work, done now.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use midwire_capture::Home;
use midwire_inspector::history::maintain::{self, When};

use crate::terminal::visible;

#[derive(clap::Args)]
pub struct MaintainArgs {
    /// Leave at once if no work is due, or if another process is doing it
    #[arg(long)]
    if_due: bool,
}

#[expect(clippy::needless_pass_by_value, reason = "every subcommand is called alike")]
pub fn run(args: MaintainArgs, home: &Home) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for outcome in maintain::run(home, if args.if_due { When::IfDue } else { When::Now })? {
        match outcome {
            Ok(sentence) => writeln!(io::stdout(), "{sentence}")?,
            Err(failure) => {
                status = ExitCode::FAILURE;
                writeln!(io::stderr(), "midwire: {}", visible(&failure.message))?;
            }
        }
    }
    Ok(status)
}
