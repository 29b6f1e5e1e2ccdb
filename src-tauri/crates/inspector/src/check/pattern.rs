//! An expected value: JSON with placeholders.

use midwire_policy::digest::sha256;
use midwire_policy::redact::REDACTED;
use midwire_protocol::{Json, Micros, canonical};
use rustc_hash::FxHashMap;

use super::links::renumbered;
use super::path_roots::PathRoots;
use super::text::{self, ANY, JSON, SHA256};
use super::value::{DEEPEST, Value};

/// An image or a file that is longer than this in base64 is kept as its hash.
const LONGEST_BINARY: usize = 256;

/// Makes and matches expected values on one machine, at one time.
#[derive(Clone, Copy)]
pub struct Patterns<'a> {
    pub roots: &'a PathRoots,
    pub time: Micros,
}

impl Patterns<'_> {
    /// What to expect of a call that gave `value`. Its keys are sorted, so that it is stable.
    pub fn of(self, value: &Value) -> Value {
        self.generalize(value, DEEPEST)
    }

    /// What to expect of an entry of a list. It keeps its form, since schemas are read from it.
    pub fn of_definition(self, definition: &Value) -> Value {
        definition.map_texts(&|text| self.of_text(text))
    }

    fn of_text(self, text: &str) -> String {
        text::generalize(text, self.roots, Some(self.time))
    }

    fn generalize(self, value: &Value, levels: usize) -> Value {
        let inner = |value: &Value| self.generalize(value, levels.saturating_sub(1));
        match value {
            Value::Literal(literal) => match self.of_text(literal) {
                pattern if pattern.starts_with('{') && pattern.ends_with('}') => {
                    Value::Text(pattern)
                }
                _ => value.clone(),
            },
            Value::Text(text) => match Value::in_text(text, levels.saturating_sub(1)) {
                Some(json) => Value::object([(JSON, inner(&json))]),
                None => Value::Text(self.of_text(text)),
            },
            Value::List(items) => Value::List(items.iter().map(inner).collect()),
            Value::Object(members) => {
                let member = |(key, member): &(String, Value)| {
                    let binary = member.text().filter(|text| is_binary(key, text));
                    let hashed = binary.map(|binary| Value::Text(hash_of(binary)));
                    (self.of_text(key), hashed.unwrap_or_else(|| inner(member)))
                };
                let mut members: Vec<_> = members.iter().map(member).collect();
                members.sort_by(|one, other| one.0.cmp(&other.0));
                Value::Object(members)
            }
        }
    }

    pub fn matches(self, expected: &Value, actual: &Value) -> bool {
        match (expected, actual) {
            (Value::Text(pattern), _) if pattern == ANY || pattern == REDACTED => true,
            (Value::Text(pattern), Value::Text(text)) if pattern.starts_with(SHA256) => {
                *pattern == hash_of(text)
            }
            (Value::Text(pattern), Value::Text(text)) => text::matches(pattern, text, self.roots),
            (Value::Text(pattern), Value::Literal(number)) => {
                !text::is_exact(pattern) && text::matches(pattern, number, self.roots)
            }
            (Value::Literal(one), Value::Literal(other)) => {
                canonical(Json::new(one)) == canonical(Json::new(other))
            }
            (Value::List(expected), Value::List(actual)) => {
                expected.len() == actual.len()
                    && expected.iter().zip(actual).all(|(one, other)| self.matches(one, other))
            }
            (Value::Object(expected), Value::Object(actual)) => self.has_members(expected, actual),
            (Value::Object(_), Value::Text(text)) => (embedded(expected))
                .zip(Value::in_text(text, DEEPEST))
                .is_some_and(|(expected, actual)| self.matches(expected, &actual)),
            _ => false,
        }
    }

    /// A key can have placeholders too, and then stand in an object several times.
    fn has_members(self, expected: &[(String, Value)], actual: &[(String, Value)]) -> bool {
        let (exact, open): (Vec<_>, Vec<_>) =
            expected.iter().partition(|(key, _)| text::is_exact(key));
        let mut left: FxHashMap<_, _> = actual.iter().map(|(key, value)| (key, value)).collect();
        let exact: FxHashMap<_, _> = exact.into_iter().map(|(key, value)| (key, value)).collect();
        let has_exact = (exact.into_iter())
            .all(|(key, value)| left.remove(key).is_some_and(|actual| self.matches(value, actual)));
        has_exact
            && open.into_iter().all(|(pattern, value)| {
                let found = actual.iter().find(|(key, actual)| {
                    left.contains_key(key)
                        && text::matches(pattern, key, self.roots)
                        && self.matches(value, actual)
                });
                found.is_some_and(|(key, _)| left.remove(key).is_some())
            })
            && left.is_empty()
    }

    /// `fresh`, the pattern of `actual`, with every part of `expected` that still matches. So
    /// what the user set free stays free, and a diff shows only what failed.
    pub fn revise(self, expected: &Value, actual: &Value, fresh: Value) -> Value {
        if self.matches(expected, actual) {
            return expected.clone();
        }
        match (fresh, actual) {
            (Value::List(fresh), Value::List(actual)) => {
                let revise = |(index, (fresh, actual))| match expected.items().get(index) {
                    Some(expected) => self.revise(expected, actual, fresh),
                    None => fresh,
                };
                Value::List(fresh.into_iter().zip(actual).enumerate().map(revise).collect())
            }
            (Value::Object(fresh), _) => {
                let in_text = actual.text().and_then(|text| Value::in_text(text, DEEPEST));
                let revise = |(key, fresh): (String, Value)| {
                    let actual = in_text.as_ref().or_else(|| actual.get(&key));
                    match expected.get(&key).zip(actual) {
                        Some((expected, actual)) => (key, self.revise(expected, actual, fresh)),
                        None => (key, fresh),
                    }
                };
                let mut members: Vec<_> = fresh.into_iter().map(revise).collect();
                let position =
                    |key: &str| expected.members().iter().position(|(old, _)| old == key);
                members.sort_by_cached_key(|(key, _)| position(key).unwrap_or(usize::MAX));
                Value::Object(members)
            }
            (Value::Text(fresh), Value::Text(actual)) => {
                let expected = expected.text().unwrap_or_default();
                Value::Text(renumbered(self.revise_lines(expected, actual, &fresh), expected))
            }
            (fresh, _) => fresh,
        }
    }

    fn revise_lines(self, expected: &str, actual: &str, fresh: &str) -> String {
        let mut old = expected.split('\n');
        let revise = |(fresh, actual)| {
            old.next().filter(|old| text::matches(old, actual, self.roots)).unwrap_or(fresh)
        };
        fresh.split('\n').zip(actual.split('\n')).map(revise).collect::<Vec<_>>().join("\n")
    }
}

fn embedded(pattern: &Value) -> Option<&Value> {
    pattern.get(JSON).filter(|_| pattern.members().len() == 1)
}

fn is_binary(key: &str, text: &str) -> bool {
    matches!(key, "data" | "blob")
        && text.len() > LONGEST_BINARY
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

fn hash_of(text: &str) -> String {
    format!("{SHA256}{}}}}}", sha256(text))
}

#[cfg(test)]
mod tests {
    use midwire_protocol::SECOND;

    use super::*;

    fn json(text: &str) -> Value {
        Value::parse(text).unwrap()
    }

    fn with_patterns(test: impl FnOnce(Patterns)) {
        test(Patterns {
            roots: &PathRoots::new(&["/p".into()], None),
            time: 1_790_000_000 * SECOND,
        });
    }

    #[test]
    fn only_what_a_value_says_counts() {
        let by_id = |digit: &str, count| {
            format!(r#"{{"{}-0000-4000-a000-000000000000":{count}}}"#, digit.repeat(8))
        };
        let image = |letter: &str| format!(r#"{{"data":"{}"}}"#, letter.repeat(300));
        with_patterns(|patterns| {
            for (saved, same, different) in [
                (r#"{"a":1.0,"b":"ü"}"#, r#"{"b":"\u00fc","a":1}"#, r#"{"a":1,"b":"ü","c":0}"#),
                ("[9007199254740993]", "[ 9007199254740993 ]", "[9007199254740992]"),
                (r#"["1"]"#, r#"["1"]"#, "[1]"),
                ("[1790000000.5]", "[1890000000.25]", "[null]"),
                (r#""{\"a\": 1, \"b\": 2}""#, r#""{\"b\":2,\"a\":1}""#, r#"{"a":1,"b":2}"#),
                (r#"{"{{json}}":[]}"#, r#"{"{{json}}":[]}"#, r#""[]""#),
                (&by_id("1", 1), &by_id("2", 1), &by_id("2", 2)),
                (&image("A"), &image("A"), &image("B")),
            ] {
                let expected = patterns.of(&json(saved));
                assert!(expected.to_string().len() < 100, "{expected}");
                assert!(patterns.matches(&expected, &json(same)), "{expected} {same}");
                assert!(!patterns.matches(&expected, &json(different)), "{expected} {different}");
            }
        });
    }

    #[test]
    fn a_revision_keeps_what_was_set_free() {
        let expected = json(r#"{"t":"{{any}} ms\nold","j":{"{{json}}":{"n":"{{any}}","sum":1}}}"#);
        let actual = json(r#"{"j":"{\"n\":[5],\"sum\":2}","t":"7 ms\nnew"}"#);
        with_patterns(|patterns| {
            assert_eq!(
                patterns.revise(&expected, &actual, patterns.of(&actual)).to_string(),
                r#"{"t":"{{any}} ms\nnew","j":{"{{json}}":{"n":"{{any}}","sum":2}}}"#
            );
        });
    }
}
