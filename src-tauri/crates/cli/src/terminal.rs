//! Talking to a person at a terminal.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
pub use midwire_protocol::text::{shell_word, visible};

/// Fails when there is nobody to ask.
pub fn confirm(question: &str, default_yes: bool) -> Result<bool> {
    ensure!(
        io::stdin().is_terminal(),
        "nothing was done, because there is no terminal to ask on. Pass --yes to go ahead"
    );
    loop {
        write!(io::stderr(), "{question} {} ", if default_yes { "[Y/n]" } else { "[y/N]" })?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            return Ok(false);
        }
        match answer.trim().to_lowercase().as_str() {
            "" => return Ok(default_yes),
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}
