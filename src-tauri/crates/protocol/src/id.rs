//! Request ids and progress tokens, compared as the two sides compare them.

use crate::Json;

/// Numbers match by value (`5.0` is answered as `5`), and a number never matches a string.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Id {
    Integer(i64),
    String(Box<str>),
    /// Any other number, as it was written, so that big integers stay exact.
    Number(Box<str>),
}

impl Id {
    /// `None` for `null` and for anything else that cannot be an id.
    pub fn parse(json: Json) -> Option<Self> {
        let text = json.text();
        if !text.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            return json.as_str().map(|id| Self::String(id.into()));
        }
        let whole = match text.split_once('.') {
            Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
            _ => text,
        };
        Some(whole.parse().map_or_else(|_| Self::Number(whole.into()), Self::Integer))
    }

    pub fn to_json(&self) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::String(text) => serde_json::Value::from(&**text).to_string(),
            Self::Number(text) => text.to_string(),
        }
    }
}
