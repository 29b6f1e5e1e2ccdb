//! `midwire problems`: what is wrong in the recorded traffic, and what to do about it.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use clap::builder::styling::{AnsiColor, Style};
use midwire_home::{Home, command};
use midwire_traffic::problems::{self, Evidence, Problem, ProblemKind, Remedy, Severity};
use midwire_traffic::text::units;
use midwire_traffic::{Recordings, list};
use serde::Serialize;

use crate::output::json_line;
use crate::scope::Scope;
use crate::terminal::{shell_word, visible};

#[derive(Args)]
pub struct ProblemsArgs {
    #[command(flatten)]
    scope: Scope,
    /// Print one JSON object for each problem
    #[arg(long)]
    json: bool,
}

pub fn run(args: ProblemsArgs, home: &Home) -> Result<ExitCode> {
    let query = args.scope.into_query()?;
    let recordings = Recordings::load(home.clone(), query.since);
    let found = problems::all(&recordings, query.clone(), midwire_capture::now());

    let print = if args.json { print_json } else { print_text };
    let mut out = BufWriter::new(anstream::stdout());
    let printed = if found.is_empty() && !args.json {
        if list::has_rows(&recordings, &query) {
            writeln!(out, "No problems in the recorded traffic.")
        } else {
            writeln!(out, "No recorded traffic matches, so nothing was checked.")
        }
    } else {
        found.iter().try_for_each(|(problem, refs)| print(&mut out, problem, refs))
    };
    match printed.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
        // A closed pipe does not change the exit status.
        _ => {}
    }
    if let Some(error) = recordings.error() {
        return Err(error.into());
    }
    let has_only_notes = found.iter().all(|(problem, _)| problem.severity == Severity::Note);
    Ok(if has_only_notes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// These fields are a contract: add to them, and change none.
#[derive(Serialize)]
struct JsonProblem<'a> {
    kind: ProblemKind,
    severity: Severity,
    client: &'a str,
    server: &'a str,
    tool: Option<&'a str>,
    title: &'a str,
    meaning: &'a str,
    advice: Option<&'a str>,
    refs: &'a [String],
    client_title: &'a str,
    tools: &'a [String],
    time: Option<String>,
    text: Option<&'a str>,
    evidence: &'a [Evidence],
    remedy: Option<Remedy>,
}

fn print_json(out: &mut dyn Write, problem: &Problem, refs: &[String]) -> io::Result<()> {
    let newest = problem.occurrences.first();
    let line = JsonProblem {
        kind: problem.kind,
        severity: problem.severity,
        client: &problem.client_label,
        server: &problem.server,
        tool: problem.tools.first().map(String::as_str),
        title: &problem.title,
        meaning: &problem.meaning,
        advice: problem.advice.as_deref(),
        refs,
        client_title: &problem.client,
        tools: &problem.tools,
        time: newest.map(|newest| units::timestamp(newest.time)),
        text: newest.map(|newest| newest.text.as_str()),
        evidence: &problem.evidence,
        remedy: problem.remedy,
    };
    json_line(out, &line)
}

fn print_text(out: &mut dyn Write, problem: &Problem, _refs: &[String]) -> io::Result<()> {
    let (dim, bold) = (Style::new().dimmed(), Style::new().bold());
    let (severity, colour) = match problem.severity {
        Severity::Serious => ("serious", AnsiColor::Red.on_default()),
        Severity::Warning => ("warning", AnsiColor::Yellow.on_default()),
        Severity::Note => ("note", dim),
    };
    let subject = problem.subject.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
    let place = format!("{subject}{} in {}", problem.server, problem.client);
    let title = &problem.title;
    writeln!(out, "{colour}{severity}{colour:#}  {bold}{title}{bold:#}  {}", visible(&place))?;

    let mut field =
        |label: &str, text: &str| writeln!(out, "  {dim}{label:12}{dim:#} {}", visible(text));
    if let Some(newest) = problem.occurrences.first() {
        let (time, times) = (units::local_time(newest.time), units::count(problem.count, "time"));
        field("Happened", &newest.text)?;
        field("Seen", &format!("{times}, last at {time} ({})", newest.reference))?;
    }
    field("Meaning", &problem.meaning)?;
    for evidence in &problem.evidence {
        for (position, line) in evidence.lines.iter().enumerate() {
            field(if position == 0 { &evidence.label } else { "" }, line)?;
        }
    }
    if let Some(advice) = &problem.advice {
        field("What to do", advice)?;
    }
    if let Some(remedy) = problem.remedy {
        field("Or run", &options_command(problem, remedy))?;
    }
    writeln!(out)
}

fn options_command(problem: &Problem, remedy: Remedy) -> String {
    let mut words = vec![command::name().into(), "options".into(), shell_word(&problem.server)];
    if let Some(client) = &problem.options_client {
        words.extend(["--client".into(), shell_word(client)]);
    }
    match remedy {
        Remedy::Repair => words.push("--repair on".into()),
        Remedy::Hide => {
            words.extend(problem.tools.iter().flat_map(|tool| ["--hide".into(), shell_word(tool)]));
        }
        Remedy::HideUnused => words.push("--hide TOOL".into()),
        Remedy::OnDemand => words.push("--on-demand on".into()),
        Remedy::Revive => words.push("--revive on".into()),
    }
    words.join(" ")
}
