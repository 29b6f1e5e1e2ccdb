//! `midwire -- COMMAND...`: the sidecar that editors start.

use std::ffi::OsString;
use std::process::ExitCode;

use midwire_capture::{Depth, Home, Limits, Privacy};
use midwire_proxy::{Relay, relay};

#[derive(Debug, Default, PartialEq, clap::Args)]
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

    /// What the log keeps: `calls` leaves out results and stderr
    #[arg(long, value_parser = ["full", "calls"])]
    pub record: Option<String>,

    /// Store `[REDACTED]` for every argument value
    #[arg(long)]
    pub redact_parameters: bool,

    /// The server to start, with its arguments
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

pub fn run(args: ProxyArgs, home: Option<Home>) -> ExitCode {
    let ProxyArgs { client, name, intercept, record, redact_parameters, command } = args;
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
        privacy: Privacy {
            record: if record.as_deref() == Some("calls") { Depth::Calls } else { Depth::Full },
            redact_parameters,
        },
    })
}
