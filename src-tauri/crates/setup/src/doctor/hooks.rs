//! Hooks that never fire, and input that they did not recognise.

use std::fs;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use midwire_editors::{AgentHooks, HookBlocker, HookState, hook_status};
use midwire_home::{Home, command};
use midwire_protocol::Micros;
use midwire_protocol::hooks::Agent;
use midwire_proxy::transport::hook::Activity;

use super::DoctorFindingKind::{
    BrokenFile, HookInputUnknown, HooksOutdated, HooksSilent, HooksSwitchedOff, HooksUntrusted,
};
use super::{DoctorFinding, starts};
use crate::configs::{Setup, SetupScan};

/// For how long input that was not recognised is reported.
const RECENT: Duration = Duration::from_hours(7 * 24);
const OTHER_SWITCHES: &str = "A project's settings or a flag may also switch hooks off.";
const MEANING: &str = "Until then, its built-in tools are not recorded and no rule stops them.";

pub fn examine(home: &Home, setup: &Setup, scan: &SetupScan) -> Vec<DoctorFinding> {
    let mut findings = Vec::new();
    for hooks in &scan.hooks {
        let Some(agent) = Agent::find(&hooks.editor.id) else { continue };
        if hooks.state != HookState::Absent {
            let activity = Activity::read(home, agent);
            findings.extend(why_silent(setup, hooks, &activity));
            findings.extend(unknown_input(hooks, &activity));
        } else if hook_status::were_installed_in(setup.wrapping(), &hooks.path) {
            findings.extend(unreadable(hooks));
        }
    }
    findings
}

fn unreadable(hooks: &AgentHooks) -> Option<DoctorFinding> {
    let (label, error) = (&hooks.editor.label, hooks.error.as_ref()?);
    let summary = format!("The file with the hooks of {label} cannot be read. {error}");
    Some(DoctorFinding::new(BrokenFile, &hooks.path, summary, format!("Fix the file. {MEANING}")))
}

fn why_silent(setup: &Setup, hooks: &AgentHooks, activity: &Activity) -> Option<DoctorFinding> {
    let AgentHooks { editor, path, .. } = hooks;
    let label = &editor.label;
    let written = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let (kind, file, summary, advice) = match &hooks.blocker {
        _ if hooks.state == HookState::Outdated => (
            HooksOutdated,
            path,
            format!("The hooks of {label} were edited, or start a Midwire in another place."),
            format!("Install them again: `{} hooks install {}`.", command::name(), editor.id),
        ),
        Some(HookBlocker::SwitchedOff { file, setting }) => (
            HooksSwitchedOff,
            file,
            format!("The setting \"{setting}\" keeps {label} from running Midwire's hooks."),
            format!("Change that setting. {MEANING}"),
        ),
        // A flag of Codex runs hooks without trust.
        Some(HookBlocker::Untrusted { file }) if activity.fired < written => (
            HooksUntrusted,
            file,
            format!("{label} has not been told to trust Midwire's hooks."),
            editor.restart.clone(),
        ),
        _ if activity.fired.is_none()
            && hook_status::agent_ran_since(setup.wrapping(), &editor.id, written?) =>
        {
            (
                HooksSilent,
                path,
                format!(
                    "{label} has run since it got Midwire's hooks, but none has reported a call."
                ),
                format!("{} Then give it a task. {OTHER_SWITCHES}", editor.restart),
            )
        }
        _ if has_called_since(setup.home(), &editor.id, activity.fired.max(written)?) => (
            HooksSilent,
            path,
            format!("{label} has called an MCP tool without running Midwire's hooks."),
            format!("{} {OTHER_SWITCHES}", editor.restart),
        ),
        _ => return None,
    };
    Some(DoctorFinding::new(kind, file, summary, advice))
}

/// Hooks fire for MCP calls too, so one in a session that began later proves that they did not.
fn has_called_since(home: &Home, client: &str, time: SystemTime) -> bool {
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    let since = Micros::try_from(since).unwrap_or(Micros::MAX);
    let later = starts::by_editors(home).into_iter().take_while(|started| started.time > since);
    later
        .filter(|started| started.start.client.as_deref() == Some(client))
        .any(|started| started.calls_a_tool(home))
}

fn unknown_input(hooks: &AgentHooks, activity: &Activity) -> Option<DoctorFinding> {
    let (time, cause) = activity.unrecognised.as_ref()?;
    let (label, cause) = (&hooks.editor.label, cause.trim_end_matches('.'));
    let summary = format!("{label} gave a hook input that Midwire does not recognise: {cause}.");
    let advice = "That call was neither recorded nor judged. Update Midwire, since the agent's \
                  format has probably changed. This is reported for a week.";
    let is_recent = time.elapsed().unwrap_or_default() < RECENT;
    is_recent.then(|| DoctorFinding::new(HookInputUnknown, &hooks.path, summary, advice))
}
