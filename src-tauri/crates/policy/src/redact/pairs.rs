//! Names with their values in plain text: `TOKEN=x`, `--token x`, `"token": "x"`, `?key=x`,
//! `<token>x</token>`, `setToken("x")`.

use std::sync::LazyLock;

use midwire_protocol::Json;
use regex::Regex;

use super::values::{self, Pair};
use super::{Finding, Redactor, blocks, json, names, pattern, tables};

/// How far a list or an object in running text is followed.
const LONGEST_NESTED: usize = 4096;
/// A value within so many others has been searched with them.
const MOST_OVERLAPPING: usize = 4;
const URL_KEYS: &[&str] = &["key", "sig", "signature", "x-amz-signature", "x-goog-signature"];

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let joined = r"[\w.-]*(?:token|pass|pwd|secret|cookie|auth|key|credential|sig|_pat)[\w.-]*";
    pattern(&format!("(?i-u)(?:api|secret|access|private) key|{joined}"))
});
/// `~` is any run of blanks and terminal colours.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    // `{name: 'token', value: 'x'}`, `<add key="token" value="x"/>`, and the same on two lines.
    let beside = r#"(?:["']?(?:\s*,\s*["']?|\r?\n +)|["']\s+)value"#;
    let closing = r#"(?:["'`]|\*\*)?(?:\[\d*\]|\]|%5[Dd])?"#;
    let typed =
        r"[: ] ?(?:&(?:'static )?|\w+\[)?(?i:(?:secret)?str(?:ing)?|bytes)[\]?]?(?: \| \w+)? ";
    let signed =
        format!(r"(?:{beside})?{closing}(?:{typed})?~(?<sign>=>|:=|[:=]|%3[Dd])(?:\*\* )?~");
    let unsigned = r#"["']\s*,\s*|"\r\n\r\n|\(|[ \t]+(?:is +|\| +)?"#;
    pattern(&format!("^(?:{signed}|{unsigned})").replace('~', r"(?:[ \t]|\x1b\[[0-9;]*m)*"))
});
/// What follows the name of an XML element that holds only text, up to the name that closes it.
static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?([^<>]+?)(?:\]\]>)?\s*</(?:\w+:)?([\w.-]+)>")
});

pub fn find(redactor: &Redactor, text: &str, layer: u8, found: &mut Vec<Finding>) {
    let (mut covered, mut has_secret_name) = (0, false);
    let mut walks = Walks::default();
    for place in NAME.find_iter(text) {
        let (before, name, after) = (&text[..place.start()], place.as_str(), &text[place.end()..]);
        let is_url_key =
            before.ends_with(['?', '&']) && URL_KEYS.iter().any(|it| name.eq_ignore_ascii_case(it));
        let is_certain = is_url_key || names::is_secret_flag(name) || names::is_secret(name);
        if place.end() < covered
            || after.starts_with("::")
            || !(is_certain || names::is_doubtful(name))
        {
            continue;
        }
        has_secret_name = true;
        let values = if let Some(content) = element(before, name, after) {
            vec![content]
        } else if let Some(separator) = SEPARATOR.captures(after) {
            let (link, rest) = after.split_at(separator.get_match().end());
            let sign = separator.name("sign").map(|sign| sign.as_str());
            if rest.starts_with(['{', '[']) && (sign.is_some() || names::is_secret_flag(name)) {
                let start = text.len() - rest.len();
                let Some(nested) = walks.enter(start, rest) else { continue };
                let inside =
                    json::find(redactor, nested, Some(name), layer + 1).unwrap_or_default();
                covered = start + inside.iter().map(|it| it.place.end).max().unwrap_or(0);
                found.extend(inside.into_iter().map(|finding| finding.moved(start)));
                continue;
            }
            values::of(&Pair { before, name, link, sign, rest })
        } else {
            continue;
        };
        for value in values.into_iter().filter(|it| is_certain || names::looks_like_token(it)) {
            let finding = Finding::named(text, value, name);
            covered = finding.as_ref().map_or(covered, |it| it.place.end);
            found.extend(finding);
        }
    }
    if has_secret_name {
        blocks::find(text, found);
        tables::find(text, found);
    }
}

/// The lists and objects that were followed, by where they end.
#[derive(Default)]
struct Walks(Vec<usize>);

impl Walks {
    /// What to search of the value that opens `rest` at `start`, unless it lies within too many.
    fn enter<'a>(&mut self, start: usize, rest: &'a str) -> Option<&'a str> {
        self.0.retain(|&end| end > start);
        (self.0.len() < MOST_OVERLAPPING).then(|| {
            let nested = &rest[..rest.floor_char_boundary(LONGEST_NESTED)];
            self.0.push(start + nested.len() - Json::new(nested).tokens().after_value().len());
            nested
        })
    }
}

/// The closing tag tells an element from the `<password>` of a usage line.
fn element<'a>(before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    let prefixed = before.strip_suffix(':').map(|it| it.trim_end_matches(char::is_alphanumeric));
    let parts = prefixed.unwrap_or(before).ends_with('<').then(|| ELEMENT.captures(after))??;
    (&parts[2] == name).then_some(parts.get(1)?.as_str())
}
