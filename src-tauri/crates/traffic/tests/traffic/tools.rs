use midwire_protocol::{Json, SECOND};
use midwire_traffic::tools::{self, Listing, check_arguments};
use midwire_traffic::view::Query;
use serde_json::json;

use crate::script::{Logs, rows};

fn page(second: u32, cursor: Option<&str>, tool: &str, next: Option<&str>) -> String {
    let request = json!({"id": "l", "method": "tools/list", "params": {"cursor": cursor}});
    let reply = json!({"id": "l", "result": {"tools": [{"name": tool}], "nextCursor": next}});
    format!("{second} > {request}\n{second} < {reply}\n")
}

fn names(listing: Option<Listing>) -> Vec<String> {
    listing.into_iter().flat_map(|listing| listing.tools).map(|tool| tool.name).collect()
}

#[test]
fn the_latest_complete_listing_counts() {
    let logs = Logs::new();
    let pages = [
        page(1, None, "old", None),
        page(2, None, "a", Some("1")),
        page(3, Some("1"), "b", Some("2")),
        page(4, Some("2"), "c", None),
        page(5, None, "unfinished", Some("1")),
    ];
    logs.write("first", &format!("0 start vscode n\n{}", pages.concat()));
    logs.write("second", &format!("6 start vscode n\n{}", page(7, Some("9"), "headless", None)));
    let recordings = logs.load();
    assert_eq!(names(tools::session_listing(&recordings, "first")), ["a", "b", "c"]);
    assert!(tools::session_listing(&recordings, "second").is_none());
}

#[test]
fn each_tool_has_its_figures() {
    let logs = Logs::new();
    let pages = [page(0, None, "used", Some("1")), page(0, Some("1"), "never", None)];
    logs.write("s", &format!("0 start c n\n{}", pages.concat()));
    for seconds in 1..20 {
        logs.write("s", &format!("0 call 1 used {{}}\n{seconds} ok 1"));
    }
    logs.write("s", "0 call 2 used {}\n60 cancel 2 timeout\n0 call 3 used {}\n1 cancel 3 stop");
    logs.write("s", "0 call 4 odd(name) {}\n1 ok 4");
    let recordings = logs.load();
    let server = tools::usage(&recordings, &Query::default()).remove(0);
    let [used, never, unlisted] = &server.tools[..] else { panic!("{server:?}") };

    assert_eq!((used.usage.calls, used.usage.error_rate), (21, Some(0.05)));
    assert_eq!((used.usage.median, used.usage.p95), (Some(10 * SECOND), Some(19 * SECOND)));
    assert_eq!(used.usage.result_tokens, 19 * r#"{"id":1,"result":{}}"#.len() as u64 / 4);
    assert_eq!((never.usage.calls, never.usage.median), (0, None));
    assert_eq!((server.definition_tokens, server.unused, server.unused_tokens), (3, 1, 2));
    assert!(unlisted.definition.is_none());
    let its_calls = Query { filter: Some(unlisted.filter.clone()), ..Query::default() };
    assert_eq!(rows(&recordings, its_calls).len(), 1);
}

fn errors(schema: &str, arguments: Option<&str>) -> Vec<String> {
    let errors = check_arguments(Json::new(schema), arguments.map(Json::new));
    errors.iter().map(ToString::to_string).collect()
}

#[test]
fn an_error_names_its_place_and_not_its_value() {
    let schema = r##"{"required":["a"],"properties":{"a":{"items":{"$ref":"#/$defs/n"}}},
        "$defs":{"n":{"type":"number"}}}"##;
    assert!(errors(schema, Some(r#"{"a":[1]}"#)).is_empty());
    assert_eq!(errors(schema, None), [r#""a" is a required property"#]);
    let wrong = errors(schema, Some(r#"{"a":[1,"secret"]}"#));
    assert_eq!(wrong, [r#"a/1: the value is not of type "number""#]);
}

#[test]
fn a_schema_that_cannot_be_used_blames_no_call() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nothing-fits.json");
    std::fs::write(&file, "false").unwrap();
    let outside = json!({"$ref": format!("file://{}", file.display())}).to_string();
    for schema in [&outside, r#"{"type":"strnig"}"#, r##"{"$ref":"#"}"##, "7"] {
        assert!(errors(schema, Some("{}")).is_empty(), "{schema}");
    }
}

#[test]
fn a_schema_that_refers_to_itself_in_a_circle_is_still_checked() {
    let schema = r##"{"required":["a"],"$ref":"#/$defs/x",
        "$defs":{"x":{"allOf":[{"$ref":"#/$defs/y"}]},"y":{"anyOf":[{"$ref":"#/$defs/x"}]}}}"##;
    assert_eq!(errors(schema, None), [r#""a" is a required property"#]);
}
