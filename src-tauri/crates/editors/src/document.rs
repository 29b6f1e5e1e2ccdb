//! A config's text, parsed into entries that know where they stand in it.

use std::ops::Range;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::clients::{BY_SHAPE, Client, DEV_CONTAINER_TABLE, Syntax};
use crate::entry::Entry;
use crate::view::{ConfigFault, ConfigFaultKind};

pub(crate) const BOM: char = '\u{feff}';

pub(crate) struct Document {
    pub has_bom: bool,
    /// Without the byte order mark. Every span points into this.
    pub text: String,
    pub client: &'static Client,
    /// The keys that lead to the table of servers, or would.
    pub keys: &'static [&'static str],
    pub table: Option<Range<usize>>,
    pub entries: Vec<Entry>,
    /// A key that holds servers where this client does not look for them.
    pub foreign_table: Option<String>,
}

impl Document {
    /// Accepts comments and trailing commas from every client, so that unwrapping always works.
    /// Without a `client`, the keys decide.
    pub fn parse(content: &str, client: Option<&'static Client>) -> Result<Self, ConfigFault> {
        let text = content.strip_prefix(BOM).unwrap_or(content);
        let root = match parse(text, Syntax::Jsonc).map_err(|error| syntax_fault(&error, ""))? {
            Some(Value::Object(root)) => root,
            Some(_) => return Err(shape_fault(text, 0, "The file is not a JSON object")),
            None => return Err(ConfigFault::new(ConfigFaultKind::Empty, "The file is empty.")),
        };
        let by_shape = BY_SHAPE.iter().find_map(|&client| Some((client, keys_in(&root, client)?)));
        let client = client.or(by_shape.map(|(client, _)| client)).ok_or_else(|| {
            let message = "The file has none of the keys that Midwire knows servers under: \
                           \"mcpServers\", \"servers\" and \"mcp.servers\".";
            ConfigFault::new(ConfigFaultKind::Shape, message)
        })?;
        let (entries, foreign_table) = match keys_in(&root, client) {
            Some(keys) => (entries(text, &root, keys, client)?, None),
            None => (Vec::new(), by_shape.map(|(_, keys)| keys.join("."))),
        };
        let keys = keys_in(&root, client).unwrap_or(client.tables[0]);
        let table = keys.iter().try_fold(&root, |object, key| object.get_object(key)).map(span);
        let has_bom = text.len() < content.len();
        Ok(Self { has_bom, text: text.to_owned(), client, keys, table, entries, foreign_table })
    }

    /// What the client itself would stumble over.
    pub fn dialect_fault(&self) -> Option<ConfigFault> {
        if self.client.syntax == Syntax::Jsonc {
            return None;
        }
        let error = parse(&self.text, self.client.syntax).err()?;
        Some(syntax_fault(&error, &format!(" by {}", self.client.label)))
    }

    /// The whole file with `text` as its text.
    pub fn content_with(&self, text: &str) -> String {
        if self.has_bom { format!("{BOM}{text}") } else { text.to_owned() }
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }
}

pub(crate) fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

pub(crate) fn named<'a, 'text>(
    object: &'a Object<'text>,
    key: &'a str,
) -> impl Iterator<Item = &'a ObjectProp<'text>> {
    object.properties.iter().filter(move |property| property.name.as_str() == key)
}

/// JSON with comments and trailing commas, and none of the parser's other liberties.
pub fn jsonc_options() -> ParseOptions {
    ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

fn parse(text: &str, syntax: Syntax) -> Result<Option<Value<'_>>, ParseError> {
    let options = ParseOptions {
        allow_comments: syntax != Syntax::Json,
        allow_trailing_commas: syntax == Syntax::Jsonc,
        ..jsonc_options()
    };
    Ok(parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

/// The first of the client's key paths that exists.
fn keys_in(root: &Object, client: &Client) -> Option<&'static [&'static str]> {
    fn exists(object: &Object, keys: &[&str]) -> bool {
        let [key, rest @ ..] = keys else { return true };
        named(object, key).any(|property| {
            rest.is_empty() || property.value.as_object().is_some_and(|inner| exists(inner, rest))
        })
    }
    client.tables.iter().copied().find(|keys| exists(root, keys))
}

fn entries(
    text: &str,
    root: &Object,
    keys: &[&str],
    client: &Client,
) -> Result<Vec<Entry>, ConfigFault> {
    let mut table = root;
    for key in keys {
        let mut matches = named(table, key);
        let Some(property) = matches.next() else { return Ok(Vec::new()) };
        // Editors keep the last of two equal keys and other readers the first: do not guess.
        if let Some(second) = matches.next() {
            return Err(shape_fault(text, second.start(), &format!("\"{key}\" appears twice")));
        }
        table = match &property.value {
            Value::Object(object) => object,
            Value::NullKeyword(_) => return Ok(Vec::new()),
            other => {
                let cause = format!("\"{key}\" is not an object");
                return Err(shape_fault(text, other.start(), &cause));
            }
        };
    }

    let mut entries = Vec::<Entry>::new();
    let mut positions = std::collections::HashMap::<&str, usize>::new();
    for property in &table.properties {
        let mut entry = Entry::read(text, property, client);
        if keys == DEV_CONTAINER_TABLE {
            entry.obstacle = Some("It runs in a dev container, where Midwire is not.".into());
        }
        let position = *positions.entry(property.name.as_str()).or_insert(entries.len());
        if let Some(first) = entries.get_mut(position) {
            first.launch = None;
            first.obstacle = Some("The name appears twice in the file. Remove one.".into());
            first.secrets.append(&mut entry.secrets);
        } else {
            entries.push(entry);
        }
    }
    Ok(entries)
}

fn syntax_fault(error: &ParseError, by_whom: &str) -> ConfigFault {
    let cause = format!("{}{by_whom}", error.kind());
    fault_at(ConfigFaultKind::Syntax, &cause, error.line_display(), error.column_display())
}

fn shape_fault(text: &str, offset: usize, cause: &str) -> ConfigFault {
    fault_after(ConfigFaultKind::Shape, cause, &text[..offset])
}

/// A fault at the character that follows `before`.
pub(crate) fn fault_after(kind: ConfigFaultKind, cause: &str, before: &str) -> ConfigFault {
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    fault_at(kind, cause, before.matches('\n').count() + 1, column)
}

fn fault_at(kind: ConfigFaultKind, cause: &str, line: usize, column: usize) -> ConfigFault {
    let message = format!("Line {line}, column {column}: {cause}.");
    ConfigFault { kind, message, line: Some(line), column: Some(column) }
}
