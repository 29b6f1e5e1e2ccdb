//! Columns with a secret name, in CSV and in the tables of Markdown and database shells.

use super::{Finding, names};

const DELIMITERS: [char; 4] = ['|', ',', '\t', ';'];

struct Header<'a> {
    delimiter: char,
    /// For each column, its name if that is a secret's.
    secrets: Vec<Option<&'a str>>,
}

pub fn find(text: &str, found: &mut Vec<Finding>) {
    let mut header: Option<Header> = None;
    let mut lines = text.trim_start_matches('\u{feff}').lines().peekable();
    while let Some(line) = lines.next() {
        if is_rule(line) {
            continue;
        }
        match header.as_ref().filter(|it| cells(line, it.delimiter).count() == it.secrets.len()) {
            Some(header) => {
                let row = cells(line, header.delimiter).zip(&header.secrets);
                found.extend(
                    row.filter_map(|(cell, name)| Finding::named(text, bare(cell), (*name)?)),
                );
            }
            None => header = lines.peek().and_then(|next| Header::of(line, is_rule(next))),
        }
    }
}

impl<'a> Header<'a> {
    /// Without a rule below it, names with blanks around them are more likely code or a sentence.
    fn of(line: &'a str, is_underlined: bool) -> Option<Self> {
        let delimiter = DELIMITERS.into_iter().find(|&it| line.contains(it))?;
        let is_label = |cell: &str| {
            let is_part = |it: char| it.is_alphanumeric() || matches!(it, ' ' | '_' | '-');
            let label = cell.trim_matches('"');
            is_underlined || label.starts_with(char::is_alphabetic) && label.chars().all(is_part)
        };
        let secret = |cell| Some(bare(cell)).filter(|name| names::is_secret(name));
        let secrets = cells(line, delimiter).map(|cell| is_label(cell).then(|| secret(cell)));
        let secrets: Vec<_> = secrets.collect::<Option<_>>()?;
        (secrets.len() > 1 && secrets.iter().any(Option::is_some))
            .then_some(Self { delimiter, secrets })
    }
}

fn cells(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    line.split(move |letter| {
        is_quoted ^= letter == '"' && delimiter != '|';
        letter == delimiter && !is_quoted
    })
}

fn bare(cell: &str) -> &str {
    cell.trim().trim_matches(['"', '`'])
}

fn is_rule(line: &str) -> bool {
    line.contains("--") && line.chars().all(|it| matches!(it, '-' | '+' | '|' | ':' | ' '))
}
