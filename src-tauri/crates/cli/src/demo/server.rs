//! What the demo's two MCP servers share: the handshake, the loop and the ways to answer.

use std::{
    io::{self, Write},
    process::ExitCode,
    thread,
    time::Duration,
};

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};

use super::{files, tracker};

pub const PROTOCOL_VERSION: &str = "2025-11-25";

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Server {
    ProjectFiles,
    IssueTracker,
}

impl Server {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ProjectFiles => "project-files",
            Self::IssueTracker => "issue-tracker",
        }
    }
}

pub enum Answer {
    Result(Value),
    Error(i32, String),
    /// Sent once the client has given up, so that it is late on a machine of any speed.
    Late(Value),
    Never,
}

impl Answer {
    pub fn text(text: &str) -> Self {
        Self::Result(json!({"content": [{"type": "text", "text": text}]}))
    }

    pub fn tool_error(text: &str) -> Self {
        Self::Result(json!({"content": [{"type": "text", "text": text}], "isError": true}))
    }

    pub fn unknown_tool(name: &str) -> Self {
        Self::Error(-32602, format!("Unknown tool: {name}"))
    }
}

/// Serves MCP on stdio until the input ends.
pub fn serve(server: Server) -> Result<ExitCode> {
    let mut tracker = tracker::Tracker::default();
    let mut late_reply = None;
    log(&format!("{} is ready on stdio", server.name()))?;
    for line in io::stdin().lines() {
        let message: Value = serde_json::from_str(&line?)?;
        let (method, params) = (message["method"].as_str().unwrap_or_default(), &message["params"]);
        let Some(id) = message.get("id") else {
            if let Some(reply) = late_reply.take_if(|_| method == "notifications/cancelled") {
                work(250);
                send(&reply)?;
            }
            continue;
        };
        let answer = match (method, server) {
            ("initialize", _) => Answer::Result(json!({
                "protocolVersion": PROTOCOL_VERSION,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": server.name(), "version": "1.4.0"},
            })),
            ("ping", _) => Answer::Result(json!({})),
            ("tools/list", Server::ProjectFiles) => Answer::Result(files::tools()),
            ("tools/list", Server::IssueTracker) => Answer::Result(tracker::tools()),
            ("tools/call", Server::ProjectFiles) => files::call(params)?,
            ("tools/call", Server::IssueTracker) => tracker.call(params)?,
            _ => Answer::Error(-32601, "Method not found".to_owned()),
        };
        let reply = |member: &str, value: Value| json!({"jsonrpc": "2.0", "id": id, member: value});
        match answer {
            Answer::Result(result) => send(&reply("result", result))?,
            Answer::Error(code, text) => {
                send(&reply("error", json!({"code": code, "message": text})))?;
            }
            Answer::Late(result) => late_reply = Some(reply("result", result)),
            Answer::Never => {}
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn send(message: &Value) -> io::Result<()> {
    io::stdout().write_all(format!("{message}\n").as_bytes())
}

pub fn log(line: &str) -> io::Result<()> {
    io::stderr().write_all(format!("{line}\n").as_bytes())
}

/// Takes the time that the real work would.
pub fn work(milliseconds: u64) {
    thread::sleep(Duration::from_millis(milliseconds));
}
