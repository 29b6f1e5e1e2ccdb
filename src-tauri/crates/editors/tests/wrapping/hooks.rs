//! Installing and uninstalling hooks.

use std::fs;
use std::path::Path;

use midwire_editors::{
    AgentHooks, ConfigErrorKind, HookBlocker, HookState, System, WrapAction, WrapPlan, hook_agents,
    hook_files, hook_status,
};
use serde_json::{Value, json};

use crate::user::{User, read};

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const PLUGIN: &str = ".config/opencode/plugins/midwire.js";

const GEMINI_LAYOUTS: &[&str] = &[
    "{}",
    "{ }\n",
    "{\n}\n",
    "{ /* nothing yet */ }",
    "{\n  // nothing yet\n}\n",
    r#"{"theme":"dark"}"#,
    "\u{feff}{\r\n\t\"theme\": \"é\" // dark\r\n}\r\n",
    "// mine\n{\n    \"hooks\": {}\n    /* last */\n}",
    "{\n  \"hooks\": {\n    \"BeforeTool\": [ ],\n    \"AfterTool\": [\n      // later\n    ]\n  }\n}\n",
    r#"{ "hooks": { "BeforeTool": [{ "hooks": [{ "type": "command", "command": "mine" }] }] } }"#,
];

impl User {
    fn plan_hooks(&self, action: WrapAction, agent: &str) -> WrapPlan {
        hook_files::plan(&self.wrapping(), action, &[agent.into()]).unwrap()
    }

    fn change_hooks(&self, action: WrapAction, agent: &str) {
        let plan = self.plan_hooks(action, agent);
        assert_eq!(plan.refused, []);
        let results = hook_files::apply(&self.wrapping(), &plan).unwrap();
        assert_eq!(results.iter().map(|result| &result.error).collect::<Vec<_>>(), [&None]);
    }

    fn install(&self, agent: &str) {
        self.change_hooks(WrapAction::Wrap, agent);
        assert_eq!(self.hooks(agent).state, HookState::Installed);
    }

    fn uninstall(&self, agent: &str) {
        self.change_hooks(WrapAction::Unwrap, agent);
    }

    fn hooks(&self, agent: &str) -> AgentHooks {
        hook_status::of_agents(&self.wrapping())
            .into_iter()
            .find(|hooks| hooks.editor.id == agent)
            .unwrap()
    }
}

fn parsed(path: &Path) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

fn edit(path: &Path, change: impl FnOnce(&mut Value)) {
    let mut value = parsed(path);
    change(&mut value);
    fs::write(path, serde_json::to_string_pretty(&value).unwrap()).unwrap();
}

fn group(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}

#[test]
fn every_layout_comes_back_byte_for_byte_also_without_the_journal() {
    for (text, keeps_journal) in
        GEMINI_LAYOUTS.iter().flat_map(|text| [(text, true), (text, false)])
    {
        let user = User::new();
        let path = user.write(GEMINI, text);
        user.install("gemini-cli");
        let installed = read(&path);
        if text.contains('\r') {
            assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count());
            assert!(
                installed.contains("\"é\", // dark\r\n\t\"hooks\": {\r\n\t\t\""),
                "{installed}"
            );
        }
        assert_eq!(read(&path.with_added_extension("midwire-backup")), *text);
        assert_eq!(user.plan_hooks(WrapAction::Wrap, "gemini-cli").files, []);
        if !keeps_journal {
            user.lose_ledger();
        }
        user.uninstall("gemini-cli");
        assert_eq!(read(&path), *text, "{installed}");
    }
}

#[test]
fn a_blank_file_comes_back_as_it_was() {
    for text in ["", " \r\n"] {
        let user = User::new();
        let path = user.write(GEMINI, text);
        user.install("gemini-cli");
        user.uninstall("gemini-cli");
        assert_eq!(read(&path), text);

        user.write(GEMINI, "{}\n");
        assert_eq!(user.plan_hooks(WrapAction::Unwrap, "gemini-cli").files, []);
    }
}

#[test]
fn a_file_that_was_made_for_the_hooks_goes_with_them() {
    for (agent, keeps_journal) in hook_agents().flat_map(|agent| [(agent, true), (agent, false)]) {
        let user = User::new();
        user.install(agent);
        if !keeps_journal {
            user.lose_ledger();
        }
        user.uninstall(agent);
        let folder = user.hooks(agent).path.with_file_name("");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0, "{agent}");
    }
}

#[test]
fn hooks_and_wraps_of_one_file_are_undone_in_any_order() {
    let text = "{\r\n  // mine\r\n  \"mcpServers\": { \"git\": { \"command\": \"uvx\" } }\r\n}\r\n";
    for (hooks_go_in_first, hooks_go_out_first) in
        [(true, true), (true, false), (false, true), (false, false)]
    {
        let user = User::new();
        let path = user.write(GEMINI, text);
        for is_hooks in [hooks_go_in_first, !hooks_go_in_first] {
            if is_hooks { user.install("gemini-cli") } else { drop(user.wrap(&path)) }
        }
        for is_hooks in [hooks_go_out_first, !hooks_go_out_first] {
            if is_hooks { user.uninstall("gemini-cli") } else { drop(user.unwrap(&path)) }
        }
        assert_eq!(read(&path), text);
    }
}

#[test]
fn later_edits_stay_and_so_does_a_made_file_that_has_any() {
    let user = User::new();
    let path = user.path(CLAUDE);
    user.install("claude-code");
    edit(&path, |settings| {
        settings["model"] = json!("opus");
        settings["hooks"]["Stop"].as_array_mut().unwrap().push(group("say done"));
        let shared = settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap();
        shared.push(json!({"type": "command", "command": "guard"}));
    });
    user.uninstall("claude-code");
    let hooks = json!({"PreToolUse": [group("guard")], "Stop": [group("say done")]});
    assert_eq!(parsed(&path), json!({"model": "opus", "hooks": hooks}));
}

#[test]
fn the_users_hooks_in_codex_keep_their_positions() {
    let user = User::new();
    let path = user.write(CODEX, json!({"hooks": {"PreToolUse": [group("first")]}}).to_string());
    user.install("codex");
    edit(&path, |file| file["hooks"]["PreToolUse"].as_array_mut().unwrap().push(group("third")));
    user.uninstall("codex");
    let groups = json!([group("first"), {"hooks": []}, group("third")]);
    assert_eq!(parsed(&path), json!({"hooks": {"PreToolUse": groups}}));
}

#[test]
fn an_edited_or_doubled_hook_is_renewed_where_it_is() {
    let user = User::new();
    let path = user.path(CLAUDE);
    user.install("claude-code");
    edit(&path, |file| file["hooks"]["PreToolUse"].as_array_mut().unwrap().push(group("mine")));
    let wanted = parsed(&path);
    edit(&path, |file| {
        file["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = json!(1);
        let stop = file["hooks"]["Stop"].as_array_mut().unwrap();
        stop.push(stop[0].clone());
    });
    assert_eq!(user.hooks("claude-code").state, HookState::Outdated);
    user.install("claude-code");
    assert_eq!(parsed(&path), wanted);
}

#[test]
fn a_file_that_cannot_take_hooks_is_refused_with_the_cause() {
    for (agent, file, text, cause) in [
        ("claude-code", CLAUDE, r#"{"hooks": []}"#, "\"hooks\" is not an object"),
        ("claude-code", CLAUDE, r#"{"hooks": {"Stop": 1}}"#, "\"Stop\" is not a list"),
        ("claude-code", CLAUDE, r#"{"hooks": {}, "hooks": {}}"#, "\"hooks\" appears twice"),
        ("claude-code", CLAUDE, "{\n\"a\": ", "Line 2"),
        ("codex", CODEX, "// mine\n{}", "by Codex"),
        ("opencode", PLUGIN, "export const Mine = 1;", "Another plugin"),
    ] {
        let user = User::new();
        user.write(file, text);
        let plan = user.plan_hooks(WrapAction::Wrap, agent);
        assert!(plan.refused[0].error.message.contains(cause), "{:?}", plan.refused);
        let undo = user.plan_hooks(WrapAction::Unwrap, agent);
        assert_eq!((undo.files, undo.refused), (vec![], vec![]));
    }
}

#[test]
fn only_the_previewed_change_is_made_and_the_preview_has_no_key() {
    let user = User::new();
    let path = user.write(CLAUDE, "{\n  \"env\": {\n    \"WORK\": \"plum-9\"\n  }\n}\n");
    let plan = user.plan_hooks(WrapAction::Wrap, "claude-code");
    let shown = serde_json::to_string(&plan).unwrap();
    assert!(shown.contains("WORK") && !shown.contains("plum-9"), "{shown}");
    fs::write(&path, "{}").unwrap();
    let results = hook_files::apply(&user.wrapping(), &plan).unwrap();
    assert_eq!(results[0].error.as_ref().unwrap().kind, ConfigErrorKind::Changed);
    assert_eq!(read(&path), "{}");
}

#[test]
fn an_edited_plugin_is_set_aside() {
    let user = User::new();
    user.install("opencode");
    let edited = read(&user.path(PLUGIN)) + "// mine\n";
    user.write(PLUGIN, &edited);
    user.uninstall("opencode");
    assert!(!user.path(PLUGIN).exists());
    assert!(read(&user.path(&format!("{PLUGIN}.midwire/set-aside.txt"))).contains(&edited));
}

#[test]
fn a_moved_folder_is_used_and_found_again_without_its_variable() {
    for (agent, variable, file) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini-cli", "GEMINI_CLI_HOME", GEMINI),
        ("copilot-cli", "COPILOT_HOME", "hooks/midwire.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/midwire.js"),
    ] {
        let mut user = User::new();
        user.roots.overrides.insert(variable, user.path("moved"));
        user.install(agent);
        let path = user.path("moved").join(file);
        assert!(path.is_file(), "{agent}");
        user.roots.overrides.clear();
        user.uninstall(agent);
        assert!(!path.exists(), "{agent}");
    }
}

#[test]
fn windows_gets_powershell() {
    let mut user = User::new();
    (user.roots.system, user.roots.home_is_default) = (System::Windows, false);
    user.roots.home = user.path("Zoë's");
    for (agent, pointer) in [
        ("claude-code", "/hooks/PreToolUse/0/hooks/0/command"),
        ("codex", "/hooks/PreToolUse/0/hooks/0/command"),
        ("gemini-cli", "/hooks/BeforeTool/0/hooks/0/command"),
        ("copilot-cli", "/hooks/preToolUse/0/powershell"),
    ] {
        user.install(agent);
        let file = parsed(&user.hooks(agent).path);
        let command = file.pointer(pointer).unwrap().as_str().unwrap();
        assert!(command.starts_with("try { & '") && command.ends_with("; exit 0"), "{command}");
        assert!(command.contains("Zoë''s' 2>$null }"), "{command}");
    }
    assert_eq!(parsed(&user.path(CLAUDE))["hooks"]["Stop"][0]["hooks"][0]["shell"], "powershell");
}

#[test]
fn codex_is_blocked_until_it_trusts_each_hook_at_its_position() {
    let user = User::new();
    let path = user.write(CODEX, json!({"hooks": {"PreToolUse": [group("mine")]}}).to_string());
    user.install("codex");
    assert!(!user.path(".codex/config.toml").exists());
    let trust = |places: &[&str]| {
        let table = |place| {
            let key = json!(format!("{}:{place}", path.display()));
            format!("[hooks.state.{key}]\ntrusted_hash = \"sha256:0\"\n")
        };
        user.write(".codex/config.toml", places.iter().map(table).collect::<String>());
        user.hooks("codex").blocker
    };
    let others_only = trust(&["pre_tool_use:0:0", "post_tool_use:0:0", "stop:0:0"]);
    assert!(matches!(others_only, Some(HookBlocker::Untrusted { .. })));
    assert_eq!(trust(&["pre_tool_use:1:0", "post_tool_use:0:0", "stop:0:0"]), None);
}

#[test]
fn a_setting_that_switches_hooks_off_is_named() {
    for (agent, file, text, setting) in [
        ("claude-code", CLAUDE, r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        (
            "gemini-cli",
            GEMINI,
            r#"{"hooksConfig": {"disabled": ["midwire"]}}"#,
            "hooksConfig.disabled",
        ),
        (
            "copilot-cli",
            ".copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
    ] {
        let user = User::new();
        let file = user.write(file, text);
        user.install(agent);
        let blocker = HookBlocker::SwitchedOff { file, setting: setting.into() };
        assert_eq!(user.hooks(agent).blocker, Some(blocker));
    }
}
