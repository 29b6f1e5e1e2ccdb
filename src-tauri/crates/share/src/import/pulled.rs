//! Stages what another machine synced as one part of a log.

use std::time::SystemTime;

use midwire_capture::{Body, Gap, LogName, Record, Start};
use midwire_home::Home;
use midwire_protocol::{Json, Micros, is_json};

use super::error::ImportError;
use super::midwire::Translator;
use super::stage::{StagingArea, Translate};

/// Writes `log` whole or not at all, or says why not. It is marked as `machine`'s whatever its
/// records claim.
pub fn pulled_part(
    home: &Home,
    log: &LogName,
    machine: &str,
    records: &str,
    written: SystemTime,
) -> Result<(), String> {
    stage(home, machine, records)
        .and_then(|stage| stage.commit_as(log, written))
        .map_err(|refusal| refusal.to_string())
}

fn stage<'a>(home: &'a Home, machine: &str, records: &str) -> Result<StagingArea<'a>, ImportError> {
    let (mut stage, mut translator) = (StagingArea::new(home), Translator::default());
    let mut lines = records.lines().peekable();
    let first = lines.peek().copied().unwrap_or_default();
    let mut last_time = time_of(first).ok_or(ImportError::Field("t"))?;
    let start = match Record::decode(first.as_bytes()).map(|record| record.body) {
        Some(Body::Start(start)) => {
            lines.next();
            *start
        }
        _ => Start { name: "unknown".into(), ..Start::default() },
    };
    let start = Start { machine: Some(machine.into()), redacted: true, ..start };
    translator.record(&encoded(last_time, Body::Start(start.into())), &mut stage)?;

    for line in lines {
        if !is_json(line.as_bytes()) {
            return Err(ImportError::Other("a record is not JSON".into()));
        }
        match translator.record(line, &mut stage) {
            // One of the user's terms can match in a field of ours. That costs only its record.
            Err(ImportError::Field(_) | ImportError::Record(_)) => {
                let gap = Gap::new("a synced record was unreadable");
                translator.record(&encoded(last_time, Body::Gap(gap)), &mut stage)?;
            }
            outcome => {
                outcome?;
                last_time = time_of(line).unwrap_or(last_time);
            }
        }
    }
    Ok(stage)
}

fn time_of(record: &str) -> Option<Micros> {
    Json::new(record).get("t")?.as_i64()
}

fn encoded(t: Micros, body: Body) -> String {
    let mut line = Vec::new();
    Record { t, body }.encode(&mut line);
    String::from_utf8_lossy(line.trim_ascii_end()).into_owned()
}
