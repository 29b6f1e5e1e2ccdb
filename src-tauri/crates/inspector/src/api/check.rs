//! Save as check.

use std::path::PathBuf;

use serde::Deserialize;
use ts_rs::TS;

use super::table::commands;
use crate::check::{CheckDraft, CheckFile, CheckPreview, FreeValue};

#[derive(Deserialize, TS)]
#[ts(export)]
pub struct SaveCheck {
    refs: Vec<String>,
    free: Vec<FreeValue>,
    path: PathBuf,
    /// Adds to the check at `path`, and does not replace it.
    adds: bool,
}

commands! {
    preview_check(Vec<String>) -> CheckPreview =
        |app, refs| Ok(CheckDraft::of(&app.recordings, &refs)?.preview());
    save_check(SaveCheck) -> usize = |app, SaveCheck { refs, free, path, adds }| {
        let mut file = if adds { CheckFile::open(&path) } else { CheckFile::new(&path) }?;
        CheckDraft::of(&app.recordings, &refs)?.save(&mut file, &free)
    };
}
