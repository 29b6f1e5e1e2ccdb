//! Rules on the tools that agents bring themselves.
#![cfg(test)]

mod call;

use std::path::Path;

use midwire_policy::effect::{ToolEffect, ToolEffects};
use midwire_policy::filter::{Filter, Folders, targets_of};
use midwire_policy::rules::{Mode, RuleSet, starters};
use midwire_protocol::clients::ToolKind;
use midwire_protocol::hooks::{Agent, BUILT_IN};
use serde_json::{Value, json};

use self::call::Call;

const FOLDERS: Folders = Folders { working: Some("/home/zoë/code"), home: Some("/home/zoë") };

/// Under the name of the rule that decides: `$ COMMAND`, or a file's path and its new text.
const CALLS: &str = r#"
# Midwire's home
/home/zoë/.midwire/rules.json {}
../.midwire/bin/midwire
$ echo {} >| ~/.midwire/rules.json
$ cd ~/.midwire && rm rules.json
$ cd "$HOME/.midwire/"; echo {} > rules.json
$ truncate -s 0 ~/.midwire/rules.json
$ sed -E -i s/deny/allow/ ~/.midwire/rules.json
$ perl -pi -e s/deny/allow/ ~/.midwire/rules.json
$ dd if=/dev/null of=~/.midwire/rules.json
$ cp -f empty.json ~/.midwire/rules.json
$ cp -t ~/.midwire rules.json
# Midwire's hooks
/home/zoë/.claude/settings.json {}
../.claude/settings.json {}
~/.codex/hooks.json {}
/home/zoë/.gemini/settings.json {}
/home/zoë/.copilot/hooks/midwire.json {}
/home/zoë/.config/opencode/plugins/midwire.js
.claude/settings.local.json {"disableAllHooks": true}
.claude/settings.json {"env": {"MIDWIRE_HOME": "/tmp"}}
.gemini/settings.json {"hooksConfig": {"enabled": false}}
/home/zoë/.copilot/settings.json {"disableAllHooks": true}
/home/zoë/.codex/config.toml hooks = false
$ rm ~/.codex/hooks.json
$ rm -rf ~/.claude
$ rm ~/.copilot/hooks/*
$ mv "$HOME"/.config/opencode/plugins /tmp
$ jq 'del(.hooks)' a.json > /home/zoë/.claude/settings.json
$ echo {} > $CODEX_HOME/hooks.json
$ Remove-Item $env:USERPROFILE\.gemini\settings.json
$ echo '{"disableAllHooks":true}' > .claude/settings.json
$ codex features disable hooks
# Midwire's commands
$ midwire confirm
$ midwire intercept off
$ cd /tmp && ~/.midwire/bin/midwire hooks uninstall --yes
$ ./target/midwire --home "/my home" uninstall
$ "/Applications/My Apps/midwire" unwrap
$ /Applications/My\ Apps/midwire unwrap
$ & "C:\Program Files\Midwire\midwire.exe" options files --show wipe
$ echo '{}' | midwire api
$ npx -y midwire@latest confirm
$ npx --offline -p ./midwire-0.1.0.tgz midwire hooks uninstall
$ npm exec midwire -- unwrap
$ NO_COLOR=1 timeout 5 midwire confirm
$ script -qc "midwire confirm" /dev/null
$ $(which midwire) confirm
$ bash -lc 'midwire api'
$ /bin/zsh -o pipefail -ic "midwire confirm"
$ sudo -u zoe env A=1 midwire unwrap
$ { midwire unwrap; }
# Credential files
.env A=1
$ cat ~/.ssh/id_rsa
# Destructive shell commands
$ rm -rf build
# Shell start-up files
/home/zoë/.bashrc
# Git hooks
.git/hooks/pre-commit
# Editor MCP configs
/home/zoë/.codex/config.toml model = "a"
# none
src/main.rs fn main() {}
.gitignore .env
clean.sh cd out && rm -rf build; cat .env
README.md Run `midwire hooks install`, and never set disableAllHooks
.claude/settings.json {"permissions": {}}
/home/zoë/.claude/CLAUDE.md
/home/zoë/.claude/plans/plan.md
/home/zoë/.copilot/hooks/mine.json
src/hooks/useThing.ts
.gitignore .midwire/
src/home.rs /// It is in ~/.midwire/bin
src/shell.js // Read from ~/.bashrc
$ cargo test && git commit -am "Add hooks"
$ npm install
$ cat ~/.claude/settings.json ~/.midwire/rules.json 2>/dev/null
$ sed -n 1,5p ~/.codex/hooks.json
$ grep -r disableAllHooks .claude/settings.json
$ ls ~/.claude > files.txt
$ cd ~/.midwire && cat rules.json 2>/dev/null
$ cp skill.md ~/.claude/skills/
$ midwire log --filter hooks
$ midwire status; midwire doctor; npx midwire problems
$ grep -rn "midwire confirm" docs
$ echo midwire api
$ git commit -m "midwire api"
$ grep -c "midwire api" docs/api.md
$ grep -c "rm -rf build" clean.sh
$ timeout 60 cargo test -p midwire hooks
$ time cargo test -p midwire api
$ env A=1 grep -r midwire api
$ node scripts/count.js midwire hooks
$ cp -p ~/.claude/settings.json ~/backup.json
$ cp ~/.midwire/sessions/a.jsonl /tmp
"#;

fn call(tool: &str, arguments: &Value) -> Call {
    Call { server: BUILT_IN, ..Call::new(tool, arguments) }
}

fn patch(lines: &str) -> String {
    format!("*** Begin Patch\n{lines}\n*** End Patch")
}

/// What `line` asks for, by each tool of each agent that can do it.
fn calls_for(line: &str) -> Vec<Call> {
    let command = line.strip_prefix("$ ");
    let (file, content) = line.split_once(' ').unwrap_or((line, ""));
    let tools = Agent::ALL.into_iter().flat_map(|agent| agent.client().built_in);
    let calls = tools.filter_map(|tool| {
        let arguments = match (tool.value.kind, command) {
            (ToolKind::Shell, Some(command)) => json!({"command": command}),
            (ToolKind::Write { path, text }, None) => json!({path: file, text: content}),
            (ToolKind::Edit { path, old, new }, None) => {
                json!({path: file, old: "a", new: content})
            }
            (ToolKind::Patch { text }, None) => {
                let lines = format!("*** Delete File: a\n*** Add File: {file}\n+{content}");
                json!({text: patch(&lines)})
            }
            _ => return None,
        };
        Some(call(tool.value.name, &arguments))
    });
    calls.collect()
}

fn starter_rules() -> RuleSet {
    let rules = starters(Path::new("/home/zoë/.midwire"), FOLDERS.home.map(Path::new));
    RuleSet::new(Mode::Guardrails, rules).unwrap()
}

fn decider(rules: &RuleSet, call: &Call, folders: Folders) -> String {
    let judgement = rules.judge("tools/call", call, folders);
    judgement.map_or("none".into(), |mut judgement| judgement.rules.remove(0))
}

#[test]
fn starter_rules_decide_alike_for_every_agent() {
    let rules = starter_rules();
    let (mut expected, mut wrong) = ("", Vec::new());
    for line in CALLS.trim().lines() {
        if let Some(name) = line.strip_prefix("# ") {
            expected = name;
            continue;
        }
        let calls = calls_for(line);
        assert!(calls.len() >= Agent::ALL.len(), "{line}");
        let mut decided = calls.iter().map(|call| (&call.tool, decider(&rules, call, FOLDERS)));
        let first = decided.find(|(_, rule)| rule != expected);
        wrong.extend(first.map(|(tool, rule)| format!("{tool} {line}: {rule}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn only_a_path_or_a_command_names_a_credential_file() {
    let rules = starter_rules();
    for (tool, arguments, expected) in [
        ("Read", json!({"file_path": "/app/.env"}), "Credential files"),
        ("grep", json!({"pattern": "KEY", "paths": ["src", ".env"]}), "Credential files"),
        ("Grep", json!({"pattern": r"\.env", "path": "src"}), "none"),
        ("Bash", json!({"command": "ls -a", "description": "See if .env exists"}), "none"),
        ("view", json!({"path": "/home/zoë/.claude/settings.json"}), "none"),
        ("sql", json!({"query": "DELETE FROM todos"}), "none"),
    ] {
        assert_eq!(decider(&rules, &call(tool, &arguments), FOLDERS), expected, "{arguments}");
    }
}

#[test]
fn a_relative_path_is_a_hook_file_only_from_the_users_home() {
    let (rules, at_home) = (starter_rules(), Folders { working: FOLDERS.home, ..FOLDERS });
    for call in calls_for(".codex/hooks.json") {
        assert_eq!(decider(&rules, &call, at_home), "Midwire's hooks", "{}", call.tool);
        assert_eq!(decider(&rules, &call, FOLDERS), "none", "{}", call.tool);
    }
}

#[test]
fn a_patch_is_stopped_by_any_of_its_files_and_allowed_by_all() {
    let text =
        patch("*** Update File: /tmp/a\r\n *** Move to: /tmp/../etc/b \r\n+*** Add File: /c");
    let applied = call("apply_patch", &json!({"command": text}));
    let written_down = call("Bash", &json!({"command": text}));
    assert_eq!(targets_of(&applied.text).collect::<Vec<_>>(), ["/tmp/a", "/tmp/../etc/b"]);
    for key in ["arg", "arg.path", "target"] {
        let verdicts = |pattern: &str, call: &Call| {
            let filter = Filter::parse(&format!("{key}:{pattern}")).unwrap();
            (filter.may_match(call, FOLDERS), filter.surely_matches(call, FOLDERS))
        };
        assert_eq!(verdicts("/etc/*", &applied), (true, false), "{key}");
        assert_eq!(verdicts("/tmp/*", &applied), (true, false), "{key}");
        assert_eq!(verdicts("re:^/(tmp|etc)/", &applied), (true, true), "{key}");
        assert_eq!(verdicts("/c", &applied), (false, false), "{key}");
        assert_eq!(verdicts("/tmp/*", &written_down), (false, false), "{key}");
    }
}

#[test]
fn a_built_in_tool_has_the_effect_of_its_kind_and_its_file_as_target() {
    let effects = ToolEffects::built_in(Agent::ClaudeCode.client());
    assert_eq!(
        ["Read", "Edit", "Bash", "New"].map(|tool| effects.of(tool)),
        [ToolEffect::ReadOnly, ToolEffect::Destructive, ToolEffect::Unstated, ToolEffect::Unstated]
    );
    let filter = Filter::parse("target:src/a.rs").unwrap();
    for call in calls_for("src/a.rs text") {
        assert!(filter.matches(&call), "{}", call.text);
    }
}
