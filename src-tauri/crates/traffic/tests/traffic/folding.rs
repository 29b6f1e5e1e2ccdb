//! The window's Calls view: stderr in blocks and calls, dividers and topics.

use midwire_traffic::list;
use midwire_traffic::view::{Divider, Query, Row, Topic, UnfoldRequest, View};

use crate::script::{EPOCH, Logs, rows};

fn logs() -> Logs {
    let logs = Logs::new();
    logs.write(
        "s",
        r#"1 start vscode files
        1 > {"id":0,"method":"initialize","params":{}}
        1 stderr Warning:
        1 stderr   indented
        2 ok 0
        3 call 1 read {}
        3 stderr reading
        4 ok 1
        4 stderr overtaken
        6 stderr idle
        8 stderr later
        9 > {"id":2,"method":"prompts/get"}
        9 ok 2
        10 exit 0"#,
    );
    logs
}

fn folded(filter: &str) -> Query {
    let filter = Some(filter.into());
    Query { filter, view: Some(View::Calls), is_folded: Some(true), ..Query::default() }
}

fn lines(query: Query) -> String {
    let line = |row: &Row| row.reference.replace("s:", "");
    rows(&logs().load(), query).iter().map(line).collect::<Vec<_>>().join(" ")
}

#[test]
fn stderr_folds_into_its_call_or_a_block() {
    assert_eq!(lines(folded("")), "1 2 3 6 10 11 12");
    let logs = logs();
    let recordings = logs.load();
    let rows = rows(&recordings, folded("server:files"));
    let stderr = |row: usize| rows[row].stderr.clone().map(|lines| (lines.count, lines.first));
    assert_eq!(stderr(1), None, "the handshake does not take what a server says as it starts");
    assert_eq!(stderr(2), Some((2, vec!["Warning:".into(), "  indented".into()])));
    assert_eq!(stderr(3), Some((2, vec!["reading".into()])));
}

#[test]
fn a_line_has_its_own_row_when_what_contains_it_is_not_listed() {
    assert_eq!(lines(folded("indented")), "4");
    assert_eq!(lines(folded("overtaken")), "9");
    assert_eq!(lines(folded("kind:stderr")), "3 7 9 10 11");
    assert_eq!(lines(Query { since: Some(EPOCH + 4_000_000), ..folded("") }), "9 10 11 12");
}

#[test]
fn the_log_and_messages_keep_every_line() {
    assert_eq!(lines(Query::default()), "1 2 3 4 6 7 9 10 11 12 14");
    let messages = Query { view: Some(View::Messages), ..Query::default() };
    assert_eq!(lines(messages), "1 2 3 4 5 6 7 8 9 10 11 12 13 14");
}

#[test]
fn topics_choose_rows() {
    let only = |topic| lines(Query { topics: Some(vec![topic]), ..folded("") });
    assert_eq!(only(Topic::Tools), "1 6");
    assert_eq!(only(Topic::Prompts), "1 12");
    assert_eq!(only(Topic::Protocol), "1 2");
    assert_eq!(only(Topic::Logs), "1 3 7 9 10 11");
}

#[test]
fn a_selected_block_stands_for_all_its_lines() {
    let request = UnfoldRequest { refs: vec!["s:6".into(), "s:3".into()], is_folded: true };
    let logs = logs();
    assert_eq!(list::unfold(&logs.load(), &request).unwrap(), ["s:3", "s:4", "s:6"]);
}

#[test]
fn a_restart_is_one_divider_and_begins_a_range() {
    let logs = Logs::new();
    logs.write("a", "1 start vscode files\n20 exit 0");
    logs.write("b", "21 start vscode files\n30 exit 1");
    logs.write("c", "22 start vscode git");
    let dividers = |logs: &Logs| -> Vec<_> {
        rows(&logs.load(), folded("")).iter().map(|row| row.divider).collect()
    };
    let (started, restarted) = (Some(Divider::Started), Some(Divider::Restarted));
    assert_eq!(dividers(&logs), [started, restarted, started, None], "a crash keeps its row");
    assert_eq!(list::last_start(&logs.load(), Query::default()), Some(EPOCH + 21_000_000));

    logs.write(
        "c",
        r#"40 made:restart > {"id":"m","method":"initialize"}
        40 withheld:restart < {"id":"m","result":{}}
        40 made:restart > {"method":"notifications/initialized"}"#,
    );
    assert_eq!(dividers(&logs)[4..], [restarted]);
    assert_eq!(list::last_start(&logs.load(), Query::default()), Some(EPOCH + 40_000_000));
}

#[test]
fn a_marked_restart_is_one_divider_with_or_without_a_handshake() {
    let handshake = r#"40 made:restart > {"id":"m","method":"initialize"}
        40 withheld:restart < {"id":"m","result":{}}"#;
    for script in ["30 restart -".into(), format!("30 restart -\n{handshake}")] {
        let logs = Logs::new();
        logs.write("a", &format!("1 start vscode files\n{script}"));
        let rows = rows(&logs.load(), folded(""));
        let dividers: Vec<_> = rows.iter().map(|row| row.divider).collect();
        assert_eq!(dividers, [Some(Divider::Started), Some(Divider::Restarted)]);
        assert_eq!(list::last_start(&logs.load(), Query::default()), Some(EPOCH + 30_000_000));
    }
}

#[test]
fn a_hit_in_a_large_call_is_quoted() {
    let logs = Logs::new();
    let padding = "x".repeat(1_600_000);
    logs.write("s", &format!(r#"1 call 1 write {{"text":"{padding} the Needle"}}"#));
    let row = rows(&logs.load(), folded("needle")).remove(0);
    assert_eq!(row.marks, ["Needle"]);
    assert!(row.excerpt.unwrap().contains("xxx the Needle"));
}
