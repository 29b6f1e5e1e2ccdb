//! Words that are valid as text to look for, but were probably meant as something else.

use super::Node;
use super::term::Term;
use super::words::{self, Token};
use crate::spelling::is_misspelling;

/// Shorter keys are one typo away from too many words.
const KEYS: [&str; 7] = ["client", "server", "method", "tool", "outcome", "kind", "arg"];

/// A warning about the first word of `filter` that is probably a typo, such as `tol:read`.
pub fn typo_warning(filter: &str) -> Option<String> {
    words::split(filter).ok()?.into_iter().find_map(|(token, _)| {
        let Token::Word(word) = token else { return None };
        let is_text = matches!(Term::parse(word), Ok(Node::Term(Term::Text(..))));
        let meant = meant(word).filter(|_| is_text)?;
        Some(format!(
            "\"{word}\" is looked for as text. Write {meant}, or quote it if you mean the text."
        ))
    })
}

fn meant(word: &str) -> Option<String> {
    match word.to_lowercase().as_str() {
        "or" | "|" | "||" => return Some("OR".into()),
        "and" | "&" | "&&" => return Some("AND".into()),
        "not" | "!" => return Some("- before the next term".into()),
        _ => {}
    }
    let (path, value) = word.split_once([':', '='])?;
    let (negation, path) = path.strip_prefix('!').map_or(("", path), |path| ("-", path));
    let (typed, name) = path.split_at(path.find('.').unwrap_or(path.len()));
    let typed = if matches!(typed, "argument" | "arguments") { "arg" } else { typed };
    let key = KEYS.into_iter().find(|&key| typed == key || is_misspelling(typed, key))?;
    let is_term = typed.starts_with(char::is_alphabetic) && (name.is_empty() || key == "arg");
    is_term.then(|| format!("{negation}{key}{name}:{}", value.trim_start_matches('=')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_is_named_with_what_was_meant() {
        for (filter, meant) in [
            ("tools:write_*", "tool:write_*"),
            ("server:a Tool:x", "tool:x"),
            ("tool=x", "tool:x"),
            ("(sevrer==x)", "server:x"),
            ("-args.path:/etc/*", "arg.path:/etc/*"),
            ("arguments.a.b:1", "arg.a.b:1"),
            ("!tool:x", "-tool:x"),
            ("tool:a or tool:b", "OR"),
            ("tool:a && tool:b", "AND"),
            ("NOT tool:a", "- before the next term"),
        ] {
            assert!(typo_warning(filter).unwrap().contains(&format!("Write {meant},")), "{filter}");
        }
    }

    #[test]
    fn terms_and_pasted_text_raise_no_doubt() {
        let filter = r#"tool:a OR -arg.path:x args:{"a":1} "or" "tools:x" re:a|b https://x server.js:12 tools/call"#;
        assert_eq!(typo_warning(filter), None);
    }
}
