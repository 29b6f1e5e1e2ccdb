//! `midwire check`: holds a server against a check file and against what editors accept.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use midwire_home::Home;
use midwire_inspector::check::{Case, CheckDraft, CheckFile, Report, Run, Status};
use midwire_protocol::KnownClient;
use midwire_setup::connect::Destination;
use midwire_traffic::Recordings;
use serde::Serialize;

use crate::output::{complain, json_line, say, wrong_usage};
use crate::replay::print_diff;
use crate::terminal::visible;

#[derive(clap::Args)]
#[command(override_usage = "midwire check [FILE] [OPTIONS] (--url URL | -- COMMAND...)\n       \
    midwire check FILE --add REF...")]
pub struct CheckArgs {
    /// The check. Without one, the handshake and lists are judged against editors
    file: Option<PathBuf>,

    /// Add these recorded calls to FILE, as `midwire log --json` names them, and run nothing
    #[arg(long, value_name = "REF", num_args = 1.., requires = "file")]
    #[arg(conflicts_with_all = ["client", "update", "format", "url", "command"])]
    add: Vec<String>,

    /// Fail on what this editor would refuse [default without FILE: all]
    #[arg(long, value_parser = editor)]
    client: Vec<&'static KnownClient>,

    /// Write the server's lists and results to FILE
    #[arg(long, requires = "file")]
    update: bool,

    /// How to print the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// A remote server to check, in place of a command
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,

    /// The server to start, with its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

fn editor(name: &str) -> Result<&'static KnownClient, String> {
    KnownClient::find(name).ok_or_else(|| {
        let ids: Vec<_> = KnownClient::ALL.iter().map(|editor| editor.id).collect();
        format!("use one of {}", ids.join(", "))
    })
}

pub fn run(args: CheckArgs, home: &Home) -> Result<ExitCode> {
    let CheckArgs { file, add, client, update, format, url, command } = args;
    if let Some(file) = file.as_deref().filter(|_| !add.is_empty()) {
        return add_calls(file, &add, home);
    }
    let folder = env::current_dir()?;
    let destination = match url {
        Some(url) => Destination::url(&url)?,
        None if command.is_empty() => wrong_usage(
            "name the server to check with -- COMMAND... or --url URL. A check file never does",
        ),
        None => Destination::command(command, folder.clone())?,
    };
    let open = if update { CheckFile::open_or_new } else { CheckFile::open };
    let file = file.as_deref().map(open).transpose()?;
    // A container's user may have no home folder to write to.
    let scratch = home.create_dir("").is_err().then(tempfile::tempdir).transpose()?;
    let scratch_home = scratch.as_ref().map(|scratch| Home::at(scratch.path()));
    let run = Run {
        home: scratch_home.as_ref().unwrap_or(home),
        sidecar: &env::current_exe()?,
        folder: &folder,
        destination,
        file,
        editors: client,
        updates: update,
    };
    let report = run.report()?;
    let printed = print(&report, format);
    // A closed pipe must not turn a failure into a success.
    if report.count(Status::Failed) > 0 {
        return Ok(ExitCode::FAILURE);
    }
    printed.map(|()| ExitCode::SUCCESS)
}

fn add_calls(path: &Path, references: &[String], home: &Home) -> Result<ExitCode> {
    let mut file = CheckFile::open_or_new(path)?;
    let draft = match CheckDraft::of(&Recordings::load(home.clone(), None), references) {
        Ok(draft) => draft,
        Err(failure) => {
            failure.message.lines().try_for_each(complain)?;
            return Ok(ExitCode::FAILURE);
        }
    };
    let added = draft.save(&mut file, &[])?;
    for warning in &draft.warnings {
        writeln!(io::stderr(), "warning: {}", visible(warning))?;
    }
    draft.left_out.iter().try_for_each(|reason| complain(reason))?;
    say(&match added {
        0 => format!("{} has these calls already.", path.display()),
        1 => format!("Added 1 call to {}.", path.display()),
        calls => format!("Added {calls} calls to {}.", path.display()),
    })?;
    Ok(if draft.left_out.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    case: &'a Case,
    diff: Vec<String>,
}

fn print(report: &Report, format: Format) -> Result<()> {
    let out = &mut anstream::stdout().lock();
    match format {
        Format::Text => print_text(out, report)?,
        Format::Junit => out.write_all(report.junit().as_bytes())?,
        Format::Json => {
            for case in &report.cases {
                json_line(out, &Line { case, diff: case.diff_lines() })?;
            }
        }
    }
    Ok(())
}

fn print_text(out: &mut impl Write, report: &Report) -> Result<()> {
    for case in &report.cases {
        writeln!(out, "{:<8} {}", word(case.status), visible(&case.name))?;
        for message in &case.messages {
            writeln!(out, "  {}", visible(message))?;
        }
        case.diff.iter().try_for_each(|diff| print_diff(out, diff))?;
    }
    let counts = [Status::Passed, Status::Failed, Status::Updated, Status::Skipped]
        .map(|status| (report.count(status), word(status)));
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    writeln!(out, "\n{}: {}.", visible(&report.server), counts.join(", "))?;
    if report.cases.iter().any(|case| case.status == Status::Failed && case.diff.is_some()) {
        writeln!(
            out,
            "If a value may differ, write {{{{any}}}} for it in the file. --update accepts all changes."
        )?;
    }
    Ok(())
}

fn word(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Updated => "updated",
        Status::Skipped => "skipped",
    }
}
