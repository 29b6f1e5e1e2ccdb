//! `midwire -- COMMAND...`: the sidecar that editors start.

use std::ffi::OsString;
use std::process::ExitCode;

use midwire_capture::{Home, Limits};
use midwire_proxy::{Relay, relay};

#[derive(Debug, clap::Args)]
pub struct ProxyArgs {
    /// The editor that starts this server, as it should appear in the traffic
    #[arg(long, allow_hyphen_values = true)]
    pub client: Option<String>,

    /// The server's name [default: derived from the command]
    #[arg(long, allow_hyphen_values = true)]
    pub name: Option<String>,

    /// Hold every message, the handshake too, until it is released
    #[arg(long)]
    pub intercept: bool,

    /// The server to start, with its arguments
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

pub fn run(args: ProxyArgs, home: Option<Home>) -> ExitCode {
    let ProxyArgs { client, name, intercept, command } = args;
    let mut command = command.into_iter();
    let Some(program) = command.next() else {
        let message = "name the server after `--`, as in `midwire -- npx -y some-server`\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, message).exit();
    };
    relay(&Relay {
        program,
        args: command.collect(),
        client,
        name,
        home,
        limits: Limits::default(),
        intercept,
    })
}
