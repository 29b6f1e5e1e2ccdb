//! What in the text after a secret name is its value, and what is only code or a sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::{names, pattern};

/// How far a phrase or a statement is followed.
const LONGEST_STATEMENT: usize = 256;
/// What source code and messages put where a value could stand.
const NOT_VALUES: &str =
    "true false null none nil undefined string str number required missing await new";
/// What makes a sentence of some words.
const SMALL_WORDS: &str = "a an and be for if in is must not of or the to was with your";

/// A string literal with its prefix, as in `b"x"`. It may have lost its closing quote.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let long = r#""""\s*((?s:.)*?)\s*(?:"""|$)|'''\s*((?s:.)*?)\s*(?:'''|$)"#;
    let short = r#""((?:[^"\\\n]|\\.)*)|'((?:[^'\\\n]|\\.|'')*)|`([^`\n]*)"#;
    pattern(&format!("^(?:[bruf]{{1,2}}#*|[@$L])?(?:{long}|{short})"))
});
/// These three stop at an escape. The layer below it shows the rest.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:[^\s"'`\\\x1b&#]|\\[^nrtu"/\\\s])+"#));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:[^\s"'`\\\x1b]|\\[^nrtu"/\\\s])+"#));
static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[^\r\n"'`\\\x1b]+"#));
/// A YAML anchor or tag before a value.
static PROPERTY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:&|!!)[a-z_-]+ +"));
/// A call, a lookup, a field or a type. Its names must begin as words do, which a password hardly does.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let path = r"(?:await |new )?(?:[A-Z]?[a-z_]\w*(?:\.|::))*[A-Z]?[a-z_]{3}\w*";
    let opening = r#"\((?:\)|r?["']|[a-z_.]+[,)])|\[["']|::[A-Za-z]"#;
    let field = r"(?:process\.env|import\.meta\.env|self|this)\.";
    let typed = r"[*&](?:mut|const) |(?:Option|Optional|Vec|Array|List|Promise)[<\[]";
    pattern(&format!("^(?:{path}(?:{opening})|{field}|{typed})"))
});
/// The code that could as well be a password: `this.is.it`, `open(sesame)`.
static PLAIN_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:self|this)\.[^(\[]+$|[\w.]+\([a-z_.]*\))"));
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?<default>(?:\|\||\?\?|\bor|,) *)?(?:"([^"]*)"|'([^']*)')"#));
static FALLBACK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ +(?:\|\||\?\?|or) +"));

/// A secret name in a text. `link` joins it to the `rest`, and `sign` is the `=` or `:` in that.
pub struct Pair<'a> {
    pub before: &'a str,
    pub name: &'a str,
    pub link: &'a str,
    pub sign: Option<&'a str>,
    pub rest: &'a str,
}

pub fn of<'a>(pair: &Pair<'a>) -> Vec<&'a str> {
    if pair.sign.is_none() {
        return Vec::from_iter(pair.unsigned());
    }
    let rest = PROPERTY.find(pair.rest).map_or(pair.rest, |it| &pair.rest[it.end()..]);
    if let Some(value) = quoted(rest) {
        return vec![value];
    }
    let statement = rest[..rest.floor_char_boundary(LONGEST_STATEMENT)].lines().next();
    let statement = statement.unwrap_or_default();
    let (word, after) = rest.split_at(WORD.find(statement).map_or(0, |word| word.end()));
    if CODE.is_match(statement) && (!PLAIN_CODE.is_match(word) || pair.stands_in_code(word)) {
        return literals(statement);
    }
    let value = pair.phrase(statement).or_else(|| pair.bare(rest));
    let operator = FALLBACK.find(after).map(|it| it.end()).or(word.ends_with('(').then_some(0));
    value.into_iter().chain(operator.and_then(|end| quoted(&after[end..]))).collect()
}

impl<'a> Pair<'a> {
    /// Any word may follow a name, so the name's setting or the value's look must tell.
    fn unsigned(&self) -> Option<&'a str> {
        if self.link.ends_with("\r\n\r\n") {
            let is_form_field = self.before.ends_with("name=\"");
            return Some(LINE.find(self.rest).filter(|_| is_form_field)?.as_str());
        }
        let literal = quoted(self.rest);
        let word = || (self.link != "(").then(|| self.bare(self.rest)).flatten();
        if names::is_secret_flag(self.name) {
            let word = || word().filter(|word| !is_among(SMALL_WORDS, word));
            return literal.or_else(word).filter(|value| !value.starts_with('-'));
        }
        // `define("DB_PASSWORD", "x")`, but not a list of such names.
        let is_constant = |word: &str| !word.contains(char::is_lowercase);
        let defines = self.before.trim_end_matches(['"', '\'']).trim_end().ends_with('(')
            && is_constant(self.name)
            && literal.is_some_and(|value| !is_constant(value));
        let value = literal.or_else(word)?;
        (defines || names::looks_generated(value)).then_some(value)
    }

    /// Whether it is spaced or listed as in a program, or its `value` is another secret's name.
    fn stands_in_code(&self, value: &str) -> bool {
        self.link.starts_with(' ')
            || self.before.trim_end_matches([' ', '\t']).ends_with(['(', '{', ','])
            || value.ends_with([',', ';'])
            || names::is_secret(value)
    }

    /// A password of several words, on a line of its own.
    fn phrase(&self, line: &'a str) -> Option<&'a str> {
        let before = self.before.trim_end_matches([' ', '\t']);
        let phrase = line.split(" #").next()?.trim_end();
        let is_word = |word: &str| {
            let is_plain = !word.starts_with('-') && !word.contains(['=', ':', '"', '\'', '\\']);
            is_plain && word.contains(char::is_alphanumeric) && !is_among(SMALL_WORDS, word)
        };
        let (first, _) = phrase.split_once(' ')?;
        let is_phrase = (before.is_empty() || before.ends_with('\n'))
            && self.name.to_ascii_lowercase().contains("pass")
            && first.chars().all(char::is_alphabetic)
            && !is_among(NOT_VALUES, first)
            && phrase.split(' ').all(is_word);
        is_phrase.then_some(phrase)
    }

    fn bare(&self, text: &'a str) -> Option<&'a str> {
        let (name, is_colon) = (self.name.to_ascii_lowercase(), self.sign == Some(":"));
        let is_header = is_colon && (name.ends_with("authorization") || name.ends_with("cookie"));
        let form = if self.before.ends_with(['?', '&']) { &PARAMETER } else { &WORD };
        let word = if is_header { &LINE } else { form }.find(text)?.as_str();
        let rest = &text[word.len()..];
        let value = word.trim_end_matches([',', ';', ')', ' ']);
        let value = if value.starts_with('$') { value } else { value.trim_end_matches(['}', ']']) };
        // "token: the one from your account" is a sentence.
        let is_prose = is_colon
            && rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
            && value.len() < 16
            && value.chars().all(char::is_alphabetic)
            && !names::looks_random(value);
        let is_syntax_error = self.before.ends_with("nexpected ") && !names::looks_random(value);
        let is_permission = name == "id-token" && is_among("read write", value);
        let is_value = value.contains(char::is_alphanumeric)
            && !is_among(NOT_VALUES, value.trim_end_matches("):"));
        (is_value && !is_prose && !is_syntax_error && !is_permission).then_some(value)
    }
}

pub fn quoted(text: &str) -> Option<&str> {
    Some(QUOTED.captures(text)?.iter().skip(1).flatten().next()?.as_str())
}

/// In `getenv("API_KEY", "x")` and `SecretStr("x")`, all but the name that is looked up.
fn literals(statement: &str) -> Vec<&str> {
    let strings = LITERAL.captures_iter(statement).filter_map(|parts| {
        let value = parts.get(2).or(parts.get(3))?.as_str();
        let is_secret = parts.name("default").is_some() || names::looks_like_token(value);
        (is_secret && !names::is_secret(value) && !names::is_doubtful(value)).then_some(value)
    });
    strings.collect()
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}
