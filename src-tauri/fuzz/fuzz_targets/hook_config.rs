//! Installing hooks twice changes nothing more, and uninstalling gives the same bytes back.

#![no_main]

use std::fs;

use libfuzzer_sys::fuzz_target;
use midwire_editors::{HookState, ProxyPath, Roots, WrapAction, Wrapping, hook_files, hook_status};

/// A digit before the text picks the agent.
const FILES: [(&str, &str); 4] = [
    ("claude-code", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini-cli", ".gemini/settings.json"),
    ("copilot-cli", ".copilot/hooks/midwire.json"),
];

fuzz_target!(|input: &[u8]| {
    let [file, original @ ..] = input else { return };
    // Uninstalling also removes hooks of ours that were there before.
    if String::from_utf8_lossy(original).to_lowercase().contains("midwire") {
        return;
    }
    // A blank file is no JSON, and comes back as an empty object.
    if original.trim_ascii().is_empty() {
        return;
    }
    let (agent, file) = FILES[usize::from(*file) % FILES.len()];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, original).unwrap();
    let (roots, sidecar) = (Roots::of_user_at(folder.path()), folder.path().join("midwire"));
    let wrapping = Wrapping::new(roots, &sidecar, ProxyPath::Local).unwrap();

    if change(&wrapping, WrapAction::Wrap, agent) {
        let hooks = hook_status::of_agents(&wrapping).into_iter().find(|hooks| hooks.editor.id == agent);
        assert_eq!(hooks.unwrap().state, HookState::Installed);
        assert!(!change(&wrapping, WrapAction::Wrap, agent));
        assert!(change(&wrapping, WrapAction::Unwrap, agent));
    }
    let now = fs::read(&path).unwrap();
    assert!(now == original, "{:?}", String::from_utf8_lossy(&now));
});

/// False when it is refused, or there is nothing to do.
fn change(wrapping: &Wrapping, action: WrapAction, agent: &str) -> bool {
    let plan = hook_files::plan(&wrapping, action, &[agent.into()]).unwrap();
    let results = hook_files::apply(&wrapping, &plan).unwrap();
    results.first().inspect(|result| assert_eq!(result.error, None)).is_some()
}
