//! Checks a message that a person wrote. Most servers ignore a bad one without a word.

use serde::Serialize;
use serde::de::IgnoredAny;
use ts_rs::TS;

use crate::{Id, Json, Message, Shape, one_line};

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS, thiserror::Error)]
#[error("line {line}, column {column}: {reason}")]
#[ts(export)]
pub struct EditError {
    pub reason: String,
    pub line: usize,
    pub column: usize,
}

type Flaw<'a> = (Json<'a>, String);

/// Gives `edited` as one line if it is a JSON-RPC request. Its id may be anything.
pub fn check_request(edited: &str) -> Result<String, EditError> {
    check(edited, |json| match check_message(json)?.shape() {
        Shape::Request => Ok(()),
        _ => Err((json, "a request needs a \"method\" and an \"id\"".into())),
    })
}

/// Gives `edited` as one line if it is JSON-RPC that can take the place of the line `original`.
pub fn check_edit(original: &str, edited: &str) -> Result<String, EditError> {
    let originals: Vec<_> = Message::in_line(original).collect();
    check(edited, |json| {
        let members = if Json::new(original).is_array() && json.is_array() {
            json.items()
        } else {
            vec![json]
        };
        if members.len() != originals.len() {
            return Err((json, format!("the batch has to keep its {} messages", originals.len())));
        }
        members
            .into_iter()
            .zip(&originals)
            .try_for_each(|(json, original)| check_stand_in(&check_message(json)?, original))
    })
}

fn check<'a>(
    edited: &'a str,
    inspect: impl FnOnce(Json<'a>) -> Result<(), Flaw<'a>>,
) -> Result<String, EditError> {
    let text = edited.trim_start_matches('\u{feff}');
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
        let offset = line_start + error.column().saturating_sub(1);
        return Err(error_at(text, offset, format!("this is not JSON: {}", in_words(&error))));
    }
    inspect(Json::new(text))
        .map_err(|(place, reason)| error_at(text, place.place_in(text).start, reason))?;
    Ok(one_line(text))
}

fn in_words(error: &serde_json::Error) -> String {
    let text = error.to_string();
    if text.starts_with("control character") {
        return "a string lacks its closing quote, or has a raw tab or line break".into();
    }
    text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason).replace('`', "\"")
}

fn check_message(json: Json<'_>) -> Result<Message<'_>, Flaw<'_>> {
    let require = |holds: bool, place: Option<_>, reason: &str| {
        if holds { Ok(()) } else { Err((place.unwrap_or(json), reason.to_owned())) }
    };
    let message = Message::parse(json).filter(|_| json.is_object());
    let message = message.ok_or_else(|| (json, "a message is an object".to_owned()))?;
    let [version, id, method] = json.fields(["jsonrpc", "id", "method"]);
    let Message { params, result, error, .. } = message;

    require(
        version.and_then(Json::as_str).is_some_and(|version| version == "2.0"),
        version,
        r#""jsonrpc" has to be "2.0""#,
    )?;
    let is_id = |id: Json| Id::parse(id).is_some() || id.is_null() && error.is_some();
    require(id.is_none_or(is_id), id, r#""id" has to be a string or a number"#)?;
    require(
        method.is_none() || message.method.is_some(),
        method,
        r#""method" has to be a string"#,
    )?;
    require(
        params.is_none_or(|params| params.is_object() || params.is_array()),
        params,
        r#""params" has to be an object"#,
    )?;
    let roles = [method, result, error].into_iter().flatten().count();
    require(
        roles == 1,
        error.or(result),
        r#"a message has exactly one of "method", "result" and "error""#,
    )?;
    let is_error = |error: Json| {
        let [code, text] = error.fields(["code", "message"]);
        code.and_then(Json::as_i64).is_some() && text.and_then(Json::as_str).is_some()
    };
    require(
        error.is_none_or(is_error),
        error,
        r#""error" needs an integer "code" and a "message""#,
    )?;
    Ok(message)
}

/// With another id or role, the other side would wait for ever.
fn check_stand_in<'a>(edited: &Message<'a>, original: &Message) -> Result<(), Flaw<'a>> {
    if edited.id != original.id {
        let reason = match &original.id {
            Some(id) => format!(
                "\"id\" has to stay {}, or request and reply would not pair up",
                id.to_json()
            ),
            None => "this message had no \"id\", and cannot be given one".into(),
        };
        return Err((edited.json.get("id").unwrap_or(edited.json), reason));
    }
    if edited.shape() != original.shape() {
        return Err((edited.json, "a request has to stay a request, and a reply a reply".into()));
    }
    Ok(())
}

fn error_at(text: &str, offset: usize, reason: String) -> EditError {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
    EditError { reason, line: before.matches('\n').count() + 1, column }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REQUEST: &str = r#"{"jsonrpc":"2.0","id":7,"method":"tools/call"}"#;

    #[test]
    fn an_edit_becomes_one_line_with_its_numbers_intact() {
        let edited = "\u{feff}{\r\n\t\"jsonrpc\": \"2.0\", \"id\": 7, \"method\": \"m\",\r\n \"params\": {\"n\": 9007199254740993, \"2\": 1.0, \"s\": \"a \\\" b \\\\\" }\r\n}\r\n";
        assert_eq!(
            check_edit(REQUEST, edited).unwrap(),
            r#"{"jsonrpc":"2.0","id":7,"method":"m","params":{"n":9007199254740993,"2":1.0,"s":"a \" b \\"}}"#
        );
    }

    #[test]
    fn an_error_has_a_place_and_a_reason() {
        for (edited, line, column, words) in [
            ("", 1, 1, "not JSON"),
            ("{\n \"é\": 1 x}", 2, 9, "not JSON"),
            ("{\"a\":\"b\n}", 1, 7, "closing quote"),
            (r#"{"a" 1}"#, 1, 6, r#"expected ":""#),
            ("[]", 1, 1, "is an object"),
            (r#"{"id":7,"method":"m"}"#, 1, 1, "2.0"),
            ("{\"jsonrpc\":\"2.0\",\n\"id\":\"7\",\"method\":\"m\"}", 2, 6, "stay 7"),
            (r#"{"jsonrpc":"2.0","id":7,"method":3}"#, 1, 34, "a string"),
            (r#"{"jsonrpc":"2.0","id":7,"method":"m","params":1}"#, 1, 47, "an object"),
            (r#"{"jsonrpc":"2.0","id":7}"#, 1, 1, "exactly one"),
            (r#"{"jsonrpc":"2.0","id":7,"error":{}}"#, 1, 33, "integer"),
            (r#"{"jsonrpc":"2.0","id":7,"result":{}}"#, 1, 1, "stay a request"),
        ] {
            let error = check_edit(REQUEST, edited).unwrap_err();
            assert_eq!((error.line, error.column), (line, column), "{edited}");
            assert!(error.reason.contains(words), "{edited}: {error}");
        }
    }
}
