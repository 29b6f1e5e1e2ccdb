use midwire_protocol::Outcome;
use midwire_traffic::list;
use midwire_traffic::view::{OverviewRequest, ServerState};

use crate::script::Logs;

fn sentence(client: &str, script: &str) -> String {
    let logs = Logs::new();
    logs.write("s", &format!("0 start {client} github\n0 call 8 create {{}}\n{script}"));
    logs.calls().remove(0).sentence.unwrap()
}

#[test]
fn each_outcome_has_its_sentence() {
    for (client, script, expected) in [
        (
            "vscode",
            "60 cancel 8 Request timed out",
            "VS Code gave up on create after 60.0s (timeout)",
        ),
        ("vscode", "60 cancel 8", "VS Code cancelled create after 60.0s"),
        ("zed", "60 cancel 8", "Zed cancelled create after 60.0s (probably a timeout)"),
        ("zed", "60 cancel 8 by the user", "Zed cancelled create after 60.0s"),
        ("zed", "20 cancel 8", "Zed cancelled create after 20.0s"),
        (
            "zed",
            "60 cancel 8 timeout\n75 ok 8",
            "Zed gave up on create after 60.0s (timeout), and github answered 15.0s later",
        ),
        (
            "vscode",
            "9 made:replay cancel 8 Midwire's request timed out",
            "Midwire gave up on create after 9.0s (timeout)",
        ),
        (
            "vscode",
            "9 cancel 8 timed out in the Midwire gateway",
            "Midwire's gateway gave up on create after 9.0s (timeout)",
        ),
        ("zed", "1 exit 0", "The session ended before github answered create"),
        ("zed", r#"1 < {"id":8,"error":{"code":-32602,"message":"No\nsuch"}}"#, "No such (-32602)"),
        (
            "zed",
            r#"1 < {"id":8,"result":{"isError":true,"content":[{"text":"ENOENT"}]}}"#,
            "ENOENT",
        ),
    ] {
        assert_eq!(sentence(client, script), expected);
    }
}

#[test]
fn a_call_is_pending_only_while_its_proxy_lives() {
    let logs = Logs::new();
    let lock = logs.keep_alive("s");
    logs.write("s", "0 start c n\n1 call 1 t {}");
    assert_eq!(logs.calls()[0].outcome, Some(Outcome::Pending));
    drop(lock);
    assert_eq!(logs.calls()[0].outcome, Some(Outcome::NoResponse));
}

#[test]
fn clients_go_by_their_own_names_in_every_protocol_version() {
    let logs = Logs::new();
    logs.write("a", r#"0 start claude-code git
        0 > {"id":0,"method":"initialize","params":{"clientInfo":{"name":"Visual Studio Code","version":"1.104"}}}"#);
    logs.write("b", r#"1 start claude-code git
        1 > {"id":0,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/clientInfo":{"name":"mine","version":"2"}}}}"#);
    logs.write("c", "2 start claude-code git\n2 exit 1");

    let clients = list::overview(&logs.load(), &OverviewRequest::default()).clients;
    let seen: Vec<_> = clients
        .iter()
        .map(|client| {
            (
                &*client.title,
                client.identity.as_ref().and_then(|identity| identity.version.as_deref()),
                client.servers[0].state,
            )
        })
        .collect();
    assert_eq!(
        seen,
        [
            ("Claude Code", None, ServerState::Failed),
            ("VS Code", Some("1.104"), ServerState::Ended),
            ("mine", Some("2"), ServerState::Ended)
        ]
    );
    assert!(logs.rows().iter().all(|row| row.client == "claude-code"));
}

#[test]
fn a_refused_probe_an_open_listen_and_a_stop_are_no_problems() {
    let logs = Logs::new();
    logs.write(
        "s",
        r#"0 start c n
        0 > {"id":"p","method":"server/discover"}
        0 < {"id":"p","error":{"code":-32601}}
        1 > {"id":"l","method":"subscriptions/listen"}
        2 stderr hello
        3 raw [dotenv] injecting env
        4 exit 143"#,
    );
    let problems: Vec<_> =
        logs.rows().into_iter().filter(|row| row.is_problem).map(|row| row.summary).collect();
    assert_eq!(problems, ["[dotenv] injecting env"]);
}

#[test]
fn an_import_without_an_exit_does_not_claim_that_the_session_ended() {
    let logs = Logs::new();
    logs.write("imported-s", "0 start zed github\n1 call 8 t {}");
    let sentence = logs.calls().pop().unwrap().sentence;
    assert_eq!(sentence.unwrap(), "The recording ended before github answered t");
}

#[test]
fn a_subscription_that_the_server_ends_is_not_said_to_be_cancelled_by_the_client() {
    let logs = Logs::new();
    logs.write(
        "s",
        r#"0 start zed github
        1 > {"id":1,"method":"subscriptions/listen"}
        2 < {"method":"notifications/cancelled","params":{"requestId":1}}"#,
    );
    let sentence = logs.calls().remove(0).sentence.unwrap();
    assert_eq!(sentence, "github cancelled subscriptions/listen after 1.0s");
}
