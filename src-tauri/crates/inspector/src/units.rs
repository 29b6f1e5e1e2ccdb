//! Times, spans, sizes and counts as people read and write them.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned};
use midwire_protocol::{MILLISECOND, Micros, SECOND};

/// From a span back from now, a date or a time.
pub fn parse_time(text: &str) -> Result<Micros, &'static str> {
    let now = Zoned::now();
    let ago = || now.checked_sub(text.parse::<Span>()?.abs());
    let local = || text.parse::<jiff::civil::DateTime>()?.to_zoned(now.time_zone().clone());
    let instant = text.parse().or_else(|_| ago().or_else(|_| local()).map(|it| it.timestamp()));
    instant
        .map(Timestamp::as_microsecond)
        .or(Err("give a span such as 24h, or a date such as 2026-12-24"))
}

/// In UTC and to the microsecond, for programs.
pub fn timestamp(time: Micros) -> String {
    format!("{:.6}", Timestamp::from_microsecond(time).unwrap_or_default())
}

pub fn local_time(time: Micros) -> String {
    let time = Timestamp::from_microsecond(time).unwrap_or_default();
    time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

#[expect(clippy::cast_precision_loss, reason = "it is rounded to one decimal")]
pub fn duration(span: Micros) -> String {
    match span {
        ..MILLISECOND => format!("{:.1}ms", span as f64 / 1e3),
        MILLISECOND..SECOND => format!("{}ms", span / MILLISECOND),
        _ => format!("{:.1}s", span as f64 / 1e6),
    }
}

#[expect(clippy::cast_precision_loss, reason = "it is rounded to one decimal")]
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// For a noun whose plural ends in `s`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn logs(bytes: u64, sessions: usize) -> String {
    format!("{} of logs from {}", size(bytes), count(sessions, "session"))
}
