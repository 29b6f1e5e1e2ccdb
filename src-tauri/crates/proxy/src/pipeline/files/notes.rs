//! `state/unanswered/`: each session keeps its notes on calls in doubt in a file of its own, and
//! reads those of the others. A file that cannot be read is passed over.
//!
//! A file is a series of [`NoteChanges`] in JSON, so that a call adds only what it changed.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::{fs, io, iter};

use midwire_capture::{Privacy, SessionId, SessionLock, Start, now};
use midwire_home::Home;
use midwire_home::disk::{self, Stamp};
use midwire_policy::digest;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::pipeline::session::{NoteChanges, Notes, OtherNotes};
use crate::privacy::signing_key;

const FOLDER: &str = "state/unanswered";
/// A file is written anew once it holds twice what still counts, and this many notes more.
const SPARE_NOTES: usize = 16;

pub struct NoteFiles {
    home: Home,
    /// The start of the file names of this client's sessions with this server.
    prefix: String,
    path: PathBuf,
    /// Under private logging, for signatures.
    pub secret: Option<Vec<u8>>,
    /// The thread that saves, until the session ends.
    saver: Mutex<Option<(Sender<NoteChanges>, JoinHandle<()>)>>,
    /// The files of sessions that have ended are read once. A session whose lock was deleted only
    /// seems to have ended, so each has its stamp.
    ended: Mutex<FxHashMap<PathBuf, (Stamp, Arc<Notes>)>>,
}

impl NoteFiles {
    pub fn open(home: &Home, session: &SessionId, start: &Start) -> io::Result<Self> {
        let prefix = format!("{:.16}.", digest::of_parts(start.client.iter().chain([&start.name])));
        let path = home.create_dir(FOLDER)?.join(format!("{prefix}{session}.json"));
        let secret =
            (start.privacy != Privacy::default()).then(|| signing_key(home)).transpose()?;
        let ((sender, unsaved), mut file) = (mpsc::channel(), OwnFile::at(path.clone()));
        let saver = thread::Builder::new().name("guard".into()).spawn(move || {
            while let Ok(changes) = unsaved.recv() {
                // Without the file the guard still works within this session.
                let _ = file.save(iter::once(changes).chain(unsaved.try_iter()).collect());
            }
        })?;
        let saver = Some((sender, saver)).into();
        Ok(Self { home: home.clone(), prefix, path, secret, saver, ended: Mutex::default() })
    }

    pub fn save_later(&self, changes: NoteChanges) {
        if let Some((sender, _)) = &*self.saver.lock() {
            let _ = sender.send(changes);
        }
    }

    /// It deletes the files that have nothing left to say.
    pub fn of_others(&self) -> Vec<OtherNotes> {
        self.ended.lock().retain(|path, _| path.exists());
        let files = fs::read_dir(self.home.root().join(FOLDER)).into_iter().flatten().flatten();
        let others = files.map(|file| file.path()).filter(|path| *path != self.path);
        others.filter_map(|path| self.read(&path)).collect()
    }

    pub fn finish(&self) {
        let saver = self.saver.lock().take();
        if let Some((sender, saver)) = saver {
            drop(sender);
            let _ = saver.join();
        }
    }

    fn read(&self, path: &Path) -> Option<OtherNotes> {
        let session = SessionId::parse(path.file_stem()?.to_str()?.strip_prefix(&self.prefix)?)?;
        let has_ended = !SessionLock::is_held(&self.home, &session);
        let stamp = Stamp::at(path)?;
        let known = self.ended.lock().remove(path).filter(|(known, _)| *known == stamp);
        let mut notes = known.map(|(_, notes)| notes).or_else(|| load(path).map(Arc::new))?;
        Arc::make_mut(&mut notes).prune(now());
        if has_ended && notes.count() == 0 {
            let _ = fs::remove_file(path);
        } else if has_ended {
            self.ended.lock().insert(path.into(), (stamp, notes.clone()));
        }
        Some(OtherNotes { notes, has_ended })
    }
}

/// The last changes may be only half written, and are then left out.
fn load(path: &Path) -> Option<Notes> {
    let text = fs::read(path).ok()?;
    let mut series = serde_json::Deserializer::from_slice(&text).into_iter().map_while(Result::ok);
    let mut notes = Notes::default();
    notes.apply(series.next()?);
    series.for_each(|changes| notes.apply(changes));
    Some(notes)
}

struct OwnFile {
    path: PathBuf,
    notes: Notes,
    /// How many notes it holds, outdated ones included. `None` if nothing can be appended.
    written: Option<usize>,
}

impl OwnFile {
    fn at(path: PathBuf) -> Self {
        Self { path, notes: Notes::default(), written: None }
    }

    fn save(&mut self, series: Vec<NoteChanges>) -> io::Result<()> {
        let (mut written, mut lines) = (self.written.take(), Vec::new());
        for changes in series {
            written = written.filter(|_| !changes.starts_over).map(|count| count + changes.count());
            serde_json::to_writer(&mut lines, &changes)?;
            lines.push(b'\n');
            self.notes.apply(changes);
        }
        self.notes.prune(now());
        let count = self.notes.count();
        if count == 0 {
            return fs::remove_file(&self.path);
        }
        if written.is_none_or(|written| written > 2 * count + SPARE_NOTES)
            || self.append(&lines).is_err()
        {
            disk::save(&self.path, &self.notes.as_changes())?;
            written = Some(count);
        }
        self.written = written;
        Ok(())
    }

    fn append(&self, lines: &[u8]) -> io::Result<()> {
        fs::File::options().append(true).open(&self.path)?.write_all(lines)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_file_always_holds_the_notes_and_stays_small() {
        let folder = tempfile::tempdir().unwrap();
        let (path, sent) = (folder.path().join("notes.json"), now());
        let mut file = OwnFile::at(path.clone());
        let mut save = |handle: u64, answered: Option<i64>| {
            let attempt =
                json!({"handle": handle, "signature": 7, "sent": sent, "answered": answered});
            let changes = json!({"attempts": [attempt], "settled": []});
            file.save(vec![serde_json::from_value(changes).unwrap()]).unwrap();
            assert_eq!(json!(load(&path).unwrap().as_changes()), json!(file.notes.as_changes()));
            file.notes.count()
        };
        save(0, None);
        for handle in 1..100 {
            assert_eq!((save(handle, None), save(handle, Some(sent))), (2, 1));
        }
        assert!(fs::metadata(&path).unwrap().len() < 4000);
        file.append(br#"{"attempts":[{"han"#).unwrap();
        assert_eq!(load(&path).unwrap().count(), 1);
        fs::remove_file(&path).unwrap();
        file.save(vec![NoteChanges::default()]).unwrap();
        assert_eq!(load(&path).unwrap().count(), 1);
    }
}
