//! What an entry's last start says of it.

use std::path::Path;

use midwire_home::command;
use midwire_traffic::text::sentence;

use super::DoctorFindingKind::{HandshakeFailed, InstallStalled, ServerFailed};
use super::last_run::Handshake;
use super::server::{MatchCertainty, ServerUnderCheck};
use super::{DoctorFinding, ServerHealth};

pub fn health(checked: &ServerUnderCheck) -> ServerHealth {
    let run = &checked.run;
    match checked.certainty {
        _ if checked.started.is_none() => ServerHealth::NotStarted,
        _ if is_changed(checked) => ServerHealth::Changed,
        MatchCertainty::Shared => ServerHealth::Ambiguous,
        _ if run.handshake == Handshake::Cached => ServerHealth::NotStarted,
        _ if run.handshake != Handshake::Answered => ServerHealth::NoAnswerYet,
        _ if run.is_running => ServerHealth::Running,
        _ => ServerHealth::Worked,
    }
}

/// Stderr is not quoted here. Only the test start knows which values to redact in it.
pub fn examine(checked: &ServerUnderCheck) -> Option<DoctorFinding> {
    checked.started.as_ref().filter(|_| !is_changed(checked))?;
    let (run, editor) = (&checked.run, checked.editor_label());
    let name = match checked.certainty {
        MatchCertainty::Shared => {
            format!("{}, or another entry of that name,", checked.entry.server)
        }
        _ => checked.entry.server.clone(),
    };
    let failure = run.exit.as_ref().filter(|exit| exit.is_failure());
    let (kind, what) = match (&run.handshake, failure) {
        (Handshake::Failed(Some(cause)), _) => {
            (HandshakeFailed, format!("could not connect: {cause}"))
        }
        (Handshake::Failed(None), _) => (HandshakeFailed, "refused the handshake".into()),
        (handshake, Some(exit)) => {
            let when = if *handshake == Handshake::Answered { "after" } else { "before" };
            let how = sentence::of_exit(exit);
            (ServerFailed, format!("failed {when} its handshake. {how}"))
        }
        (Handshake::OtherVersion, None) if !run.is_running => (
            HandshakeFailed,
            "answered with a protocol version after which the editor hung up".into(),
        ),
        (Handshake::Unreadable, None) if !run.is_running => {
            (HandshakeFailed, "wrote output, but no answer that the editor could read".into())
        }
        (Handshake::Unanswered, None) if !run.is_running && installs_first(checked) => (
            InstallStalled,
            "never answered. Its package was probably still being installed".into(),
        ),
        (Handshake::Unanswered, None) if !run.is_running => {
            (HandshakeFailed, "ended without answering the handshake".into())
        }
        // The server exited before the client had sent anything.
        (Handshake::NotBegun, None)
            if checked.origin.is_none() && run.exit.as_ref()?.code == Some(0) =>
        {
            (HandshakeFailed, "ended before any handshake".into())
        }
        _ => return None,
    };
    let summary = format!("When {editor} last started it, {name} {}.", what.trim_end_matches('.'));
    let advice = match (&checked.origin, &run.handshake) {
        (Some(_), _) => "Check its URL, its headers and its sign-in",
        (None, Handshake::Answered) => {
            "Its last stderr is under Problems in Traffic. Fix the cause"
        }
        (None, Handshake::Unreadable | Handshake::OtherVersion) if kind == HandshakeFailed => {
            &format!(
                "Problems in Traffic, or {} problems, says more. Fix the cause",
                command::name()
            )
        }
        _ if kind == InstallStalled => {
            "Run its command once in a terminal, so that the package is cached. If npx asks a \
             question there, put -y before the package's name in the entry"
        }
        (None, _) => "A test start shows its stderr. Fix the cause",
    };
    Some(checked.finding(kind, summary, format!("{advice}, then restart the server.")))
}

/// `npx` without `-y` is no error by itself: it asks only when its stdin is a terminal.
fn installs_first(checked: &ServerUnderCheck) -> bool {
    let [program, first, ..] = checked.command.as_slice() else { return false };
    let program = Path::new(program).file_stem().and_then(|name| name.to_str());
    matches!(
        (program.unwrap_or_default(), first.as_str()),
        ("npx" | "bunx" | "uvx", _) | ("pnpm" | "yarn", "dlx") | ("pipx", "run")
    )
}

/// The next start will not be like the last one.
fn is_changed(checked: &ServerUnderCheck) -> bool {
    let recorded = checked.started.as_ref().and_then(|started| started.start.path.as_deref());
    let could_not_run = checked.run.handshake != Handshake::Answered;
    let has_new_path = checked.own_path().is_some() && checked.path().as_deref() != recorded;
    let has_new_conditions = checked.origin.is_none() && (has_new_path || checked.has_new_folder());
    checked.certainty == MatchCertainty::Earlier || could_not_run && has_new_conditions
}
