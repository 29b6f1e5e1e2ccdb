//! Whole entries of a config's table of servers: adding, removing and putting back.
//!
//! With `document.rs` and `entry.rs`, this is all that registering knows of a file's syntax.

use std::collections::BTreeMap;

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

use crate::change::not_lossless;
use crate::clients::Quirk;
use crate::document::{Document, jsonc_options};
use crate::splice::{self, Edit};
use crate::view::ConfigFault;

/// How a server starts, in no client's shape.
#[derive(Clone, Default, PartialEq, Eq, serde::Deserialize)]
pub struct Program {
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub cwd: Option<String>,
}

pub(crate) type Fields = Vec<(String, CstInputValue)>;

impl Program {
    pub(crate) fn fields(&self) -> Fields {
        let mut fields: Fields = vec![("command".into(), self.command.clone().into())];
        if !self.args.is_empty() {
            fields.push(("args".into(), self.args.clone().into()));
        }
        if !self.env.is_empty() {
            let env = self.env.iter().map(|(name, value)| (name.clone(), value.clone().into()));
            fields.push(("env".into(), CstInputValue::Object(env.collect())));
        }
        fields.extend(self.cwd.clone().map(|cwd| ("cwd".into(), cwd.into())));
        fields
    }
}

impl Document {
    /// With a new last entry, laid out as the file is. The table is made if there is none.
    pub fn with_entry(&self, name: &str, program: &Program) -> Result<Self, ConfigFault> {
        let root = CstRootNode::parse(&self.text, &jsonc_options()).map_err(|_| not_lossless())?;
        let table = (self.keys.iter())
            .fold(root.object_value_or_set(), |object, key| object.object_value_or_set(key));
        let mut fields = program.fields();
        if self.client.has(Quirk::NamesTransport) {
            fields.insert(0, ("type".into(), "stdio".into()));
        }
        table.append(name, CstInputValue::Object(fields));
        self.with_text(&root.to_string())
    }

    /// With a new last entry that reads as [`Self::entry_text`] gave it.
    pub fn with_entry_text(&self, name: &str, text: &str) -> Result<Self, ConfigFault> {
        let added = self.with_entry(name, &Program::default())?;
        let span = &added.entry(name).ok_or_else(not_lossless)?.span;
        added.with_edits(vec![Edit::replace(span, text)])
    }

    /// Comments around the entry stay.
    pub fn without_entry(&self, name: &str) -> Result<Self, ConfigFault> {
        let place = self.entries.iter().position(|it| it.name == name).ok_or_else(not_lossless)?;
        let previous_end = self.entries[..place].last().map(|it| it.span.end);
        let span = self.entries[place].span.clone();
        self.with_edits(splice::remove_property(&self.text, span, previous_end))
    }

    pub fn entry_text(&self, name: &str) -> Option<&str> {
        Some(&self.text[self.entry(name)?.span.clone()])
    }

    /// The value at a path of keys from the file's root.
    pub fn setting(&self, keys: &[&str]) -> Option<Value> {
        let root = CstRootNode::parse(&self.text, &jsonc_options()).ok()?;
        let (last, parents) = keys.split_last()?;
        let parent = parents.iter().try_fold(root.object_value()?, |it, key| it.object_value(key));
        parent?.get(last)?.value()?.to_serde_value()
    }

    pub fn with_edits(&self, edits: Vec<Edit>) -> Result<Self, ConfigFault> {
        self.with_text(&splice::apply(&self.text, edits))
    }

    pub fn with_text(&self, text: &str) -> Result<Self, ConfigFault> {
        Self::parse(&self.content_with(text), Some(self.client)).map_err(|_| not_lossless())
    }
}
