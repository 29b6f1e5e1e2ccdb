//! `midwire gateway`: one MCP server that stands for many.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use midwire_capture::{Home, Limits};
use midwire_proxy::gateway::{self, Config, Gateway};

#[derive(clap::Args)]
pub struct GatewayArgs {
    /// The list of upstream servers [default: gateway.json in Midwire's home]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The editor that starts the gateway, as it should appear in the traffic
    #[arg(long, allow_hyphen_values = true)]
    client: Option<String>,
}

pub fn run(args: GatewayArgs, home: &Home) -> Result<ExitCode> {
    let path = std::path::absolute(args.config.unwrap_or_else(|| Config::default_path(home)))?;
    let config = Config::load(&path)?;
    gateway::serve(Gateway {
        config,
        path,
        client: args.client,
        home: home.clone(),
        limits: Limits::default(),
    })?;
    Ok(ExitCode::SUCCESS)
}
