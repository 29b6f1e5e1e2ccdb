//! Whether each agent has Midwire's hooks, and whether its settings let them run.

use std::path::Path;
use std::time::SystemTime;

use serde_json::Value;

use crate::Wrapping;
use crate::apply::hook_files;
use crate::catalog::editors::codex::CODEX_CONFIG;
use crate::catalog::hooks::{HookFile, HookFormat};
use crate::catalog::restrictions::members;
use crate::catalog::{HOOK_FILES, hook_file};
use crate::changes::hooks;
use crate::changes::journal::{FileRecord, WrapJournal};
use crate::paths::resolved;
use crate::syntax::settings_file;
use crate::view::{AgentHooks, HookBlocker, HookState};

/// Every agent that can have hooks, whether it is on this machine or not.
pub fn of_agents(wrapping: &Wrapping) -> Vec<AgentHooks> {
    HOOK_FILES.iter().filter_map(|file| of_agent(wrapping, file)).collect()
}

/// Whether any agent's hooks need the stable copy.
pub fn are_any_installed(wrapping: &Wrapping) -> bool {
    of_agents(wrapping).iter().any(|agent| agent.state == HookState::Installed)
}

/// Whether the file had Midwire's hooks when Midwire last changed it.
pub fn were_installed_in(wrapping: &Wrapping, path: &Path) -> bool {
    let journal = WrapJournal::load(&wrapping.roots().home).unwrap_or_default();
    journal.file(path).is_some_and(FileRecord::has_hooks)
}

/// Whether the agent with this id has written to a transcript or its log after `time`.
pub fn agent_ran_since(wrapping: &Wrapping, agent: &str, time: SystemTime) -> bool {
    let paths =
        hook_file(agent).into_iter().flat_map(|file| wrapping.roots().paths(file.transcripts));
    paths.filter_map(|path| path.metadata().ok()?.modified().ok()).any(|date| date > time)
}

fn of_agent(wrapping: &Wrapping, file: &'static HookFile) -> Option<AgentHooks> {
    let path = wrapping.roots().paths(file.path).pop()?;
    let config = hook_files::read(wrapping, file, &path);
    let text = config.as_ref().map_or("", |config| config.document.text());
    let state = hooks::state(text, &hook_files::wanted(wrapping, file));
    let blocker =
        || switched_off(wrapping, file).or_else(|| codex_trust(wrapping, file, &path, text));
    Some(AgentHooks {
        editor: file.editor(),
        is_found: wrapping.roots().paths(file.folder).iter().any(|folder| folder.is_dir()),
        state,
        blocker: (state != HookState::Absent).then(blocker).flatten(),
        error: config.err(),
        path,
    })
}

fn switched_off(wrapping: &Wrapping, file: &HookFile) -> Option<HookBlocker> {
    file.switches.iter().find_map(|switch| {
        let mut paths = switch.files.iter().flat_map(|&spec| wrapping.roots().paths(spec));
        let file = paths.find(|path| switch.is_off_in(&settings_file::read(path)))?;
        Some(HookBlocker::SwitchedOff { file, setting: switch.keys.join(".") })
    })
}

/// Codex keeps its trust under `hooks.state."<file>:<event>:<group>:<hook>"`. Whether the hash
/// there is still that of the hook, only Codex can tell.
fn codex_trust(
    wrapping: &Wrapping,
    file: &HookFile,
    path: &Path,
    text: &str,
) -> Option<HookBlocker> {
    if file.format != HookFormat::Codex {
        return None;
    }
    let config = settings_file::read(&wrapping.roots().paths(CODEX_CONFIG).pop()?);
    hooks::positions(text, file).iter().find_map(|position| {
        let (event, handler) = (snake_case(&position.event), position.handler.unwrap_or(0));
        let end = format!(":{event}:{}:{handler}", position.item);
        let is_ours = |key: &str| {
            key.strip_suffix(&end).is_some_and(|own| resolved(own.as_ref()) == resolved(path))
        };
        let mut states = members(config.get(&["hooks", "state"]));
        let state = states.find(|(key, _)| is_ours(key)).map_or(&Value::Null, |found| found.1);
        let file = config.path.clone();
        if state["enabled"] == false {
            return Some(HookBlocker::SwitchedOff { file, setting: "hooks.state".into() });
        }
        state.get("trusted_hash").is_none().then_some(HookBlocker::Untrusted { file })
    })
}

fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        words.extend((letter.is_ascii_uppercase() && !words.is_empty()).then_some('_'));
        words.push(letter.to_ascii_lowercase());
    }
    words
}
