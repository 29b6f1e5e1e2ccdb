//! Turns exports and logs, ours and other tools', into session logs.
//!
//! `format` tells which tool wrote a file. It is read as a `document` or as `lines`, translated by
//! that tool's module, and written to a `stage`. Only a file that was read to its end leaves the
//! stage. Where a file has no records of sessions, each `run` of a server becomes one.

mod bare;
mod compression;
mod directions;
mod document;
mod editor_log;
mod error;
mod format;
mod har;
mod inspector;
mod line_ending;
mod lines;
mod mcpsnoop;
mod midwire;
mod moka;
mod overlap;
mod payload;
mod pulled;
mod qai;
mod run;
mod source;
mod stage;
mod timeline;
mod values;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use midwire_capture::LogName;
use midwire_home::Home;
use midwire_traffic::text::units::count;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::error::ImportError;
pub(crate) use self::pulled::pulled_part;
pub use self::source::Progress;
use self::source::Source;
pub(crate) use self::stage::is_stage;
use self::stage::{ImportCounts, StagingArea};

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(export)]
pub struct ImportRequest {
    pub paths: Vec<PathBuf>,
}

/// What became of a file, or of the several files of one log.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct FileImport {
    pub path: String,
    pub name: String,
    pub outcome: ImportOutcome,
    pub sentence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum ImportOutcome {
    Added,
    AlreadyHere,
    Refused,
}

/// Imports each file whole or not at all. A refused one does not stop the others.
pub fn import_files(home: &Home, paths: &[PathBuf], progress: &Progress) -> Vec<FileImport> {
    progress.begin(paths);
    let import = |parts: &Vec<&Path>| {
        let (outcome, sentence) = match import_parts(home, parts, progress) {
            Ok(counts) if counts.added == 0 => (ImportOutcome::AlreadyHere, sentence(&counts)),
            Ok(counts) => (ImportOutcome::Added, sentence(&counts)),
            Err(refusal) => (ImportOutcome::Refused, format!("Not imported: {refusal}.")),
        };
        let path = parts[0];
        let name = path.file_name().unwrap_or(path.as_os_str()).display().to_string();
        FileImport { path: path.display().to_string(), name, outcome, sentence }
    };
    by_log(paths).iter().map(import).collect()
}

/// Imports one file. The error says why it was refused.
pub fn import_file(home: &Home, path: &Path) -> Result<(), String> {
    import_parts(home, &[path], &Progress::default()).map(drop).map_err(|error| error.to_string())
}

/// Puts the parts of one log together and in order, since a reply may be in the next part.
fn by_log(paths: &[PathBuf]) -> Vec<Vec<&Path>> {
    let mut groups = Vec::<Vec<&Path>>::new();
    let mut positions = HashMap::new();
    for path in paths {
        let next = groups.len();
        let log = log_name(path).map(|name| (path.parent(), name.session));
        match groups.get_mut(log.map_or(next, |log| *positions.entry(log).or_insert(next))) {
            Some(group) => group.push(path),
            None => groups.push(vec![path]),
        }
    }
    for group in &mut groups {
        group.sort_by_key(|path| log_name(path));
        group.dedup();
    }
    groups
}

fn log_name(path: &Path) -> Option<LogName> {
    let name = path.file_name()?.to_str()?;
    LogName::of_file(Path::new(name.strip_suffix(".gz").unwrap_or(name)))
}

fn import_parts(
    home: &Home,
    parts: &[&Path],
    progress: &Progress,
) -> Result<ImportCounts, ImportError> {
    let mut stage = StagingArea::new(home);
    let names: Vec<_> = parts.iter().filter_map(|path| log_name(path)).collect();
    let mut own = midwire::Translator::of_log(&names);
    for path in parts {
        let source = Source::new(path, progress);
        let read = source.and_then(|source| format::translate(&source, &mut own, &mut stage));
        read.map_err(
            |error| if parts.len() > 1 { error.at(path.display().to_string()) } else { error },
        )?;
    }
    stage.commit()
}

fn sentence(counts: &ImportCounts) -> String {
    let mut sentence = match *counts {
        ImportCounts { added: 0, .. } => {
            "Nothing new: its traffic is already in the history.".into()
        }
        ImportCounts { added, messages, .. } => {
            format!("Imported {} with {}.", count(added, "session"), count(messages, "message"))
        }
    };
    let notes = [
        (if counts.added > 0 { counts.present } else { 0 }, "Already here", "session"),
        (counts.replaced, "Replaced by this fuller copy", "earlier import"),
        (counts.torn, "Left out", "unfinished line"),
        (counts.unrelated, "Left out as not MCP", "item"),
        (counts.cut, "Incomplete in the file", "message"),
    ];
    for (number, what, noun) in notes.into_iter().filter(|(number, ..)| *number > 0) {
        sentence = format!("{sentence} {what}: {}.", count(number, noun));
    }
    counts.remarks.iter().fold(sentence, |sentence, remark| format!("{sentence} {remark}"))
}
