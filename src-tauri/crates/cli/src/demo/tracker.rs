//! The demo's `issue-tracker` server: a made-up service that is slow at the worst moment.

use std::io;

use serde_json::{Value, json};

use super::server::{Answer, log, work};

pub fn tools() -> Value {
    let state = json!({"type": "string", "enum": ["open", "closed"]});
    json!({"tools": [
        {
            "name": "search_issues",
            "description": "Searches the titles and bodies of the project's issues.",
            "inputSchema": {
                "type": "object",
                "properties": {"query": {"type": "string"}, "state": state},
                "required": ["query"],
            },
            "annotations": {"readOnlyHint": true},
        },
        {
            "name": "create_issue",
            "description": "Files a new issue.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "title": {"type": "string", "maxLength": 200},
                    "body": {"type": "string", "description": "Markdown"},
                    "labels": {"type": "array", "items": {"type": "string"}},
                },
                "required": ["title"],
            },
            "annotations": {"destructiveHint": false, "idempotentHint": false},
        },
        {
            "name": "update_issue",
            "description": "Closes or reopens an issue.",
            "inputSchema": {
                "type": "object",
                "properties": {"number": {"type": "integer", "minimum": 1}, "state": state},
                "required": ["number", "state"],
            },
            "annotations": {"destructiveHint": false, "idempotentHint": true},
        },
    ]})
}

#[derive(Default)]
pub struct Tracker {
    issues_filed: u32,
}

impl Tracker {
    pub fn call(&mut self, params: &Value) -> io::Result<Answer> {
        let arguments = &params["arguments"];
        Ok(match params["name"].as_str().unwrap_or_default() {
            "search_issues" => {
                work(140);
                Answer::Result(structured(&json!({"total": 2, "issues": [
                    {"number": 412, "title": "Signed out right after login", "labels": ["bug"]},
                    {"number": 398, "title": "Login form: show the password", "labels": ["design"]},
                ]})))
            }
            "create_issue" => {
                self.issues_filed += 1;
                let number = 430 + self.issues_filed;
                let issue = json!({"number": number, "title": arguments["title"], "state": "open"});
                if self.issues_filed == 1 {
                    log("warn: the tracker's API is slow to answer POST /issues")?;
                    return Ok(Answer::Late(structured(&issue)));
                }
                work(180);
                Answer::Result(structured(&issue))
            }
            "update_issue" => {
                work(110);
                Answer::Result(structured(arguments))
            }
            other => Answer::unknown_tool(other),
        })
    }
}

/// Structured content, with the copy as text that older clients read.
fn structured(content: &Value) -> Value {
    json!({"content": [{"type": "text", "text": content.to_string()}], "structuredContent": content})
}
