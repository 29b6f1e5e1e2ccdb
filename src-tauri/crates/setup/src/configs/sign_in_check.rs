//! Wraps an HTTP server only once it is known that Midwire can take the editor's place there.

use std::path::PathBuf;
use std::{slice, thread};

use midwire_editors::{
    Endpoint, EntryAction, EntryChange, EntryPlan, Error, FilePlan, FileResult, ServerChoice,
    WrapAction, WrapPlan, Wrapping, entries,
};
use midwire_home::Home;
use midwire_proxy::oauth::{Probe, probe};
use midwire_proxy::remote::Remote;
use serde::Serialize;
use ts_rs::TS;

use super::SetupError;

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Applied {
    pub files: Vec<FileResult>,
    pub left_out: Vec<LeftOutServer>,
}

/// An HTTP server of the plan that stays as it is.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct LeftOutServer {
    pub path: PathBuf,
    pub name: String,
    pub reason: String,
}

/// Applies a plan. This connects to each HTTP server that it would wrap.
pub fn apply(home: &Home, wrapping: &Wrapping, mut plan: WrapPlan) -> Result<Applied, Error> {
    let mut left_out = Vec::new();
    if plan.action == WrapAction::Wrap {
        left_out = check_all(home, wrapping, &plan.files);
        let files = plan.files.into_iter().map(|file| without(wrapping, file, &left_out));
        plan.files = files.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    }
    Ok(Applied { files: wrapping.apply(&plan)?, left_out })
}

/// Applies a change to entries that was previewed as `plan`. This connects to each HTTP server that
/// would move into the gateway.
pub fn apply_entries(
    home: &Home,
    wrapping: &Wrapping,
    change: &EntryChange,
    plan: &FilePlan,
) -> Result<EntryPlan, SetupError> {
    if matches!(change.action, EntryAction::Register { .. })
        && let Some(server) = check_all(home, wrapping, slice::from_ref(plan)).pop()
    {
        return Err(SetupError::CannotMove { name: server.name, reason: server.reason });
    }
    Ok(entries::apply(wrapping, change, &plan.token)?)
}

fn check_all(home: &Home, wrapping: &Wrapping, files: &[FilePlan]) -> Vec<LeftOutServer> {
    thread::scope(|scope| {
        let mut checks = Vec::new();
        for file in files {
            for (name, endpoint) in wrapping.endpoints(file) {
                checks.push((file, name, scope.spawn(move || obstacle(home, &endpoint))));
            }
        }
        let left_out = checks.into_iter().filter_map(|(file, name, check)| {
            let reason = check.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Some(LeftOutServer { path: file.path.clone(), name, reason })
        });
        left_out.collect()
    })
}

/// Why Midwire could not connect to this server. An address with a variable that only the editor
/// can fill in cannot be tested, and counts as fine.
fn obstacle(home: &Home, Endpoint { url, headers }: &Endpoint) -> Option<String> {
    let values = headers.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let remote = match Remote::new(url.as_ref()?, values) {
        Ok(remote) => remote,
        Err(error) => return Some(format!("Midwire cannot connect to it: {error}.")),
    };
    match probe(home, &remote) {
        Probe::Open | Probe::SignedIn | Probe::CanSignIn | Probe::Absent => None,
        // The header that was left out is probably the credential.
        Probe::CannotSignIn(reason) => headers.unresolved.is_empty().then_some(reason),
        Probe::Unreachable(cause) => {
            Some(format!("Midwire cannot reach it: {cause}. Try again when it answers."))
        }
    }
}

/// The plan for the file's other servers. None when there are none.
fn without(
    wrapping: &Wrapping,
    file: FilePlan,
    left_out: &[LeftOutServer],
) -> Result<Option<FilePlan>, Error> {
    let is_kept = |name: &&String| {
        !left_out.iter().any(|server| server.path == file.path && server.name == **name)
    };
    let kept: Vec<_> = file.servers.iter().filter(is_kept).cloned().collect();
    if kept == file.servers {
        return Ok(Some(file));
    }
    let plan = |servers| {
        let choice = ServerChoice { path: file.path.clone(), servers };
        wrapping.plan(WrapAction::Wrap, &[choice]).map(|mut plan| plan.files.pop())
    };
    let smaller = plan(kept)?;
    let is_as_previewed = plan(file.servers.clone())?.is_some_and(|now| now.token == file.token);
    // Applying the old plan to a file that has changed writes nothing, and says why.
    Ok(if is_as_previewed { smaller } else { Some(file) })
}
