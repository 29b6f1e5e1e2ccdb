//! One server entry: how it starts, and whether wrapping would break it.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;

use crate::clients::{Client, Quirk};
use crate::document::{named, span};
use crate::invocation::{self, Wrapped};

#[derive(Default)]
pub(crate) struct Entry {
    pub name: String,
    /// Its key and its value.
    pub span: Range<usize>,
    pub fields: serde_json::Map<String, serde_json::Value>,
    pub is_remote: bool,
    pub launch: Option<Launch>,
    /// Why it must not be wrapped. Always set when there is no `launch`.
    pub obstacle: Option<String>,
    pub sandboxed: bool,
    /// The values of `env` and `headers`, which a preview does not show.
    pub secrets: Vec<Range<usize>>,
    pub env: Vec<(String, String)>,
}

/// The `command` and `args` of an entry.
pub(crate) struct Launch {
    pub command_key: Range<usize>,
    pub command: Word,
    pub args: Option<Args>,
    /// The words that the editor makes of `command`, when it splits it.
    pub split_command: Option<Vec<String>>,
}

pub(crate) struct Args {
    pub key: Range<usize>,
    /// Where the property before it ends, if there is one.
    pub previous_end: Option<usize>,
    pub array: Range<usize>,
    pub items: Vec<Word>,
}

pub(crate) struct Word {
    pub span: Range<usize>,
    /// Decoded, or as written when it is no string.
    pub value: String,
}

impl Entry {
    pub fn read(text: &str, property: &ObjectProp, client: &Client) -> Self {
        let name = property.name.as_str().to_owned();
        let Some(object) = property.value.as_object() else {
            let obstacle = Some("The entry is not an object.".into());
            return Self { name, span: span(property), obstacle, ..Self::default() };
        };
        let (launch, fault) = match Launch::read(text, object) {
            Ok(mut launch) => {
                let fault = launch.split_like(client).err();
                (Some(launch), fault)
            }
            Err(fault) => (None, Some(fault)),
        };
        let obstacle = obstacle(object, launch.as_ref(), client).or(fault).map(String::from);
        let sandboxed = is_true(object, "sandboxEnabled");
        let fields = (object.properties.iter())
            .map(|field| (field.name.as_str().to_owned(), field.value.clone().into()));
        Self {
            name,
            span: span(property),
            fields: fields.collect(),
            is_remote: is_remote(object, launch.as_ref()),
            launch,
            obstacle,
            sandboxed,
            secrets: secrets(object),
            env: env(text, object),
        }
    }

    pub fn wrapped(&self) -> Option<Wrapped<'_>> {
        invocation::recognise(self.launch.as_ref()?)
    }

    /// The server's own program and arguments.
    pub fn server_command(&self) -> Vec<String> {
        let Some(launch) = &self.launch else { return Vec::new() };
        let wrapper_words = self.wrapped().map_or(0, |wrapped| wrapped.program_index + 1);
        launch.words().skip(wrapper_words).map(|word| word.value.clone()).collect()
    }
}

impl Launch {
    fn read(text: &str, entry: &Object) -> Result<Self, &'static str> {
        if ["command", "args"].iter().any(|key| named(entry, key).count() > 1) {
            return Err("\"command\" or \"args\" appears twice in the entry. Remove one.");
        }
        let command = entry.get("command").ok_or("The entry has no \"command\".")?;
        let program = command.value.as_string_lit().ok_or("\"command\" is not a string.")?;
        if program.value.trim().is_empty() {
            return Err("\"command\" is empty.");
        }
        let word = |value: &Value| Word {
            span: span(value),
            value: value.as_string_lit().map_or(&text[span(value)], |it| &it.value).to_owned(),
        };
        let args = match entry.get("args") {
            None => None,
            Some(property) => {
                let array = property.value.as_array().ok_or("\"args\" is not a list.")?;
                let ends = entry.properties.iter().map(Ranged::end);
                Some(Args {
                    key: span(&property.name),
                    previous_end: ends.take_while(|&end| end <= property.start()).last(),
                    array: span(array),
                    items: array.elements.iter().map(word).collect(),
                })
            }
        };
        let command_key = span(&command.name);
        Ok(Self { command_key, command: word(&command.value), args, split_command: None })
    }

    /// Once there are `args` the editor no longer splits the command, so it is done here.
    fn split_like(&mut self, client: &Client) -> Result<(), &'static str> {
        let command = &self.command.value;
        let words: Vec<String> = command.split_whitespace().map(String::from).collect();
        let [program, _, ..] = words.as_slice() else { return Ok(()) };
        let is_split = client.has(Quirk::SplitsCommand)
            && self.arguments().is_empty()
            && !Path::new(command).is_file();
        if !is_split {
            return Ok(());
        }
        let is_program = !program.contains(['/', '\\']) || Path::new(program).is_file();
        if !is_program || command.contains(['"', '\'']) {
            return Err("It is not clear where the program ends in \"command\". Move its \
                        arguments to \"args\".");
        }
        self.split_command = Some(words);
        Ok(())
    }

    pub fn arguments(&self) -> &[Word] {
        self.args.as_ref().map_or(&[], |args| &args.items)
    }

    fn words(&self) -> impl Iterator<Item = &Word> {
        std::iter::once(&self.command).chain(self.arguments())
    }
}

fn is_remote(entry: &Object, launch: Option<&Launch>) -> bool {
    let transport = entry.get_string("type").map(|it| it.value.to_ascii_lowercase());
    match transport.as_deref() {
        Some("stdio" | "local") if launch.is_some() => false,
        Some("http" | "sse" | "ws" | "streamable-http" | "streamablehttp") => true,
        _ => ["url", "httpUrl", "serverUrl"].iter().any(|key| entry.get_string(key).is_some()),
    }
}

fn obstacle(entry: &Object, launch: Option<&Launch>, client: &Client) -> Option<&'static str> {
    if is_remote(entry, launch) {
        Some("It is an HTTP server. Only servers that the editor starts can be wrapped.")
    } else if launch.is_some_and(invocation::starts_midwire) {
        Some("It is Midwire itself.")
    } else if entry.get_object("dev").is_some_and(|dev| dev.get_object("debug").is_some()) {
        Some("It has \"dev.debug\", which works only when the command is node or python.")
    } else if client.has(Quirk::HonoursDisabled) && is_true(entry, "disabled") {
        Some("It is switched off.")
    } else {
        None
    }
}

fn is_true(entry: &Object, key: &str) -> bool {
    entry.get_boolean(key).is_some_and(|it| it.value)
}

fn env(text: &str, entry: &Object) -> Vec<(String, String)> {
    let properties = entry.get_object("env").into_iter().flat_map(|env| &env.properties);
    let variable = |property: &ObjectProp| {
        let value = match &property.value {
            Value::StringLit(string) => &string.value,
            Value::NumberLit(_) | Value::BooleanLit(_) => &text[span(&property.value)],
            _ => return None,
        };
        Some((property.name.as_str().to_owned(), value.to_owned()))
    };
    properties.filter_map(variable).collect()
}

fn secrets(entry: &Object) -> Vec<Range<usize>> {
    let is_variable = |value: &str| {
        let name = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        name.is_some_and(|name| !name.contains('}') && !name.contains(":-"))
    };
    named(entry, "env")
        .chain(named(entry, "headers"))
        .filter_map(|property| property.value.as_object())
        .flat_map(|values| &values.properties)
        .filter_map(|property| property.value.as_string_lit())
        .filter(|literal| !is_variable(&literal.value))
        .map(span)
        .collect()
}
