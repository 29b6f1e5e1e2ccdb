//! A command on pipes in an empty home, as an editor starts it.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// It lists as many tools as its argument says, or one.
pub const SERVER: [&str; 3] = ["node", "--eval", include_str!("server.cjs")];
const NAME: &str = "s";
const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const LIST: &str = r#"{"jsonrpc":"2.0","id":"b","method":"tools/list"}"#;

/// A program that works in `home`, with an environment that leads only there.
pub fn command_in(home: &Path, program: &OsStr) -> Command {
    let mut command = Command::new(program);
    command.current_dir(home).env_clear().env("HOME", home);
    command.env("PATH", env::var_os("PATH").unwrap_or_default());
    command
}

/// A home in which the server behind [`named_proxy`] has these flags of `midwire options`.
pub fn home_with_options(midwire: &Path, flags: &[&str]) -> Result<TempDir> {
    let home = tempfile::tempdir()?;
    let mut command = command_in(home.path(), midwire.as_os_str());
    let status = command.args(["options", NAME]).args(flags).stdout(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(home)
}

pub fn named_proxy(midwire: &Path) -> [&OsStr; 4] {
    [midwire.as_os_str(), "--name".as_ref(), NAME.as_ref(), "--".as_ref()]
}

pub struct Session {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    line: Vec<u8>,
    home: TempDir,
    pub started: Instant,
}

impl Session {
    /// Starts `server` behind `prefix`, which may be empty.
    pub fn start(prefix: &[&OsStr], server: &[&str]) -> Result<Self> {
        Self::start_in(tempfile::tempdir()?, prefix, server)
    }

    pub fn start_in(home: TempDir, prefix: &[&OsStr], server: &[&str]) -> Result<Self> {
        let mut words = prefix.iter().copied().chain(server.iter().map(OsStr::new));
        let mut command = command_in(home.path(), words.next().context("no command")?);
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped());

        let started = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let input = child.stdin.take().context("no stdin")?;
        let output = BufReader::new(child.stdout.take().context("no stdout")?);
        Ok(Self { child, input, output, line: Vec::new(), home, started })
    }

    /// Begins as an editor does, with the handshake and the tool list.
    pub fn initialize(mut self) -> Result<Self> {
        self.round_trip(&format!("{INITIALIZE}\n"), 1)?;
        self.round_trip(&format!("{INITIALIZED}\n{LIST}\n"), 1)?;
        Ok(self)
    }

    pub fn send(&mut self, lines: &str) -> Result<()> {
        Ok(self.input.write_all(lines.as_bytes())?)
    }

    pub fn receive(&mut self) -> Result<&[u8]> {
        self.line.clear();
        self.output.read_until(b'\n', &mut self.line)?;
        Ok(&self.line)
    }

    /// The seconds until a reply of more than `length` bytes has arrived.
    pub fn round_trip(&mut self, request: &str, length: usize) -> Result<f64> {
        let sent = Instant::now();
        self.send(request)?;
        let received = self.receive()?.len();
        let took = sent.elapsed();
        ensure!(received > length, "the reply has only {received} bytes");
        Ok(took.as_secs_f64())
    }

    /// The anonymous memory of the command and its descendants, apart from `server`.
    pub fn megabytes_without(&self, server: &str) -> Result<f64> {
        let (mut kilobytes, mut processes) = (0.0, vec![self.child.id().to_string()]);
        while let Some(pid) = processes.pop() {
            let process = Path::new("/proc").join(pid);
            if fs::read_to_string(process.join("cmdline"))?.split('\0').next() == Some(server) {
                continue;
            }
            let memory = fs::read_to_string(process.join("smaps_rollup"))?;
            let mut words = memory.split_whitespace().skip_while(|word| *word != "Anonymous:");
            kilobytes += words.nth(1).context("no anonymous memory")?.parse::<f64>()?;
            for task in fs::read_dir(process.join("task"))? {
                let children = fs::read_to_string(task?.path().join("children"))?;
                processes.extend(children.split_whitespace().map(String::from));
            }
        }
        Ok(kilobytes / 1024.0)
    }

    /// Sends `rest`, closes the input, and waits for the exit.
    pub fn finish(self, rest: &str) -> Result<Finished> {
        let Self { mut child, mut input, mut output, home, .. } = self;
        let began = Instant::now();
        let received = thread::scope(|scope| {
            scope.spawn(move || input.write_all(rest.as_bytes()));
            output.read_to_end(&mut Vec::new())
        })?;
        let status = child.wait()?;
        ensure!(status.success(), "the command failed ({status})");
        Ok(Finished { seconds: began.elapsed().as_secs_f64(), received, home })
    }
}

pub struct Finished {
    pub seconds: f64,
    pub received: usize,
    pub home: TempDir,
}

impl Finished {
    /// How many messages Midwire's logs hold.
    pub fn recorded(&self) -> Result<usize> {
        let mut messages = 0;
        for log in fs::read_dir(self.home.path().join(".midwire/sessions"))? {
            let text = fs::read_to_string(log?.path())?;
            messages += text.lines().filter(|line| line.starts_with(r#"{"type":"msg""#)).count();
        }
        Ok(messages)
    }
}
