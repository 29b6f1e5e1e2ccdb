use midwire_traffic::summary::{Targets, summarize};
use midwire_traffic::view::{Query, RowEffect};

use crate::script::{Logs, rows};

const TOOLS: &str = r#"[{"name":"read","annotations":{"readOnlyHint":true,"destructiveHint":true}},{"name":"add","annotations":{"destructiveHint":false}},{"name":"rm","annotations":{"destructiveHint":true}},{"name":"plain"}]"#;

fn logs(calls: &str) -> Logs {
    let logs = Logs::new();
    logs.write("s", "0 start c n\n0 > {\"id\":0,\"method\":\"tools/list\"}");
    logs.write(
        "s",
        &format!("0 < {{\"id\":0,\"result\":{{\"tools\":{TOOLS}}}}}\n{}", calls.trim()),
    );
    logs
}

fn filtered(filter: &str) -> Query {
    Query { filter: Some(filter.into()), ..Query::default() }
}

#[test]
fn filters_follow_the_defaults_of_mcp_and_a_row_only_what_the_server_says() {
    let logs = logs("1 call 1 read {}\n2 call 2 add {}\n3 call 3 rm {}\n4 call 4 plain {}");
    let recordings = logs.write("other", "5 start c m\n6 call 1 read {}").load();
    let tools = |filter| -> Vec<_> {
        rows(&recordings, filtered(filter)).into_iter().map(|row| row.tool.unwrap()).collect()
    };
    assert_eq!(tools("session:s is:write"), ["add", "rm", "plain"]);
    assert_eq!(tools("session:s is:destructive"), ["rm", "plain"]);
    assert_eq!(tools("session:other is:destructive"), ["read"], "it listed no tools");
    let effects: Vec<_> =
        rows(&recordings, filtered("session:s tool:*")).iter().map(|row| row.effect).collect();
    let (write, destructive) = (Some(RowEffect::Write), Some(RowEffect::Destructive));
    assert_eq!(effects, [None, write, destructive, Some(RowEffect::MayWrite)]);
}

#[test]
fn each_figure_leads_to_exactly_the_calls_that_it_counts() {
    let logs = logs(
        r#"
        1 call 1 add {"content":"x","path":"/a b.txt"}
        4 ok 1
        5 call 2 rm {"file_path":"/a b.txt"}
        6 < {"id":2,"error":{"code":1,"message":"no"}}
        7 call 3 add {"path":"/A b.txt"}
        7 ok 3
        8 call 4 add {"path":"/*.txt"}
        8 ok 4
        9 call 5 Add {"source":"/a b.txt","destination":"C:\\b\\"}
        9 ok 5
        10 call 6 add {"text":"t"}
        10 ok 6
        11 call 7 read {"path":"/a b.txt"}
        11 ok 7"#,
    );
    let (recordings, targets) = (logs.load(), Targets::default());
    let summary = summarize(&recordings, &targets, &Query::default());
    let total = summary.total;
    assert_eq!((total.calls, total.failed, total.writes, total.time), (7, 1, 6, 4_000_000));
    assert_eq!(summary.slowest[0].id.as_deref(), Some("1"));
    let written: Vec<_> =
        summary.written.iter().map(|group| (group.target.as_deref(), group.calls)).collect();
    let once = [None, Some("/*.txt"), Some("/A b.txt"), Some("C:\\b\\")].map(|target| (target, 1));
    assert_eq!((written[0], &written[1..]), ((Some("/a b.txt"), 2), &once[..]));
    let certain: Vec<_> = summary.written.iter().map(|group| group.is_certain).collect();
    assert_eq!(certain, [true, true, true, true, false], "the server did not list `Add`");

    for filter in ["", "tool:rm OR tool:add", "\"path\":\"/a"] {
        let summary = summarize(&recordings, &targets, &filtered(filter));
        let count = |terms: &str| {
            let found = rows(&recordings, filtered(&format!("{} {terms}", summary.filter)));
            u32::try_from(found.len()).unwrap()
        };
        for tool in &summary.servers[0].tools {
            let counts =
                ["", "is:failed", "is:write"].map(|flag| count(&format!("{} {flag}", tool.filter)));
            assert_eq!(counts, [tool.figures.calls, tool.figures.failed, tool.figures.writes]);
        }
        for group in &summary.written {
            assert_eq!(count(&group.filter), group.calls, "{filter}: {}", group.filter);
        }
    }
}
