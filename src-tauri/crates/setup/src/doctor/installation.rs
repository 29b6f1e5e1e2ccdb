//! Midwire's own part: the home folder, the files in it, and the program that entries start.

use std::io::{self, Write};
use std::path::Path;

use midwire_editors::{
    ConfigErrorKind, ConfigFile, ConfigServer, HookState, StableCopy, WrapState, Wrapping,
    stable_copy,
};
use midwire_home::{GuardList, Home, OptionList, Rulebook};
use midwire_policy::filter::typo_warning;
use midwire_policy::rules::{Rule, RuleSet};
use midwire_proxy::transport::hook::HookLogging;
use midwire_share::destinations::Destinations;
use midwire_share::export::terms;
use midwire_share::history;
use midwire_traffic::Recordings;

use super::DoctorFindingKind::{
    BrokenFile, HomeUnwritable, ProxyGone, StableCopyMissing, StableCopyStale, WrapBlocked,
};
use super::{DoctorFinding, server, wraps};
use crate::configs::{Setup, SetupScan};
use crate::gateway;

const FIX_THE_FILE: &str = "Fix the file in an editor.";

pub fn examine(home: &Home, setup: &Setup, scan: &SetupScan) -> Vec<DoctorFinding> {
    let mut findings = Vec::from_iter(unwritable(home));
    findings.extend(proxies(setup, scan));
    findings.extend(own_files(home, setup, scan));
    findings.extend(configs(scan));
    findings
}

fn unwritable(home: &Home) -> Option<DoctorFinding> {
    let sessions = home.sessions();
    // A home that is not there yet has to be made in the nearest folder that is.
    let nearest = sessions.ancestors().find(|folder| folder.symlink_metadata().is_ok())?;
    let others = [home.root().into(), home.root().join(Home::RUN), home.root().join(Home::STATE)];
    let mut folders = [nearest].into_iter().chain(others.iter().map(AsRef::as_ref));
    let probe = |folder| -> io::Result<()> { tempfile::tempfile_in(folder)?.write_all(b"\n") };
    folders.find_map(|folder: &Path| {
        let error = probe(folder).err().filter(|_| folder == nearest || folder.exists())?;
        let summary = format!("Midwire cannot write to {}: {error}.", folder.display());
        let advice = "Make it a folder that you own and can write to, on a disk with free space. \
                      Until then traffic passes, but may not be recorded.";
        Some(DoctorFinding::new(HomeUnwritable, folder, summary, advice))
    })
}

fn proxies(setup: &Setup, scan: &SetupScan) -> Vec<DoctorFinding> {
    let stable = stable_copy::path(setup.wrapping());
    let mut is_needed = scan.files.iter().any(|file| file.gateway.is_some())
        || scan.hooks.iter().any(|agent| agent.state == HookState::Installed);
    let mut findings = Vec::new();
    for file in &scan.files {
        for server in file.servers.iter().filter(|server| server.state == WrapState::Wrapped) {
            is_needed |= server.proxy.as_deref().map(Path::new) == Some(&stable);
            findings.extend(wrap_error(file, server, &stable));
        }
    }
    findings.extend(stable_copy(setup.wrapping(), is_needed));
    findings
}

fn wrap_error(file: &ConfigFile, server: &ConfigServer, stable: &Path) -> Option<DoctorFinding> {
    let (reason, proxy) = (server.reason.as_ref()?, Path::new(server.proxy.as_ref()?));
    let (kind, advice) = match (proxy.is_file(), proxy == stable) {
        (true, _) => (WrapBlocked, "Unwrap the server."),
        // The stable copy has a finding of its own.
        (false, true) => return None,
        (false, false) => (
            ProxyGone,
            "If the file comes from another computer, unwrap the server: no path fits both. If \
             Midwire has moved, unwrap it and wrap it again.",
        ),
    };
    let summary = format!("The wrap of {} does not work. {reason}", server.name);
    let finding = DoctorFinding::new(kind, &file.path, summary, advice);
    Some(DoctorFinding { server: Some(server.name.clone()), ..finding })
}

fn stable_copy(wrapping: &Wrapping, is_needed: bool) -> Option<DoctorFinding> {
    let (path, own) = (&stable_copy::path(wrapping), env!("CARGO_PKG_VERSION"));
    let (kind, state) = match stable_copy::examine(wrapping) {
        StableCopy::Older(version) => {
            (StableCopyStale, format!("is version {version}, older than {own}"))
        }
        StableCopy::DoesNotRun => (StableCopyStale, "does not run".into()),
        StableCopy::Missing if is_needed => (StableCopyMissing, "is missing".into()),
        StableCopy::Missing | StableCopy::Current => return None,
    };
    let summary = format!("The copy of Midwire that editors start {state}.");
    Some(DoctorFinding::new(kind, path, summary, "Renew the copy, then restart the servers."))
}

fn own_files(home: &Home, setup: &Setup, scan: &SetupScan) -> Vec<DoctorFinding> {
    let broken = |file: &Path, summary| DoctorFinding::new(BrokenFile, file, summary, FIX_THE_FILE);
    let mut findings = Vec::new();
    let settings = home.settings();
    let error = settings_error(home).or_else(|| {
        scan.warnings.iter().find(|warning| warning.contains("settings.json")).cloned()
    });
    findings.extend(
        error
            .filter(|_| settings.symlink_metadata().is_ok())
            .map(|reason| broken(&settings, reason)),
    );
    let book = Rulebook::load(home);
    let doubts = book.rules.iter().flat_map(RuleSet::rules).filter_map(doubt_about);
    let notes = book.warning().into_iter().chain(doubts);
    findings.extend(notes.map(|note| broken(&Rulebook::path(home), note)));

    let wraps = home.root().join(wraps::FILE);
    if wraps.exists() && setup.wrapping().wrapped_files().is_err() {
        // The parser's message is left out: it may quote the file, which has copies of config
        // entries.
        let summary = "The list of wraps cannot be read, so nothing more can be wrapped.";
        let advice = "Move the file away. Unwrapping works without it.";
        findings.push(DoctorFinding::new(BrokenFile, wraps, summary, advice));
    }
    let unread = Recordings::new(home.clone());
    for file in server::gateway_files(home, scan) {
        let error = gateway::describe(&unread, &file).error;
        findings.extend(
            error.map(|reason| broken(&file, format!("The gateway cannot start: {reason}"))),
        );
    }
    findings
}

fn settings_error(home: &Home) -> Option<String> {
    let error = GuardList::peek(home)
        .warning
        .or_else(|| OptionList::peek(home).warning)
        .or_else(|| Some(HookLogging::load(home).err()?.to_string()))
        .or_else(|| Some(history::policy(home).err()?.to_string()));
    let failure = || terms::list(home).err().or_else(|| Destinations::load(home).err());
    error.or_else(|| Some(failure()?.message))
}

fn configs(scan: &SetupScan) -> impl Iterator<Item = DoctorFinding> {
    use ConfigErrorKind::{Encoding, Syntax, Unreadable};
    scan.files.iter().filter_map(|file| {
        let error = file
            .error
            .as_ref()
            .filter(|error| matches!(error.kind, Encoding | Syntax | Unreadable))?;
        let summary = format!("A config of {} cannot be read. {error}", file.editor.label);
        Some(DoctorFinding::new(BrokenFile, &file.path, summary, FIX_THE_FILE))
    })
}

/// A note on a rule that is valid, but probably holds a typo.
pub fn doubt_about(rule: &Rule) -> Option<String> {
    Some(format!("In the rule \"{}\", {}", rule.name, typo_warning(&rule.when)?))
}
