//! Spans and sizes as people read them.

use midwire_protocol::{MILLISECOND, Micros, SECOND};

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
