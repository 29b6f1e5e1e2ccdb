//! Recorded calls on their way into a check, with what the user should know of them.

use std::collections::BTreeSet;
use std::path::Path;

use midwire_home::command;
use midwire_policy::changes::ListKind;
use midwire_policy::effect::ToolEffect;
use midwire_policy::redact::{REDACTED_PARAMETER, Redactor};
use midwire_protocol::{Direction, Json, mcp};
use midwire_share::export::redactor_of_history;
use midwire_traffic::index::{Index, Item, Session};
use midwire_traffic::payloads::Payloads;
use midwire_traffic::tools::latest_entries;
use midwire_traffic::{Failure, Recordings};
use serde::Serialize;
use ts_rs::TS;

use super::call::{Call, Exchange, METHODS, parse};
use super::file::CheckFile;
use super::links::{Links, link};
use super::lists::{self, Lists};
use super::marks::{self, ExpectedValue, FreeValue};
use super::path_roots::PathRoots;
use super::pattern::Patterns;
use super::text;
use super::value::Value;
use crate::intercept::check_proxied;
use crate::replay::{is_later_round, servers_reply};
use crate::sent::sent_text;

/// The preview lists this many values of a call. The others can be set free in the file.
const MOST_VALUES: usize = 100;

pub struct CheckDraft {
    server: String,
    lists: Lists,
    calls: Vec<Drafted>,
    pub warnings: Vec<String>,
    /// Why some of the calls cannot go into a check.
    pub left_out: Vec<String>,
}

struct Drafted {
    reference: String,
    call: Call,
    /// What it got, redacted.
    outcome: Value,
    /// For a replay, the pattern of what its original got.
    original: Option<Value>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct CheckPreview {
    pub server: String,
    pub file_name: String,
    pub calls: Vec<PreviewedCall>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct PreviewedCall {
    #[serde(rename = "ref")]
    pub reference: String,
    pub subject: String,
    /// As JSON.
    pub arguments: Option<String>,
    pub values: Vec<ExpectedValue>,
    pub more_values: usize,
}

impl CheckDraft {
    /// The calls among these rows, in the order in which they were made.
    pub fn of(recordings: &Recordings, references: &[String]) -> Result<Self, Failure> {
        let redactor = redactor_of_history(recordings.home())?;
        recordings.read(|index| {
            let payloads = &mut Payloads::new(recordings.home());
            let rows = references.iter().map(|reference| Ok(index.require(reference)?.row_item()));
            let mut rows: Vec<_> = rows.collect::<Result<_, Failure>>()?;
            rows.sort_by_key(|row| (row.entry.time, row.id));
            rows.dedup_by_key(|row| row.id);
            rows.iter().try_for_each(|row| check_proxied(row.session, "saved as a check"))?;
            let (requests, others): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_checkable);
            let last = last_of_one_server(&requests)?;

            let mut draft = Self {
                server: redactor.redact_text(last.session.server_name()).into(),
                lists: recorded_lists(index, last, payloads, &redactor)?,
                calls: Vec::new(),
                warnings: Vec::new(),
                left_out: Vec::new(),
            };
            let mut writers = BTreeSet::new();
            for request in &requests {
                match draft.add(request, payloads, &redactor) {
                    Ok(subject) if draft.may_write(request, &subject) => {
                        writers.insert(subject);
                    }
                    Ok(_) => {}
                    Err(why) => {
                        let name = redactor
                            .redact_text(request.tool().or(request.method()).unwrap_or_default());
                        draft.left_out.push(format!("{name} is left out: it {why}"));
                    }
                }
            }
            if draft.calls.is_empty() {
                return Err(Failure::bad_request(draft.left_out.join("\n")));
            }
            draft.warn(writers, others.len());
            Ok(draft)
        })
    }

    /// Returns the call's subject. An error's text is meant to follow its name.
    fn add(
        &mut self,
        request: &Item,
        payloads: &mut Payloads,
        redactor: &Redactor,
    ) -> Result<String, String> {
        let method = request.method().unwrap_or_default();
        let roots = places_of(request.session);
        let mut read = |request: &Item| {
            let exchange = recorded_exchange(request, payloads)?.redacted(method, redactor)?;
            let expected =
                Patterns { roots: &roots, time: request.entry.time }.of(&exchange.outcome);
            Ok::<_, String>((exchange, expected))
        };
        let (exchange, expected) = read(request)?;
        let repeated =
            request.intervention().and_then(|intervention| intervention.handling.of.as_deref());
        let original = repeated.and_then(|reference| read(&request.index.find(reference)?).ok());
        let params = exchange.params.map_texts(&|text| text::generalize(text, &roots, None));
        let call = Call { method: method.into(), params, expected, timeout: None };

        let subject = call.subject().to_owned();
        if let Err(why) = call.filled(&roots, &Links::default()) {
            self.warnings.push(format!("{subject} {why}"));
        }
        if exchange.is_failure() {
            self.warnings.push(format!("{subject} failed, and the check expects that failure."));
        }
        if let Some(path) = local_path(&call.params) {
            self.warnings
                .push(format!("{subject} names {path}, which another machine may not have."));
        }
        let original = original.map(|(_, expected)| expected);
        self.calls.push(Drafted {
            reference: request.reference(),
            call,
            outcome: exchange.outcome,
            original,
        });
        Ok(subject)
    }

    /// The session of a replay has no list of its own, so the check's list counts too.
    fn may_write(&self, request: &Item, tool: &str) -> bool {
        let mut tools = self.lists.get(&ListKind::Tools).into_iter().flatten();
        let listed = tools.find(|entry| lists::key_of(ListKind::Tools, entry) == Some(tool));
        let hint = listed.and_then(|listed| listed.get("annotations")?.get("readOnlyHint"));
        request.effect().is_some_and(ToolEffect::may_write)
            && hint != Some(&Value::Literal("true".into()))
    }

    fn warn(&mut self, writers: BTreeSet<String>, other_rows: usize) {
        self.warnings.dedup();
        if !writers.is_empty() {
            let names = Vec::from_iter(writers).join(", ");
            let warning =
                format!("Each run of the check really runs {names}, which may change something.");
            self.warnings.insert(0, warning);
        }
        if self.lists.is_empty() {
            self.warnings.push(format!(
                "The server's lists were not recorded. `{} check --update` adds them.",
                command::name()
            ));
        }
        match other_rows {
            0 => {}
            1 => self
                .left_out
                .push("1 row is left out: it is not a call of a tool, resource or prompt.".into()),
            rows => self.left_out.push(format!(
                "{rows} rows are left out: they are not calls of a tool, resource or prompt."
            )),
        }
    }

    pub fn preview(self) -> CheckPreview {
        let preview = |Drafted { reference, call, original, .. }| {
            let mut values = marks::values(&call.expected, original.as_ref());
            values.sort_by_key(|value| !value.differs);
            let more_values = values.len().saturating_sub(MOST_VALUES);
            values.truncate(MOST_VALUES);
            let arguments = call.params.get("arguments").map(Value::to_string);
            PreviewedCall {
                reference,
                subject: call.subject().into(),
                arguments,
                values,
                more_values,
            }
        };
        CheckPreview {
            file_name: format!("{}.check.jsonc", mcp::portable_name(&self.server)),
            server: self.server,
            calls: self.calls.into_iter().map(preview).collect(),
            warnings: [self.warnings, self.left_out].concat(),
        }
    }

    /// Returns how many calls were new to the file. Lists that it has stay, so that adding a call
    /// accepts no change.
    pub fn save(&self, file: &mut CheckFile, free: &[FreeValue]) -> Result<usize, Failure> {
        file.name_server(&self.server);
        for (kind, entries) in &self.lists {
            if !file.lists.contains_key(kind) {
                file.set_list(*kind, entries.clone());
            }
        }
        let mut calls: Vec<_> =
            self.calls.iter().map(|drafted| (drafted.with_free(free), &drafted.outcome)).collect();
        link(&mut calls);
        // One call may prepare the next, so none is left out unless the file has them all.
        if calls.iter().all(|(call, _)| file.calls.contains(call)) {
            calls.clear();
        }
        let count = calls.len();
        for (call, _) in calls {
            file.add_call(call);
        }
        file.save()?;
        Ok(count)
    }
}

impl Drafted {
    fn with_free(&self, free: &[FreeValue]) -> Call {
        let marked = free.iter().filter(|value| value.reference == self.reference);
        let paths: Vec<_> = marked.map(|value| value.path.as_str()).collect();
        let mut call = self.call.clone();
        marks::set_free(&mut call.expected, self.original.as_ref(), &paths);
        call
    }
}

fn is_checkable(row: &Item) -> bool {
    row.call().is_some()
        && row.entry.direction == Some(Direction::ToServer)
        && row.method().is_some_and(|method| METHODS.contains(&method))
}

fn last_of_one_server<'a>(requests: &'a [Item<'a>]) -> Result<&'a Item<'a>, Failure> {
    let servers: BTreeSet<_> =
        requests.iter().map(|request| request.session.server_name()).collect();
    if servers.len() > 1 {
        let servers = Vec::from_iter(servers).join(" and ");
        return Err(Failure::bad_request(format!(
            "A check is for one server, and these calls are of {servers}."
        )));
    }
    requests.last().ok_or_else(|| {
        Failure::bad_request("A check needs a call of a tool, resource or prompt. Choose one.")
    })
}

/// As the server got and answered it. An error's text is meant to follow the call's name.
fn recorded_exchange(request: &Item, payloads: &mut Payloads) -> Result<Exchange, String> {
    let unreadable = |failure: Failure| format!("cannot be read. {failure}");
    let sent = sent_text(request, payloads).map_err(unreadable)?;
    let is_blanked =
        request.session.privacy().redact_parameters && sent.text.contains(REDACTED_PARAMETER);
    let params = Json::new(&sent.text).get("params").filter(|_| !sent.is_cut && !is_blanked);
    let params = params
        .filter(|params| params.is_object())
        .ok_or("has arguments that were not recorded.")?;
    if request.is_mocked() {
        return Err("was answered by a breakpoint, and not by the server.".into());
    }
    let reply = servers_reply(request, payloads).map_err(unreadable)?;
    let reply = reply.ok_or("has no reply from the server that was recorded whole.")?;
    let is_final = Json::new(&reply).get("result").is_none_or(mcp::is_final);
    if is_later_round(&sent.text) || !is_final {
        return Err("took several rounds, for a user's answer or as a task.".into());
    }
    Exchange::new(&parse(params.text())?, &reply)
}

/// From the session of `request`, or else from another run of its command.
fn recorded_lists(
    index: &Index,
    request: &Item,
    payloads: &mut Payloads,
    redactor: &Redactor,
) -> Result<Lists, Failure> {
    let started = |session: &Session| {
        let start = session.start.as_ref()?;
        Some((start.command.clone(), start.args.clone(), start.url.clone(), start.cwd.clone()))
    };
    let own = started(request.session);
    let runs = index.sessions().filter(|(_, other)| own.is_some() && started(other) == own);
    let runs: Vec<_> = runs.map(|(slot, _)| slot).collect();
    let patterns = Patterns { roots: &places_of(request.session), time: request.entry.time };
    let mut lists = Lists::new();
    for kind in ListKind::ALL {
        let entries = latest_entries(kind, index, &[request.id.slot], payloads)
            .or_else(|| latest_entries(kind, index, &runs, payloads));
        if let Some(entries) = entries {
            let entries = lists::patterns_of(kind, &entries, &[], patterns, redactor)
                .map_err(|why| Failure::bad_request(format!("{} {why}", kind.method())))?;
            lists.insert(kind, entries);
        }
    }
    Ok(lists)
}

fn places_of(session: &Session) -> PathRoots {
    match &session.start {
        Some(start) => PathRoots::of_server(Path::new(&start.cwd), &start.command, &start.args),
        None => PathRoots::of_server(Path::new(""), "", &[]),
    }
}

/// A path that exists here, outside of the project and the home.
fn local_path(value: &Value) -> Option<&str> {
    let is_local = |text: &&str| {
        let path = Path::new(text);
        path.is_absolute() && path.parent().is_some() && path.exists()
    };
    let mut inner = value.items().iter().chain(value.members().iter().map(|(_, member)| member));
    value.text().filter(is_local).or_else(|| inner.find_map(local_path))
}
