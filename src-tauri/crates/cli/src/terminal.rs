//! Talking to a person at a terminal.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};

/// Escapes whatever could move the cursor, recolour the terminal, reorder the line or hide.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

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

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_and_direction_marks_are_shown_and_other_text_is_kept() {
        let shown = super::visible("é漢🙂 \x1b[2J\u{9b}\r\u{202e}");
        assert_eq!(shown, r"é漢🙂 \u{1b}[2J\u{9b}\r\u{202e}");
    }
}
