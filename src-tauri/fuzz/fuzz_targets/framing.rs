//! A stream gives the same records however it was read, and the records hold its bytes.

#![no_main]

// The proxy keeps this module to itself.
#[allow(dead_code)]
#[path = "../../crates/proxy/src/lines.rs"]
mod lines;

use base64::prelude::{BASE64_STANDARD, Engine};
use libfuzzer_sys::fuzz_target;
use midwire_capture::{Body, Ending, Record};
use midwire_protocol::{Direction, is_json};

use self::lines::Lines;

fuzz_target!(|input: &[u8]| {
    let [limit, chunk, stream @ ..] = input else { return };
    let (limit, chunk) = (usize::from(*limit), usize::from(*chunk) + 1);
    let wire = || stream.split_inclusive(|&byte| byte == b'\n');

    let messages = || Lines::messages(Direction::ToClient, limit);
    let records = record(messages(), stream.chunks(chunk));
    assert_eq!(records, record(messages(), [stream]));
    assert_eq!(records.len(), wire().count());
    records.iter().zip(wire()).for_each(|(record, line)| check_message(record, line, limit));

    let records = record(Lines::stderr(), stream.chunks(chunk));
    assert_eq!(records.len(), wire().count());
    for (record, line) in records.iter().zip(wire()) {
        let Body::Stderr(piece) = body(record) else { panic!("not stderr") };
        assert_eq!(bytes(&piece.text, piece.base64), line.strip_suffix(b"\n").unwrap_or(line));
    }
});

fn record<'a>(mut lines: Lines, chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    let mut encode = |bodies: &[Body]| {
        for body in bodies {
            Record { t: 0, body: body.clone() }.encode(records.push_mut(Vec::new()));
        }
    };
    chunks.into_iter().for_each(|chunk| lines.feed(chunk, |bodies| encode(bodies)));
    lines.finish(encode);
    records
}

fn check_message(record: &[u8], line: &[u8], limit: usize) {
    let (content, line_ending) = Ending::split(line);
    match body(record) {
        Body::Msg { text, ending, .. } => {
            assert!(content.len() <= limit && record.ends_with(&[content, b"}\n"].concat()));
            assert_eq!((text.trim_ascii().as_bytes(), ending), (content.trim_ascii(), line_ending));
        }
        Body::Raw(raw) if content.len() > limit => {
            let head = bytes(&raw.text, raw.base64);
            assert!(content.starts_with(&head) && (head.len()..=head.len() + 3).contains(&limit));
            assert_eq!((raw.size, raw.ending), (Some(content.len() as u64), line_ending));
        }
        Body::Raw(raw) => {
            assert!(!is_json(content));
            assert_eq!((&*bytes(&raw.text, raw.base64), raw.ending), (content, line_ending));
        }
        other => panic!("{other:?}"),
    }
}

fn body(record: &[u8]) -> Body<'_> {
    assert!(is_json(record));
    assert_eq!(memchr::memchr(b'\n', record), Some(record.len() - 1));
    Record::decode(record).unwrap().body
}

fn bytes(text: &str, base64: Option<String>) -> Vec<u8> {
    base64.map_or_else(|| text.into(), |exact| BASE64_STANDARD.decode(exact).unwrap())
}
