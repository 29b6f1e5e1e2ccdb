//! Redacted JSON is still JSON, and a planted secret is gone whatever stands around it.

#![no_main]

use libfuzzer_sys::fuzz_target;
use midwire_policy::redact::{Cut, LineStream, Redactor, Secrets, apply};
use midwire_protocol::is_json;
use serde_json::json;

const SECRET: &str = "Zq8xK2mVn4Rt7Lw9Bc3Hd6Jf";

// `@@` marks the place of a token that its form gives away.
fuzz_target!(|input: &str| {
    if input.contains(&SECRET[..4]) {
        return;
    }
    let text = input.replacen("@@", &format!(" {}_{SECRET} ", "ghp"), 1);
    let redactor = Redactor::default();
    assert!(!redactor.redact_text(&text).contains(SECRET));
    let string = json!(text).to_string();
    let cut = Cut { before: true, after: true };
    assert!(is_json(apply(&string, &LineStream::default().find(&string, cut)).as_bytes()));

    let value = if is_json(text.as_bytes()) { &text } else { &string };
    check(&format!(r#"{{"a":{value},"b":{string}}}"#), &redactor);
    // Here only a name gives it away, and the input surrounds a copy.
    let copy = json!(input.replacen("@@", SECRET, 1));
    let named = format!(r#"{{"a":{copy},"password":"{SECRET}"}}"#);
    let mut secrets = Secrets::default();
    secrets.learn(&redactor.find_in_json(&named).unwrap());
    check(&named, &redactor.knowing(&secrets).unwrap());
});

fn check(json: &str, redactor: &Redactor) {
    // What nests too deeply is left out of an export.
    let Ok(redacted) = redactor.redact_json(json) else { return };
    assert!(is_json(redacted.as_bytes()) && !redacted.contains(SECRET), "{redacted}");
}
