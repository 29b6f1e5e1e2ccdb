//! Text for the user to write into a config that Midwire cannot edit. It holds no `env`.

use serde_json::Value;

use crate::clients::{Naming, Syntax};
use crate::document::Document;
use crate::table::Program;
use crate::view::ConfigFault;

impl ConfigFault {
    pub(crate) fn with_paste(self, paste: String) -> Self {
        Self { paste: Some(paste), ..self }
    }
}

/// The lines that take the place of an entry's command and arguments.
pub(crate) fn launch(document: &Document, name: &str, program: &Program) -> String {
    let sign = if document.source.is_some() { "#" } else { "//" };
    let lines = lines(document.client.syntax, &program.launch(&document.client.shape), "");
    format!("{sign} In {}:\n{lines}", Value::from(name))
}

/// A whole new entry, under the keys that lead to it.
pub(crate) fn entry(document: &Document, name: &str, program: &Program) -> String {
    let (client, table) = (document.client, document.keys.join("."));
    let fields = program.entry(name, &client.shape);
    let (lines, name) = (|indent| lines(client.syntax, &fields, indent), Value::from(name));
    match client.syntax {
        Syntax::Toml => format!("[{table}.{name}]\n{}", lines("")),
        Syntax::Yaml if client.shape.naming == Naming::Field => {
            format!("{table}:\n  - {}", lines("    ").trim_start())
        }
        Syntax::Yaml => format!("{table}:\n  {name}:\n{}", lines("    ")),
        _ => format!("{name}: {{\n{}\n}}", lines("  ")),
    }
}

/// JSON's strings and lists are TOML's and YAML's too.
fn lines(syntax: Syntax, fields: &[(&str, Value)], indent: &str) -> String {
    let line = |(key, value): &(&str, Value)| match syntax {
        Syntax::Toml => format!("{indent}{key} = {value}"),
        Syntax::Yaml => format!("{indent}{key}: {value}"),
        _ => format!("{indent}\"{key}\": {value}"),
    };
    let separator = if syntax.foreign().is_some() { "\n" } else { ",\n" };
    fields.iter().map(line).collect::<Vec<_>>().join(separator)
}
