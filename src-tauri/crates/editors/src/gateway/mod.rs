//! Moving servers behind the gateway, and back.

pub(crate) mod file;
pub(crate) mod movable;
pub(crate) mod register;
pub(crate) mod undo;

use std::path::PathBuf;

use crate::document::Document;
use crate::invocation::{self, Proxy};
use crate::table::Program;

/// The gateway's key in a client's config.
pub(crate) const ENTRY_NAME: &str = "midwire";

impl Proxy {
    /// What starts the gateway on `file`.
    pub fn gateway(&self, file: &str, client: &str) -> Program {
        let mut args = ["gateway", "--config", file, "--client", client].map(String::from).to_vec();
        args.extend(self.home.iter().flat_map(|home| ["--home".into(), home.clone()]));
        Program { command: self.program.clone(), args, ..Program::default() }
    }
}

/// The gateway file that this config's `midwire` entry names.
pub(crate) fn registered_file(document: &Document) -> Option<PathBuf> {
    let launch = document.entry(ENTRY_NAME)?.launch.as_ref()?;
    let mut words = launch.arguments().iter().map(|word| word.value.as_str());
    if !invocation::starts_midwire(launch) || words.next()? != "gateway" {
        return None;
    }
    words.skip_while(|&word| word != "--config").nth(1).map(PathBuf::from)
}
