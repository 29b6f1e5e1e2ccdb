//! `midwire wrap`, `unwrap` and `status`.

pub mod report;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Args;
use midwire_editors::{
    ConfigErrorKind, ConfigFile, ConfigServer, ProxyPath, Roots, ServerChoice, WrapAction,
    WrapState, Wrapping, stable_copy,
};
use midwire_home::{Home, command};
use midwire_setup::configs;
use midwire_setup::configs::sign_in_check::{self, Applied};

use self::report::Report;
use crate::terminal::confirm;

#[derive(Debug, Args)]
pub struct WrapArgs {
    #[command(flatten)]
    change: ChangeArgs,
    /// Point entries at this program where it is, not at its stable copy
    #[arg(long)]
    local: bool,
    /// Wrap HTTP servers too, if Midwire can reach them and could sign in. A sign-in made in the
    /// editor has to be made again
    #[arg(long)]
    http: bool,
}

#[derive(Debug, Args)]
pub struct UnwrapArgs {
    #[command(flatten)]
    change: ChangeArgs,
}

#[derive(Debug, Args)]
struct ChangeArgs {
    /// Config files [default: the global ones and those of this folder]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change only the servers with these names
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

#[derive(Debug, Args)]
pub struct StatusArgs {
    /// Config files [default: the global ones, those of this folder, and all that are wrapped]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub fn wrap(WrapArgs { change: args, local, http }: WrapArgs, home: &Home) -> Result<ExitCode> {
    if local && env::current_exe()?.iter().any(|folder| folder == "_npx") {
        bail!("this program is in npx's cache, which npm may empty. Leave out --local");
    }
    let wrapping = open(home, if local { ProxyPath::Local } else { ProxyPath::Stable })?;
    change(WrapAction::Wrap, &args, http, home, &wrapping)
}

pub fn unwrap(UnwrapArgs { change: args }: UnwrapArgs, home: &Home) -> Result<ExitCode> {
    change(WrapAction::Unwrap, &args, false, home, &open(home, ProxyPath::Stable)?)
}

pub fn status(StatusArgs { files: named, json }: StatusArgs, home: &Home) -> Result<ExitCode> {
    let wrapping = open(home, ProxyPath::Stable)?;
    let mut paths = paths(&named, &wrapping)?;
    if named.is_empty() {
        paths.extend(wrapping.wrapped_files().unwrap_or_default());
    }
    let mut files = wrapping.inspect(&paths);
    skip_http(&mut files);
    skip_risky(&mut files, &[]);
    // A plugin's files do not count, since they are not the user's to fix.
    let failed = files.iter().any(|file| is_unusable(file, !named.is_empty()));
    if named.is_empty() {
        files.extend(wrapping.roots().plugin_configs());
    }
    let mut report = Report::new();
    if json {
        report.json(&files)?;
    } else {
        report.status(&files)?;
    }
    Ok(exit_code(failed))
}

fn change(
    action: WrapAction,
    args: &ChangeArgs,
    http: bool,
    home: &Home,
    wrapping: &Wrapping,
) -> Result<ExitCode> {
    let paths = paths(&args.files, wrapping)?;
    let mut files = wrapping.inspect(&paths);
    if action == WrapAction::Wrap && !args.dry_run && lacks_stable_copy(&files, wrapping) {
        wrapping.make_stable_copy()?;
        files = wrapping.inspect(&paths);
    }
    if !http {
        skip_http(&mut files);
    }
    if args.files.is_empty() {
        skip_risky(&mut files, &args.only);
    }
    let mut report = Report::new();
    // With `--only`, the other files matter only if they were named.
    let wants_all_files = args.only.is_empty() || !args.files.is_empty();
    let mut failed =
        wants_all_files && files.iter().any(|file| is_unusable(file, !args.files.is_empty()));
    report.findings(&files)?;
    if !args.only.is_empty() {
        keep_only(&mut files, &args.only)?;
        let mut servers = files.iter().flat_map(|file| &file.servers);
        failed |= action == WrapAction::Wrap && servers.any(|server| server.reason.is_some());
    }

    let choices: Vec<_> =
        files.iter().filter(|file| !file.servers.is_empty()).map(choice).collect();
    let plan = wrapping.plan(action, &choices)?;
    failed |= !plan.refused.is_empty();
    report.plan(&plan)?;
    if !args.dry_run && plan.refused.iter().any(|file| file.error.paste.is_some()) {
        // What the user is told to write has to start.
        wrapping.make_stable_copy()?;
    }
    if plan.files.is_empty() {
        if action == WrapAction::Wrap && !args.dry_run {
            wrapping.refresh_stable_copy()?;
        }
    } else if args.dry_run {
        report.line("Dry run: nothing was changed.")?;
    } else if args.yes || confirm(&report::question(&plan), true)? {
        let Applied { files: results, left_out } = sign_in_check::apply(home, wrapping, plan)?;
        failed |= !left_out.is_empty() || results.iter().any(|result| result.error.is_some());
        report.left_out(&left_out)?;
        report.results(action, &results)?;
    } else {
        report.line("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }

    if action == WrapAction::Unwrap && args.files.is_empty() && args.only.is_empty() {
        report.still_wrapped(&wrapped_elsewhere(wrapping, &files))?;
    }
    if action == WrapAction::Unwrap && args.only.is_empty() {
        for file in files.iter().filter(|file| file.gateway.is_some()) {
            report.line(&format!(
                "Servers are still behind the gateway. To get them back, run `{}`, then unwrap \
                 again.",
                report::unregister_command(&file.editor.id, &file.path)
            ))?;
        }
    }
    Ok(exit_code(failed))
}

pub fn open(home: &Home, proxy_path: ProxyPath) -> Result<Wrapping> {
    let program = env::current_exe().context("cannot find this program's own file")?;
    let roots = Roots::of_this_user(home.root(), home.is_default())?;
    Ok(Wrapping::new(roots, &program, proxy_path)?.with_projects(configs::added_folders(home)))
}

fn paths(named: &[PathBuf], wrapping: &Wrapping) -> Result<Vec<PathBuf>> {
    if !named.is_empty() {
        return Ok(named.to_vec());
    }
    let folder = env::current_dir().context("cannot find the current folder")?;
    Ok(wrapping.roots().discover(&[folder]))
}

fn skip_http(files: &mut [ConfigFile]) {
    for server in files.iter_mut().flat_map(|file| &mut file.servers) {
        if server.origin.is_some() && server.state == WrapState::Unwrapped {
            server.state = WrapState::Skipped;
            server.reason =
                Some(format!("It is an HTTP server. `{} wrap --http` takes it.", command::name()));
        }
    }
}

/// Leaves out the servers that would break elsewhere, unless they are named.
fn skip_risky(files: &mut [ConfigFile], names: &[String]) {
    for server in files.iter_mut().flat_map(|file| &mut file.servers) {
        let is_wanted = names.iter().any(|name| is_named(server, name.trim()));
        if let Some(risk) = server.risk.as_ref().filter(|_| !is_wanted)
            && server.state == WrapState::Unwrapped
        {
            server.state = WrapState::Skipped;
            server.reason = Some(format!("{risk} To wrap it anyway, name it or its file."));
        }
    }
}

/// As after Midwire's home was deleted.
fn lacks_stable_copy(files: &[ConfigFile], wrapping: &Wrapping) -> bool {
    let copy = stable_copy::path(wrapping);
    let starts_copy =
        |server: &ConfigServer| server.proxy.as_ref().is_some_and(|proxy| copy == Path::new(proxy));
    let needs_copy =
        |file: &ConfigFile| file.gateway.is_some() || file.servers.iter().any(starts_copy);
    !copy.exists() && files.iter().any(needs_copy)
}

fn keep_only(files: &mut [ConfigFile], names: &[String]) -> Result<()> {
    let mut names: Vec<&str> = names.iter().map(|name| name.trim()).collect();
    for file in &mut *files {
        file.servers.retain(|server| names.iter().any(|name| is_named(server, name)));
    }
    let kept = || files.iter().flat_map(|file| &file.servers);
    names.retain(|&name| !kept().any(|server| is_named(server, name)));
    if !names.is_empty() {
        bail!("no server is named \"{}\", so nothing was changed", names.join("\" or \""));
    }
    Ok(())
}

fn is_named(server: &ConfigServer, name: &str) -> bool {
    server.key().trim() == name || server.name == name
}

fn choice(file: &ConfigFile) -> ServerChoice {
    let servers = file.servers.iter().filter(|server| server.state != WrapState::Skipped);
    let servers = servers.map(|server| server.name.clone()).collect();
    ServerChoice { path: file.path.clone(), servers }
}

/// The files in other folders that have a wrapped server.
fn wrapped_elsewhere(wrapping: &Wrapping, handled: &[ConfigFile]) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = handled.iter().map(|file| file.path.clone()).collect();
    paths.extend(wrapping.wrapped_files().unwrap_or_default());
    (wrapping.inspect(&paths).into_iter().skip(handled.len()))
        .filter(|file| file.servers.iter().any(|server| server.state == WrapState::Wrapped))
        .map(|file| file.path)
        .collect()
}

/// Whether the file's servers could not be read. Editors leave empty configs behind, so one that
/// was merely found is no failure.
fn is_unusable(file: &ConfigFile, was_named: bool) -> bool {
    file.error.as_ref().is_some_and(|error| match error.kind {
        ConfigErrorKind::Empty => was_named,
        ConfigErrorKind::ReadOnly => false,
        _ => file.servers.is_empty(),
    })
}

pub fn exit_code(failed: bool) -> ExitCode {
    if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
