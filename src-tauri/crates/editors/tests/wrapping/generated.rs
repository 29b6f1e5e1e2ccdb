//! The laws of wrapping, on generated JSONC of every layout.

use fastrand::Rng;
use jsonc_parser::cst::CstRootNode;
use midwire_editors::{WrapAction, jsonc_options};
use serde_json::{Value, json};

use crate::user::User;

const SEEDS: u64 = 150;
const URL: &str = r#""https:\/\/a.example/*b*/mcp""#;
const STRINGS: [&str; 9] = [
    r#""npx""#,
    r#""--""#,
    r#""https://a.example/*b*/""#,
    r#""C:\\My App\\a.exe""#,
    r#""\u00fc\/\"é漢🙂""#,
    r#""${workspaceFolder}""#,
    r#""], \"args\": [""#,
    r#""--name""#,
    r#""\ud83d\ude42""#,
];

struct Generator {
    rng: Rng,
    line_end: &'static str,
    indent: &'static str,
    comments: usize,
    has_http: bool,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let line_end = rng.choice(["\n", "\r\n"]).unwrap();
        let indent = rng.choice(["", "  ", "\t"]).unwrap();
        Self { rng, line_end, indent, comments: 0, has_http: seed % 2 == 1 }
    }

    /// What may stand between two tokens. Each comment is different, so that none can go unseen.
    fn gap(&mut self) -> String {
        let line = format!("{}{}", self.line_end, self.indent);
        let kind = self.rng.u8(..14);
        self.comments += usize::from(kind < 3);
        match kind {
            0 => format!(" // #{}# \"a\", ]{line}", self.comments),
            1 => format!("/* #{}#, */", self.comments),
            2 => format!("/* #{}#{line}[ */{line}", self.comments),
            3..=6 => line,
            7..=9 => " ".into(),
            _ => String::new(),
        }
    }

    fn sequence(&mut self, open: char, items: Vec<String>, close: char) -> String {
        let mut text = format!("{open}{}", self.gap());
        let count = items.len();
        for (index, item) in items.into_iter().enumerate() {
            text += &item;
            if self.rng.u8(..5) == 0 {
                text += &self.gap();
            }
            if index + 1 < count || self.rng.u8(..4) == 0 {
                text.push(',');
            }
            text += &self.gap();
        }
        format!("{text}{close}")
    }

    fn object(&mut self, mut members: Vec<(String, String)>) -> String {
        self.rng.shuffle(&mut members);
        let members = members.iter().map(|(key, value)| format!("\"{key}\":{}{value}", self.gap()));
        let members = members.collect();
        self.sequence('{', members, '}')
    }

    fn string(&mut self) -> String {
        self.rng.choice(STRINGS).unwrap().into()
    }

    fn entry(&mut self) -> String {
        let mut members = vec![("command".into(), self.string())];
        if self.rng.u8(..4) > 0 {
            let args = (0..self.rng.u8(..4)).map(|_| self.string()).collect();
            members.push(("args".into(), self.sequence('[', args, ']')));
        }
        if self.rng.bool() {
            let env = vec![("command".into(), self.string()), ("args".into(), "1.50".into())];
            members.push(("env".into(), self.object(env)));
        }
        self.object(members)
    }

    fn http_entry(&mut self) -> String {
        let mut members = vec![("type".into(), r#""http""#.into()), ("url".into(), URL.into())];
        if self.rng.u8(..4) > 0 {
            let headers = (0..self.rng.u8(1..4)).map(|it| (format!("K{it}"), self.string()));
            let headers = headers.collect();
            members.push(("headers".into(), self.object(headers)));
        }
        if self.rng.bool() {
            members.push(("timeout".into(), "1.50".into()));
        }
        self.object(members)
    }

    fn config(&mut self) -> String {
        let mut servers: Vec<_> =
            (0..self.rng.u8(1..4)).map(|index| (format!("ü {index}"), self.entry())).collect();
        if self.has_http {
            let count = self.rng.u8(1..3);
            servers.extend((0..count).map(|index| (format!("http {index}"), self.http_entry())));
        }
        let members =
            vec![("servers".into(), self.object(servers)), ("decoy".into(), self.entry())];
        let bom = if self.rng.u8(..4) == 0 { "\u{feff}" } else { "" };
        format!("{bom}{}{}{}", self.gap(), self.object(members), self.gap())
    }
}

fn meaning(text: &str) -> Value {
    let text = text.trim_start_matches('\u{feff}');
    CstRootNode::parse(text, &jsonc_options()).unwrap().to_serde_value().unwrap()
}

fn entries(config: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    config["servers"].as_object_mut().unwrap().iter_mut()
}

fn expected_after_wrap(original: &str, user: &User) -> Value {
    let mut config = meaning(original);
    for (name, entry) in entries(&mut config) {
        if entry["type"] == "http" {
            wrap_http(name, entry, user);
            continue;
        }
        let mut args = json!(["--client", "vscode", "--name", name, "--", entry["command"]]);
        let old_args = entry["args"].as_array().into_iter().flatten().cloned();
        args.as_array_mut().unwrap().extend(old_args);
        entry["args"] = args;
        entry["command"] = json!(user.path("midwire"));
    }
    config
}

fn wrap_http(name: &str, entry: &mut Value, user: &User) {
    let members = entry.as_object_mut().unwrap();
    let (url, headers) = (members.remove("url"), members.remove("headers").unwrap_or_default());
    let mut args = json!(["--client", "vscode", "--name", name, "--url", url]);
    for (header, value) in headers.as_object().into_iter().flatten() {
        let variable = format!("MIDWIRE_HEADER_{header}");
        let words = [json!("--header-env"), json!(format!("{header}={variable}"))];
        args.as_array_mut().unwrap().extend(words);
        entry["env"][variable] = value.clone();
    }
    entry["type"] = json!("stdio");
    entry["command"] = json!(user.path("midwire"));
    entry["args"] = args;
}

/// The arguments name headers in the file's order, which a `Value` does not keep.
fn with_sorted_headers(text: &str) -> Value {
    let mut config = meaning(text);
    for (_, entry) in entries(&mut config).filter(|(_, entry)| entry["type"] == "stdio") {
        let (options, _) = entry["args"].as_array_mut().unwrap()[6..].as_chunks_mut::<2>();
        options.sort_by_key(|[_, header]| header.to_string());
    }
    config
}

/// Without the ledger, empty `args` and none cannot be told apart.
fn without_empty_args(text: &str) -> Value {
    let mut config = meaning(text);
    for (_, entry) in entries(&mut config) {
        entry.as_object_mut().unwrap().retain(|key, value| key != "args" || *value != json!([]));
    }
    config
}

fn comments(text: &str) -> Vec<&str> {
    text.split('#').skip(1).step_by(2).collect()
}

#[test]
fn wrapping_changes_only_how_a_server_is_reached_and_is_undone_byte_for_byte() {
    for seed in 0..SEEDS {
        let user = User::new();
        let mut generator = Generator::new(seed);
        let original = generator.config();
        let path = user.write("mcp.json", &original);

        let wrapped = user.wrap(&path);
        let expected = expected_after_wrap(&original, &user);
        assert_eq!(with_sorted_headers(&wrapped), expected, "seed {seed}");
        assert_eq!(comments(&wrapped), comments(&original), "seed {seed}");
        assert!(!wrapped.replace(generator.line_end, "").contains(['\r', '\n']), "seed {seed}");
        assert_eq!(user.plan(WrapAction::Wrap, &path).files, [], "seed {seed}");
        assert_eq!(user.unwrap(&path), original, "seed {seed}");

        user.lose_ledger();
        user.write("mcp.json", &wrapped);
        let derived = user.unwrap(&path);
        assert_eq!(without_empty_args(&derived), without_empty_args(&original), "seed {seed}");
        assert_eq!(comments(&derived), comments(&original), "seed {seed}");
        if !generator.has_http && meaning(&original) == without_empty_args(&original) {
            assert_eq!(derived, original, "seed {seed}");
        }
    }
}
