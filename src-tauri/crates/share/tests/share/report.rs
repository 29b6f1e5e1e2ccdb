//! Exports of selected rows, and Markdown.

use midwire_share::export::{Export, ExportSummary, Format, Rows};
use midwire_traffic::view::Query;

use crate::script::Logs;

fn written(logs: &Logs, rows: Rows, format: Format) -> (String, ExportSummary) {
    let mut out = Vec::new();
    let summary = Export::new(&logs.load(), rows, format).unwrap().write(&mut out, &|_| true);
    (String::from_utf8(out).unwrap(), summary.unwrap())
}

fn everything(logs: &Logs) -> (String, ExportSummary) {
    written(logs, Rows::Matching(&Query::default()), Format::Markdown)
}

#[test]
fn a_selected_retry_brings_its_first_call_from_another_session_and_nothing_else() {
    let logs = Logs::new();
    logs.write("a", "0 start c s\n1 call 1 pay {}\n2 cancel 1 timeout\n3 call 2 other {}\n4 ok 2");
    logs.write("b", "5 start c s\n6 call 1 pay {}\n7 ok 1");
    let rows = Rows::Selected(&["b:2".into()]);

    let (report, _) = written(&logs, rows, Format::Markdown);
    let titles: Vec<_> = report.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(titles, ["## `s: tools/call pay timed_out`", "## `s: tools/call pay ok`"]);
    assert!(report.contains("- First call: "), "{report}");

    let (json, summary) = written(&logs, rows, Format::Json);
    assert_eq!((summary.sessions, json.matches("\"pay\"").count()), (2, 2));
    assert!(!json.contains("other"), "{json}");
}

#[test]
fn a_row_that_is_gone_is_an_error() {
    let logs = Logs::new();
    logs.write("a", "0 start c s");
    let export = Export::new(&logs.load(), Rows::Selected(&["a:9".into()]), Format::Markdown);
    assert!(export.err().unwrap().message.contains("may have been deleted"));
}

#[test]
fn markdown_is_redacted_and_shows_each_line_once_inside_a_fence() {
    let logs = Logs::new();
    logs.write(
        "a",
        r#"0 start c <b>[s](x)`
        1 call 1 login {"password":"correct-horse"}
        2 stderr ````
        3 stderr <img src=x> correct-horse
        4 ok 1
        5 stderr one
        6 stderr two"#,
    );
    let (report, summary) = everything(&logs);
    assert!(report.contains("## `` <b>[s](x)`: tools/call login ok ``\n"), "{report}");
    for block in ["`````text\n````\n<img src=x> <redacted>\n`````\n", "```text\none\ntwo\n```\n"] {
        assert!(report.contains(block), "{block} in {report}");
    }
    assert!(!report.contains("correct-horse"));
    assert_eq!((report.matches("<img").count(), summary.redacted), (1, 2));
}

#[test]
fn a_long_report_keeps_the_newest_rows_and_says_so() {
    let logs = Logs::new();
    let calls: Vec<_> = (1..=502).map(|id| format!("{id} call {id} step{id}_ {{}}")).collect();
    logs.write("a", &calls.join("\n"));
    let (report, summary) = everything(&logs);
    assert_eq!(summary.omitted_rows, 2);
    assert!(report.contains("left out: 2.") && report.contains("step3_"));
    assert!(!report.contains("step2_"));
}

#[test]
fn a_selected_call_is_exported_with_its_stderr_and_stays_in_a_report_however_much_that_is() {
    let logs = Logs::new();
    let busy = "4 stderr busy\n".repeat(600);
    logs.write("a", &format!("0 start c n\n1 stderr idle\n4 call 1 slow {{}}\n{busy}5 ok 1"));
    let rows = Rows::Selected(&["a:3".into()]);
    let (export, _) = written(&logs, rows, Format::Json);
    assert_eq!((export.matches("busy").count(), export.contains("idle")), (600, false));
    assert!(written(&logs, rows, Format::Markdown).0.contains("slow"));
}
