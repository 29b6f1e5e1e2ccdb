//! Every byte passes unchanged and at once, and the log can give it back.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::{iter, thread};

use serde_json::json;

use crate::support::{PING, Session, User, peak_megabytes, text};

#[test]
fn odd_json_is_passed_and_recorded_as_written() {
    let line = r#" { "id": 9007199254740993, "method":"\u00e9\/", "a":1.0, "a":2 } "#;
    let user = User::new();
    assert_eq!(text(&user.run("cat", format!("{line}\n")).stdout), format!("{line}\n"));
    assert_eq!(user.log().matches(&format!("\"msg\":{line}}}\n")).count(), 2);
}

#[test]
fn a_banner_passes_and_is_recorded_as_not_json() {
    let user = User::new();
    let output = user.run("echo '[dotenv] injecting env'; echo '{}'", "");
    assert_eq!((text(&output.stdout), text(&output.stderr)), ("[dotenv] injecting env\n{}\n", ""));
    assert_eq!(user.types(), ["start", "raw", "msg", "exit"]);
    assert_eq!(user.records()[1]["text"], "[dotenv] injecting env");
}

#[test]
fn line_ends_pass_and_are_recorded() {
    let (user, input) = (User::new(), "[1]\r\n[2]\n[3]");
    assert_eq!(text(&user.run("cat", input).stdout), input);
    for dir in ["c2s", "s2c"] {
        let records = user.records_where("dir", dir);
        let lines: Vec<_> = records.iter().map(|line| json!([line["msg"], line["eol"]])).collect();
        assert_eq!(json!(lines), json!([[[1], "crlf"], [[2], null], [[3], "none"]]));
    }
}

#[test]
fn single_bytes_pass_at_once_and_split_characters_are_recorded_whole() {
    let user = User::new();
    let mut session = user.start("cat");
    for &byte in "\"é漢🙂\"\n".as_bytes().iter().chain(b"\xc3\x28\n{}\n") {
        let mut echoed = [0];
        session.send([byte]);
        session.stdout.as_mut().unwrap().read_exact(&mut echoed).unwrap();
        assert_eq!(echoed, [byte]);
    }
    let replies = user.records_where("dir", "s2c");
    assert_eq!(replies[0]["msg"], "é漢🙂");
    assert_eq!(replies[1]["base64"], "wyg=");
    assert_eq!(replies[2]["msg"], json!({}));
}

#[test]
fn random_bytes_pass_unchanged() {
    let mut random = fastrand::Rng::with_seed(1);
    let input: Vec<u8> = iter::repeat_with(|| random.u8(..)).take(1 << 20).collect();
    assert!(User::new().run("cat", &input).stdout == input);
}

#[test]
fn long_lines_pass_both_ways_at_once() {
    let line = |length: usize| format!("\"{}\"\n", "x".repeat(length - 2));
    let (user, lengths) = (User::new(), [65_537, 20 << 20]);
    let input = lengths.map(line).concat() + PING;
    assert!(user.run("cat", &input).stdout == input.as_bytes());

    let log = user.log();
    let recorded = |dir| {
        let marker = format!(r#""dir":"{dir}","msg":"#);
        let messages = log.lines().filter_map(|line| line.split_once(&marker)?.1.strip_suffix('}'));
        messages.flat_map(|message| [message, "\n"]).collect::<String>()
    };
    assert!(recorded("c2s") == input && recorded("s2c") == input);
}

#[test]
fn a_line_past_the_limit_passes_whole_and_is_recorded_cut_in_bounded_memory() {
    let user = User::new();
    let mut session = user.start(
        r#"printf '{"result":"'; head -c 200000000 /dev/zero | tr '\0' x; echo '","id":7}'; cat"#,
    );
    assert_eq!(session.line().len(), 200_000_021);
    assert!(peak_megabytes(session.pid()) < 120);

    let cut = &user.records_where("type", "raw")[0];
    assert_eq!(cut["size"], 200_000_020);
    assert_eq!(cut["text"].as_str().unwrap().len(), 32 << 20);
    assert!(cut["tail"].as_str().unwrap().ends_with(r#"x","id":7}"#));
}

#[test]
fn a_flood_of_stderr_is_passed_and_recorded_and_blocks_nothing() {
    let user = User::new();
    let output = user.run(r"head -c 1048576 /dev/zero | tr '\0' e >&2; cat", PING);
    let flood = "e".repeat(1 << 20);
    assert_eq!(text(&output.stdout), PING);
    assert!(text(&output.stderr) == flood);
    let pieces = user.records_where("type", "stderr");
    assert!(
        pieces.iter().map(|piece| piece["text"].as_str().unwrap()).collect::<String>() == flood
    );
}

#[test]
fn an_editor_that_closed_stderr_harms_neither_server_nor_log() {
    let user = User::new();
    let mut session = user.start("read go; echo one >&2; sleep 0.1; echo two >&2; echo {}");
    session.child.stderr = None;
    assert_eq!(text(&session.finish("go\n").stdout), "{}\n");
    assert_eq!(user.records_where("type", "stderr").len(), 2);
}

/// Editors built on Node use sockets, not pipes.
#[test]
fn non_blocking_sockets_lose_nothing() {
    let pair = || {
        let (ours, theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(true).unwrap();
        (ours, OwnedFd::from(theirs))
    };
    let ((mut input, stdin), (mut output, stdout)) = (pair(), pair());
    let user = User::new();
    let mut session = Session::start(user.proxy(["cat"]).stdin(stdin).stdout(stdout));

    let sent = format!("\"{}\"\n", "x".repeat(3 << 20));
    let mut received = String::new();
    thread::scope(|scope| {
        let sent = sent.as_bytes();
        scope.spawn(move || input.write_all(sent).unwrap());
        output.read_to_string(&mut received).unwrap();
    });
    assert!(received == sent);
    assert!(session.status().success());
}
