//! The ways in which subcommands print a line.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use crate::terminal::visible;

/// On stdout, with hidden characters made visible.
pub fn say(line: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", visible(line))?)
}

/// On stderr, under the program's name.
pub fn complain(line: &str) -> io::Result<()> {
    writeln!(io::stderr(), "midwire: {}", visible(line))
}

pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(out, "{}", serde_json::to_string(value)?)
}

/// Exits as clap does for a mistake that it finds itself.
pub fn wrong_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::InvalidValue, format!("{message}\n")).exit()
}
