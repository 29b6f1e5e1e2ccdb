//! `midwire intercept`: hold messages, and decide what becomes of them.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, Subcommand, ValueEnum};
use midwire_home::{Home, command};
use midwire_inspector::intercept::{
    self, BreakAction, BreakOn, Breakpoint, GuardedServer, InterceptState, Verdict,
};
use midwire_protocol::{MILLISECOND, Micros};
use midwire_traffic::Recordings;
use midwire_traffic::text::units;

use crate::edit::read_edit;
use crate::log::{print_json, print_table};
use crate::output::{complain, say};
use crate::scope::check_filter;

#[derive(Args)]
pub struct InterceptArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Hold, delay, answer or fail new messages, until `off` or a reboot. Each use adds to the last
    On(OnArgs),
    /// End intercept and all breakpoints, and forward what they hold
    Off,
    /// Print the held messages, oldest first
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Print a held message's text, to edit it
    Show(Held),
    /// Send a held message on, unless it waits to be confirmed
    Forward {
        #[command(flatten)]
        held: Held,
        /// Send this file's message in its place; - is standard input
        #[arg(long, value_name = "FILE|-")]
        edit: Option<PathBuf>,
    },
    /// Discard a held message
    Drop {
        #[command(flatten)]
        held: Held,
        /// Give the side that waits an error, so that it does not hang
        #[arg(long)]
        error: bool,
    },
    /// Give a retry that the guard holds the late result of its first call
    Answer(Held),
    /// Switch the duplicate-call guard for a server
    Guard {
        position: Position,
        /// Its name, as `midwire log` shows it
        server: String,
        /// Only under this client
        #[arg(long, value_name = "C")]
        client: Option<String>,
    },
}

#[derive(Args)]
struct OnArgs {
    /// Only this client
    #[arg(long, value_name = "C")]
    client: Option<String>,
    /// Only this server
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// Only what matches, as in 'tool:write*'
    #[arg(long, value_name = "Q", allow_hyphen_values = true, value_parser = check_filter)]
    filter: Option<String>,
    /// Which half of a call. Without it both, unless the filter only describes requests
    #[arg(long)]
    on: Option<Half>,
    #[command(flatten)]
    action: ActionArgs,
}

#[derive(Args)]
#[group(multiple = false, requires = "filter")]
struct ActionArgs {
    /// Send each matching call on after this time
    #[arg(long, value_name = "5s", value_parser = units::parse_milliseconds)]
    delay: Option<u32>,
    /// Answer it with the JSON `result` in this file, and do not send it; - is standard input
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    /// Fail it with this message, and do not send it
    #[arg(long, value_name = "MESSAGE", allow_hyphen_values = true)]
    fail: Option<String>,
}

impl ActionArgs {
    fn read(self) -> Result<Option<BreakAction>> {
        Ok(match (self.delay, self.answer, self.fail) {
            (Some(ms), ..) => Some(BreakAction::Delay { ms }),
            (_, Some(file), _) => Some(BreakAction::Answer { result: read_edit(&file)? }),
            (.., message) => message.map(|message| BreakAction::Fail { message }),
        })
    }
}

#[derive(Args)]
struct Held {
    /// As `midwire intercept list` shows it
    #[arg(value_name = "REF")]
    reference: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Half {
    Request,
    Reply,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Position {
    On,
    Off,
}

impl OnArgs {
    fn into_breakpoint(self) -> Result<Breakpoint> {
        let Self { client, name, filter, on, action } = self;
        let stage = on.map(|half| match half {
            Half::Request => BreakOn::Request,
            Half::Reply => BreakOn::Reply,
            Half::Both => BreakOn::Both,
        });
        let action = action.read()?;
        Ok(Breakpoint { client, server: name, filter, stage, action, ..Breakpoint::default() })
    }
}

pub fn run(args: InterceptArgs, home: &Home) -> Result<ExitCode> {
    let live = || Recordings::load_live(home.clone());
    let decide = |Held { reference }, verdict, done| -> Result<()> {
        intercept::decide(&live(), &reference, None, verdict)?;
        say(&format!("{done} {reference}."))
    };
    match args.command {
        Command::On(args) => {
            args.name.iter().try_for_each(|server| note_if_absent(&live(), server))?;
            switch_on(home, args.into_breakpoint()?)
        }
        Command::Off => {
            intercept::switch_off(home)?;
            say("Intercept is off.")
        }
        Command::List { json } => list(&intercept::load_held(home.clone()), json),
        Command::Show(held) => show(&intercept::held_text(&live(), &held.reference)?),
        Command::Forward { held, edit } => {
            let edit = edit.as_deref().map(read_edit).transpose()?;
            forward(&live(), &held.reference, edit)
        }
        Command::Drop { held, error: false } => decide(held, Verdict::Drop, "Dropped"),
        Command::Drop { held, error: true } => decide(held, Verdict::Refuse, "Refused"),
        Command::Answer(held) => decide(held, Verdict::Answer, "Answered"),
        Command::Guard { position, server, client } => {
            let (target, is_on) = (GuardedServer { server, client }, position == Position::On);
            intercept::guard(home, &target, is_on)?;
            if is_on {
                note_if_absent(&live(), &target.server)?;
            }
            say(&format!("Retries to {target} are {}guarded.", if is_on { "" } else { "not " }))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}

/// It may start later, or its name may be mistyped.
fn note_if_absent(recordings: &Recordings, server: &str) -> Result<()> {
    if !intercept::is_running(recordings, server) {
        complain(&format!("no server called {server} is running. This applies once one starts."))?;
    }
    Ok(())
}

fn switch_on(home: &Home, breakpoint: Breakpoint) -> Result<()> {
    let (holding, is_automatic) = (describe(&breakpoint), breakpoint.action.is_some());
    intercept::switch_on(home, breakpoint)?;
    say(&holding)?;
    let midwire = command::name();
    if is_automatic {
        return say(&format!("End it with `{midwire} intercept off`."));
    }
    say(&format!(
        "See what waits with `{midwire} intercept list`, and end it with `{midwire} intercept off`."
    ))
}

fn list(recordings: &Recordings, as_json: bool) -> Result<()> {
    let held = intercept::held(recordings);
    if !as_json && io::stdout().is_terminal() {
        summary(&intercept::state(recordings.home()), held.len())
            .try_for_each(|line| say(&line))?;
    }
    let mut out = BufWriter::new(anstream::stdout());
    let print = if as_json { print_json } else { print_table };
    held.iter().try_for_each(|held| print(&mut out, &held.row))?;
    out.flush()?;
    recordings.error().map_or(Ok(()), |error| Err(error.into()))
}

/// A pipe gets the exact text, since it may come back as an edit.
fn show(text: &str) -> Result<()> {
    if io::stdout().is_terminal() { say(text) } else { Ok(writeln!(io::stdout(), "{text}")?) }
}

fn forward(recordings: &Recordings, reference: &str, edit: Option<String>) -> Result<()> {
    // An agent can run this command too.
    if intercept::needs_confirmation(recordings, reference) {
        bail!(
            "{reference} is still held, because a rule asks the user about it. They can answer \
             in the Midwire app, or with `{} confirm` in a terminal of their own",
            command::name()
        );
    }
    if let Some(text) = edit {
        return forward_edited(recordings, reference, text);
    }
    intercept::decide(recordings, reference, None, Verdict::Forward)?;
    say(&format!("Forwarded {reference}."))
}

fn forward_edited(recordings: &Recordings, reference: &str, text: String) -> Result<()> {
    let check = intercept::check_edit(recordings, reference, &text)?;
    if let Some(error) = check.error {
        bail!("{reference} is still held, because the edit cannot be sent: {error}");
    }
    intercept::decide(recordings, reference, None, Verdict::Edit { text })?;
    for warning in check.warnings {
        complain(&format!("sent all the same. {warning}"))?;
    }
    say(&format!("Forwarded {reference} as edited."))
}

fn summary(state: &InterceptState, held: usize) -> impl Iterator<Item = String> {
    let off = state.breakpoints.is_empty().then(|| "Intercept is off.".into());
    let servers: Vec<_> = state.guarded.iter().map(ToString::to_string).collect();
    let guarded =
        (!servers.is_empty()).then(|| format!("Retries to {} are guarded.", servers.join(", ")));
    let empty = (held == 0).then(|| "Nothing is held.".into());
    state
        .breakpoints
        .iter()
        .map(describe)
        .chain(off)
        .chain(guarded)
        .chain(state.warning.clone())
        .chain(empty)
}

fn describe(breakpoint: &Breakpoint) -> String {
    let what = match (breakpoint.stage, &breakpoint.filter) {
        (None | Some(BreakOn::Request), _) if breakpoint.action.is_some() => "calls",
        (Some(BreakOn::Request), _) => "requests and notifications",
        (Some(BreakOn::Reply), _) => "replies",
        (_, Some(_)) => "messages",
        (_, None) => "all messages",
    };
    let limits = [
        ("that match", &breakpoint.filter),
        ("of server", &breakpoint.server),
        ("in client", &breakpoint.client),
        ("in session", &breakpoint.session),
    ];
    let limits =
        limits.into_iter().filter_map(|(label, limit)| Some([" ", label, " ", limit.as_ref()?]));
    let end = if breakpoint.app.is_some() { ", while the app is open" } else { "" };
    let (verb, how) = match &breakpoint.action {
        None => ("Holding", String::new()),
        Some(BreakAction::Delay { ms }) => {
            ("Delaying", format!(" by {}", units::duration(Micros::from(*ms) * MILLISECOND)))
        }
        Some(BreakAction::Answer { .. }) => ("Answering", " with a given result".into()),
        Some(BreakAction::Fail { message }) => ("Failing", format!(" with \"{message}\"")),
    };
    format!("{verb} {what}{}{how}{end}.", limits.flatten().collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_names_all_that_is_switched_on() {
        let lines = |state| summary(&state, 0).collect::<Vec<_>>().join(" ");
        let idle = InterceptState { breakpoints: vec![], guarded: vec![], warning: None };
        assert_eq!(lines(idle), "Intercept is off. Nothing is held.");

        let (filter, app) = (Some("tool:a".into()), Some("app-1".into()));
        let breakpoint =
            Breakpoint { filter, app, stage: Some(BreakOn::Reply), ..Breakpoint::default() };
        let guarded = vec![GuardedServer { server: "db".into(), client: Some("Zed".into()) }];
        assert_eq!(
            lines(InterceptState { breakpoints: vec![breakpoint], guarded, warning: None }),
            "Holding replies that match tool:a, while the app is open. \
             Retries to db in Zed are guarded. Nothing is held."
        );
    }
}
