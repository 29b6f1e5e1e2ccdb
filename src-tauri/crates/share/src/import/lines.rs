//! Logs: a record on each line, or one after another as `jq .` prints them.

use std::io::{BufRead, Read};

use midwire_protocol::{Json, is_json};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::error::ImportError;
use super::source::{LONGEST_RECORD, Source};
use super::stage::{StagingArea, Translate};
use super::values::{on_one_line, text};

pub fn read(
    source: &Source,
    stage: &mut StagingArea,
    to: &mut impl Translate,
) -> Result<(), ImportError> {
    let is_blank = |line: &Vec<u8>| line.trim_ascii().is_empty();
    let mut lines = source.preview()?.take(LONGEST_RECORD).split(b'\n').map_while(Result::ok);
    if lines.find(|line| !is_blank(line)).is_some_and(|line| is_json(&line)) {
        read_lines(source, stage, to)
    } else {
        read_values(source, stage, to)
    }
}

/// Visits each line of a text, without its ending.
pub fn for_each(
    source: &Source,
    mut visit: impl FnMut(&[u8]) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    for (number, line) in (1u64..).zip(source.open()?.split(b'\n')) {
        let line = line?;
        source.record_ended();
        visit(line.strip_suffix(b"\r").unwrap_or(&line))
            .map_err(|error| error.at(format!("line {number}")))?;
    }
    Ok(())
}

/// A broken line is forgiven only where a writer leaves one: at the very end, or before the `gap`
/// that tells of a failed write.
fn read_lines(
    source: &Source,
    stage: &mut StagingArea,
    to: &mut impl Translate,
) -> Result<(), ImportError> {
    let (mut reader, mut line) = (source.open()?, Vec::new());
    let mut broken = None;
    for number in 1u64.. {
        line.clear();
        if reader.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        source.record_ended();
        if line.trim_ascii().is_empty() {
            continue;
        }
        match serde_json::from_slice::<&RawValue>(line.trim_ascii_end()) {
            Ok(record) => {
                if let Some(refusal) = broken.take() {
                    if text(Json::from(record).get("type")).as_deref() != Some("gap") {
                        return Err(refusal);
                    }
                    stage.mark_torn_line()?;
                }
                to.record(record.get(), stage)
                    .map_err(|error| error.at(format!("line {number}")))?;
            }
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => stage.mark_torn_line()?,
            Err(error) => {
                let cause = format!("line {number} is not valid JSON at column {}", error.column());
                broken.get_or_insert(ImportError::Other(cause));
            }
        }
    }
    broken.map_or(Ok(()), Err)
}

pub fn read_values(
    source: &Source,
    stage: &mut StagingArea,
    to: &mut impl Translate,
) -> Result<(), ImportError> {
    let records = Deserializer::from_reader(source.open()?).into_iter::<Box<RawValue>>();
    for (number, record) in (1u64..).zip(records) {
        source.record_ended();
        to.record(&on_one_line(record?.get()), stage)
            .map_err(|error| error.at(format!("record {number}")))?;
    }
    Ok(())
}
