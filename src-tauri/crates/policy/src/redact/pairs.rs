//! Names with their values in plain text: `TOKEN=x`, `--token x`, `"token": "x"`, `?key=x`,
//! `<token>x</token>`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Finding, Kind, Redactor, json, names, pattern};

/// How far a list or an object in running text is followed.
const LONGEST_NESTED: usize = 4096;
/// What source code and messages put where a value could stand.
const NOT_VALUES: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "nil",
    "undefined",
    "string",
    "str",
    "number",
    "required",
    "missing",
    "await",
    "new",
];

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let joined = r"[\w.-]*(?:token|pass|pwd|secret|cookie|auth|key|credential|sig|_pat)[\w.-]*";
    pattern(&format!("(?i-u)(?:api|secret|access|private) key|{joined}"))
});
/// `~` is any run of blanks and terminal colours. `value` is for `{name: 'token', value: 'x'}` and
/// `<add key="token" value="x"/>`.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    let separator = r#"^(?:(?:["']?\s*,\s*["']?value|["']\s+value)?["']?\]?~(?<sign>=>|:=|[:=]|%3[Dd])~|["']\s*,\s*|[ \t]+)"#;
    pattern(&separator.replace('~', r"(?:[ \t]|\x1b\[[0-9;]*m)*"))
});
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:"((?:[^"\\\n]|\\.)*)|'((?:[^'\\\n]|\\.)*)|`([^`\n]*))"#));
/// Both stop at an escape. The layer below it shows the rest.
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:[^\s"'`\\\x1b]|\\[^nrtu"/\\\s])+"#));
static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[^\r\n"'`\\\x1b]+"#));
/// What follows the name of an XML element that holds only text, up to the name that closes it.
static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?([^<>]+?)(?:\]\]>)?\s*</(?:\w+:)?([\w.-]+)>")
});

pub fn find(redactor: &Redactor, text: &str, layer: u8, found: &mut Vec<Finding>) {
    let mut covered = 0;
    for name in NAME.find_iter(text) {
        let (before, name, rest) = (&text[..name.start()], name.as_str(), name.end());
        let is_in_url = before.ends_with(['?', '&']);
        let is_flag = names::is_secret_flag(name);
        let is_url_key = is_in_url
            && ["key", "sig", "signature", "x-amz-signature", "x-goog-signature"]
                .iter()
                .any(|key| name.eq_ignore_ascii_case(key));
        let is_certain = is_flag || is_url_key || names::is_secret(name);
        if rest < covered || !(is_certain || names::is_doubtful(name)) {
            continue;
        }
        let judge = |start: usize, place: Range<usize>| {
            let value = &text[start..][place.clone()];
            let is_secret =
                !names::is_placeholder(value) && (is_certain || names::looks_like_token(value));
            let kind = Kind::Named(name.into());
            is_secret.then(|| Finding::new(&text[start..], place, kind).moved(start))
        };
        if let Some(place) = element(before, name, &text[rest..]) {
            found.extend(judge(rest, place));
            continue;
        }
        let Some(separator) = SEPARATOR.captures(&text[rest..]) else { continue };
        let sign = separator.name("sign").map(|sign| sign.as_str());
        let start = rest + separator.get_match().end();
        let value = &text[start..];
        if sign.is_none() && (!is_flag || value.trim_start_matches(['"', '\'']).starts_with('-')) {
            continue;
        }
        if value.starts_with(['{', '[']) {
            let nested = &value[..value.floor_char_boundary(LONGEST_NESTED)];
            let inside = json::find(redactor, nested, Some(name), layer + 1).unwrap_or_default();
            covered = start + inside.iter().map(|it| it.place.end).max().unwrap_or(0);
            found.extend(inside.into_iter().map(|finding| finding.moved(start)));
        } else if let Some(place) = quoted(value).or_else(|| bare(name, sign, is_in_url, value))
            && let Some(finding) = judge(start, place)
        {
            covered = finding.place.end;
            found.push(finding);
        }
    }
}

/// The closing tag tells an element from the `<password>` of a usage line.
fn element(before: &str, name: &str, after: &str) -> Option<Range<usize>> {
    let prefixed = before.strip_suffix(':').map(|it| it.trim_end_matches(char::is_alphanumeric));
    let parts = prefixed.unwrap_or(before).ends_with('<').then(|| ELEMENT.captures(after))??;
    (&parts[2] == name).then_some(parts.get(1)?.range())
}

fn quoted(value: &str) -> Option<Range<usize>> {
    Some(QUOTED.captures(value)?.iter().skip(1).flatten().next()?.range())
}

fn bare(name: &str, sign: Option<&str>, is_in_url: bool, value: &str) -> Option<Range<usize>> {
    let name = name.to_ascii_lowercase();
    let is_header =
        sign == Some(":") && (name.ends_with("authorization") || name.ends_with("cookie"));
    let mut word = if is_header { &HEADER } else { &WORD }.find(value)?.as_str();
    if is_in_url {
        word = word.split(['&', '#']).next()?;
    }
    let rest = &value[word.len()..];
    let secret = word.trim_end_matches([',', ';', ')', ' ']);
    let secret = if secret.starts_with('$') { secret } else { secret.trim_end_matches(['}', ']']) };
    // "token: the one from your account" is a sentence.
    let is_prose = sign == Some(":")
        && rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        && secret.len() < 16
        && secret.chars().all(char::is_alphabetic)
        && !names::looks_random(secret);
    let is_value = secret.contains(char::is_alphanumeric)
        && !NOT_VALUES.iter().any(|word| secret.eq_ignore_ascii_case(word));
    (is_value && !is_prose).then_some(0..secret.len())
}
