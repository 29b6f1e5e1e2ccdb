//! `midwire call`: starts a server with no editor, runs one tool and prints its result.

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, anyhow};
use midwire_home::Home;
use midwire_policy::changes::ListKind;
use midwire_policy::spelling::is_misspelling;
use midwire_protocol::{Json, mcp, one_line, pretty};
use midwire_setup::configs::Setup;
use midwire_setup::connect::Destination;
use midwire_setup::launch::{
    Client, Listener, Progress, UNANSWERED, WaitLimit, error_text, named_params, typed_object,
};
use serde_json::value::RawValue;
use signal_hook::consts::SIGINT;

use crate::output::{complain, json_line, wrong_usage};
use crate::terminal::visible;

const MOST_NAMES: usize = 20;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("server").required(true))]
pub struct CallArgs {
    /// The tool to run
    tool: String,

    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// A server from an editor's config or a gateway file
    #[arg(long, value_name = "SERVER", group = "server")]
    name: Option<String>,

    /// The editor whose entry is meant, or `gateway`, if several have that name
    #[arg(long, conflicts_with_all = ["url", "command"])]
    client: Option<String>,

    /// A remote server
    #[arg(long, group = "server")]
    url: Option<String>,

    /// The server to start, with its arguments
    #[arg(last = true, value_name = "COMMAND", group = "server")]
    command: Vec<String>,
}

pub fn run(args: &CallArgs, home: &Home) -> Result<ExitCode> {
    let arguments = typed_object(&args.args)
        .unwrap_or_else(|failure| wrong_usage(&format!("--args: {failure}")));
    call(args, &arguments, home).or_else(|error| {
        // A server's last words come in lines, which `main` would run together.
        format!("{error:#}").lines().try_for_each(complain)?;
        Ok(ExitCode::FAILURE)
    })
}

fn call(args: &CallArgs, arguments: &str, home: &Home) -> Result<ExitCode> {
    let sidecar = env::current_exe()?;
    let destination = match (&args.name, &args.url) {
        (Some(name), _) => {
            Destination::named(&Setup::new(home.clone(), &sidecar)?, name, args.client.as_deref())?
        }
        (_, Some(url)) => Destination::url(url).unwrap_or_else(|error| wrong_usage(&error.message)),
        _ => Destination::command(args.command.clone(), env::current_dir()?)?,
    };
    for name in destination.unresolved() {
        complain(&format!("{name} is left out, because only the editor can fill it in"))?;
    }

    // The first Ctrl+C cancels, and a second ends the process at once.
    let cancelled = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&cancelled))?;
    signal_hook::flag::register(SIGINT, Arc::clone(&cancelled))?;
    let client = destination.connect(home, &sidecar, Arc::new(Terminal), &cancelled)?;

    // As an editor does, since rules may ask what the list says of a tool. An unlisted one is
    // still tried, so that a hidden tool gets its refusal.
    let limit = WaitLimit { timeout: None, cancelled: &cancelled };
    let hint = unlisted_hint(&client, &args.tool, limit);
    let params = named_params(&args.tool, arguments);
    let reply = client.call(mcp::TOOLS_CALL, &params, limit, |_| {})?;

    let [result, error] = Json::new(&reply).fields(["result", "error"]);
    let is_failed = result.is_none_or(|result| result.get("isError").is_some_and(Json::is_true));
    if let Some(result) = result {
        let printed = print(result, args.json);
        // A reader that has seen enough changes nothing about the call.
        if !printed.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            printed?;
        }
    }
    if !is_failed {
        return Ok(ExitCode::SUCCESS);
    }
    let cause = match error {
        Some(error) => format!("{} failed: {}", args.tool, error_text(error)),
        None if result.is_some() => format!("{} returned a tool error.", args.tool),
        None => format!("{} answered with neither a result nor an error.", client.name),
    };
    Err(anyhow!("{cause}\n{}", hint.unwrap_or_default()))
}

/// What to say if the call fails and the server does not list `tool`.
fn unlisted_hint(client: &Client, tool: &str, limit: WaitLimit) -> Option<String> {
    let tools = client.list_with(ListKind::Tools, limit).ok()?;
    let names: Vec<_> =
        tools.iter().filter_map(|listed| Json::new(listed).get("name")?.as_str()).collect();
    if names.iter().any(|name| name == tool) {
        return None;
    }
    let advice = match names.iter().find(|name| is_misspelling(tool, name)) {
        Some(nearest) => format!("Did you mean {nearest}?"),
        None if names.is_empty() => "It lists no tools.".into(),
        None if names.len() > MOST_NAMES => {
            format!(
                "It has {} and {} more.",
                names[..MOST_NAMES].join(", "),
                names.len() - MOST_NAMES
            )
        }
        None => format!("It has {}.", names.join(", ")),
    };
    Some(format!("{} does not list {tool}. {advice}", client.name))
}

fn print(result: Json, as_json: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if as_json {
        return json_line(&mut out, &RawValue::from_string(one_line(result.text()))?);
    }
    let [content, structured] = result.fields(["content", "structuredContent"]);
    let mut parts: Vec<_> = content.into_iter().flat_map(Json::items).map(readable).collect();
    if parts.is_empty() {
        let rest = structured.unwrap_or(result).text();
        parts.push(pretty(rest).unwrap_or_else(|| rest.into()));
    }
    for line in parts.iter().flat_map(|part| part.lines()) {
        writeln!(out, "{}", line.split('\t').map(visible).collect::<Vec<_>>().join("\t"))?;
    }
    Ok(())
}

/// A part's text, or a note of what it is.
fn readable(part: Json) -> String {
    let inner = part.get("resource").unwrap_or(part);
    let [text, uri, mime] =
        inner.fields(["text", "uri", "mimeType"]).map(|field| field.and_then(Json::as_str));
    if let Some(text) = text {
        return text.into();
    }
    let kind = part.get("type").and_then(Json::as_str).unwrap_or("content".into());
    format!("[{kind} {}: see --json]", uri.or(mime).unwrap_or_default())
}

/// Writes to stderr, which leaves stdout to the result.
struct Terminal;

impl Listener for Terminal {
    fn progress(&self, Progress { progress, total, message }: Progress) {
        let total = total.map(|total| format!("/{total}")).unwrap_or_default();
        let line = format!("progress {progress}{total} {}", message.unwrap_or_default());
        let _ = writeln!(io::stderr(), "{}", visible(line.trim_end()));
    }

    fn elicit(&self, _: &str, params: Json) -> String {
        let question = params.get("message").and_then(Json::as_str).unwrap_or_default();
        let _ = complain(&format!(
            "the server asked \"{question}\", which was cancelled. To answer, call it from the app"
        ));
        UNANSWERED.into()
    }
}
