//! Writes the conditions that stand for a call that has been seen.

use midwire_protocol::{Json, one_line};
use serde_json::{Map, Value};

use crate::filter::quote;
use crate::redact::Redactor;

/// Past it, a condition is no longer something that a person can check.
const LONGEST_CONDITION: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("its arguments hold a secret, which would be written to rules.json")]
    Secret,
    #[error("its arguments are too long for a rule")]
    TooLong,
    #[error("its arguments are not an ordinary JSON object")]
    Malformed,
}

/// The term for a tool or, without one, a method.
pub fn term_for(tool: Option<&str>, method: &str) -> String {
    tool.map_or_else(|| term("method", method), |tool| term("tool", tool))
}

/// Calls of that tool or method on that server.
pub fn condition_for(server: &str, tool: Option<&str>, method: &str) -> String {
    format!("{} {}", term("server", server), term_for(tool, method))
}

/// Narrows `condition` to requests with just the arguments, or the URI, that these `params` have.
pub fn with_arguments(condition: String, params: Json) -> Result<String, Unfit> {
    let [arguments, uri] = params.fields(["arguments", "uri"]);
    for json in arguments.into_iter().chain(uri) {
        if !Redactor::default().find_in_json(json.text()).is_ok_and(|found| found.is_empty()) {
            return Err(Unfit::Secret);
        }
    }
    let arguments = one_line(arguments.filter(|it| !it.is_null()).map_or("{}", Json::text));
    let uri = uri.and_then(Json::as_str).map(|uri| pattern(&format!("^{}$", escape(&uri))));
    let is_needed = uri.is_none() || arguments != "{}";
    let terms = [Some(condition), uri, is_needed.then(|| format!("args:{arguments}"))];
    let condition = terms.into_iter().flatten().collect::<Vec<_>>().join(" ");
    if condition.len() > LONGEST_CONDITION {
        return Err(Unfit::TooLong);
    }
    // `args:` with anything else is plain text.
    serde_json::from_str::<Map<String, Value>>(&arguments).map_err(|_| Unfit::Malformed)?;
    Ok(condition)
}

/// A `*` in the value is no wildcard here, and a line break stays in sight.
fn term(key: &str, value: &str) -> String {
    if value.contains(|it: char| it == '*' || it.is_control()) {
        format!("{key}:{}", pattern(&format!("^{}$", escape(value))))
    } else {
        format!("{key}:{}", quote(value))
    }
}

pub(super) fn pattern(regex: &str) -> String {
    format!("re:\"{regex}\"")
}

/// For a [`pattern`] that matches `text` as it stands.
pub(super) fn escape(text: &str) -> String {
    regex::escape(text).replace('"', r"\x22").replace('\n', r"\n").replace('\r', r"\r")
}
