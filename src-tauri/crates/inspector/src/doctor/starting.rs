//! Whether an entry would start with what its editor gives it, and what would mend it.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::DoctorFindingKind::{
    FileMissing, FolderGone, InterpreterMissing, NeverStarted, NotExecutable, ProgramMissing,
};
use super::patient::Patient;
use super::{DoctorFinding, DoctorFindingKind, has_extension, login_shell, lookup};

const SCRIPT_EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "ts", "py", "rb", "sh", "jar"];
const SCRIPT_RUNNERS: &[&str] = &["node", "bun", "python", "python3", "ruby", "sh", "bash"];

/// The first thing in the server's way.
pub fn examine(patient: &Patient, shell_path: Option<&str>) -> Option<DoctorFinding> {
    if patient.started.is_none() {
        return never_started(patient);
    }
    let case = Case { patient, path: patient.path()?, shell_path };
    case.folder().or_else(|| case.program()).or_else(|| case.script())
}

fn finding(
    patient: &Patient,
    kind: DoctorFindingKind,
    summary: String,
    advice: impl Into<String>,
) -> DoctorFinding {
    let server = Some(patient.entry.server.clone());
    DoctorFinding { server, ..DoctorFinding::new(kind, &patient.entry.file, summary, advice) }
}

/// A gateway file may well be kept for later, so its upstreams get no such finding.
fn never_started(patient: &Patient) -> Option<DoctorFinding> {
    let (editor, name) = (patient.editor.as_ref()?, &patient.entry.server);
    let summary =
        format!("{name} is wrapped, but the history has no start of it by {}.", editor.label);
    let advice = format!("{} Check that the server is switched on there.", editor.restart);
    Some(finding(patient, NeverStarted, summary, advice))
}

struct Case<'a> {
    patient: &'a Patient,
    path: String,
    shell_path: Option<&'a str>,
}

impl Case<'_> {
    fn folder(&self) -> Option<DoctorFinding> {
        let Patient { folder, entry, .. } = self.patient;
        let summary = format!("{} last ran in {}, which is gone.", entry.server, folder.display());
        let advice = "If its entry names that folder, correct it. Then restart the server.";
        (!folder.is_dir()).then(|| finding(self.patient, FolderGone, summary, advice))
    }

    fn program(&self) -> Option<DoctorFinding> {
        let program = self.patient.command.first().filter(|it| !it.contains("${"))?;
        let Some(file) = self.find(program, &self.path) else {
            return Some(self.missing(ProgramMissing, program, program));
        };
        if !lookup::is_executable(&file) {
            let summary = format!("{} is not executable.", file.display());
            return Some(finding(self.patient, NotExecutable, summary, "Run chmod +x on it."));
        }
        let interpreter = lookup::interpreter(&file)?;
        if interpreter.ends_with('\r') {
            let summary = format!("{} has Windows line ends, so it cannot run.", file.display());
            let advice = "Save it with LF line ends.";
            return Some(finding(self.patient, InterpreterMissing, summary, advice));
        }
        let what = format!("{interpreter}, which {program} needs,");
        let is_missing = self.find(&interpreter, &self.path).is_none();
        is_missing.then(|| self.missing(InterpreterMissing, &interpreter, &what))
    }

    /// Only where the argument is surely a file: other programs take such names for other things.
    fn script(&self) -> Option<DoctorFinding> {
        let [program, script, ..] = self.patient.command.as_slice() else { return None };
        let is_script = SCRIPT_RUNNERS.contains(&Path::new(program).file_stem()?.to_str()?)
            && has_extension(Path::new(script), SCRIPT_EXTENSIONS)
            && !script.starts_with('-')
            && !script.contains("${");
        let is_missing = is_script && !self.patient.folder.join(script).exists();
        is_missing.then(|| self.no_file(FileMissing, script, script))
    }

    fn find(&self, program: &str, path: &str) -> Option<PathBuf> {
        lookup::find(program, path, &self.patient.folder)
    }

    fn no_file(&self, kind: DoctorFindingKind, file: &str, what: &str) -> DoctorFinding {
        let (editor, folder) = (self.patient.editor_label(), self.patient.folder.display());
        if Path::new(file).is_absolute() {
            let advice = "Install it again, or correct its path.";
            return finding(self.patient, kind, format!("{what} does not exist."), advice);
        }
        let summary = format!("{what} is not in {folder}, where {editor} starts the server.");
        finding(self.patient, kind, summary, "Give its full path in the entry.")
    }

    fn missing(&self, kind: DoctorFindingKind, program: &str, what: &str) -> DoctorFinding {
        if !lookup::is_bare(program) {
            return self.no_file(kind, program, what);
        }
        let Patient { entry, .. } = self.patient;
        let (editor, name) = (self.patient.editor_label(), &entry.server);
        let summary = format!("{what} is not on the PATH that {editor} gives {name}.");
        let Some((file, path)) = self.mended_path(program) else {
            let advice = if program.contains(' ') {
                "The command has spaces. Give the program and each argument separately."
            } else if self.shell_path.is_some() {
                "Your login shell does not find it either. Install it, or correct its name."
            } else {
                "Install it, or add its folder to PATH in the entry's environment."
            };
            return finding(self.patient, kind, summary, advice);
        };
        let advice = format!(
            "Your login shell finds {}. Add this to the entry, keeping any variables that it has, \
             then try a test start.",
            file.display()
        );
        let paste = path_setting(&entry.file, self.patient.editor_id(), &path);
        DoctorFinding { paste: Some(paste), ..finding(self.patient, kind, summary, advice) }
    }

    /// A full path to `npx` would still leave it without `node`, so it is `PATH` that is mended.
    fn mended_path(&self, program: &str) -> Option<(PathBuf, String)> {
        let shell_path = self.shell_path?;
        let file = self.find(program, shell_path)?;
        let interpreter = (lookup::interpreter(&file).filter(|it| lookup::is_bare(it)))
            .and_then(|it| self.find(&it, shell_path));
        let is_needed = |folder: &PathBuf| {
            [Some(&file), interpreter.as_ref()]
                .iter()
                .flatten()
                .any(|it| it.parent() == Some(folder))
        };
        let added = login_shell::lacking(&self.path, shell_path).into_iter().filter(is_needed);
        let path = login_shell::join(added.chain(env::split_paths(&self.path)))?;
        Some((file, path))
    }
}

/// A JSON string is one in TOML and in YAML too.
fn path_setting(file: &Path, editor: &str, path: &str) -> String {
    let path = Value::from(path);
    let key = match editor {
        "opencode" => "environment",
        "goose" => "envs",
        _ => "env",
    };
    if has_extension(file, &["toml"]) {
        format!("{key} = {{ PATH = {path} }}")
    } else if has_extension(file, &["yaml", "yml"]) {
        format!("{key}: {{ PATH: {path} }}")
    } else {
        format!("\"{key}\": {{ \"PATH\": {path} }}")
    }
}
