//! Placeholders in one text: putting them in, filling them in, and matching by them.

use std::ops::Range;
use std::sync::LazyLock;

use midwire_policy::redact::REDACTED;
use midwire_protocol::{Micros, SECOND};
use regex::Regex;

use super::path_roots::{PathRoot, PathRoots, is_in_name};

pub const ANY: &str = "{{any}}";
pub const UUID: &str = "{{uuid}}";
/// Stands for `{{` where a server's own text looks like a placeholder.
const BRACES: &str = "{{braces}}";
/// As the only key of an object, it says that the value was sent as JSON in a text.
pub const JSON: &str = "{{json}}";
/// Opens the placeholder that stands for a whole image or file by its hash.
pub const SHA256: &str = "{{sha256:";
/// Only a number this near to the time of its call is taken for a Unix time.
const NEAR: Micros = 24 * 60 * 60 * SECOND;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece<'a> {
    Exact(&'a str),
    Any,
    Form(Form),
    Root(PathRoot),
}

const PLACEHOLDERS: [(&str, Piece); 8] = [
    (ANY, Piece::Any),
    (REDACTED, Piece::Any),
    (BRACES, Piece::Exact("{{")),
    (UUID, Piece::Form(Form::Uuid)),
    ("{{timestamp}}", Piece::Form(Form::Timestamp)),
    ("{{unixtime}}", Piece::Form(Form::UnixTime)),
    ("{{project}}", Piece::Root(PathRoot::Project)),
    ("{{home}}", Piece::Root(PathRoot::Home)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Uuid,
    /// As ISO 8601, an HTTP header or JavaScript's `Date` writes it.
    Timestamp,
    /// In seconds, or their thousandths, millionths or billionths.
    UnixTime,
}

impl Form {
    fn length_at(self, text: &str) -> Option<usize> {
        #[expect(
            clippy::expect_used,
            reason = "the patterns are constants, and the tests use each"
        )]
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let timestamp = concat!(
                r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?",
                r"|(Mon|Tue|Wed|Thu|Fri|Sat|Sun)(, \d\d? \w{3}| \w{3} \d\d) \d{4} \d\d:\d\d:\d\d",
                r" (GMT([+-]\d{4}( \([\w ]+\))?)?|[+-]\d{4})",
            );
            [
                r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}",
                timestamp,
                r"[12]\d{9}(\d{3}){0,3}(\.\d+)?\b",
            ]
            .map(|source| Regex::new(&format!("(?-u)^({source})")).expect("a valid pattern"))
        });
        PATTERNS[self as usize].find(text).map(|found| found.end())
    }
}

fn pieces(mut pattern: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((start, name, piece)) = placeholders(pattern).next() {
        pieces.extend([Piece::Exact(&pattern[..start]), piece]);
        pattern = &pattern[start + name.len()..];
    }
    pieces.push(Piece::Exact(pattern));
    pieces
}

fn placeholder_starting(text: &str) -> Option<(&str, Piece<'static>)> {
    PLACEHOLDERS.into_iter().find(|(name, _)| text.starts_with(name)).or_else(|| {
        let number = text.strip_prefix("{{uuid:")?;
        let after = number.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let after = after.strip_prefix("}}")?;
        Some((&text[..text.len() - after.len()], Piece::Form(Form::Uuid)))
    })
}

/// Each with its offset and its text.
fn placeholders(pattern: &str) -> impl Iterator<Item = (usize, &str, Piece<'static>)> {
    pattern.match_indices(['{', '<']).filter_map(|(start, _)| {
        placeholder_starting(&pattern[start..]).map(|(name, piece)| (start, name, piece))
    })
}

/// Where they stand, with or without a number.
pub fn uuid_placeholders(pattern: &str) -> Vec<Range<usize>> {
    let uuids = placeholders(pattern).filter(|(.., piece)| *piece == Piece::Form(Form::Uuid));
    uuids.map(|(start, name, _)| start..start + name.len()).collect()
}

pub fn uuids(text: &str) -> Vec<&str> {
    const BEFORE_HYPHEN: usize = 8;
    let ending_in = |(hyphen, _): (usize, _)| {
        let rest = text.get(hyphen.checked_sub(BEFORE_HYPHEN)?..)?;
        Some(&rest[..Form::Uuid.length_at(rest)?])
    };
    text.match_indices('-').filter_map(ending_in).collect()
}

/// `text` with placeholders for local paths and, given the `time` of its call, for what changes
/// from one call to the next.
pub fn generalize(text: &str, roots: &PathRoots, time: Option<Micros>) -> String {
    let (mut pattern, mut rest, mut previous) = (String::new(), text, ' ');
    while let Some(letter) = rest.chars().next() {
        let root = || roots.starting(rest).filter(|_| !is_in_name(previous));
        let form = || form_starting(rest, time?).filter(|_| !previous.is_ascii_digit());
        let found = if looks_like_placeholder(rest) {
            Some((Piece::Exact("{{"), 2))
        } else {
            root().map(|(root, length)| (Piece::Root(root), length)).or_else(form)
        };
        let (taken, after) = rest.split_at(found.map_or(letter.len_utf8(), |(_, length)| length));
        let placeholder = found
            .and_then(|(piece, _)| PLACEHOLDERS.into_iter().find(|(_, other)| *other == piece));
        pattern.push_str(placeholder.map_or(taken, |(name, _)| name));
        (rest, previous) = (after, taken.chars().next_back().unwrap_or(letter));
    }
    pattern
}

fn looks_like_placeholder(text: &str) -> bool {
    text.starts_with("{{")
        && (placeholder_starting(text).is_some()
            || text.starts_with(JSON)
            || text.starts_with(SHA256))
}

fn form_starting(text: &str, time: Micros) -> Option<(Piece<'static>, usize)> {
    let is_near = || {
        let seconds = text.get(..10).and_then(|digits| digits.parse::<Micros>().ok());
        seconds.is_some_and(|seconds| (seconds * SECOND).abs_diff(time) < NEAR.unsigned_abs())
    };
    if !text.starts_with(|letter: char| letter.is_ascii_hexdigit() || "MTWS".contains(letter)) {
        return None;
    }
    [Form::Uuid, Form::Timestamp, Form::UnixTime].into_iter().find_map(|form| {
        let length = form.length_at(text).filter(|_| form != Form::UnixTime || is_near())?;
        Some((Piece::Form(form), length))
    })
}

/// `pattern` with this machine's paths. Other placeholders stay as they are.
pub fn fill(pattern: &str, roots: &PathRoots) -> String {
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some(letter) = rest.chars().next() {
        let filled = placeholder_starting(rest).and_then(|(name, piece)| match piece {
            Piece::Exact(exact) => Some((name.len(), exact.into())),
            Piece::Root(root) => Some((name.len(), roots.path(root, &text)?)),
            Piece::Any | Piece::Form(_) => None,
        });
        let (length, filled) = filled.unwrap_or_else(|| (letter.len_utf8(), letter.into()));
        text.push_str(&filled);
        rest = &rest[length..];
    }
    text
}

/// The first placeholder that [`fill`] has no value for.
pub fn unfillable(pattern: &str) -> Option<&str> {
    let is_open = |(.., piece): &(_, _, Piece)| matches!(piece, Piece::Any | Piece::Form(_));
    placeholders(pattern).find(is_open).map(|(_, name, _)| name)
}

pub fn is_exact(pattern: &str) -> bool {
    pieces(pattern).len() == 1
}

pub fn matches(pattern: &str, text: &str, roots: &PathRoots) -> bool {
    let end_of = |run: &[Piece], start: usize| {
        run.iter().try_fold(start, |at, piece| {
            let rest = text.get(at..)?;
            let length = match piece {
                Piece::Exact(exact) => rest.starts_with(exact).then_some(exact.len())?,
                Piece::Form(form) => form.length_at(rest)?,
                Piece::Root(root) => roots.length_at(*root, rest)?,
                Piece::Any => 0,
            };
            Some(at + length)
        })
    };
    // Between two wildcards the earliest match is as good as any, so nothing is tried twice.
    let pieces = pieces(pattern);
    let mut runs = pieces.split(|piece| *piece == Piece::Any);
    let Some(at) = runs.next().and_then(|first| end_of(first, 0)) else { return false };
    let Some(last) = runs.next_back() else { return at == text.len() };
    runs.try_fold(at, |at, run| (at..=text.len()).find_map(|start| end_of(run, start)))
        .is_some_and(|at| (at..=text.len()).any(|start| end_of(last, start) == Some(text.len())))
}

/// `pattern` with the words set free in which `other` differs from it.
pub fn free_differences(pattern: &str, other: &str) -> String {
    let (own, others) = (words(pattern), words(other));
    if own.len() == others.len() {
        let free =
            |(own, other): (&&'_ str, &&str)| if own == other { *own } else { ANY }.to_owned();
        return own.iter().zip(&others).map(free).collect();
    }
    let is_same = |(own, other): &(&&str, &&str)| own == other;
    let head = own.iter().zip(&others).take_while(is_same).count();
    let tail =
        own[head..].iter().rev().zip(others[head..].iter().rev()).take_while(is_same).count();
    format!("{}{ANY}{}", own[..head].concat(), own[own.len() - tail..].concat())
}

/// Words and the single spaces between them.
fn words(text: &str) -> Vec<&str> {
    let split = |word| {
        let word: &str = word;
        <[&str; 2]>::from(word.split_at(word.trim_end().len()))
    };
    text.split_inclusive(char::is_whitespace).flat_map(split).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIME: Micros = 1_790_000_000 * SECOND;

    fn roots(project: &str, home: &str) -> PathRoots {
        PathRoots::new(&[project.into()], Some(home.into()))
    }

    #[test]
    fn what_was_generalized_on_one_machine_matches_on_another() {
        let (author, clone) = (roots("/u/al/my shop", "/u/al"), roots("/ci/é x", "/ci-home"));
        for (saved, pattern, same, different) in [
            ("in /u/al/my shop/a.", "in {{project}}/a.", "in /ci/é x/a.", "in /u/al/my shop/a."),
            ("file:///u/al/my%20shop", "file://{{project}}", "file:///ci/%C3%A9%20x", "file:///ci"),
            ("/u/al /u/alex /x/u/al", "{{home}} /u/alex /x/u/al", "/ci-home /u/alex /x/u/al", ""),
            (
                "at 2026-09-21T14:13:20.5Z!",
                "at {{timestamp}}!",
                "at 2027-01-01 00:00:00+01:00!",
                "at null!",
            ),
            ("Mon, 21 Sep 2026 14:13:20 GMT", "{{timestamp}}", "2027-01-01T00:00Z", "Invalid Date"),
            (
                "1790000000123 1234567890",
                "{{unixtime}} 1234567890",
                "1890000000000 1234567890",
                "0 1234567890",
            ),
            (
                "o_123e4567-e89b-42d3-a456-426614174000",
                "o_{{uuid}}",
                "o_00000000-0000-4000-A000-000000000000",
                "o_undefined",
            ),
            ("{{any}} {{name}}", "{{braces}}any}} {{name}}", "{{any}} {{name}}", "x {{name}}"),
            ("a <redacted> ü <redacted>.", "a <redacted> ü <redacted>.", "a é ü 2.3.", "a é 2."),
        ] {
            assert_eq!(generalize(saved, &author, Some(TIME)), pattern);
            assert!(matches(pattern, saved, &author), "{saved}");
            assert!(matches(pattern, same, &clone), "{same}");
            assert!(!matches(pattern, different, &clone), "{different}");
        }
    }

    #[test]
    fn arguments_get_this_machines_paths() {
        let filled = fill(
            "{{project}}/a file://{{project}} {{home}} {{braces}}home}}",
            &roots("/a b", "/h"),
        );
        assert_eq!(filled, "/a b/a file:///a%20b /h {{home}}");
    }

    #[test]
    fn only_the_words_that_differ_are_set_free() {
        assert_eq!(free_differences("3 rows in 12 ms", "3 rows in 7 ms"), "3 rows in {{any}} ms");
        assert_eq!(free_differences("Hi Al, bye", "Hi Bo Li, bye"), "Hi {{any}} bye");
    }
}
