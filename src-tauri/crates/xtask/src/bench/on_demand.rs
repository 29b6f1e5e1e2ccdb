//! How long an editor waits for the handshake and tool list of an on-demand server.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::session::{SERVER, Session, home_with_options, named_proxy};
use super::{Figure, median};

const TOOLS: usize = 50;
const COUNTING_STARTS: [&str; 4] = ["sh", "-c", r#"echo >> "$HOME/starts"; exec "$@""#, "sh"];

pub fn measure(midwire: &Path, rounds: u16) -> Result<Vec<Figure>> {
    [TOOLS, 10 * TOOLS].into_iter().map(|tools| measure_with(tools, midwire, rounds)).collect()
}

fn measure_with(tools: usize, midwire: &Path, rounds: u16) -> Result<Figure> {
    let count = tools.to_string();
    let server = [&COUNTING_STARTS[..], &SERVER, &[&count]].concat();
    let mut home = home_with_options(midwire, &["--on-demand", "on"])?;
    let mut samples = Vec::new();
    // The first session fills the cache.
    for _ in 0..=rounds {
        let session = Session::start_in(home, &named_proxy(midwire), &server)?.initialize()?;
        samples.push(1e3 * session.started.elapsed().as_secs_f64());
        home = session.finish("")?.home;
    }
    ensure!(fs::read(home.path().join("starts"))?.len() == 1, "the cache was not used");
    let unit = format!("ms, {:.0} without a cache", samples.remove(0));
    Ok(Figure::targeted(&format!("on demand, {tools} tools"), median(samples), 20.0, &unit))
}
