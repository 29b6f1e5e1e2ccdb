//! Starting a proxy in a temporary home, and reading what it leaves there.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use midwire_capture::{Home, LogName};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const MIDWIRE: &str = env!("CARGO_BIN_EXE_midwire");
pub const PING: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n";
/// Generous: tests check that something happens, not how soon. Mocks sleep for longer than this.
const PATIENCE: Duration = Duration::from_mins(1);

/// A user with an empty home folder.
pub struct User(pub TempDir);

impl User {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn home(&self) -> Home {
        Home::locate(Some(self.0.path().join(".midwire"))).unwrap()
    }

    /// A command as editors start it: on pipes, with `HOME` and `PATH` only.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.0.path()).env("PATH", env::var_os("PATH").unwrap());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.current_dir(self.0.path()).process_group(0);
        command
    }

    pub fn proxy(&self, server: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = self.command(MIDWIRE);
        command.arg("--").args(server);
        command
    }

    pub fn start(&self, script: &str) -> Session {
        Session::start(&mut self.proxy(["sh", "-c", script]))
    }

    pub fn run(&self, script: &str, input: impl AsRef<[u8]>) -> Output {
        self.start(script).finish(input)
    }

    /// The text of every log, oldest part first.
    pub fn log(&self) -> String {
        let home = self.home();
        let read = |name: &LogName| fs::read_to_string(name.path(&home)).unwrap();
        LogName::list(&home).unwrap().iter().map(read).collect()
    }

    /// The readable records.
    pub fn records(&self) -> Vec<Value> {
        self.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn records_where(&self, field: &str, value: &str) -> Vec<Value> {
        self.records().into_iter().filter(|record| record[field] == value).collect()
    }

    pub fn types(&self) -> Vec<String> {
        self.records().iter().map(|record| record["type"].as_str().unwrap().to_owned()).collect()
    }
}

/// A running proxy, killed if the test ends first.
pub struct Session {
    pub child: Child,
    pub stdout: Option<BufReader<ChildStdout>>,
}

impl Session {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { stdout: child.stdout.take().map(BufReader::new), child }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.stdout.as_mut().unwrap().read_line(&mut line).unwrap();
        line
    }

    /// Reads a line on which the mock printed a process id.
    pub fn reported_pid(&mut self) -> Pid {
        Pid::from_raw(self.line().trim().parse().unwrap()).unwrap()
    }

    /// Sends a line to a mock that echoes, and waits for it to come back.
    pub fn echo(&mut self, line: &str) {
        self.send(line);
        assert_eq!(self.line(), line);
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Waits for the exit, leaving the pipes as they are.
    pub fn status(&mut self) -> ExitStatus {
        wait_until("the proxy exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    /// Sends the rest of the input, closes it, and collects everything.
    pub fn finish(mut self, input: impl AsRef<[u8]>) -> Output {
        let (stdin, input) = (self.child.stdin.take(), input.as_ref().to_vec());
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
        let (stdout, stderr) = (collect(self.stdout.take()), collect(self.child.stderr.take()));
        Output { status: self.status(), stdout: stdout(), stderr: stderr() }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> impl FnOnce() -> Vec<u8> {
    let reader = thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            pipe.read_to_end(&mut bytes).unwrap();
        }
        bytes
    });
    || reader.join().unwrap()
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A field of `/proc/PID/status`.
pub fn status_field(pid: Pid, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{}/status", pid.as_raw_pid())).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    Some(value.trim().to_owned())
}

pub fn is_alive(pid: Pid) -> bool {
    status_field(pid, "State").is_some_and(|state| !state.starts_with(['Z', 'X']))
}

pub fn peak_megabytes(pid: Pid) -> u64 {
    status_field(pid, "VmHWM").unwrap().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
}

pub fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}
