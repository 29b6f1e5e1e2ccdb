//! Files that are one JSON document. They are read twice: keys come in any order, so the outline
//! has to be known before the records can be streamed.

use std::fmt;
use std::io::BufRead;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::ImportError;
use super::source::Source;
use super::stage::{StagingArea, Translate};
use super::values::on_one_line;

/// A file's first value without its records: what tells the formats apart, and their headings.
#[derive(Deserialize)]
#[serde(expecting = "an export or a log")]
pub struct DocumentHeader {
    pub format: Option<Value>,
    version: Option<Value>,
    redacted: Option<bool>,
    sessions: Option<Vec<Heading>>,

    pub messages: Option<IgnoredAny>,
    pub started_at: Option<String>,
    pub server_command: Option<String>,
    pub server_url: Option<String>,

    pub session_id: Option<IgnoredAny>,
    pub r#type: Option<IgnoredAny>,
    pub t: Option<Value>,
    pub proxy: Option<IgnoredAny>,

    pub session: Option<Value>,
    pub events: Option<IgnoredAny>,
    pub log: Option<IgnoredAny>,
    pub jsonrpc: Option<IgnoredAny>,
    pub direction: Option<IgnoredAny>,
    pub message: Option<IgnoredAny>,

    /// The file is a list, and this is its first item.
    #[serde(skip)]
    pub is_in_list: bool,
}

/// A session of an export.
#[derive(Clone, Default, Deserialize)]
#[serde(expecting = "a session")]
pub struct Heading {
    pub id: Option<String>,
    pub client: Option<String>,
    pub name: Option<String>,
    #[serde(default)]
    pub parts: Vec<u32>,
    #[serde(default)]
    pub ended: bool,
    #[serde(rename = "records")]
    _records: IgnoredAny,
    /// Copied from the export.
    #[serde(skip)]
    pub redacted: bool,
}

impl Heading {
    /// For a log, which has no heading.
    pub fn of_parts(parts: Vec<u32>) -> Self {
        Self { parts, ..Self::default() }
    }
}

impl DocumentHeader {
    pub(super) fn read(source: &Source) -> Result<Self, ImportError> {
        let mut reader = source.preview()?;
        let head = reader.fill_buf()?;
        let blank = head.len() - head.trim_ascii_start().len();
        let is_in_list = head.get(blank) == Some(&b'[');
        if is_in_list {
            reader.consume(blank + 1);
        }
        let mut parser = serde_json::Deserializer::from_reader(reader);
        match Self::deserialize(&mut parser) {
            Err(error) if error.is_data() => {
                Err(ImportError::Other(format!("{} ({error})", ImportError::UnknownFormat)))
            }
            outline => Ok(Self { is_in_list, ..outline? }),
        }
    }
}

/// Our export and Moka's have one shape, and differ in their records.
pub fn read_export<T: Translate>(
    source: &Source,
    outline: &DocumentHeader,
    stage: &mut StagingArea,
    known_version: u32,
    translator: fn(Heading) -> T,
) -> Result<(), ImportError> {
    let version =
        outline.version.as_ref().and_then(Value::as_u64).ok_or(ImportError::Field("version"))?;
    if version != u64::from(known_version) {
        return Err(ImportError::Version(version.to_string()));
    }
    let redacted = outline.redacted == Some(true);
    let headings = outline.sessions.as_ref().ok_or(ImportError::Field("sessions"))?;
    let mut translators: Vec<_> = headings
        .iter()
        .map(|heading| translator(Heading { redacted, ..heading.clone() }))
        .collect();
    stream(source, &["sessions", "records"], |session, record| {
        let changed = || ImportError::Other("the file changed while it was read".into());
        translators.get_mut(session).ok_or_else(changed)?.record(record, stage)
    })
}

/// Visits the items of the lists that `path` leads to, each with the index of the object that holds
/// its list. With an empty `path`, the file is the list.
pub fn stream(
    source: &Source,
    path: &[&str],
    mut visit: impl FnMut(usize, &str) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let mut parser = serde_json::Deserializer::from_reader(source.open()?);
    // Kept aside: the parser would add its own position, which is past the item by then.
    let mut refusal = None;
    let mut visit = |holder, number, item: &RawValue| {
        source.record_ended();
        let position = || match path {
            ["sessions" | "messages", ..] => format!("session {}, record {number}", holder + 1),
            _ => format!("entry {number}"),
        };
        refusal = visit(holder, &on_one_line(item.get())).err().map(|error| error.at(position()));
        refusal.is_none()
    };
    let walk = Walk { path, holder: 0, in_list: path.is_empty(), visit: &mut visit };
    walk.deserialize(&mut parser).map_err(|error| refusal.unwrap_or(error.into()))?;
    Ok(parser.end()?)
}

/// Stands at an object that has the list `path[0]`, or at that list with `path` the rest.
struct Walk<'a> {
    path: &'a [&'a str],
    holder: usize,
    in_list: bool,
    /// Gets the holder, the item's number and the item, and returns whether to go on.
    visit: &'a mut dyn FnMut(usize, usize, &RawValue) -> bool,
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        match (self.in_list, self.path) {
            (true, []) => parser.deserialize_seq(self),
            // On the way to the records, one object can stand in place of a list of them.
            (true, _) => parser.deserialize_any(self),
            (false, _) => parser.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.in_list { "a list" } else { "an object" })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { holder, visit, .. } = self;
        while let Some(key) = map.next_key::<String>()? {
            match self.path {
                [list, path @ ..] if *list == key => {
                    map.next_value_seed(Walk { path, holder, in_list: true, visit })?;
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self { path, visit, .. } = self;
        if path.is_empty() {
            for number in 1.. {
                let Some(item) = list.next_element::<Box<RawValue>>()? else { break };
                if !visit(self.holder, number, &item) {
                    return Err(de::Error::custom("refused"));
                }
            }
        } else {
            let mut holder = 0;
            while list.next_element_seed(Walk { path, holder, in_list: false, visit })?.is_some() {
                holder += 1;
            }
        }
        Ok(())
    }
}
