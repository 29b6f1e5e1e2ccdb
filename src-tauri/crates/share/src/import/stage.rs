//! Holds a file's sessions out of sight until all of it has been read.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::iter;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use midwire_capture::{Body, FORMAT_VERSION, Gap, LogName, Raw, Record, SessionId, Start};
use midwire_home::Home;
use midwire_home::disk::{self, owner_only};
use midwire_protocol::{Json, Micros};
use midwire_traffic::index::origin::IMPORTED;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::error::ImportError;
use super::overlap::{KnownSessions, Overlap, StagedSession};
use crate::pins;

const FOLDER_PREFIX: &str = ".import-";

/// Whether an entry of the sessions folder is the stage of an import.
pub fn is_stage(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(FOLDER_PREFIX))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DraftId(usize);

#[derive(Default)]
pub struct ImportCounts {
    pub added: usize,
    pub messages: usize,
    pub present: usize,
    pub replaced: usize,
    pub torn: usize,
    /// Lines and entries that have nothing to do with MCP.
    pub unrelated: usize,
    /// Messages of which the file has only a part.
    pub cut: usize,
    /// Sentences on what the file cannot tell.
    pub remarks: BTreeSet<&'static str>,
}

struct PendingSession {
    staged: StagedSession,
    content: Sha256,
    messages: usize,
    latest: Micros,
}

/// Stages one tool's records as ours.
pub(super) trait Translate {
    /// `record` is valid JSON on one line.
    fn record(&mut self, record: &str, stage: &mut StagingArea) -> Result<(), ImportError>;
}

/// Dropping it removes whatever was not committed.
pub struct StagingArea<'a> {
    home: &'a Home,
    /// One file is open at a time, however many sessions there are. It closes before `folder` goes.
    open: Option<(DraftId, BufWriter<File>)>,
    /// Among the logs, so that committing is a rename.
    folder: Option<TempDir>,
    drafts: Vec<PendingSession>,
    pub counts: ImportCounts,
}

impl<'a> StagingArea<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, open: None, folder: None, drafts: Vec::new(), counts: ImportCounts::default() }
    }

    pub fn sessions(&self) -> usize {
        self.drafts.len()
    }

    /// Begins a session whose `start` the caller will write.
    pub fn begin(
        &mut self,
        t: Micros,
        start: &Start,
        origin: Option<SessionId>,
    ) -> Result<DraftId, ImportError> {
        let path = self.folder().map_err(|error| cannot_store(self.home, &error))?;
        let names = Sha256::digest(format!("{t} {:?} {:?}", start.client, start.name));
        let staged = StagedSession {
            path: path.join(self.drafts.len().to_string()),
            id_prefix: format!("{}{}-{names:.8x}", IMPORTED, SessionId::stamp(t)),
            started: t,
            origin,
            redacted: start.redacted,
        };
        self.drafts.push(PendingSession { staged, content: Sha256::new(), messages: 0, latest: t });
        Ok(DraftId(self.drafts.len() - 1))
    }

    /// Begins a session and writes its `start`. A missing name is derived as a proxy would.
    pub fn begin_with(
        &mut self,
        t: Micros,
        mut start: Start,
        origin: Option<SessionId>,
    ) -> Result<DraftId, ImportError> {
        start.v = FORMAT_VERSION;
        if start.name.is_empty() {
            let words = iter::once(&start.command).chain(&start.args).map(OsString::from);
            start.name = midwire_proxy::derive_name(&words.collect::<Vec<_>>());
        }
        let draft = self.begin(t, &start, origin)?;
        self.write(draft, t, Body::Start(Box::new(start)))?;
        Ok(draft)
    }

    pub fn write(&mut self, draft: DraftId, t: Micros, body: Body) -> Result<(), ImportError> {
        self.note(draft, t, is_message(&body));
        let mut line = Vec::new();
        Record { t, body }.encode(&mut line);
        self.write_line(draft, line.trim_ascii_end())
    }

    /// Keeps another tool's record that has no counterpart among ours.
    pub fn keep(
        &mut self,
        draft: DraftId,
        t: Micros,
        tool: &str,
        record: Json,
    ) -> Result<(), ImportError> {
        self.write_line(draft, foreign(t, tool, record))
    }

    pub fn write_line(
        &mut self,
        draft: DraftId,
        line: impl AsRef<[u8]>,
    ) -> Result<(), ImportError> {
        self.append(draft, line.as_ref()).map_err(|error| cannot_store(self.home, &error))
    }

    /// Counts a record that is written as a line.
    pub fn note(&mut self, draft: DraftId, t: Micros, is_message: bool) {
        let draft = &mut self.drafts[draft.0];
        draft.latest = t;
        draft.messages += usize::from(is_message);
    }

    /// Counts messages that are written as lines, several at once.
    pub fn count_messages(&mut self, draft: DraftId, messages: usize) {
        self.drafts[draft.0].messages += messages;
    }

    /// Leaves a gap in the session that was written last.
    pub fn mark_torn_line(&mut self) -> Result<(), ImportError> {
        let Some((draft, _)) = self.open else { return Ok(()) };
        self.counts.torn += 1;
        let gap = Gap::new("a line of the imported log was unfinished");
        self.write(draft, self.drafts[draft.0].latest, Body::Gap(gap))
    }

    /// Moves the sessions that the history lacks into it.
    pub fn commit(mut self) -> Result<ImportCounts, ImportError> {
        if self.drafts.is_empty() {
            return Err(ImportError::Other("it holds no sessions".into()));
        }
        let (home, mut added) = (self.home, Vec::new());
        self.publish(&mut added).map_err(|error| {
            for path in added {
                let _ = fs::remove_file(path);
            }
            cannot_store(home, &error)
        })
    }

    /// Moves its one session into the history as `log`, last written at `written`.
    pub fn commit_as(mut self, log: &LogName, written: SystemTime) -> Result<(), ImportError> {
        let ([draft], Some((_, file))) = (&self.drafts[..], self.open.take()) else {
            return Err(ImportError::Other("it holds more than one session".into()));
        };
        let publish = || {
            let file = file.into_inner()?;
            file.set_modified(written)?;
            file.sync_all()?;
            drop(file);
            disk::rename(&draft.staged.path, &log.path(self.home))
        };
        publish().map_err(|error| cannot_store(self.home, &error))
    }

    fn publish(&mut self, added: &mut Vec<PathBuf>) -> io::Result<ImportCounts> {
        self.close()?;
        let home = self.home;
        // Two imports at once would each miss what the other adds.
        let _lock = home.lock("import")?;
        let known = KnownSessions::list(home)?;
        let mut counts = std::mem::take(&mut self.counts);
        let mut superseded = Vec::new();
        for PendingSession { staged, content, messages, .. } in self.drafts.drain(..) {
            // Made of a date and two hashes: no text from the file gets into a path.
            let id = SessionId::parse(&format!("{}{:.12x}", staged.id_prefix, content.finalize()));
            let name = LogName { session: id.ok_or(io::ErrorKind::InvalidFilename)?, part: 1 };
            let path = name.path(home);
            let overlap = if path.exists() { Overlap::Present } else { known.overlap(&staged)? };
            let Overlap::Supersedes(earlier) = overlap else {
                counts.present += 1;
                continue;
            };
            disk::rename(&staged.path, &path)?;
            added.push(path);
            superseded.extend(earlier.into_iter().map(|old| (old, name.session.clone())));
            counts.added += 1;
            counts.messages += messages;
        }
        // An earlier copy that cannot be replaced only stays beside the new one.
        counts.replaced =
            superseded.iter().filter(|(old, new)| pins::replace(home, old, new).is_ok()).count();
        Ok(counts)
    }

    fn folder(&mut self) -> io::Result<PathBuf> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => {
                let sessions = self.home.create_dir(Home::SESSIONS)?;
                none.insert(TempDir::with_prefix_in(FOLDER_PREFIX, sessions)?)
            }
        };
        Ok(folder.path().into())
    }

    fn append(&mut self, id: DraftId, line: &[u8]) -> io::Result<()> {
        if self.open.as_ref().is_some_and(|(open, _)| *open != id) {
            self.close()?;
        }
        let draft = &mut self.drafts[id.0];
        let (_, file) = match &mut self.open {
            Some(open) => open,
            none => {
                let file = owner_only().create(true).append(true).open(&draft.staged.path)?;
                none.insert((id, BufWriter::new(file)))
            }
        };
        // The id does not depend on how many lines came at once.
        line.split(|byte| *byte == b'\n').for_each(|line| draft.content.update(line));
        file.write_all(line)?;
        file.write_all(b"\n")
    }

    fn close(&mut self) -> io::Result<()> {
        self.open.take().map_or(Ok(()), |(_, mut file)| file.flush())
    }
}

/// The line for another tool's record that has no counterpart among ours.
pub fn foreign(t: Micros, tool: &str, record: Json) -> String {
    format!(r#"{{"type":"foreign","t":{t},"tool":"{tool}","record":{}}}"#, record.text())
}

pub fn is_message(body: &Body) -> bool {
    matches!(body, Body::Msg { .. } | Body::Raw(Raw { size: Some(_), .. }))
}

fn cannot_store(home: &Home, error: &io::Error) -> ImportError {
    ImportError::Other(format!("cannot write to {}: {error}", home.sessions().display()))
}
