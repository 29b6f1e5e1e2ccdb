//! One call of a check, and what of a request and its reply goes into it.

use std::time::Duration;

use midwire_policy::redact::{CallStream, REDACTED, REDACTED_PARAMETER, Redactor, apply};
use midwire_protocol::{Json, mcp};

use super::links::Links;
use super::path_roots::PathRoots;
use super::text;
use super::value::{DEEPEST, Value};

pub const METHODS: [&str; 4] =
    [mcp::TOOLS_CALL, "resources/read", "prompts/get", "completion/complete"];

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub method: String,
    pub params: Value,
    /// An object with the pattern of a `result` or an `error`. Empty when the file has neither.
    pub expected: Value,
    pub timeout: Option<Duration>,
}

impl Call {
    /// The tool, prompt or resource.
    pub fn subject(&self) -> &str {
        let subject = self.params.get("name").or(self.params.get("uri"));
        subject.and_then(Value::text).unwrap_or(&self.method)
    }

    /// The parameters to send on this machine, or why there are none.
    pub fn filled(&self, roots: &PathRoots, links: &Links) -> Result<Value, String> {
        let params = self.params.map_texts(&|pattern| links.fill(pattern));
        let written = params.to_string();
        match text::unfillable(&written) {
            Some(REDACTED) => Err(format!(
                "has {REDACTED} in its arguments. It fails until you put a test value there."
            )),
            Some(name) => {
                Err(format!("has {name} in its arguments, and no earlier result gave it a value."))
            }
            None if written.contains(REDACTED_PARAMETER) => Err(format!(
                "has {REDACTED_PARAMETER} in its arguments. It fails until you put a test value there."
            )),
            None => Ok(params.map_texts(&|pattern| text::fill(pattern, roots))),
        }
    }
}

/// A request's parameters and its reply, without what only belongs to one connection.
pub struct Exchange {
    pub params: Value,
    /// An object with a `result` or an `error`.
    pub outcome: Value,
}

impl Exchange {
    pub fn new(params: &Value, reply: &str) -> Result<Self, String> {
        let reply = parse(reply)?;
        let outcome = match (reply.get("result"), reply.get("error")) {
            (Some(result), _) => {
                let is_noise = |key: &str, value: &Value| match key {
                    "_meta" | "resultType" | "ttlMs" | "cacheScope" => true,
                    "isError" => *value == Value::Literal("false".into()),
                    _ => false,
                };
                Value::object([("result", result.without(is_noise))])
            }
            (None, Some(error)) => Value::object([("error", error.clone())]),
            (None, None) => return Err("got a reply with neither a result nor an error.".into()),
        };
        Ok(Self { params: params.without(|key, _| matches!(key, "_meta" | "task")), outcome })
    }

    /// Both are searched as one call, since a request can show that its reply is a secret.
    pub fn redacted(&self, method: &str, redactor: &Redactor) -> Result<Self, String> {
        let id = || ("id".to_owned(), Value::Literal("1".into()));
        let call = Value::object([
            ("method", Value::Text(method.into())),
            ("params", self.params.clone()),
        ]);
        let mut stream = CallStream::default();
        let [request, reply] = [&call, &self.outcome].map(|body| {
            let message = Value::Object([&[id()], body.members()].concat()).to_string();
            let mut found = redactor.find_at_any_depth(&message);
            found.extend(stream.find(Json::new(&message)));
            apply(&message, &found).into_owned()
        });
        let request = parse(&request)?;
        Self::new(request.get("params").ok_or("cannot be redacted.")?, &reply)
    }

    pub fn is_failure(&self) -> bool {
        self.outcome.get("result").is_none_or(|result| result.get("isError").is_some())
    }
}

pub fn parse(json: &str) -> Result<Value, String> {
    Value::parse(json).ok_or_else(|| format!("has JSON that nests deeper than {DEEPEST} levels."))
}
