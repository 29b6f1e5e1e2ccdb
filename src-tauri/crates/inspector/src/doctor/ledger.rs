//! What Midwire did to an entry, as far as the doctor has to know.

use std::fs;
use std::path::{Path, PathBuf};

pub use midwire_editors::WRAPS_FILE as FILE;
use midwire_editors::{ChangedConfig, DiffLineKind, ServerChoice, WrapAction, Wrapping};

/// The entries that were wrapped and never unwrapped.
#[derive(Default)]
pub struct Wraps(Vec<ChangedConfig>);

impl Wraps {
    pub fn load(wrapping: &Wrapping) -> Self {
        Self(wrapping.changed_configs().unwrap_or_default())
    }

    pub fn has(&self, file: &Path, server: &str) -> bool {
        let real = fs::canonicalize(file).ok();
        (self.0.iter())
            .filter(|it| it.wrapped.iter().any(|name| name == server))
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
