//! The messages that Midwire makes itself. Each is one line, without its newline.

use std::borrow::Cow;

use serde_json::json;

use crate::{Id, Json, Message, mcp};

pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
/// The other codes that a proxy could use are reserved.
const INTERNAL_ERROR: i32 = -32603;

pub fn result(id: &Id, result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, id.to_json())
}

pub const PARSE_ERROR: &str =
    r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}"#;

pub fn request(id: &Id, method: &str, params: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{},"method":{},"params":{params}}}"#,
        id.to_json(),
        json!(method)
    )
}

pub fn error(id: &Id, message: &str) -> String {
    coded_error(id, INTERNAL_ERROR, message)
}

pub fn coded_error(id: &Id, code: i32, message: &str) -> String {
    let error = json!({"code": code, "message": message});
    format!(r#"{{"jsonrpc":"2.0","id":{},"error":{error}}}"#, id.to_json())
}

pub fn tool_error(id: &Id, text: &str, is_modern: bool) -> String {
    let mut failure = json!({"content": [{"type": "text", "text": text}], "isError": true});
    if is_modern {
        failure["resultType"] = "complete".into();
    }
    result(id, &failure.to_string())
}

/// Turns a request down in the way that its sender's model gets to read: as a tool error where it
/// can be one. `None` for a message that takes no reply.
pub fn refusal(request: &Message, text: &str) -> Option<String> {
    let id = request.id.as_ref().filter(|_| request.method.is_some())?;
    Some(if request.is(mcp::TOOLS_CALL) {
        tool_error(id, text, mcp::is_modern(request))
    } else {
        error(id, text)
    })
}

pub fn notification(method: &str, params: Option<&str>) -> String {
    let params = params.map(|params| format!(r#","params":{params}"#)).unwrap_or_default();
    format!(r#"{{"jsonrpc":"2.0","method":{}{params}}}"#, json!(method))
}

pub fn cancellation(id: &Id, reason: &str) -> String {
    let params = format!(r#"{{"requestId":{},"reason":{}}}"#, id.to_json(), json!(reason));
    notification(mcp::CANCELLED, Some(&params))
}

/// The same request under another id, which is also its progress token if it has one.
pub fn reissue(request: &Message, id: &Id) -> String {
    let token = request.param("_meta").and_then(|meta| meta.get("progressToken"));
    let id = id.to_json();
    let places = [request.json.get("id"), token].into_iter().flatten();
    replace(request.json, places.map(|place| (place, id.as_str())))
}

/// `whole` with some of its own values replaced by other JSON text. All else keeps its bytes.
pub fn replace<'a>(whole: Json, edits: impl IntoIterator<Item = (Json<'a>, &'a str)>) -> String {
    let mut edits: Vec<_> =
        edits.into_iter().map(|(old, new)| (old.place_in(whole.text()), new)).collect();
    edits.sort_by_key(|(place, _)| place.start);
    let (mut text, mut kept) = (String::with_capacity(whole.text().len() + 16), 0);
    for (place, new) in edits {
        text.push_str(&whole.text()[kept..place.start]);
        text.push_str(new);
        kept = place.end;
    }
    text + &whole.text()[kept..]
}

/// An object put together from JSON text. The members that are left alone keep their place and
/// their values' bytes, also those that Midwire knows nothing of.
#[derive(Debug, Default)]
#[must_use]
pub struct Members<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Members<'a> {
    /// Anything but an object has none.
    pub fn of(object: Option<Json<'a>>) -> Self {
        let mut members = Vec::new();
        if let Some(object) = object {
            object.for_each_member(|key, value| members.push((key, value.text().into())));
        }
        Self(members)
    }

    /// It takes the place of every member with that key.
    pub fn with(self, key: impl Into<Cow<'a, str>>, value: impl Into<Cow<'a, str>>) -> Self {
        let key = key.into();
        let place = self.0.iter().position(|(other, _)| *other == key).unwrap_or(self.0.len());
        let mut members = self.without(&key);
        members.0.insert(place, (key, value.into()));
        members
    }

    pub fn without(self, key: &str) -> Self {
        self.retain(|other| other != key)
    }

    pub fn retain(mut self, keeps: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|(key, _)| keeps(key));
        self
    }

    pub fn finish(self) -> String {
        let length: usize = self.0.iter().map(|(key, value)| key.len() + value.len() + 4).sum();
        let mut text = String::with_capacity(length + 2);
        text.push('{');
        for (place, (key, value)) in self.0.iter().enumerate() {
            let separator = if place == 0 { "" } else { "," };
            if key.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                text.extend([separator, "\"", key, "\":", value]);
            } else {
                text.extend([separator, &json!(key).to_string(), ":", value]);
            }
        }
        text + "}"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Message<'_> {
        Message::parse(Json::new(text)).unwrap()
    }

    #[test]
    fn a_reissued_request_differs_in_id_and_token_alone() {
        let request =
            r#"{"method":"m","params":{"id":5,"n":1.0,"_meta":{"progressToken":5}}, "id":5}"#;
        assert_eq!(
            reissue(&parse(request), &Id::String("x".into())),
            r#"{"method":"m","params":{"id":5,"n":1.0,"_meta":{"progressToken":"x"}}, "id":"x"}"#
        );
    }

    #[test]
    fn a_refusal_fits_the_request_and_its_protocol_version() {
        let refuse = |request: &str| refusal(&parse(request), "no");
        let legacy = refuse(r#"{"id":9007199254740993,"method":"tools/call"}"#).unwrap();
        assert!(legacy.contains("9007199254740993") && !legacy.contains("resultType"));
        let meta = r#"{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}"#;
        let modern =
            refuse(&format!(r#"{{"id":1,"method":"tools/call","params":{meta}}}"#)).unwrap();
        assert!(
            modern.contains(r#""isError":true"#) && modern.contains(r#""resultType":"complete""#)
        );
        assert!(refuse(r#"{"id":1,"method":"ping"}"#).unwrap().contains("-32603"));
        assert_eq!(refuse(r#"{"method":"tools/call"}"#), None);
    }
}
