//! Values that stand on the lines below their name, as in YAML.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::Regex;

use super::{Finding, names, pattern, values};

static SECRET_MANIFEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u)\bkind"?: ?"?Secret\b"#));

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// It opens with `|` or `>`, and every line is part of one value.
    Text,
    /// Every value, whatever its key.
    Data,
    /// Secrets, and what describes them.
    Entries,
}

struct Block<'a> {
    name: &'a str,
    indent: usize,
    holds: Holds,
}

/// A Kubernetes Secret keeps its values under keys of the user's choice.
pub fn is_secret_manifest(text: &str) -> bool {
    SECRET_MANIFEST.is_match(text)
}

pub fn is_manifest_data(key: &str) -> bool {
    matches!(key, "data" | "stringData")
}

pub fn find(text: &str, found: &mut Vec<Finding>) {
    let is_manifest = LazyCell::new(|| is_secret_manifest(text));
    let mut open: Vec<Block> = Vec::new();
    for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        let content = line.trim_start();
        let entry = content.trim_start_matches("- ");
        // A list may stand right under its name, so its dashes count as indentation.
        let indent = line.len() - entry.len();
        open.truncate(open.partition_point(|block| block.indent < indent));
        let outer = open.last();
        if let Some(block) = outer.filter(|block| block.holds == Holds::Text) {
            found.extend(Finding::named(text, content, block.name));
            continue;
        }
        let pair = entry.split_once(": ").or_else(|| Some((entry.strip_suffix(':')?, "")));
        let (key, value) = pair.map_or(("", entry), |(key, value)| (key, value.trim_start()));
        let key = key.trim_matches(['"', '\'']);
        let opens_text = value.len() <= 3 && value.starts_with(['|', '>']);
        if value.is_empty() || opens_text {
            let is_data = is_manifest_data(key) && *is_manifest
                || outer.is_some_and(|block| block.holds == Holds::Data);
            let is_secret = !key.contains(' ') && names::is_secret(key);
            let holds = if is_data { Holds::Data } else { Holds::Entries };
            let holds = if opens_text { Holds::Text } else { holds };
            open.extend((is_data || is_secret).then_some(Block { name: key, indent, holds }));
        } else if let Some(block) = outer.filter(|_| !entry.starts_with('#')) {
            let value = values::quoted(value).or_else(|| value.split(" #").next()).unwrap_or(value);
            let is_word = key.is_empty() && !value.contains([' ', '(']) && !names::is_secret(value);
            if block.holds == Holds::Data || is_word || names::looks_generated(value) {
                found.extend(Finding::named(text, value, block.name));
            }
        }
    }
}
