//! Which names stand for a secret, and which values are none.

use super::REDACTED;

/// How such a name or its singular ends, in lower case and without separators.
const ENDINGS: &[&str] = &[
    "token",
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "pwd",
    "secret",
    "cookie",
    "authorization",
    "authorisation",
    "credential",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "accountkey",
    "licensekey",
    "subscriptionkey",
    "sessionkey",
    "authkey",
    "appkey",
    "secretkeybase",
    "accesstokens",
    "apitokens",
    "authtokens",
    "refreshtokens",
    "basicauth",
];
/// Tokens that only mark a place.
const HARMLESS_ENDINGS: &[&str] = &[
    "progresstoken",
    "pagetoken",
    "nexttoken",
    "continuationtoken",
    "paginationtoken",
    "synctoken",
    "cancellationtoken",
    "pertoken",
    "maxtoken",
];
/// What is longer is no word and no variable's name. Taking it for a secret also keeps a search
/// from reading it again for each name in it.
const LONGEST_WORD: usize = 256;
/// What may follow such a name and leave it one, as in `DB_PASSWORD_PROD`.
const QUALIFIERS: &[&str] = &[
    "value",
    "header",
    "string",
    "plain",
    "hash",
    "confirm",
    "confirmation",
    "old",
    "new",
    "prod",
    "production",
    "staging",
    "dev",
    "test",
    "live",
    "local",
];
/// What makes a variable's name that of a fact about a secret, as in `TOKEN_FILE`.
const PROPERTIES: &[&str] = &["ID", "NAME", "FILE", "PATH", "DIR", "URL", "URI", "ENDPOINT", "ARN"];

pub fn is_secret(name: &str) -> bool {
    let letters = letters_of(name);
    let stem = QUALIFIERS.iter().find_map(|it| letters.strip_suffix(it)).unwrap_or(&letters);
    let singular = stem.strip_suffix('s').filter(|it| !it.ends_with("token")).unwrap_or(stem);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| singular.ends_with(ending));
    // These are parts of too many words to count unless they are set apart.
    let short = ["_KEY", "_PASS", "_pass", "-pass", "_PAT", "_AUTH", "_auth", "-auth", "-Auth"];
    (ends_in(ENDINGS) && !ends_in(HARMLESS_ENDINGS) && !matches!(name, "PWD" | "OLDPWD"))
        || stem == "auth"
        || short.iter().any(|ending| name.ends_with(ending))
}

/// Its values are judged one by one: tokens in the plural are as often counts or words, and
/// `API_KEY_WORK` is a key where `API_KEY_LENGTH` is none.
pub fn is_doubtful(name: &str) -> bool {
    let is_variant = |(stem, last)| !PROPERTIES.contains(&last) && is_secret(stem);
    letters_of(name).strip_suffix('s').is_some_and(|it| it.ends_with("token") && is_secret(it))
        || !name.contains(char::is_lowercase) && name.rsplit_once('_').is_some_and(is_variant)
}

fn letters_of(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect()
}

/// Whether the next argument is a secret.
pub fn is_secret_flag(argument: &str) -> bool {
    let is_name =
        |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.');
    argument.starts_with('-')
        && argument.chars().all(is_name)
        && !argument.starts_with("--no-")
        && (is_secret(argument) || argument == "--key")
}

/// It shows where a secret would go.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.starts_with("${") && value.ends_with('}') && !value.contains(":-");
    is_variable && value.len() <= LONGEST_WORD
        || value == REDACTED
        || value.chars().all(|it| it == '*' || it.is_whitespace())
}

/// Neither a word nor a count.
pub fn looks_like_token(value: &str) -> bool {
    value.len() > LONGEST_WORD && !value.contains(' ')
        || looks_random(value) && value.bytes().filter(u8::is_ascii_alphabetic).count() > 2
}

/// It has a stretch that no one would make up as a name. For where little else points to a secret.
pub fn looks_generated(value: &str) -> bool {
    let is_generated = |run: &str| {
        let count = |test: fn(&u8) -> bool| run.bytes().skip(1).filter(test).count();
        let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
        match count(u8::is_ascii_digit) {
            0 => run.len() >= 16 && upper.min(lower) * 4 >= run.len(),
            1 => run.len() >= 8 && upper.min(lower) > 1,
            _ => run.len() >= 8 && upper + lower > 2 && (run.len() >= 12 || upper.min(lower) > 0),
        }
    };
    let is_place = value.starts_with(['/', '.', '~']) || value.contains("://");
    !is_place
        && !value.contains([' ', '('])
        && value.split(|it: char| !it.is_ascii_alphanumeric()).any(is_generated)
}

/// Long, and unlike a word or a path.
pub fn looks_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().skip(1).any(test);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    value.len() >= 8 && !value.contains(' ') && (has(u8::is_ascii_digit) || is_mixed)
}
