//! `settings.json`: JSON with comments, edited by the app or by hand. Each feature owns its keys.
//! Midwire's other files of that kind are edited in the same way.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::jsonc::{self, Tree, TreeError, VERSION, merge, set};
use crate::{GuardList, Home, OptionList, disk};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Invalid(#[from] TreeError),
    #[error("it links to a file that is not there")]
    DanglingLink,
    #[error("the file is empty. Restore it, or write {{}} in it to start afresh")]
    Emptied,
}

impl SettingsError {
    /// Whether the message repeats a value from the file, which may be a secret.
    pub fn quotes_a_value(&self) -> bool {
        matches!(self.cause, Cause::Invalid(TreeError::WrongType(..)))
    }
}

/// One of the files, ready to be read or edited.
pub struct Settings {
    path: PathBuf,
    tree: Tree,
}

impl Settings {
    /// A missing file has no keys, nor has one that was always empty.
    pub fn load(home: &Home) -> Result<Self, SettingsError> {
        Self::open(home, home.settings())
    }

    fn open(home: &Home, path: PathBuf) -> Result<Self, SettingsError> {
        match Self::read(home, &path) {
            Ok(tree) => Ok(Self { path, tree }),
            Err(cause) => Err(SettingsError { path, cause }),
        }
    }

    /// Keeps every [`Self::update`] waiting until the file is dropped.
    pub fn lock(home: &Home) -> Result<fs::File, SettingsError> {
        home.lock("settings")
            .map_err(|error| SettingsError { path: home.root().into(), cause: error.into() })
    }

    /// Loads, edits and saves while nobody else does. A file with an error is never overwritten.
    pub fn update(
        home: &Home,
        edit: impl FnOnce(&mut Self) -> Result<(), SettingsError>,
    ) -> Result<(), SettingsError> {
        Self::update_file(home, &home.settings(), edit)?;
        // Keeps the copies that stay in force should the file break before a proxy has read it.
        GuardList::load(home);
        OptionList::load(home);
        Ok(())
    }

    /// [`Self::update`] for any of Midwire's versioned files.
    pub fn update_file<E: From<SettingsError>>(
        home: &Home,
        path: &Path,
        edit: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let _lock = Self::lock(home)?;
        let mut settings = Self::open(home, path.into())?;
        if !settings.has("version") {
            settings.object().insert(0, "version", CstInputValue::Number(VERSION.to_string()));
        }
        edit(&mut settings)?;
        disk::write_private(&settings.path, settings.text().as_bytes())
            .map_err(|error| settings.error(error.into()).into())
    }

    pub fn object(&self) -> &CstObject {
        self.tree.object()
    }

    pub fn text(&self) -> String {
        self.tree.text()
    }

    pub fn has(&self, key: &str) -> bool {
        self.object().get(key).is_some()
    }

    /// Fails if `key` has the wrong type, is misspelled or is set twice.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, SettingsError> {
        self.tree.get(key).map_err(|error| self.error(error.into()))
    }

    pub fn set_number(&mut self, key: &str, number: u32) {
        set(self.object(), key, CstInputValue::Number(number.to_string()));
    }

    /// Changes only what differs, so that comments inside an object stay too.
    pub fn set_value(&mut self, key: &str, value: &Value) {
        merge(self.object(), key, value);
    }

    pub fn remove(&mut self, key: &str) {
        while let Some(property) = self.object().get(key) {
            property.remove();
        }
    }

    /// Appends to the list of strings at `key`, unless it holds `item`.
    pub fn add_to_list(&mut self, key: &str, item: &str) -> Result<(), SettingsError> {
        let items: Vec<String> = self.get(key)?.unwrap_or_default();
        if !items.iter().any(|existing| existing == item) {
            self.object().array_value_or_set(key).append(CstInputValue::String(item.into()));
        }
        Ok(())
    }

    pub fn remove_from_list(&mut self, key: &str, item: &str) {
        for element in self.object().array_value(key).iter().flat_map(CstArray::elements) {
            if element.to_serde_value().is_some_and(|value| value == item) {
                element.remove();
            }
        }
    }

    /// A file that has lost its content is not taken for the defaults, which could delete pinned
    /// logs or export a term that should be redacted.
    fn read(home: &Home, path: &Path) -> Result<Tree, Cause> {
        let was_filled = || path == home.settings() && GuardList::has_copy(home);
        let text = match fs::read_to_string(path) {
            Ok(text) if jsonc::is_blank(&text) && was_filled() => return Err(Cause::Emptied),
            Ok(text) => text,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            Err(_) if path.is_symlink() => return Err(Cause::DanglingLink),
            Err(_) => String::new(),
        };
        Ok(Tree::parse(&text)?)
    }

    fn error(&self, cause: Cause) -> SettingsError {
        SettingsError { path: self.path.clone(), cause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn home_with(settings: Option<&str>) -> (tempfile::TempDir, Home, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        let path = folder.path().join("settings.json");
        if let Some(text) = settings {
            fs::write(&path, text).unwrap();
        }
        (folder, home, path)
    }

    fn add(home: &Home, item: &str) -> Result<(), SettingsError> {
        Settings::update(home, |settings| settings.add_to_list("folders", item))
    }

    #[test]
    fn a_new_file_gets_a_version_and_each_item_once() {
        let (_folder, home, _) = home_with(None);
        add(&home, r#"C:\a "b""#).unwrap();
        add(&home, r#"C:\a "b""#).unwrap();
        let settings = Settings::load(&home).unwrap();
        assert_eq!(settings.get("version").unwrap(), Some(1));
        assert_eq!(settings.get::<Vec<String>>("folders").unwrap().unwrap(), [r#"C:\a "b""#]);
    }

    #[test]
    fn an_edit_keeps_comments_layout_and_other_keys() {
        let text = "\u{feff}{\r\n\t// mine\r\n\t\"version\": 1,\r\n\t\"folders\": [\"/a\"],\r\n\t\"later\": 1.0\r\n}";
        let (_folder, home, path) = home_with(Some(text));
        add(&home, "/b").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text.replace("\"/a\"", "\"/a\", \"/b\""));
        Settings::update(&home, |settings| {
            settings.remove_from_list("folders", "/b");
            Ok(())
        })
        .unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }

    #[test]
    fn a_file_that_was_emptied_is_not_taken_for_the_defaults() {
        let (_folder, home, path) = home_with(Some("// none yet\n"));
        add(&home, "/a").unwrap();
        fs::write(&path, "").unwrap();
        assert!(matches!(Settings::load(&home), Err(SettingsError { cause: Cause::Emptied, .. })));
        fs::remove_file(&path).unwrap();
        add(&home, "/b").unwrap();
    }

    #[cfg(unix)]
    #[test]
    fn a_dangling_link_is_not_taken_for_the_defaults() {
        let (_folder, home, path) = home_with(None);
        std::os::unix::fs::symlink("moved.json", path).unwrap();
        assert!(add(&home, "/a").unwrap_err().to_string().contains("links to a file"));
    }

    #[test]
    fn a_file_with_an_error_is_named_and_kept() {
        for (text, cause) in [
            ("{\n  \"a\" 1}", "line 2"),
            ("[]", "not a JSON object"),
            (r#"{"version": 2}"#, "newer Midwire"),
            (r#"{"folders": [], "folders": []}"#, "set twice"),
            (r#"{"folders": "/a"}"#, "\"folders\" has the wrong type"),
        ] {
            let (_folder, home, path) = home_with(Some(text));
            let message = add(&home, "/b").unwrap_err().to_string();
            assert!(message.contains("settings.json") && message.contains(cause), "{message}");
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }
}
