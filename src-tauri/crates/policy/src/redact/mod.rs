//! Finds secrets in traffic and removes them. All that is not secret keeps its bytes.
//!
//! For one payload, call [`Redactor::redact_json`]. For many, take two passes: collect what is
//! found in [`Secrets`], then redact with [`Redactor::knowing`], which removes their copies too.

mod blocks;
mod encoded;
mod escapes;
mod finding;
mod formats;
mod json;
mod known;
mod lines;
mod names;
mod pairs;
mod parameters;
mod tables;
mod values;

use std::borrow::Cow;

use midwire_protocol::{Json, MAX_DEPTH, is_json, unescape};
use regex::Regex;

pub use self::finding::{Finding, Kind, REDACTED, apply};
pub use self::json::place_of;
use self::known::Known;
pub use self::known::Secrets;
pub use self::lines::{Cut, LineStream};
pub use self::parameters::{Parameters, REDACTED_PARAMETER};
use crate::spelling::literal_pattern;

/// How many layers of escaping and base64 are looked through.
const MOST_LAYERS: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it nests deeper than {MAX_DEPTH} levels, so it cannot be redacted")]
pub struct TooDeep;

#[derive(Clone, Debug, thiserror::Error)]
#[error("there is too much to look for: {0}")]
pub struct TooMuch(String);

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    terms: Option<Regex>,
    known: Option<Known>,
}

impl Redactor {
    /// The user's `terms` are removed in any case, and so is the value of a key that is one.
    pub fn new(terms: &[String]) -> Result<Self, TooMuch> {
        let mut terms: Vec<_> =
            terms.iter().map(|term| term.trim()).filter(|term| !term.is_empty()).collect();
        // Of the alternatives that start at one place, the first wins.
        terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
        let pattern = terms.iter().map(|term| literal_pattern(term)).collect::<Vec<_>>().join("|");
        let terms = (!terms.is_empty()).then(|| Regex::new(&format!("(?i){pattern}"))).transpose();
        Ok(Self { terms: terms.map_err(|error| TooMuch(error.to_string()))?, known: None })
    }

    /// Also removes `secrets` where nothing else gives them away.
    pub fn knowing(self, secrets: &Secrets) -> Result<Self, TooMuch> {
        Ok(Self { known: Known::of(secrets)?, ..self })
    }

    /// The secrets in JSON text. They may overlap, and [`apply`] leaves the JSON valid.
    pub fn find_in_json(&self, json: &str) -> Result<Vec<Finding>, TooDeep> {
        json::find(self, json, None, 0)
    }

    /// The secrets in any text, and in the JSON that it is or holds.
    pub fn find_in_text(&self, text: &str) -> Vec<Finding> {
        self.find_in_layer(text, 0)
    }

    /// For [`Secrets`] to learn from. JSON that nests too deeply is searched as text.
    pub fn find_at_any_depth(&self, json: &str) -> Vec<Finding> {
        self.find_in_json(json).unwrap_or_else(|TooDeep| self.find_in_text(json))
    }

    pub fn redact_json<'a>(&self, json: &'a str) -> Result<Cow<'a, str>, TooDeep> {
        Ok(apply(json, &self.find_in_json(json)?))
    }

    pub fn redact_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        apply(text, &self.find_in_text(text))
    }

    fn find_in_layer(&self, text: &str, layer: u8) -> Vec<Finding> {
        if layer > MOST_LAYERS {
            return vec![Finding::hidden(0..text.len(), Kind::Fragment)];
        }
        let mut found = self.find_copies(text);
        if text.trim_ascii_start().starts_with(['{', '['])
            && is_json(text.as_bytes())
            && let Ok(mut inside) = json::find(self, text, None, layer + 1)
        {
            // The walk has seen every copy that lies within one string.
            inside.extend(found.into_iter().filter(|copy| text[copy.place.clone()].contains('"')));
            return inside;
        }
        found.extend(self.find_terms(text));
        formats::find(text, &mut found);
        pairs::find(self, text, layer, &mut found);
        if let Cow::Owned(decoded) = unescape(text)
            && decoded.len() < text.len()
        {
            found.extend(escapes::trace_back(self.find_in_layer(&decoded, layer + 1), text));
        } else {
            // Only below the last escape, so that no run is searched twice.
            encoded::find(self, text, layer, &mut found);
        }
        found
    }

    fn find_copies(&self, text: &str) -> Vec<Finding> {
        self.known.as_ref().map(|known| known.find(text)).unwrap_or_default()
    }

    fn find_terms(&self, text: &str) -> impl Iterator<Item = Finding> {
        let matches = self.terms.iter().flat_map(move |terms| terms.find_iter(text));
        matches.map(|term| Finding::hidden(term.range(), Kind::Term))
    }

    fn is_secret_name(&self, name: &str) -> bool {
        names::is_secret(name) || self.find_terms(name).any(|term| term.place.len() == name.len())
    }
}

/// JSON that nests too deeply to search may hold one too.
pub(crate) fn may_hold_secret(json: Json) -> bool {
    !Redactor::default().find_in_json(json.text()).is_ok_and(|found| found.is_empty())
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
