//! Carries places in unescaped text back to the text as it was written.

use midwire_protocol::unescape;

use super::Finding;

/// Turns findings in `unescape(written)` into findings in `written`.
pub fn trace_back(mut findings: Vec<Finding>, written: &str) -> Vec<Finding> {
    let mut offsets = Vec::new();
    for Finding { place, quote, .. } in &mut findings {
        *quote = quote.replace('\\', r"\\").replace('"', "\\\"");
        offsets.extend([&mut place.start, &mut place.end]);
    }
    offsets.sort_unstable();

    let (mut in_written, mut in_decoded) = (0, 0);
    for offset in offsets {
        while in_decoded < *offset {
            let rest = &written[in_written..];
            let wanted = &rest.as_bytes()[..*offset - in_decoded];
            let (spelled, meant) = match memchr::memchr(b'\\', wanted).unwrap_or(wanted.len()) {
                0 => first_escape(rest),
                plain => (plain, plain),
            };
            in_written += spelled;
            in_decoded += meant;
        }
        *offset = in_written;
    }
    findings
}

/// The length of the escape that opens `text`, and of the character that it stands for.
fn first_escape(text: &str) -> (usize, usize) {
    // A short escape, a surrogate pair, a code unit.
    let one_character = [2, 12, 6].into_iter().find_map(|length| {
        let decoded = unescape(text.get(..length)?);
        (decoded.chars().count() == 1).then(|| (length, decoded.len()))
    });
    one_character.unwrap_or((1, 1))
}
