//! Secrets that their own form gives away.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::{Finding, Kind, lines, names, pattern, place_of};

pub const PRIVATE_KEY: Kind = Kind::Format("Private key");
const BEARER: &str = "Bearer or basic credentials";
const IN_COMMAND: &str = "Password in a command";
/// Drivers take a `/`, `?` or `#` in the password as it is. Digits before a `/` are a port.
const DATABASE_URL: &str = r#"(?:postgres(?:ql)?|mysql|mariadb|mssql|mongodb|rediss?|amqps?)(?:\+\w+)?://[\w.%-]*:((?u:(?:[0-9]*[^0-9\s/"<>]|/)[^\s"<>]*))@"#;

/// The secret is the first group, or else the whole match. `~` opens a word, also after a
/// terminal colour or a percent escape. `…` is a command's other arguments, and `§` one argument.
const FORMATS: &[(&str, &str)] = &[
    ("API key", r"~(sk-[\w-]{16,})"),
    ("API key", r"~((?:gsk_|xai-|pplx-|r8_|hf_|ntn_|sbp_|lin_api_|dop_v1_)[A-Za-z0-9]{30,})"),
    ("API key", r"~((?:tvly-|pypi-AgE|sntry[su]_|figd_|ATATT)[\w=-]{24,})"),
    ("Stripe key", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("GitHub token", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    ("GitLab token", r"glpat-[\w-]{20,}"),
    ("AWS access key", r"~((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    ("Google key", r"~(AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    ("Slack token", r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    ("npm token", r"npm_[A-Za-z0-9]{36,}"),
    ("SendGrid key", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    ("age key", r"AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{16,}"),
    ("JSON Web Token", r"eyJ[\w-]{6,}\.[\w-]{2,}\.[\w.-]*[\w-]"),
    ("Webhook address", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{16,})"),
    ("Password in a URL", r#"://(?u:[^\s:/?#"'<>]*):((?u:[^\s/?#"<>]+))@"#),
    ("Password in a URL", DATABASE_URL),
    ("Password in a URL", r#"\w:((?u:[^\s"']+))@(?:tcp|unix)\("#),
    ("Password in a URL", r"jdbc:oracle:\w+:\w+/((?u:[^\s@]+))@"),
    ("Password in .netrc", r"~(?:machine [\w.-]+|default)\s+login (?u:\S+)\s+password (§)"),
    ("Password in .pgpass", r"(?m)^[\w.*-]+:(?:\d432|543\d|\*):[\w*-]+:[\w.*@-]+:((?u:[^\r\n]+))"),
    ("Password for Redis", r"(?m)^ *(?:requirepass|masterauth) +(§)"),
    (IN_COMMAND, r"~(?:mysql|mariadb)(?:-?dump|-?admin)?… -p(§)"),
    (IN_COMMAND, r"~(?:(?:docker|podman|registry|az|oc) login|mongo(?:sh|dump|restore))… -p +(§)"),
    (IN_COMMAND, r"~sshpass +-p *(§)"),
    (IN_COMMAND, r"~redis-cli… -a +(§)"),
    (IN_COMMAND, r"~sqlcmd… -P +(§)"),
    ("Cookie for curl", r"~curl… -b +(§)"),
    ("Key in a URL", r"://([\w-]{20,})@"),
    ("Password for curl", r#"curl (?u:[^\n]*? )??(?:-u|--user)[ =]['"]?[\w.@-]+:((?u:[^\s'"]+))"#),
    ("Password in SQL", r"~(?i:password|identified(?: with \w+)? by) +'((?u:[^'\n]|'')+)'"),
    (BEARER, r"~(?i:bearer|basic)(?: +|%20)([\w.+/\x7e-]{8,}=*)"),
];

static SOURCES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let opening = r"(?:\b|\[[0-9;]*m|%[0-9A-F]{2})";
    let argument = r#"(?u:"[^"\n]+"|'[^'\n]+'|[^\s"'\\]+)"#;
    let arguments = r"(?u: (?:[^\n|;&]|\\\n)*?)??";
    let expand =
        |form: &str| form.replace('~', opening).replace('§', argument).replace('…', arguments);
    FORMATS.iter().map(|(_, form)| format!("(?-u){}", expand(form))).collect()
});
static EACH: LazyLock<Vec<Regex>> =
    LazyLock::new(|| SOURCES.iter().map(|it| pattern(it)).collect());
/// One pass tells which of them are worth running.
static ANY: LazyLock<Option<RegexSet>> = LazyLock::new(|| RegexSet::new(&*SOURCES).ok());
pub static KEY_MARKER: LazyLock<Regex> =
    LazyLock::new(|| pattern("-----(BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"));

pub fn find(text: &str, found: &mut Vec<Finding>) {
    let present = ANY.as_ref().map(|any| any.matches(text));
    for (index, ((name, _), format)) in FORMATS.iter().zip(&*EACH).enumerate() {
        if present.as_ref().is_some_and(|present| !present.matched(index)) {
            continue;
        }
        for groups in format.captures_iter(text) {
            let secret = groups.get(1).unwrap_or(groups.get_match()).as_str();
            let unquoted = |quote| secret.strip_prefix(quote)?.strip_suffix(quote);
            let secret = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(secret);
            let is_prose = *name == BEARER && secret.len() < 20 && !names::looks_random(secret);
            if !is_prose && !names::is_placeholder(secret) {
                found.push(Finding::new(text, place_of(secret, text), Kind::Format(name)));
            }
        }
    }
    find_private_keys(text, found);
}

/// A key that has lost one marker reaches as far as its alphabet does.
fn find_private_keys(text: &str, found: &mut Vec<Finding>) {
    let is_body =
        |letter: char| lines::is_base64(letter) || letter.is_whitespace() || letter == '\\';
    let mut markers = KEY_MARKER.find_iter(text).peekable();
    while let Some(marker) = markers.next() {
        let place = if !marker.as_str().contains("BEGIN") {
            text[..marker.start()].trim_end_matches(is_body).len()..marker.end()
        } else if let Some(end) = markers.next_if(|next| !next.as_str().contains("BEGIN")) {
            marker.start()..end.end()
        } else {
            marker.start()..text.len() - text[marker.end()..].trim_start_matches(is_body).len()
        };
        if text[place.clone()].split(|it| !lines::is_base64(it)).any(lines::is_key_line) {
            found.push(Finding::new(text, place, PRIVATE_KEY));
        }
    }
}
