//! Notices changes to a list of files by looking at them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use midwire_home::disk::Stamp;

/// Each file that existed at the last look.
#[derive(Default)]
pub struct Poller(BTreeMap<PathBuf, Stamp>);

impl Poller {
    /// The files that came, went or changed. One that is new to the list has come.
    pub fn changed(&mut self, files: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let stamped =
            files.into_iter().filter_map(|file| Stamp::at(&file).map(|stamp| (file, stamp)));
        let before = std::mem::replace(&mut self.0, stamped.collect());
        let gone = before.keys().filter(|file| !self.0.contains_key(*file));
        let differing = self.0.keys().filter(|file| before.get(*file) != self.0.get(*file));
        gone.chain(differing).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn only_the_listed_files_count_and_each_change_once() {
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("editor/mcp.json");
        let mut poller = Poller::default();
        let mut changes = || poller.changed([config.clone()]).len();
        fs::write(folder.path().join("other"), "").unwrap();
        assert_eq!(changes(), 0);

        fs::create_dir(folder.path().join("editor")).unwrap();
        fs::write(&config, "{}").unwrap();
        assert_eq!([changes(), changes()], [1, 0]);

        let file = File::options().write(true).open(&config).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
        drop(file);
        assert_eq!([changes(), changes()], [1, 0]);

        fs::remove_file(&config).unwrap();
        assert_eq!([changes(), changes()], [1, 0]);
    }
}
