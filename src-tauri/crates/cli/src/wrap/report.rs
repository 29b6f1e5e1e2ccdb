//! What `wrap`, `unwrap` and `status` print.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::styling::{AnsiColor, Style};
use midwire_editors::{
    ConfigError, ConfigFile, ConfigNotice, ConfigNoticeKind, ConfigServer, FilePlan, FileResult,
    Logging, WrapAction, WrapPlan, WrapState,
};
use midwire_home::command;
use midwire_policy::diff::{DiffHunk, DiffLineKind};
use midwire_setup::configs::sign_in_check::LeftOutServer;
use midwire_traffic::text::units;
use serde::Serialize;

use crate::output::json_text;
use crate::terminal::{shell_word, visible};

/// One long name should not push every other row off the screen.
const MAX_NAME_WIDTH: usize = 32;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const RED: Style = AnsiColor::Red.on_default();

#[derive(Serialize)]
struct StatusLine<'a> {
    client: &'a str,
    file: Cow<'a, str>,
    /// None when the file's servers could not be read.
    server: Option<&'a str>,
    /// Of a server that is for one folder of many in its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    state: WrapState,
    reason: Option<&'a str>,
    /// Of a wrapped server that logs privately.
    #[serde(flatten)]
    logging: Option<Logging>,
}

pub struct Report {
    out: anstream::Stdout,
}

impl Report {
    pub fn new() -> Self {
        Self { out: anstream::stdout() }
    }

    pub fn json(&mut self, files: &[ConfigFile]) -> io::Result<()> {
        for file in files {
            let servers = file.servers.iter().map(|server| {
                (Some(server), server.state, server.reason.as_deref(), server.logging)
            });
            let unread = file.error.as_ref().filter(|_| file.servers.is_empty());
            let unread =
                unread.map(|error| (None, WrapState::Skipped, Some(&*error.message), None));
            for (server, state, reason, logging) in servers.chain(unread) {
                let (client, file) = (&*file.editor.id, file.path.to_string_lossy());
                let logging = logging.filter(|logging| *logging != Logging::default());
                let project = server.and_then(|server| server.project.as_deref());
                let server = server.map(ConfigServer::key);
                let line = StatusLine { client, file, server, project, state, reason, logging };
                self.write(&json_text(&line)?)?;
            }
        }
        Ok(())
    }

    pub fn status(&mut self, files: &[ConfigFile]) -> io::Result<()> {
        self.files(files, true)
    }

    /// Without the notices, which the plan gives for the files that change.
    pub fn findings(&mut self, files: &[ConfigFile]) -> io::Result<()> {
        self.files(files, false)
    }

    pub fn plan(&mut self, plan: &WrapPlan) -> io::Result<()> {
        for file in &plan.files {
            self.file_plan(file)?;
        }
        self.line("")?;
        for refused in &plan.refused {
            self.untouched(&refused.path, &refused.error)?;
        }
        if plan.files.is_empty() && plan.refused.is_empty() {
            self.line(&format!("Nothing to {}.", verb(plan.action).to_lowercase()))?;
        }
        Ok(())
    }

    pub fn results(&mut self, action: WrapAction, results: &[FileResult]) -> io::Result<()> {
        let mut restarts = Vec::new();
        for result in results {
            if let Some(error) = &result.error {
                self.untouched(&result.path, error)?;
                continue;
            }
            let (verb, servers) = (verb(action), servers(result.servers.len()));
            self.styled(GREEN, &format!("{verb}ped {servers} in {}", result.path.display()))?;
            if !restarts.contains(&&result.editor.restart) {
                restarts.push(&result.editor.restart);
            }
        }
        if restarts.is_empty() {
            return Ok(());
        }
        self.line("")?;
        restarts.iter().try_for_each(|restart| self.line(restart))?;
        if action == WrapAction::Wrap {
            self.line(&format!(
                "Then watch the traffic in the Midwire app, or with `{} log`.",
                command::name()
            ))?;
        }
        Ok(())
    }

    pub fn left_out(&mut self, servers: &[LeftOutServer]) -> io::Result<()> {
        servers.iter().try_for_each(|LeftOutServer { path, name, reason }| {
            self.styled(RED, &format!("Not wrapped: {name} in {}: {reason}", path.display()))
        })
    }

    pub fn still_wrapped(&mut self, paths: &[PathBuf]) -> io::Result<()> {
        if !paths.is_empty() {
            self.line("")?;
            self.line("Wrapped in other folders (name a file to unwrap it):")?;
        }
        paths.iter().try_for_each(|path| self.line(&format!("  {}", path.display())))
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        self.styled(PLAIN, text)
    }

    pub fn done(&mut self, text: &str) -> io::Result<()> {
        self.styled(GREEN, text)
    }

    fn files(&mut self, files: &[ConfigFile], with_notices: bool) -> io::Result<()> {
        if files.is_empty() {
            return self.line(
                "No editor config was found. Run this in a project's folder, or name a file.",
            );
        }
        for (index, file) in files.iter().enumerate() {
            if index > 0 {
                self.line("")?;
            }
            self.styled(BOLD, &format!("{}  {}", file.editor.label, file.path.display()))?;
            self.servers(file)?;
            match &file.error {
                Some(error) => self.styled(RED, &format!("  {error}"))?,
                None if file.servers.is_empty() => self.styled(DIM, "  No servers.")?,
                None => {}
            }
            if with_notices || file.servers.is_empty() {
                self.notices(&beyond_reasons(file))?;
            }
        }
        Ok(())
    }

    fn servers(&mut self, file: &ConfigFile) -> io::Result<()> {
        let names = file.servers.iter().map(|server| visible(&server.name));
        let width = names.clone().map(|name| name.chars().count()).max().unwrap_or(0);
        let width = width.min(MAX_NAME_WIDTH);
        for (name, server) in names.zip(&file.servers) {
            let (style, state) = match server.state {
                WrapState::Wrapped if server.reason.is_some() => (RED, "broken"),
                WrapState::Wrapped => (GREEN, "wrapped"),
                WrapState::Unwrapped => (PLAIN, "unwrapped"),
                WrapState::Skipped => (YELLOW, "skipped"),
            };
            let detail = server.reason.as_ref().or(server.origin.as_ref()).cloned();
            let detail = detail.unwrap_or_else(|| server.shown_command.join(" "));
            let detail = match server.logging.filter(|logging| *logging != Logging::default()) {
                Some(logging) => format!("[{}] {detail}", logging_words(logging)),
                None => detail,
            };
            let detail = visible(&detail);
            self.write(&format!(
                "  {name:width$}  {style}{state:9}{style:#}  {DIM}{detail}{DIM:#}"
            ))?;
        }
        Ok(())
    }

    pub fn file_plan(&mut self, file: &FilePlan) -> io::Result<()> {
        self.line("")?;
        self.styled(BOLD, &format!("--- {}", file.path.display()))?;
        self.styled(BOLD, &format!("+++ {}", file.path.display()))?;
        file.hunks.iter().try_for_each(|hunk| self.hunk(hunk))?;
        if let Some(backup) = &file.backup {
            self.line(&format!("  Backup: {}", backup.display()))?;
        }
        if let Some(exclude) = &file.git_exclude {
            let (line, file) = (&exclude.line, exclude.file.display());
            self.line(&format!("  Kept out of git: {line} is added to {file}"))?;
        }
        self.notices(&file.notices)
    }

    fn hunk(&mut self, hunk: &DiffHunk) -> io::Result<()> {
        let range = |numbers: Vec<usize>| {
            format!("{},{}", numbers.first().copied().unwrap_or(0), numbers.len())
        };
        let old = range(hunk.lines.iter().filter_map(|line| line.old_number).collect());
        let new = range(hunk.lines.iter().filter_map(|line| line.new_number).collect());
        self.styled(DIM, &format!("@@ -{old} +{new} @@"))?;
        hunk.lines.iter().try_for_each(|line| {
            let (style, sign) = match line.kind {
                DiffLineKind::Context => (PLAIN, ' '),
                DiffLineKind::Removed => (RED, '-'),
                DiffLineKind::Added => (GREEN, '+'),
            };
            self.styled(style, &format!("{sign}{}", line.text.replace('\t', "    ")))
        })
    }

    fn notices(&mut self, notices: &[ConfigNotice]) -> io::Result<()> {
        notices
            .iter()
            .try_for_each(|notice| self.styled(YELLOW, &format!("  Warning: {}", notice.message)))
    }

    pub fn untouched(&mut self, path: &Path, error: &ConfigError) -> io::Result<()> {
        self.styled(RED, &format!("Not changed: {}: {error}", path.display()))?;
        let Some(paste) = &error.paste else { return Ok(()) };
        self.line("To do it by hand, write:")?;
        paste.lines().try_for_each(|line| self.line(line))
    }

    /// Paths, names and lines of a config are not ours, and must not steer the terminal.
    fn styled(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.write(&format!("{style}{}{style:#}", visible(text)))
    }

    /// A closed pipe is no reason to stop: `wrap --yes | head -1` must still wrap.
    fn write(&mut self, line: &str) -> io::Result<()> {
        match writeln!(self.out, "{line}") {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }
}

/// The risks of a file in which nothing starts Midwire are given as its servers' reasons.
fn beyond_reasons(file: &ConfigFile) -> Vec<ConfigNotice> {
    let starts_midwire = file.gateway.is_some()
        || file.servers.iter().any(|server| server.state == WrapState::Wrapped);
    let notices = file.notices.iter().cloned();
    notices.filter(|notice| starts_midwire || notice.kind != ConfigNoticeKind::Risk).collect()
}

pub fn logging_words(logging: Logging) -> String {
    let parameters = if logging.redact_parameters { "redacted" } else { "kept" };
    format!("record: {}, parameters {parameters}", logging.record.word())
}

pub fn question(plan: &WrapPlan) -> String {
    let count = plan.files.iter().map(|file| file.servers.len()).sum();
    format!("{} {}?", verb(plan.action), servers(count))
}

fn verb(action: WrapAction) -> &'static str {
    match action {
        WrapAction::Wrap => "Wrap",
        WrapAction::Unwrap => "Unwrap",
    }
}

pub fn servers(count: usize) -> String {
    units::count(count, "server")
}

pub fn unregister_command(client: &str, config: &Path) -> String {
    let config = config.to_string_lossy();
    format!("{} gateway unregister {} {}", command::name(), shell_word(client), shell_word(&config))
}
