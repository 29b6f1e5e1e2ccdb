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

pub fn is_secret(name: &str) -> bool {
    let letters = letters_of(name);
    let suffixes = ["value", "header", "string"];
    let stem = suffixes.iter().find_map(|it| letters.strip_suffix(it)).unwrap_or(&letters);
    let singular = stem.strip_suffix('s').filter(|it| !it.ends_with("token")).unwrap_or(stem);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| singular.ends_with(ending));
    // These are parts of too many words to count unless they are set apart.
    let short = ["_KEY", "_PASS", "_pass", "-pass", "_PAT", "_AUTH", "_auth", "-auth", "-Auth"];
    (ends_in(ENDINGS) && !ends_in(HARMLESS_ENDINGS) && !matches!(name, "PWD" | "OLDPWD"))
        || stem == "auth"
        || short.iter().any(|ending| name.ends_with(ending))
}

/// Tokens in the plural are as often counts or words, so their values are judged one by one.
pub fn is_doubtful(name: &str) -> bool {
    letters_of(name).strip_suffix('s').is_some_and(|it| it.ends_with("token") && is_secret(it))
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
    is_variable || value == REDACTED || value.chars().all(|it| it == '*' || it.is_whitespace())
}

/// Neither a word nor a count.
pub fn looks_like_token(value: &str) -> bool {
    looks_random(value) && value.bytes().filter(u8::is_ascii_alphabetic).count() > 2
}

/// Long, and unlike a word or a path.
pub fn looks_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().skip(1).any(test);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    value.len() >= 8 && !value.contains(' ') && (has(u8::is_ascii_digit) || is_mixed)
}
