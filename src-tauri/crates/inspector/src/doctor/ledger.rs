//! What Midwire did to an entry, as far as the doctor has to know.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use midwire_editors::{DiffLineKind, ServerChoice, WrapAction, Wrapping};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub const FILE: &str = "wraps.json";

/// The names of the entries that were wrapped and never unwrapped. Their texts are not read.
#[derive(Default, Deserialize)]
pub struct Wraps {
    files: Vec<WrappedEntries>,
}

#[derive(Deserialize)]
struct WrappedEntries {
    path: PathBuf,
    #[allow(clippy::zero_sized_map_values, reason = "it is an object in the file")]
    entries: BTreeMap<String, IgnoredAny>,
}

impl Wraps {
    pub fn load(home: &Path) -> Self {
        let bytes = fs::read(home.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn has(&self, file: &Path, server: &str) -> bool {
        let real = fs::canonicalize(file).ok();
        (self.files.iter())
            .filter(|it| it.entries.contains_key(server))
            .any(|it| fs::canonicalize(&it.path).ok() == real)
    }
}

/// The Midwire program that a wrapped entry starts: the path that unwrapping would take out.
pub fn proxy_of(wrapping: &Wrapping, file: &Path, server: &str) -> Option<PathBuf> {
    let choice = ServerChoice { path: file.into(), servers: vec![server.into()] };
    let plan = wrapping.plan(WrapAction::Unwrap, &[choice]).ok()?;
    let lines = plan.files.iter().flat_map(|it| &it.hunks).flat_map(|it| &it.lines);
    let programs = |kind| -> Vec<PathBuf> {
        lines.clone().filter(|it| it.kind == kind).flat_map(|it| midwires(&it.text)).collect()
    };
    let (removed, added) = (programs(DiffLineKind::Removed), programs(DiffLineKind::Added));
    let count = |among: &[PathBuf], path| among.iter().filter(|it| *it == path).count();
    removed.iter().find(|it| count(&removed, *it) > count(&added, *it)).cloned()
}

fn midwires(line: &str) -> impl Iterator<Item = PathBuf> {
    let quoted = line.split('"').filter_map(|it| serde_json::from_str(&format!("\"{it}\"")).ok());
    // YAML needs no quotes, and it and TOML have single ones too.
    let plain = line.split_once(": ").or_else(|| line.split_once("= ")).map(|(_, value)| {
        value.split(" #").next().unwrap_or(value).trim().trim_matches('\'').into()
    });
    quoted.chain(plain).filter(|path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.is_absolute() && name.starts_with("midwire") && !path.to_string_lossy().contains("${")
    })
}
