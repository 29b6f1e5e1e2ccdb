//! `cargo xtask bench`: measures the release build and compares each figure with its budget.
//!
//! A group is a module with a `measure` function that returns its budgets, and a variant of
//! [`Group`].

mod relay;
mod session;
mod window;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::workspace;

#[derive(clap::Args)]
pub struct Options {
    /// Run only these
    groups: Vec<Group>,
    /// Each figure is the median of this many rounds
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Measure this binary, and the app beside it, instead of building them
    #[arg(long, value_name = "FILE")]
    midwire: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// The sidecar's latency, start-up, memory and throughput
    Relay,
    /// What the HTTP bridge adds to a call
    Http,
    /// Opening and searching 100,000 and 1,000,000 messages, and 10,000 sessions
    History,
    /// The window when idle and under live traffic
    Live,
}

enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

struct Budget {
    figure: String,
    measured: f64,
    bound: Bound,
    unit: String,
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmarks read /proc, so they need Linux");
    let midwire = workspace::release_sidecar(options.midwire.as_deref())?;

    let groups = if options.groups.is_empty() { Group::value_variants() } else { &options.groups };
    let mut missed = 0;
    for group in groups {
        let budgets = match group {
            Group::Relay => relay::measure(&midwire, options.rounds)?,
            Group::Http => window::measure("http.js", &midwire, options.rounds)?,
            Group::History => window::measure("history.js", &midwire, options.rounds)?,
            Group::Live => window::measure("live.js", &midwire, options.rounds)?,
        };
        println!();
        for budget in budgets {
            println!("{budget}");
            missed += usize::from(!budget.is_met());
        }
    }
    ensure!(missed == 0, "budgets missed: {missed}");
    Ok(())
}

impl Budget {
    fn new(figure: &str, measured: f64, bound: Bound, unit: &str) -> Self {
        Self { figure: figure.into(), measured, bound, unit: unit.into() }
    }

    fn is_met(&self) -> bool {
        match self.bound {
            Bound::AtMost(limit) => self.measured <= limit,
            Bound::AtLeast(limit) => self.measured >= limit,
        }
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { figure, measured, bound, unit } = self;
        let verdict = if self.is_met() { "met" } else { "MISSED" };
        let (relation, limit) = match bound {
            Bound::AtMost(limit) => ("at most", limit),
            Bound::AtLeast(limit) => ("at least", limit),
        };
        write!(formatter, "{verdict:7}{figure:28}{measured:8.2} {unit} ({relation} {limit})")
    }
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied().unwrap_or(f64::NAN)
}
