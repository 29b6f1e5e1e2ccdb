//! Which files are found, and whose they are taken to be.

use midwire_editors::{ConfigFile, ConfigNoticeKind, ConfigScope};

use crate::user::{ONE_SERVER, User};

fn found(user: &User, folder: &str) -> Vec<ConfigFile> {
    user.wrapping().inspect(&user.roots.discover(&[user.path(folder)]))
}

#[test]
fn every_editor_is_found_in_each_systems_layout() {
    use ConfigScope::{Global, Project};
    for config_dir in [".config", "Library/Application Support", "AppData/Roaming"] {
        let mut user = User::new();
        user.roots.config_dir = user.path(config_dir);
        let expected = [
            ("vscode", Global, &*format!("{config_dir}/Code/User/mcp.json")),
            ("cursor", Global, ".cursor/mcp.json"),
            ("claude-desktop", Global, &format!("{config_dir}/Claude/claude_desktop_config.json")),
            ("windsurf", Global, ".codeium/windsurf/mcp_config.json"),
            ("gemini-cli", Global, ".gemini/settings.json"),
            ("antigravity", Global, ".gemini/config/mcp_config.json"),
            ("vscode", Project, "p/.vscode/mcp.json"),
            ("cursor", Project, "p/.cursor/mcp.json"),
            ("claude-code", Project, "p/.mcp.json"),
            ("gemini-cli", Project, "p/.gemini/settings.json"),
        ]
        .map(|(id, scope, path)| (id.to_owned(), scope, user.write(path, "{}")));
        user.write("p/deeper/.mcp.json", "{}");
        let files = found(&user, "p").into_iter().map(|it| (it.editor.id, it.scope, it.path));
        assert_eq!(files.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_home_folder_as_a_project_lists_a_file_once() {
    let user = User::new();
    user.write(".cursor/mcp.json", ONE_SERVER);
    let scopes: Vec<_> = found(&user, "").iter().map(|file| file.scope).collect();
    assert_eq!(scopes, [ConfigScope::Global]);
}

#[test]
fn both_windows_files_of_claude_desktop_are_listed_and_the_packaged_one_is_marked() {
    let mut user = User::new();
    user.roots.packages_dir = Some(user.path("Packages"));
    let end = "Claude/claude_desktop_config.json";
    let packaged = user.write(&format!("Packages/Claude_x/LocalCache/Roaming/{end}"), ONE_SERVER);
    let plain = user.write(&format!(".config/{end}"), "{}");
    let files = found(&user, "p")
        .into_iter()
        .map(|file| (file.path, file.notices.iter().map(|notice| notice.kind).collect::<Vec<_>>()));
    assert_eq!(
        files.collect::<Vec<_>>(),
        [
            (packaged, vec![ConfigNoticeKind::QuitFirst, ConfigNoticeKind::LikelyLive]),
            (plain, vec![ConfigNoticeKind::QuitFirst]),
        ]
    );
}

#[test]
fn a_named_file_is_recognised_by_its_path_or_else_its_keys() {
    let user = User::new();
    for (file, text, client, servers) in [
        ("copy/claude_desktop_config.json", ONE_SERVER, "claude-desktop", 1),
        ("a.json", ONE_SERVER, "other", 1),
        ("a.json", r#"{"servers": {"s": {"command": "a"}}}"#, "vscode", 1),
        ("a.json", r#"{"mcp": {"servers": {"s": {"command": "a"}}}}"#, "vscode", 1),
        ("a.json", r#"{"deep": {"mcpServers": {"s": {"command": "a"}}}}"#, "other", 0),
        ("p/.vscode/mcp.json", ONE_SERVER, "vscode", 0),
    ] {
        let found = user.inspect(&user.write(file, text));
        assert_eq!((&*found.editor.id, found.servers.len()), (client, servers), "{file}: {text}");
    }
    let misplaced = user.inspect(&user.path("p/.vscode/mcp.json"));
    assert!(misplaced.notices[0].message.contains("\"mcpServers\""));
}
