//! `settings.json`: JSON with comments, edited by the app or by hand. Each feature owns its keys.
//! Midwire's other files of that kind are edited in the same way.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};
use midwire_capture::Home;
use midwire_editors::{disk, jsonc_input, jsonc_options};
use midwire_policy::spelling::is_misspelling;
use serde::de::DeserializeOwned;
use serde_json::Value;

const VERSION: u32 = 1;
const BOM: &str = "\u{feff}";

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
    Syntax(#[from] jsonc_parser::errors::ParseError),
    #[error("the file is not a JSON object")]
    NotAnObject,
    #[error("the file was written by a newer Midwire")]
    Newer,
    #[error("\"{0}\" has the wrong type: {1}")]
    WrongType(String, serde_json::Error),
    #[error("\"{0}\" is not a setting. Rename it to \"{1}\", or remove it")]
    Misspelt(String, String),
}

impl SettingsError {
    pub(crate) fn quotes_a_value(&self) -> bool {
        matches!(self.cause, Cause::WrongType(..))
    }
}

/// The file's text as a tree that keeps comments and layout.
pub struct Settings {
    path: PathBuf,
    has_bom: bool,
    root: CstRootNode,
    object: CstObject,
}

impl Settings {
    /// A missing or empty file has no keys.
    pub fn load(home: &Home) -> Result<Self, SettingsError> {
        Self::open(home.settings())
    }

    fn open(path: PathBuf) -> Result<Self, SettingsError> {
        let settings = Self::read(&path).map_err(|cause| SettingsError { path, cause })?;
        match settings.get::<u32>("version")? {
            Some(version) if version > VERSION => Err(settings.error(Cause::Newer)),
            _ => Ok(settings),
        }
    }

    /// Keeps every [`Self::update`] waiting until the file is dropped.
    pub fn lock(home: &Home) -> Result<fs::File, SettingsError> {
        home.lock("settings")
            .map_err(|error| SettingsError { path: home.root().into(), cause: error.into() })
    }

    /// Loads, edits and saves while nobody else does. A file with a fault is never overwritten.
    pub fn update(
        home: &Home,
        edit: impl FnOnce(&mut Self) -> Result<(), SettingsError>,
    ) -> Result<(), SettingsError> {
        Self::update_file(home, &home.settings(), edit)
    }

    /// [`Self::update`] for any of Midwire's versioned files.
    pub(crate) fn update_file<E: From<SettingsError>>(
        home: &Home,
        path: &Path,
        edit: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let _lock = Self::lock(home)?;
        let mut settings = Self::open(path.into())?;
        if settings.object.get("version").is_none() {
            settings.object.insert(0, "version", CstInputValue::Number(VERSION.to_string()));
        }
        edit(&mut settings)?;
        disk::write_private(&settings.path, settings.text().as_bytes())
            .map_err(|error| settings.error(error.into()).into())
    }

    pub(crate) fn object(&self) -> &CstObject {
        &self.object
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{}", if self.has_bom { BOM } else { "" }, self.root)
    }

    /// Fails beside a misspelling of `key`: the default could delete logs or let a term out.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, SettingsError> {
        let names = self.object.properties().into_iter().filter_map(|it| name_of(&it));
        // A key is commonly switched off by a `_` before it.
        let mut names = names.filter(|name| name.starts_with(char::is_alphabetic));
        if let Some(name) = names.find(|name| key != "version" && is_misspelling(name, key)) {
            return Err(self.error(Cause::Misspelt(name, key.into())));
        }
        let value = self.object.get(key).and_then(|property| property.value()?.to_serde_value());
        serde_json::from_value(value.unwrap_or_default())
            .map_err(|error| self.error(Cause::WrongType(key.into(), error)))
    }

    pub fn set_number(&mut self, key: &str, number: u32) {
        set(&self.object, key, CstInputValue::Number(number.to_string()));
    }

    /// Changes only what differs, so that comments inside an object stay too.
    pub fn set_value(&mut self, key: &str, value: &Value) {
        merge(&self.object, key, value);
    }

    pub fn remove(&mut self, key: &str) {
        while let Some(property) = self.object.get(key) {
            property.remove();
        }
    }

    /// Appends to the list of strings at `key`, unless it holds `item`.
    pub fn add_to_list(&mut self, key: &str, item: &str) -> Result<(), SettingsError> {
        let items: Vec<String> = self.get(key)?.unwrap_or_default();
        if !items.iter().any(|existing| existing == item) {
            self.object.array_value_or_set(key).append(CstInputValue::String(item.into()));
        }
        Ok(())
    }

    pub fn remove_from_list(&mut self, key: &str, item: &str) {
        for element in self.object.array_value(key).iter().flat_map(CstArray::elements) {
            if element.to_serde_value().is_some_and(|value| value == item) {
                element.remove();
            }
        }
    }

    fn read(path: &Path) -> Result<Self, Cause> {
        let content = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            content => content?,
        };
        let root = CstRootNode::parse(content.trim_start_matches(BOM), &jsonc_options())?;
        let object = root.object_value_or_create().ok_or(Cause::NotAnObject)?;
        Ok(Self { path: path.into(), has_bom: content.starts_with(BOM), root, object })
    }

    fn error(&self, cause: Cause) -> SettingsError {
        SettingsError { path: self.path.clone(), cause }
    }
}

pub(crate) fn set(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(property) => property.set_value(value),
        None => _ = object.append(key, value),
    }
}

fn name_of(property: &CstObjectProp) -> Option<String> {
    property.name()?.decoded_value().ok()
}

fn merge(object: &CstObject, key: &str, value: &Value) {
    let (Some(old), Value::Object(members)) = (object.object_value(key), value) else {
        return set(object, key, jsonc_input(value.clone()));
    };
    for property in old.properties() {
        if name_of(&property).is_none_or(|name| !members.contains_key(&name)) {
            property.remove();
        }
    }
    for (name, member) in members {
        merge(&old, name, member);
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
    fn a_file_with_a_fault_is_named_and_kept() {
        for (text, cause) in [
            ("{\n  \"a\" 1}", "line 2"),
            ("[]", "not a JSON object"),
            (r#"{"version": 2}"#, "newer Midwire"),
            (r#"{"folders": "/a"}"#, "\"folders\" has the wrong type"),
        ] {
            let (_folder, home, path) = home_with(Some(text));
            let message = add(&home, "/b").unwrap_err().to_string();
            assert!(message.contains("settings.json") && message.contains(cause), "{message}");
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }
}
