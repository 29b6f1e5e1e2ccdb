//! Secrets that their place in JSON gives away. Every string is searched as text as well.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use midwire_protocol::{Json, MAX_DEPTH, Token, Tokens, decode_token};

use super::{Finding, Kind, Redactor, TooDeep, blocks, escapes, names};

/// Keys that a log and JSON-RPC cannot be read without.
const FRAME_KEYS: &[&str] = &[
    "type",
    "t",
    "dir",
    "msg",
    "text",
    "client",
    "name",
    "command",
    "args",
    "jsonrpc",
    "id",
    "method",
    "params",
    "arguments",
    "result",
    "error",
];
const SCHEMA_KEYWORDS: &[&str] = &["$ref", "anyOf", "oneOf", "allOf", "enum"];
/// Within a secret object these are removed too, but they are too common to look for elsewhere.
const DESCRIPTIVE_KEYS: &[&str] =
    &["type", "name", "domain", "path", "url", "user", "username", "scheme", "method", "expires"];

/// An open object or array.
#[derive(Default)]
struct Level<'a> {
    /// The name that makes every value in it a secret.
    secret: Option<Cow<'a, str>>,
    /// The name that makes a secret of every value in it that looks like a token.
    doubtful: Option<Cow<'a, str>>,
    is_schema: bool,
    /// It is the schema of a property with this secret name.
    describes: Option<Cow<'a, str>>,
    key: Option<Cow<'a, str>>,
    /// The flag before this item, or the `name` beside this `value`.
    announced: Option<Cow<'a, str>>,
}

/// With `name`, the text opens with that secret's value and whatever follows it is left alone.
pub fn find<'a>(
    redactor: &Redactor,
    text: &'a str,
    name: Option<&'a str>,
    layer: u8,
) -> Result<Vec<Finding>, TooDeep> {
    let (mut found, mut outer) = (Vec::new(), Vec::<Level>::new());
    let mut level = Level { key: name.map(Into::into), ..Level::default() };
    let is_manifest = LazyCell::new(|| blocks::is_secret_manifest(text));
    let mut tokens = Json::new(text).tokens();
    while let Some(token) = tokens.next() {
        let (token, inside) = match token {
            Token::OpenObject | Token::OpenArray => {
                // One more, for the record around a message.
                if outer.len() > MAX_DEPTH {
                    return Err(TooDeep);
                }
                let parent_key = outer.last().and_then(|parent| parent.key.as_deref());
                let may_be_property =
                    parent_key == Some("properties") || (name.is_some() && outer.is_empty());
                let is_property = may_be_property && opens_schema(tokens.clone());
                let mut inner = level.open(redactor, token == Token::OpenObject, is_property);
                if level.key.as_deref().is_some_and(blocks::is_manifest_data) && *is_manifest {
                    inner.secret.clone_from(&level.key);
                }
                outer.push(std::mem::replace(&mut level, inner));
                continue;
            }
            Token::Close => {
                level = outer.pop().unwrap_or_default();
                if outer.is_empty() {
                    break;
                }
                continue;
            }
            Token::Key(key) => {
                let decoded = decode_token(key);
                let inside = find_in_key(redactor, &decoded, layer);
                level.key = Some(decoded);
                (key, inside)
            }
            Token::Scalar(scalar) => (scalar, level.scalar(redactor, scalar, outer.len(), layer)),
        };
        if !inside.is_empty() {
            let written = token.strip_prefix('"').unwrap_or(token);
            let start = place_of(written, text).start;
            let is_string = written.len() < token.len();
            let inside = if is_string { escapes::trace_back(inside, written) } else { inside };
            found.extend(inside.into_iter().map(|finding| finding.moved(start)));
        }
    }
    Ok(found)
}

impl<'a> Level<'a> {
    /// The name that makes the next value a secret.
    fn secret_name(&mut self, redactor: &Redactor) -> Option<Cow<'a, str>> {
        let is_announced = matches!(self.key.as_deref(), None | Some("value"));
        let announced = self.announced.take_if(|_| is_announced);
        let own = self.key.as_ref().filter(|key| redactor.is_secret_name(key)).cloned();
        own.or(announced).or_else(|| self.secret.clone())
    }

    fn doubtful_name(&self) -> Option<Cow<'a, str>> {
        self.key.as_ref().filter(|key| names::is_doubtful(key)).or(self.doubtful.as_ref()).cloned()
    }

    fn open(&mut self, redactor: &Redactor, is_object: bool, is_property: bool) -> Self {
        let name = self.secret_name(redactor);
        let key = self.key.as_deref().unwrap_or_default();
        let is_schema = self.is_schema
            || is_object && (is_property || key.ends_with("Schema") || key == "schema");
        // In a schema, only the values that it gives as samples are data.
        let is_data = matches!(key, "default" | "const" | "examples");
        if is_schema && !is_data {
            Self { is_schema, describes: name, ..Self::default() }
        } else {
            Self { secret: name, doubtful: self.doubtful_name(), ..Self::default() }
        }
    }

    /// The findings in the decoded `token`.
    fn scalar(
        &mut self,
        redactor: &Redactor,
        token: &'a str,
        depth: usize,
        layer: u8,
    ) -> Vec<Finding> {
        let (value, is_string) = (decode_token(token), token.starts_with('"'));
        let name = self.secret_name(redactor);
        let key = self.key.as_deref();
        let is_default = matches!(key, Some("default" | "const")) && names::looks_random(&value);
        let name = name.or_else(|| self.describes.clone().filter(|_| is_default));
        let name = name.or_else(|| {
            self.doubtful_name().filter(|_| is_string && names::looks_like_token(&value))
        });
        let is_frame = match key {
            Some("progressToken" | "requestId") => true,
            Some("type" | "t" | "dir" | "jsonrpc" | "id" | "method") => layer == 0 && depth <= 2,
            _ => false,
        };

        let whole = 0..value.len();
        let is_number =
            !is_string && value.starts_with(|it: char| it == '-' || it.is_ascii_digit());
        let mut found = Vec::new();
        if is_string {
            found = redactor.find_in_layer(&value, layer);
            found.retain(|finding| !is_frame || is_unmistakable(finding, &value));
        } else if is_number && !is_frame {
            found = redactor.find_copies(&value);
            found.extend(redactor.find_terms(&value));
            found.retain(|finding| finding.place == whole);
        }
        let is_next_flag = key.is_none() && self.secret.is_none() && value.starts_with("--");
        if let Some(name) = name
            && (is_string || is_number)
            && !is_next_flag
            && !names::is_placeholder(&value)
        {
            let kind = Kind::Named(name.into());
            found.push(if key.is_some_and(|key| DESCRIPTIVE_KEYS.contains(&key)) {
                Finding::hidden(whole, kind)
            } else {
                Finding::new(&value, whole, kind)
            });
        }
        if is_number {
            for finding in &mut found {
                finding.quote = "\"".into();
            }
        }

        let announces = match key {
            _ if self.is_schema || value.len() > 64 => false,
            None => names::is_secret_flag(&value) || value.eq_ignore_ascii_case("authorization"),
            Some(key) => matches!(key, "name" | "key") && redactor.is_secret_name(&value),
        };
        if announces {
            self.announced = Some(value);
        }
        found
    }
}

fn find_in_key(redactor: &Redactor, key: &str, layer: u8) -> Vec<Finding> {
    if FRAME_KEYS.contains(&key) {
        return Vec::new();
    }
    let mut found = redactor.find_in_layer(key, layer);
    found.retain(|finding| finding.kind == Kind::Term || is_unmistakable(finding, key));
    found
}

/// A password such as `password` or `initialize` must not take keys and methods with it.
fn is_unmistakable(finding: &Finding, text: &str) -> bool {
    let is_wordlike = |letter: char| letter.is_ascii_lowercase() || matches!(letter, '_' | '/');
    finding.kind != Kind::Term && !text[finding.place.clone()].chars().all(is_wordlike)
}

fn opens_schema(mut rest: Tokens) -> bool {
    let is_type = |name: &str| {
        ["string", "number", "integer", "boolean", "object", "array"]
            .contains(&&*decode_token(name))
    };
    match (rest.next(), rest.next()) {
        (Some(Token::Key("\"type\"")), Some(Token::Scalar(name))) => is_type(name),
        (Some(Token::Key(key)), _) => SCHEMA_KEYWORDS.contains(&&*decode_token(key)),
        _ => false,
    }
}

/// Where a slice of `text` lies in it.
pub fn place_of(slice: &str, text: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}
