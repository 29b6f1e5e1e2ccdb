//! Transcripts: each input is followed by all that the interceptor does about it.

mod automatic;
mod guard;
mod hide;
mod holds;
mod lost;
mod order;
mod repair;
mod replace;
mod rules;
mod standby;

use std::sync::Arc;

use midwire_capture::{Replacement, SessionId, Start};
use midwire_editors::ToolRules;
use midwire_home::{GuardList, GuardedServer, Rulebook};
use midwire_policy::filter::Flag;
use midwire_policy::rules::{Mode, Rule, RuleSet};
use midwire_protocol::{MILLISECOND, Ruling};
use serde_json::{Value, json};

use super::*;
use crate::control::{Apps, BreakOn, Breakpoint, LostApp, Verdict};
use crate::pipeline::session::{OtherNotes, text_of};
use crate::pipeline::stages::Config;

const OPEN: Gates = Gates { stops_to_server: false, stops_to_client: false, watches: false };

/// Stands in for the driver, and for the world outside.
struct Transcript {
    interceptor: Interceptor,
    config: Config,
    now: Micros,
    open_apps: Vec<SessionId>,
    lost_apps: Vec<LostApp>,
    other_notes: Vec<OtherNotes>,
    subscriptions: Vec<String>,
    editor_rules: fn() -> ToolRules,
    drifted_tool: &'static str,
    can_record: bool,
    /// All that it shared.
    notes: Option<OtherNotes>,
    /// The last line that was sent to either side.
    sent: String,
    /// The original and the replacement of each record that has one.
    replaced: Vec<(String, Replacement)>,
}

impl Transcript {
    fn new(config: Config) -> Self {
        let start = Start { name: "files".into(), ..Start::default() };
        let mut transcript = Self {
            interceptor: Interceptor::new(Session::new(None, start, 1 << 20, None), 7),
            config,
            now: 0,
            open_apps: Vec::new(),
            lost_apps: Vec::new(),
            other_notes: Vec::new(),
            subscriptions: Vec::new(),
            editor_rules: ToolRules::default,
            drifted_tool: "",
            can_record: true,
            notes: None,
            sent: String::new(),
            replaced: Vec::new(),
        };
        assert!(transcript.reload().is_empty());
        transcript
    }

    fn with_app(mut self) -> Self {
        self.open_apps.extend(SessionId::parse("app-1"));
        self
    }

    fn reload(&mut self) -> Vec<String> {
        let stages = Stages::new(&self.config, "files");
        let attempts = stages.ask(Flag::Retry).then(|| Attempts::new(None));
        let config = InterceptorConfig { stages, attempts, options: self.config.options.clone() };
        self.input(|interceptor, facts| interceptor.reload(&config, facts))
    }

    fn client(&mut self, message: &Value) -> Vec<String> {
        self.line(ToServer, message)
    }

    fn server(&mut self, message: &Value) -> Vec<String> {
        self.line(ToClient, message)
    }

    fn line(&mut self, direction: Direction, message: &Value) -> Vec<String> {
        let line = outbox::line_of(message.to_string());
        self.input(|interceptor, facts| interceptor.on_line(direction, &line, facts))
    }

    /// An error for the user comes last.
    fn decide(&mut self, hold: u64, verdict: &Verdict) -> Vec<String> {
        let mut outcome = Ok(());
        let mut said = self.input(|interceptor, facts| {
            outcome = interceptor.releases().decide(hold, verdict, facts)?;
            Ok(())
        });
        said.extend(outcome.err().map(|error| error.to_string()));
        said
    }

    fn input(
        &mut self,
        mut input: impl FnMut(&mut Interceptor, &Facts) -> Result<(), Need>,
    ) -> Vec<String> {
        self.now += MILLISECOND;
        let (mut facts, mut said) = (Facts { now: self.now, ..Facts::default() }, Vec::new());
        loop {
            let outcome = input(&mut self.interceptor, &facts);
            let outputs = self.interceptor.take_outputs();
            said.extend(outputs.into_iter().filter_map(|output| self.perform(output)));
            let Err(need) = outcome else { return said };
            said.push(format!("read {need:?}"));
            match need {
                Need::OpenApps => {
                    facts.apps =
                        Some(Apps { open: self.open_apps.clone(), lost: self.lost_apps.clone() });
                }
                Need::OtherNotes => facts.other_notes = Some(self.other_notes.clone()),
                Need::Subscriptions => facts.subscriptions = Some(self.subscriptions.clone()),
                Need::EditorRules { .. } => facts.editor_rules = Some((self.editor_rules)()),
                Need::Drift(tool) => facts.drift.push((tool.clone(), tool == self.drifted_tool)),
            }
        }
    }

    fn perform(&mut self, output: Output) -> Option<String> {
        Some(match output {
            Output::Record(_, line, None) => format!("record {}", summary(&line)),
            Output::Record(_, line, Some(Handling { fate, cause, replacement, .. })) => {
                self.replaced.extend(replacement.map(|sent| (text_of(&line).into(), sent)));
                format!("record {}: {fate:?} by {cause:?}", summary(&line))
            }
            Output::RecordHold(
                number,
                _,
                line,
                Handling { fate, cause, hold, replacement, .. },
            ) => {
                self.replaced.extend(replacement.map(|sent| (text_of(&line).into(), sent)));
                assert_eq!((fate, hold), (Fate::Held, Some(number)));
                let record = HoldRecord { log: "log".into(), time: self.now };
                self.interceptor.holds.set_record(number, self.can_record.then_some(record));
                format!("record {}: hold {number} by {cause:?}", summary(&line))
            }
            Output::RecordRelease(end) => {
                format!("release {}: {:?} by {:?}", end.hold, end.action, end.by)
            }
            Output::Send(direction, line) => {
                self.sent = text_of(&line).into();
                format!("{direction:?} {}", summary(&line))
            }
            Output::Reply(_, reply) => format!("hand over {}", summary(reply.as_bytes())),
            Output::Discovery { reply, .. } => format!("compare {}", summary(reply.as_bytes())),
            Output::ListingFailed => "listing failed".into(),
            Output::Process(request) => format!("process {request:?}"),
            Output::ShareNotes(changes) => {
                let none = OtherNotes { notes: Arc::default(), has_ended: true };
                Arc::make_mut(&mut self.notes.get_or_insert(none).notes).apply(changes);
                return None;
            }
            Output::AwaitApp(app) => format!("await {app}"),
            Output::AwaitReturn(app, left) => {
                format!("await {app} for {} s", left.as_secs_f32().round())
            }
            Output::StartTimer(hold) => format!("time hold {hold}"),
            Output::StartDelay(hold, delay) => format!("delay hold {hold} by {delay:?}"),
        })
    }
}

/// Such as `call 1`, `reply 1` or `notification`.
fn summary(line: &[u8]) -> String {
    let summaries =
        Message::in_line(text_of(line)).map(|message| match (&message.id, &message.method) {
            (Some(id), Some(_)) => format!("call {}", id.to_json().trim_matches('"')),
            (Some(id), None) => format!("reply {}", id.to_json().trim_matches('"')),
            (None, _) => "notification".into(),
        });
    summaries.collect::<Vec<_>>().join(", ")
}

fn call(id: u64, tool: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool}})
}

fn reply(id: impl Into<Value>) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": {"content": [], "mark": "first"}})
}

fn cancel(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

fn rules(mode: Mode, rules: &[(&str, Ruling)]) -> Config {
    let rules = rules.iter().map(|&(when, action)| Rule {
        name: when.into(),
        when: when.into(),
        action,
        reason: String::new(),
    });
    let rules = Some(RuleSet::new(mode, rules).unwrap());
    Config { rulebook: Rulebook { rules, ..Rulebook::default() }, ..Config::default() }
}

fn guard() -> Config {
    let servers = vec![GuardedServer { server: "files".into(), client: None }];
    Config { guard_list: GuardList { servers, warning: None }, ..Config::default() }
}

fn intercept() -> Config {
    Config { breakpoints: vec![Breakpoint::default()], ..Config::default() }
}

/// Call 1 was sent, and the client has given up on it.
fn after_a_cancelled_call(config: Config) -> Transcript {
    let mut session = Transcript::new(config);
    session.client(&call(1, "pay"));
    session.client(&cancel(1));
    session
}
