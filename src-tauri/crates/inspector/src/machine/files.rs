//! The commands that take a path on this machine, while another one is shown.
//!
//! The far side works on a copy in a temporary folder. Every local path comes from the user's
//! request, and none from an answer.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use midwire_protocol::mcp;
use midwire_share::export::jobs::Jobs;
use midwire_share::export::{self, ExportError, Format};
use midwire_share::import::{FileImport, ImportOutcome, ImportRequest};
use midwire_traffic::Failure;
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::MachineConnection;
use super::far_folder::{FarFolder, unexpected};
use super::process;
use crate::check::CheckFile;

const LARGEST_EXPORT: u64 = 16 << 30;
const CHECK_SUFFIX: &str = ".check.jsonc";
const LONGEST_NAME: usize = 100;

/// How far the bytes have moved. That counts as half of a job, and the far side's work as the rest.
#[derive(Default)]
pub struct Files {
    downloads: Jobs,
    /// Shared by the exports that have an unfinished file here.
    saving: RwLock<()>,
    uploaded_percent: AtomicU64,
}

#[derive(Deserialize)]
struct ExportTarget {
    job: String,
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct CheckTarget {
    path: PathBuf,
    adds: bool,
}

impl Files {
    /// Runs any command on the far machine.
    pub fn call(
        &self,
        connection: &MachineConnection,
        command: &str,
        request: &Value,
    ) -> Result<Value, Failure> {
        let forward = || connection.call(command, request);
        let job = || request.as_str().unwrap_or_default();
        match command {
            "export" => self.export(connection, request),
            "export_progress" => Ok(json!(match self.downloads.progress(job()) {
                Some(share) if share > 0.0 => Some(f64::midpoint(1.0, share)),
                _ => forward()?.as_f64().map(|share| share / 2.0),
            })),
            "stop_export" => {
                self.downloads.stop(job());
                forward()
            }
            "import_files" => self.import(connection, &ImportRequest::deserialize(request)?.paths),
            "import_percent" => Ok(json!(match self.uploaded_percent.load(Ordering::Relaxed) {
                100 => forward()?.as_u64().unwrap_or_default().min(100).midpoint(100),
                percent => percent / 2,
            })),
            "save_check" => save_check(connection, request),
            // These two suggest a name to a save dialog, which would follow a whole path.
            "export_file_name" => Ok(json!(Format::deserialize(request)?.default_file_name())),
            "preview_check" => with_plain_file_name(forward()?),
            _ => forward(),
        }
    }

    /// After the connection ends, lets each export delete its unfinished file before the app exits.
    pub fn wait_for_cleanup(&self) {
        process::wait_briefly(|| !self.saving.is_locked());
    }

    fn export(&self, connection: &MachineConnection, request: &Value) -> Result<Value, Failure> {
        let ExportTarget { job, path: Some(path) } = ExportTarget::deserialize(request)? else {
            return connection.call("export", request);
        };
        let _saving = self.saving.read();
        self.downloads.run(&job, |on_progress| {
            export::save_file(&path, |mut file| {
                let folder = FarFolder::begin(connection)?;
                let summary =
                    connection.call("export", &with_path(request, &folder.path_of("export")))?;
                folder.download("export", LARGEST_EXPORT, |bytes, share| {
                    file.write_all(bytes)?;
                    if on_progress(share) { Ok(()) } else { Err(ExportError::Stopped) }
                })?;
                Ok(summary)
            })
        })
    }

    fn import(&self, connection: &MachineConnection, paths: &[PathBuf]) -> Result<Value, Failure> {
        let sizes = paths.iter().filter_map(|path| Some(path.metadata().ok()?.len()));
        let (total, mut sent) = (sizes.sum::<u64>().max(1), 0);
        self.uploaded_percent.store(0, Ordering::Relaxed);
        let mut on_sent = |bytes| {
            sent += bytes;
            self.uploaded_percent.store((sent * 100 / total).min(99), Ordering::Relaxed);
        };

        // The parts of one log are known by their names and their common folder.
        let mut folders = BTreeMap::new();
        let (mut copies, mut results) = (Vec::<(String, &Path)>::new(), Vec::new());
        for path in paths {
            if copies.iter().any(|(_, original)| original == path) {
                continue;
            }
            let file = match open_plain(path) {
                Ok(file) => file,
                Err(reason) => {
                    results.push(result(
                        path,
                        ImportOutcome::Refused,
                        format!("Not imported: {reason}."),
                    ));
                    continue;
                }
            };
            let folder = match folders.entry(path.parent()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(FarFolder::begin(connection)?),
            };
            copies.push((folder.upload(&file_name(path), &file, path, &mut on_sent)?, path));
        }
        self.uploaded_percent.store(100, Ordering::Relaxed);

        let far_paths: Vec<_> = copies.iter().map(|(copy, _)| copy).collect();
        let answer = connection.call("import_files", &json!({ "paths": far_paths }))?;
        for far in Vec::<FileImport>::deserialize(answer).map_err(|_| unexpected())? {
            let original = copies.iter().find(|(copy, _)| *copy == far.path);
            let sentence = (copies.iter())
                .fold(far.sentence, |text, (copy, original)| as_local(&text, copy, original));
            results.push(result(original.ok_or_else(unexpected)?.1, far.outcome, sentence));
        }
        Ok(json!(results))
    }
}

fn save_check(connection: &MachineConnection, request: &Value) -> Result<Value, Failure> {
    let CheckTarget { path, adds } = CheckTarget::deserialize(request)?;
    let folder = FarFolder::begin(connection)?;
    if adds {
        // A file that was picked by mistake never leaves this machine.
        CheckFile::open(&path)?;
        let file = File::open(&path).map_err(|error| Failure::io("read", &path, &error))?;
        folder.upload("check", &file, &path, |_| {})?;
    }
    let copy = folder.path_of("check");
    let count = connection
        .call("save_check", &with_path(request, &copy))
        .map_err(|failure| Failure::new(failure.code, as_local(&failure.message, &copy, &path)))?;
    let mut text = Vec::new();
    folder.download("check", CheckFile::LARGEST_BYTES, |bytes, _| {
        text.extend_from_slice(bytes);
        Ok::<_, Failure>(())
    })?;
    CheckFile::parse(&path, str::from_utf8(&text).map_err(|_| unexpected())?)?.save()?;
    Ok(count)
}

fn with_plain_file_name(mut preview: Value) -> Result<Value, Failure> {
    let name = preview.get_mut("file_name").ok_or_else(unexpected)?;
    let stem = name.as_str().unwrap_or_default().trim_end_matches(CHECK_SUFFIX);
    *name = json!(format!("{:.LONGEST_NAME$}{CHECK_SUFFIX}", mcp::portable_name(stem)));
    Ok(preview)
}

fn with_path(request: &Value, path: &str) -> Value {
    let mut request = request.clone();
    if let Some(members) = request.as_object_mut() {
        members.insert("path".into(), path.into());
    }
    request
}

/// The user knows the original, and not the copy.
fn as_local(text: &str, copy: &str, original: &Path) -> String {
    text.replacen(copy, &original.to_string_lossy(), 1)
}

fn open_plain(path: &Path) -> Result<File, String> {
    match path.metadata() {
        Ok(file) if file.is_dir() => Err("it is a folder; choose the files in it".into()),
        Ok(file) if !file.is_file() => Err("it is not a plain file; save it to one first".into()),
        _ => File::open(path).map_err(|error| error.to_string()),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

fn result(path: &Path, outcome: ImportOutcome, sentence: String) -> FileImport {
    FileImport { path: path.display().to_string(), name: file_name(path), outcome, sentence }
}
