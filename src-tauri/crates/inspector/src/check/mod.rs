//! Checks: files for git that hold a server's lists, and calls with their expected results.
//!
//! A [`CheckDraft`] is made of recorded calls, and saved to a [`CheckFile`]. A [`Run`] holds a server
//! against that file and against what editors accept, and gives a [`Report`]. The file names no
//! command, so it can only ever run the server that its user names.

mod call;
mod draft;
mod editors;
mod file;
mod links;
mod lists;
mod marks;
mod path_roots;
mod pattern;
mod report;
mod run;
mod text;
mod tree;
mod value;

pub use self::draft::{CheckDraft, CheckPreview};
pub use self::file::CheckFile;
pub use self::marks::FreeValue;
pub use self::report::{Case, Report, Status};
pub use self::run::Run;
