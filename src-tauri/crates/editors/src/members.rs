//! Edits to the members of one entry, whatever the file's syntax.

use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::Value;

use crate::change::not_lossless;
use crate::document::{Document, jsonc_options};
use crate::entry::Entry;
use crate::table::input;
use crate::view::ConfigFault;

pub(crate) enum Step<'a> {
    /// Writes a member where `place` is, or last if there is no such member.
    Put { place: &'a str, key: &'a str, value: Value },
    /// If it is there.
    Remove(&'a str),
}

impl<'a> Step<'a> {
    pub fn set(key: &'a str, value: Value) -> Self {
        Self::Put { place: key, key, value }
    }

    /// The first of `members` takes the place of another.
    pub fn in_place_of(place: &'a str, members: Vec<(&'a str, Value)>) -> Vec<Self> {
        let put = |(index, (key, value))| Self::Put {
            place: if index == 0 { place } else { key },
            key,
            value,
        };
        members.into_iter().enumerate().map(put).collect()
    }
}

impl Document {
    pub fn with_members(&self, entry: &Entry, steps: Vec<Step>) -> Result<Self, ConfigFault> {
        let mut path = entry.project.as_deref().map_or(Vec::new(), |it| vec!["projects", it]);
        path.extend(self.keys);
        path.push(&entry.key);
        if let Some(source) = &self.source {
            let edited = steps.into_iter().try_fold(source.clone(), |source, step| match step {
                Step::Put { place, key, value } => source.with_member(&path, place, key, &value),
                Step::Remove(key) if source.value(&[&path[..], &[key]].concat()).is_some() => {
                    source.without_entry(&path, key)
                }
                Step::Remove(_) => Ok(source),
            });
            return self.with_text(edited?.text());
        }
        let root = CstRootNode::parse(&self.text, &jsonc_options()).map_err(|_| not_lossless())?;
        let object = (path.iter().fold(root.object_value(), |it, key| it?.object_value(key)))
            .ok_or_else(not_lossless)?;
        for step in steps {
            take(&object, step);
        }
        self.with_text(&root.to_string())
    }
}

fn take(object: &CstObject, step: Step) {
    match step {
        Step::Put { place, key, value } => match object.get(place) {
            Some(member) if place == key => member.set_value(input(value)),
            Some(member) => _ = member.replace_with(key, input(value)),
            None => _ = object.append(key, input(value)),
        },
        Step::Remove(key) => {
            if let Some(member) = object.get(key) {
                member.remove();
            }
        }
    }
}
