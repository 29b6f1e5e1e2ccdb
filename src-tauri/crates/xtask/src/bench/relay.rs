//! What the sidecar costs, beside no proxy (`direct`) and beside one `cat` each way (`pipe`).

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::session::{SERVER, Session, home_with_options, named_proxy};
use super::{Figure, median};

const PIPE: [&str; 4] = ["sh", "-c", r#"cat | "$@" | cat"#, "sh"];
const OPTIONS: [[&str; 2]; 5] = [
    ["--repair", "on"],
    ["--hide", "other"],
    ["--on-demand", "on"],
    ["--revive", "on"],
    ["--watch", "."],
];
const SMALL_CALLS: usize = 3000;
const LARGE_CALLS: usize = 20;
const STARTS: usize = 5;
const BURST: u32 = 100_000;

#[derive(Clone, Copy)]
struct Round {
    call_us: f64,
    reply_ms: f64,
    start_ms: f64,
    memory_mb: f64,
    burst_per_ms: f64,
}

pub fn measure(midwire: &Path, rounds: u16) -> Result<Vec<Figure>> {
    let prefixes = [&[][..], &PIPE.map(OsStr::new), &[midwire.as_os_str(), OsStr::new("--")]];
    let mut samples = [const { Vec::new() }; 3];
    let mut gateway = Vec::new();
    let mut with_options = OPTIONS.map(|flags| (flags, Vec::new()));
    // In turns, so that a change in the machine's load falls on all three alike.
    for round in 1..=rounds {
        eprintln!("relay: round {round} of {rounds}");
        for (prefix, samples) in prefixes.iter().zip(&mut samples) {
            samples.push(Round::measure(prefix, prefix.first() == Some(&midwire.as_os_str()))?);
        }
        gateway.push(measure_gateway(midwire)?);
        for (flags, samples) in &mut with_options {
            samples.push(measure_option(midwire, flags)?);
        }
    }
    let (gateway_us, gateway_mb): (Vec<_>, Vec<_>) = gateway.into_iter().unzip();
    let [direct, pipe, ours] = samples.map(|samples| Round::median(&samples));

    println!("{:8}     call µs  1 MB reply ms  start ms  memory MB  burst k/s", "");
    for (label, figures) in [("direct", direct), ("pipe", pipe), ("midwire", ours)] {
        let Round { call_us, reply_ms, start_ms, memory_mb, burst_per_ms } = figures;
        println!(
            "{label:8}{call_us:12.1}{reply_ms:15.2}{start_ms:10.2}{memory_mb:11.1}{burst_per_ms:11.0}"
        );
    }

    let mut figures = vec![
        Figure::guarded("small call", ours.call_us / pipe.call_us, 1.6, "x pipe"),
        Figure::guarded("1 MB reply", ours.reply_ms / direct.reply_ms, 1.6, "x direct"),
        Figure::guarded("start-up", ours.start_ms - direct.start_ms, 15.0, "ms over direct"),
        Figure::guarded("anonymous memory", ours.memory_mb, 4.0, "MB"),
        Figure::guarded("burst", pipe.burst_per_ms / ours.burst_per_ms, 5.0, "x slower than pipe"),
        Figure::guarded("gateway: small call", median(gateway_us) / pipe.call_us, 2.5, "x pipe"),
        Figure::guarded("gateway: anonymous memory", median(gateway_mb), 8.0, "MB"),
    ];
    figures.extend(with_options.map(|([flag, _], call_us)| {
        let name = format!("{flag}: small call");
        Figure::guarded(&name, median(call_us) / pipe.call_us, 2.5, "x pipe")
    }));
    Ok(figures)
}

/// The microseconds of a small call.
fn measure_option(midwire: &Path, flags: &[&str]) -> Result<f64> {
    let home = home_with_options(midwire, flags)?;
    let mut session = Session::start_in(home, &named_proxy(midwire), &SERVER)?.initialize()?;
    let call_us = 1e6 * time_calls(&mut session, "repeat", &"x".repeat(200), 1, SMALL_CALLS)?;
    session.finish("")?;
    Ok(call_us)
}

/// The microseconds of a small call, and the megabytes after those calls.
fn measure_gateway(midwire: &Path) -> Result<(f64, f64)> {
    let config = tempfile::NamedTempFile::new()?;
    let [command, args @ ..] = SERVER;
    // Rust escapes these ASCII strings as JSON does.
    let upstream = format!(r#"{{"name":"s","command":{command:?},"args":{args:?}}}"#);
    fs::write(&config, format!(r#"{{"upstream_servers":[{upstream}]}}"#))?;
    let words =
        [midwire.as_os_str(), "gateway".as_ref(), "--config".as_ref(), config.path().as_ref()];
    let mut session = Session::start(&words, &[])?.initialize()?;
    let call_us = 1e6 * time_calls(&mut session, "s__repeat", &"x".repeat(200), 1, SMALL_CALLS)?;
    let memory_mb = session.megabytes_without(command)?;
    session.finish("")?;
    Ok((call_us, memory_mb))
}

impl Round {
    fn measure(prefix: &[&OsStr], records: bool) -> Result<Self> {
        let mut session = Session::start(prefix, &SERVER)?.initialize()?;
        let call_us = 1e6 * time_calls(&mut session, "repeat", &"x".repeat(200), 1, SMALL_CALLS)?;
        let memory_mb = session.megabytes_without(SERVER[0])?;
        let reply_ms = 1e3 * time_calls(&mut session, "repeat", "x", 1 << 20, LARGE_CALLS)?;
        session.finish("")?;

        let starts: Result<Vec<_>> = (0..STARTS).map(|_| time_start(prefix)).collect();
        let start_ms = 1e3 * median(starts?);
        Ok(Self {
            call_us,
            reply_ms,
            start_ms,
            memory_mb,
            burst_per_ms: burst(prefix, records)? / 1e3,
        })
    }

    fn median(rounds: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> f64| median(rounds.iter().map(figure));
        Self {
            call_us: of(|round| round.call_us),
            reply_ms: of(|round| round.reply_ms),
            start_ms: of(|round| round.start_ms),
            memory_mb: of(|round| round.memory_mb),
            burst_per_ms: of(|round| round.burst_per_ms),
        }
    }
}

fn call(id: usize, tool: &str, text: &str, times: usize) -> String {
    let params = format!(r#"{{"name":"{tool}","arguments":{{"text":"{text}","times":{times}}}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#) + "\n"
}

fn time_calls(
    session: &mut Session,
    tool: &str,
    text: &str,
    times: usize,
    count: usize,
) -> Result<f64> {
    let time = |id| session.round_trip(&call(id, tool, text, times), text.len() * times);
    Ok(median((0..count).map(time).collect::<Result<Vec<_>>>()?))
}

/// Until the first reply, from `cat`: Node's own start-up varies by more than the guard allows.
fn time_start(prefix: &[&OsStr]) -> Result<f64> {
    let mut session = Session::start(prefix, &["cat"])?;
    session.round_trip(&call(0, "repeat", "x", 1), 1)?;
    let took = session.started.elapsed();
    session.finish("")?;
    Ok(took.as_secs_f64())
}

/// Messages a second through `cat`, both ways counted, until the command has exited.
fn burst(prefix: &[&OsStr], records: bool) -> Result<f64> {
    let lines = call(0, "repeat", &"x".repeat(170), 1).repeat(BURST as usize);
    let finished = Session::start(prefix, &["cat"])?.finish(&lines)?;
    ensure!(finished.received == lines.len(), "the burst lost bytes");
    ensure!(!records || finished.recorded()? == 2 * BURST as usize, "the burst lost records");
    Ok(f64::from(2 * BURST) / finished.seconds)
}
