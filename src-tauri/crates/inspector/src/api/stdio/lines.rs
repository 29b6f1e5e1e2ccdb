//! The lines that `midwire api` reads and writes, for both ends of a connection.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use midwire_traffic::Failure;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Raised when a window needs something that an earlier `midwire api` does not have.
pub const API_LEVEL: u32 = 1;
/// The most bytes in a line to `midwire api`, without its newline.
pub const MAX_REQUEST: usize = 64 << 20;
/// The most bytes in a line from it.
pub const MAX_ANSWER: usize = 256 << 20;
pub const PING_INTERVAL: Duration = Duration::from_secs(3);
/// Once a caller has pinged, this long without a byte is a lost connection.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(15);

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// A string or a whole number.
    pub id: Value,
    pub command: String,
    #[serde(default)]
    pub request: Value,
}

/// What `midwire api` writes. The `id` is null if the request's could not be read.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Line {
    Ok { id: Value, ok: Value },
    Err { id: Value, err: Failure },
    Event { event: Value },
}

/// The request of `hello`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct HelloRequest {
    /// The same on each connection of one window, which so takes over from its earlier ones.
    pub window: Option<String>,
}

/// The answer to `hello`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HelloReply {
    pub version: String,
    pub level: u32,
    /// Such as `linux`, `macos` or `windows`.
    pub system: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Received {
    /// With its newline, which only the last line may lack.
    Whole(Vec<u8>),
    /// The start of a line that is over the limit. The rest is unread, since it may never end.
    TooLong(Vec<u8>),
}

/// `None` at the end of the input. The newline does not count towards `limit`.
pub fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Received>> {
    let mut line = Vec::new();
    if input.take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    let fits = line.len() <= limit || line.ends_with(b"\n");
    Ok(Some(if fits { Received::Whole(line) } else { Received::TooLong(line) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_no_further_than_the_limit() {
        let mut input = &b"abc\nabcd\nabcdefg\n\nend"[..];
        let lines: Vec<_> = std::iter::from_fn(|| read_line(&mut input, 3).unwrap()).collect();
        let whole = |text: &str| Received::Whole(text.into());
        let cut = || Received::TooLong("abcd".into());
        let expected =
            [whole("abc\n"), cut(), whole("\n"), cut(), whole("efg\n"), whole("\n"), whole("end")];
        assert_eq!(lines, expected);
    }

    #[test]
    fn each_kind_of_line_is_told_from_the_others() {
        let parse = |text| serde_json::from_str::<Line>(text).ok();
        assert!(matches!(parse(r#"{"id":1,"ok":null}"#), Some(Line::Ok { .. })));
        let error = r#"{"id":1,"err":{"code":"io","message":"m"}}"#;
        assert!(matches!(parse(error), Some(Line::Err { .. })));
        assert!(matches!(parse(r#"{"event":{"type":"rules"}}"#), Some(Line::Event { .. })));
        assert!(parse(r#"{"id":1}"#).is_none());
    }
}
