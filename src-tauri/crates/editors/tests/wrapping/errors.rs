//! Files that cannot be changed are named with the cause and left as they are.

use std::fs::{self, File};

use midwire_editors::{
    ConfigErrorKind, ConfigNoticeKind, Error, ServerChoice, WrapAction, WrapState,
};

use crate::user::{ONE_SERVER, User, read};

#[test]
fn a_broken_file_is_untouched_and_stops_no_other() {
    use ConfigErrorKind::{Empty, Encoding, Shape, Syntax};
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = format!("// a\n{ONE_SERVER}");
    let trailing_comma = ONE_SERVER.replace("}}}", "}},\n}");
    let deep = "[".repeat(100_000);
    let cases: [(&str, &[u8], _, &str); 12] = [
        ("a.json", b"", Empty, "empty"),
        ("a.json", b"{\n  \"mcpServers\": {", Syntax, "Line 2, column"),
        ("a.json", b"{\"a\": 1\n \"b\": 2}", Syntax, "Expected comma"),
        ("a.json", deep.as_bytes(), Syntax, "nesting"),
        ("a.json", b"{\"tools\": {}}", Shape, "none of the keys"),
        ("a.json", b"[]", Shape, "not a JSON object"),
        ("a.json", b"{\"servers\": []}", Shape, "Line 1, column 13: \"servers\" is not an object"),
        ("a.json", b"{\"servers\": {},\n \"servers\": {}}", Shape, "Line 2, column 2"),
        ("a.json", &utf16, Encoding, "UTF-16"),
        ("a.json", b"{\n\"\xfc\": 1}", Encoding, "Line 2, column 2"),
        ("p/.mcp.json", commented.as_bytes(), Syntax, "Comments are not allowed by Claude Code"),
        (".gemini/settings.json", trailing_comma.as_bytes(), Syntax, "Trailing commas"),
    ];
    for (file, bytes, kind, cause) in cases {
        let user = User::new();
        let (bad, good) = (user.write(file, bytes), user.write("good.json", ONE_SERVER));
        let choices = [&bad, &good]
            .map(|path| ServerChoice { path: path.clone(), servers: vec!["git".into()] });
        let plan = user.wrapping().plan(WrapAction::Wrap, &choices).unwrap();
        user.apply(&plan);

        let error = &plan.refused[0].error;
        assert!(error.kind == kind && error.message.contains(cause), "{cause}: {error:?}");
        assert_eq!(user.inspect(&bad).error.as_ref(), Some(error));
        assert_eq!(fs::read(&bad).unwrap(), bytes);
        assert_eq!(user.inspect(&good).servers[0].state, WrapState::Wrapped);
    }
}

#[test]
fn a_file_over_the_limit_or_read_only_is_refused() {
    let user = User::new();
    let path = user.write("a.json", ONE_SERVER);
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_eq!(user.plan(WrapAction::Wrap, &path).refused[0].error.kind, ConfigErrorKind::ReadOnly);

    let path = user.path("large.json");
    File::create(&path).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_eq!(user.inspect(&path).error.unwrap().kind, ConfigErrorKind::TooLarge);
}

#[test]
fn a_byte_order_mark_is_reported_and_kept_but_never_added() {
    for has_bom in [true, false] {
        let user = User::new();
        let original = format!("{}{ONE_SERVER}\r\n", if has_bom { "\u{feff}" } else { "" });
        let path = user.write(".config/Claude/claude_desktop_config.json", &original);
        let notices = user.inspect(&path).notices;
        assert_eq!(notices.iter().any(|it| it.kind == ConfigNoticeKind::ByteOrderMark), has_bom);
        assert_eq!(user.wrap(&path).starts_with('\u{feff}'), has_bom);
        assert_eq!(user.unwrap(&path), original);
    }
}

#[test]
fn a_change_after_the_preview_survives() {
    let user = User::new();
    let path = user.write("a.json", ONE_SERVER);
    let plan = user.plan(WrapAction::Wrap, &path);
    let edited = ONE_SERVER.replace("uvx", "pipx");
    user.write("a.json", &edited);
    assert_eq!(user.apply(&plan)[0].error.as_ref().unwrap().kind, ConfigErrorKind::Changed);
    assert_eq!(read(&path), edited);
    assert!(!user.path("a.json.midwire-backup").exists());
}

#[test]
fn a_wrap_that_the_editor_overwrote_reads_as_unwrapped() {
    let user = User::new();
    let path = user.write("a.json", ONE_SERVER);
    user.wrap(&path);
    user.write("a.json", ONE_SERVER);
    assert_eq!(user.inspect(&path).servers[0].state, WrapState::Unwrapped);
}

#[test]
fn unwrapping_needs_neither_strict_json_nor_a_usable_ledger() {
    for ledger in ["{", r#"{"version": 2, "files": 7}"#] {
        let user = User::new();
        let path = user.write("p/.mcp.json", ONE_SERVER);
        user.write("p/.mcp.json", user.wrap(&path) + "// mine");
        let ledger_path = user.write(".midwire/wraps.json", ledger);

        let error = user.wrapping().plan(WrapAction::Wrap, &[]).unwrap_err();
        assert_eq!(matches!(error, Error::NewerJournal { .. }), ledger != "{");
        assert_eq!(user.unwrap(&path), format!("{ONE_SERVER}// mine"));
        assert_eq!(read(&ledger_path), ledger);
    }
}
