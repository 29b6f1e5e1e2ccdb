//! The demo's `project-files` server: a made-up project with a bug in it.

use std::io;

use serde_json::{Value, json};

use super::server::{Answer, log, send, work};

pub const SESSION_PATH: &str = "src/auth/session.ts";

const SESSION_SOURCE: &str = "\
export interface Session {
  user: string;
  /** Seconds since the epoch, as in the token. */
  expiresAt: number;
}

export function isExpired(session: Session): boolean {
  return session.expiresAt < Date.now();
}
";

pub fn tools() -> Value {
    let path = json!({"type": "string", "description": "Relative to the project's root"});
    json!({"tools": [
        {
            "name": "search_files",
            "description": "Finds the lines that match a regular expression.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "pattern": {"type": "string"},
                    "glob": {"type": "string", "description": "Search only these files"},
                },
                "required": ["pattern"],
            },
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        },
        {
            "name": "read_file",
            "description": "Returns the text of one file.",
            "inputSchema": {"type": "object", "properties": {"path": path}, "required": ["path"]},
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        },
        {
            "name": "edit_file",
            "description": "Replaces one piece of text in a file.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "path": path,
                    "oldText": {"type": "string", "description": "Must occur exactly once"},
                    "newText": {"type": "string"},
                },
                "required": ["path", "oldText", "newText"],
            },
            "annotations": {"destructiveHint": true, "openWorldHint": false},
        },
        {
            "name": "delete_file",
            "description": "Deletes a file for good.",
            "inputSchema": {"type": "object", "properties": {"path": path}, "required": ["path"]},
            "annotations": {"destructiveHint": true, "idempotentHint": true, "openWorldHint": false},
        },
        {
            "name": "run_tests",
            "description": "Runs one of the project's test suites and reports progress.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "suite": {"type": "string", "enum": ["unit", "e2e"]},
                    "seed": {"type": "integer", "description": "Decides the order of the tests"},
                },
                "required": ["suite"],
            },
            "annotations": {"destructiveHint": false, "idempotentHint": true},
        },
    ]})
}

pub fn call(params: &Value) -> io::Result<Answer> {
    let path = params["arguments"]["path"].as_str().unwrap_or_default();
    work(6);
    Ok(match params["name"].as_str().unwrap_or_default() {
        "search_files" => {
            work(40);
            Answer::text(
                "src/auth/session.ts:4:  expiresAt: number;\n\
                 src/auth/session.ts:8:  return session.expiresAt < Date.now();",
            )
        }
        "read_file" | "edit_file" | "delete_file" if path != SESSION_PATH => {
            Answer::tool_error(&format!("ENOENT: no such file or directory, open '{path}'"))
        }
        "read_file" => Answer::text(SESSION_SOURCE),
        "edit_file" => Answer::text(&format!("Replaced 1 occurrence in {path}")),
        "delete_file" => Answer::text(&format!("Deleted {path}")),
        "run_tests" => run_tests(params)?,
        other => Answer::unknown_tool(other),
    })
}

fn run_tests(params: &Value) -> io::Result<Answer> {
    let report = |done: usize, file: &str| {
        work(130);
        let Some(token) = params["_meta"].get("progressToken") else { return Ok(()) };
        send(&json!({
            "jsonrpc": "2.0",
            "method": "notifications/progress",
            "params": {"progressToken": token, "progress": done, "total": 3, "message": file},
        }))
    };
    if params["arguments"]["suite"] == "e2e" {
        report(1, "sign-in.spec.ts")?;
        log("warn: sign-out.spec.ts is still waiting for the page to load")?;
        return Ok(Answer::Never);
    }
    for (done, file) in (1..).zip(["token.test.ts", "session.test.ts", "routes.test.ts"]) {
        report(done, file)?;
    }
    Ok(Answer::text("3 files, 42 tests passed"))
}
