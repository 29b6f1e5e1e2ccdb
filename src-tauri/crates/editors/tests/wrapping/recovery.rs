//! Whatever is deleted, reverted or copied, no entry is lost and there is a way on.

use std::fs;
use std::path::{Path, PathBuf};

use midwire_editors::{
    EntryAction, Logging, RecordDepth, WrapAction, entries, gateway_use, removal,
};

use crate::gateway::{ALL, change, names};
use crate::user::{User, read};

const CONFIG: &str = "app/.mcp.json";
const ONE: &str = r#"{"mcpServers": {"git": {"command": "uvx"}}}"#;
const TWO: &str = r#"{"mcpServers": {"git": {"command": "uvx"}, "crm": {"command": "c", "env": {"TOKEN": "hunter2"}}}}"#;

/// With the config's path and the gateway file's.
fn registered() -> (User, PathBuf, PathBuf) {
    let user = User::new();
    let path = user.write(CONFIG, TWO);
    let file = change(&user, &path, ALL).gateway_file.unwrap();
    (user, path, file)
}

fn has_way_back(user: &User, path: &Path) -> bool {
    gateway_use::list(&user.wrapping(), &[path.into()])[0].file.is_some()
}

fn set_aside(user: &User) -> String {
    read(&user.path("app/.mcp.json.midwire/set-aside.txt"))
}

#[test]
fn servers_come_back_whatever_was_deleted() {
    let deletions: [fn(&User, &Path); 5] = [
        |user, _| fs::remove_dir_all(user.path(".midwire")).unwrap(),
        |_, file| fs::remove_file(file).unwrap(),
        |_, file| fs::write(file, "{").unwrap(),
        |user, _| fs::remove_dir_all(user.path("app/.mcp.json.midwire")).unwrap(),
        |user, _| user.lose_ledger(),
    ];
    for (number, delete) in deletions.iter().enumerate() {
        let (user, path, file) = registered();
        delete(&user, &file);
        assert!(has_way_back(&user, &path), "{number}");
        assert_eq!(change(&user, &path, EntryAction::Unregister).skipped, [], "{number}");
        assert_eq!(read(&path), TWO, "{number}");
        assert!(!has_way_back(&user, &path) && !file.exists(), "{number}");
    }
}

#[test]
fn a_move_that_only_the_ledger_knows_gets_its_copy_at_the_next_start() {
    let (user, path, _) = registered();
    fs::remove_dir_all(user.path("app/.mcp.json.midwire")).unwrap();
    user.wrapping().refresh_stable_copy().unwrap();
    fs::remove_dir_all(user.path(".midwire")).unwrap();
    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), TWO);
}

#[test]
fn without_any_copy_the_move_back_says_so() {
    let (user, path, _) = registered();
    fs::remove_dir_all(user.path(".midwire")).unwrap();
    fs::remove_file(user.path("app/.mcp.json.midwire/moved-servers")).unwrap();
    let plan = change(&user, &path, EntryAction::Unregister);
    assert!(plan.skipped[0].reason.contains("backup"), "{plan:?}");
}

#[test]
fn a_reverted_or_deleted_config_gets_the_servers_that_it_lacks() {
    for reverted in [Some(TWO), Some(ONE), None] {
        let (user, path, file) = registered();
        reverted.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        assert!(has_way_back(&user, &path));
        assert_eq!(change(&user, &path, EntryAction::Unregister).skipped, []);
        assert_eq!(names(&user, &path), ["git", "crm"]);
        assert!(!has_way_back(&user, &path) && !file.exists());
    }
}

#[test]
fn moving_a_reverted_config_again_revives_no_server_and_loses_none() {
    let (user, path, file) = registered();
    let edited = ONE.replace("uvx", "npx");
    fs::write(&path, &edited).unwrap();
    assert_eq!(change(&user, &path, ALL).skipped, []);
    assert!(read(&file).contains("npx") && !read(&file).contains("hunter2"));
    assert!(set_aside(&user).contains("hunter2") && set_aside(&user).contains("uvx"));
    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), edited);
}

#[test]
fn a_server_whose_name_is_taken_is_set_aside() {
    let (user, path, file) = registered();
    fs::write(&path, read(&path).replace("\"midwire\":", r#""crm": {"command": "n"}, "midwire":"#))
        .unwrap();
    assert_eq!(change(&user, &path, EntryAction::Unregister).skipped[0].name, "crm");
    assert_eq!(names(&user, &path), ["crm", "git"]);
    assert!(set_aside(&user).contains("hunter2") && !file.exists());
}

#[test]
fn a_copy_and_its_original_are_undone_in_either_order() {
    for is_copy_first in [true, false] {
        let (mut user, original, file) = registered();
        let copy = user.write("copy/.mcp.json", read(&original));
        user.roots.projects.push(user.path("copy"));
        let [first, second] = if is_copy_first { [&copy, &original] } else { [&original, &copy] };
        change(&user, first, EntryAction::Unregister);
        assert_eq!(read(first), TWO);
        assert!(read(&file).contains("hunter2"), "the other one still needs it");
        change(&user, second, EntryAction::Unregister);
        assert_eq!(names(&user, second), ["git", "crm"]);
        assert!(read(second).contains("hunter2") && !file.exists());
    }
}

#[test]
fn a_copy_that_moves_more_servers_gets_a_gateway_file_of_its_own() {
    let (user, original, file) = registered();
    let more = read(&original).replace("\"midwire\":", r#""own": {"command": "o"}, "midwire":"#);
    let copy = user.write("copy/.mcp.json", more);
    let own_file = change(&user, &copy, ALL).gateway_file.unwrap();
    assert_eq!(user.inspect(&copy).gateway.as_ref(), Some(&own_file));
    assert!(read(&own_file).contains("hunter2") && !read(&file).contains("\"own\""));
    change(&user, &copy, EntryAction::Unregister);
    assert_eq!(names(&user, &copy), ["own", "git", "crm"]);
    assert!(file.exists() && !own_file.exists());
}

#[test]
fn removal_restores_a_copy_as_previewed_and_keeps_a_backup_that_is_an_only_copy() {
    let (user, original, _) = registered();
    let copy = user.write("copy/.mcp.json", read(&original));
    let shrunk = user.write(".cursor/mcp.json", TWO);
    user.wrap(&shrunk);
    fs::write(&shrunk, ONE).unwrap();

    let paths = [original.clone(), copy.clone(), original.clone(), shrunk.clone()];
    let mut removals = removal::plan(&user.wrapping(), &paths);
    assert_eq!(removals.len(), 3);
    removal::apply(&user.wrapping(), &mut removals).unwrap();
    assert!(removals.iter().all(|removal| removal.obstacle.is_none()));
    assert_eq!([read(&original), read(&copy)], [TWO, TWO]);
    assert_eq!((removals[0].spare_backups.len(), removals[2].spare_backups.len()), (1, 0));
    assert_eq!(removals[2].needed_backups, [user.path(".cursor/mcp.json.midwire-backup")]);
}

#[test]
fn private_logging_chosen_in_the_gateway_comes_back_with_a_wrapped_server() {
    let user = User::new();
    let path = user.write(CONFIG, TWO);
    user.wrap(&path);
    let file = change(&user, &path, ALL).gateway_file.unwrap();
    let wrapping = user.wrapping();
    entries::set_gateway_logging(&wrapping, &file, None, Some(RecordDepth::Calls), Some(true))
        .unwrap();
    entries::set_gateway_logging(&wrapping, &file, Some("crm"), None, None).unwrap();
    fs::write(&file, read(&file).replace("hunter2", "rotated")).unwrap();

    change(&user, &path, EntryAction::Unregister);
    let logging: Vec<_> = user.inspect(&path).servers.iter().map(|it| it.logging).collect();
    let private = |record| Some(Logging { record, redact_parameters: true });
    assert_eq!(logging, [private(RecordDepth::Full), private(RecordDepth::Calls)]);
    assert!(user.unwrap(&path).contains("rotated"));
}

#[test]
fn copies_with_credentials_stay_out_of_a_repository_that_is_made_later() {
    let (user, path, _) = registered();
    assert_eq!(user.plan(WrapAction::Wrap, &path).files, []);
    user.write("app/.gitignore", ".mcp.json\n");
    let git = |args: &[&str]| {
        let mut git = std::process::Command::new("git");
        git.args(args).current_dir(user.path("app")).env("HOME", user.path(""));
        String::from_utf8(git.output().unwrap().stdout).unwrap()
    };
    git(&["init"]);
    git(&["add", "--all"]);
    assert_eq!(git(&["ls-files"]), ".gitignore\n");
    assert_eq!(read(&user.path("app/.mcp.json.midwire/backup")), TWO);
}

#[test]
fn a_wrap_keeps_the_copy_of_moves_that_the_journal_has_lost() {
    let user = User::new();
    let path = user.write(CONFIG, TWO);
    change(&user, &path, EntryAction::Register { servers: Some(vec!["crm".into()]) });
    fs::remove_dir_all(user.path(".midwire")).unwrap();
    user.wrap(&path);
    user.unwrap(&path);
    change(&user, &path, EntryAction::Unregister);
    assert_eq!(read(&path), TWO);
}
