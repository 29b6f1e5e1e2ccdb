//! Runs a check: asks the server everything first, and then judges what it said.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use midwire_home::Home;
use midwire_policy::changes::{Change, Impact, ListKind};
use midwire_policy::redact::Redactor;
use midwire_protocol::{Json, KnownClient, Message, mcp};
use midwire_proxy::CHECK_SUFFIX;
use midwire_setup::connect::Destination;
use midwire_setup::launch::{Client, Opening, Unattended};
use midwire_share::export::redactor_of_history;
use midwire_traffic::Failure;
use midwire_traffic::details::diff_json;

use super::call::{Call, Exchange};
use super::editors::{self, Seen};
use super::file::CheckFile;
use super::links::Links;
use super::lists;
use super::path_roots::PathRoots;
use super::pattern::Patterns;
use super::report::{Case, Report, Status};
use super::value::Value;

const CALL_TIMEOUT: Duration = Duration::from_mins(1);

pub struct Run<'a> {
    pub home: &'a Home,
    pub sidecar: &'a Path,
    /// The project is the git repository around it, or else the folder itself.
    pub folder: &'a Path,
    pub destination: Destination,
    pub file: Option<CheckFile>,
    /// With none, and no file either, all that Midwire knows are judged.
    pub editors: Vec<&'static KnownClient>,
    /// Makes the file expect what the server says now.
    pub updates: bool,
}

/// All that the server said, not yet redacted.
struct Answers {
    /// The name that it gives itself.
    name: Option<String>,
    /// From its answer to `initialize`.
    version: Option<String>,
    lists: Vec<(ListKind, Result<Vec<String>, Failure>)>,
    /// The parameters and the reply of each call in the file.
    calls: Vec<Result<(Value, String), String>>,
}

impl Run<'_> {
    pub fn report(mut self) -> Result<Report, Failure> {
        if self.editors.is_empty() && self.file.is_none() {
            self.editors =
                KnownClient::ALL.iter().filter(|editor| editors::is_known(editor)).collect();
        }
        let derived_name = self.destination.launch.name.clone();
        // Under its own name, options such as Repair would stand between the check and the server.
        self.destination.launch.name = format!("{derived_name}{CHECK_SUFFIX}");
        let roots = PathRoots::at(self.folder);
        let answers = self.ask(&roots);

        let redactor = redactor_of_history(self.home)?;
        let server = (self.file.as_ref().and_then(|file| file.server.clone()))
            .or_else(|| answers.as_ref().ok()?.name.clone())
            .unwrap_or(derived_name);
        let server = redactor.redact_text(&server).into_owned();
        let mut cases = match answers {
            Ok(answers) => {
                let patterns = Patterns { roots: &roots, time: midwire_capture::now() };
                self.judge(
                    &server,
                    &answers,
                    &Judge { patterns, redactor: &redactor, updates: self.updates },
                )?
            }
            Err(failure) => {
                vec![Case::new("handshake", "handshake", Status::Failed).saying(&failure.message)]
            }
        };
        for text in
            cases.iter_mut().flat_map(|case| case.messages.iter_mut().chain([&mut case.name]))
        {
            *text = redactor.redact_text(text).into_owned();
        }
        Ok(Report { server, cases })
    }

    fn connect(&self) -> Result<Client, Failure> {
        self.destination.connect(
            self.home,
            self.sidecar,
            Arc::new(Unattended),
            &AtomicBool::new(false),
        )
    }

    fn ask(&mut self, roots: &PathRoots) -> Result<Answers, Failure> {
        let client = self.connect()?;
        let lists = ListKind::ALL.map(|kind| (kind, client.list(kind))).into();
        let mut links = Links::default();
        let send = |call: &Call| {
            let params = call.filled(roots, &links).map_err(|why| format!("It {why}"))?;
            let timeout = call.timeout.unwrap_or(CALL_TIMEOUT);
            let reply = client.request(&call.method, &params.to_string(), timeout);
            let reply = reply.map_err(|failure| failure.message)?;
            if let Some(reply) = Value::parse(&reply) {
                links.learn(&call.expected, &reply);
            }
            Ok((params, reply))
        };
        let calls = self.file.iter().flat_map(|file| &file.calls).map(send).collect();
        let handshake_reply = Message::parse(Json::new(&client.handshake_reply));
        let name =
            handshake_reply.as_ref().and_then(mcp::Identity::of_server).map(|server| server.name);
        let mut version = version_of(&client);
        drop(client);
        if version.is_none() && !self.editors.is_empty() {
            // It took the handshake of 2026. Most editors open with the older one.
            self.destination.launch.opening = Opening::default();
            version = self.connect().ok().as_ref().and_then(version_of);
        }
        Ok(Answers { name, version, lists, calls })
    }

    fn judge(
        &mut self,
        server: &str,
        answers: &Answers,
        judge: &Judge,
    ) -> Result<Vec<Case>, Failure> {
        let mut cases = vec![Case::new("handshake", "handshake", Status::Passed)];
        if let Some(file) = self.file.as_mut().filter(|_| self.updates) {
            file.name_server(server);
        }
        for (kind, entries) in &answers.lists {
            cases.extend(judge.list(*kind, entries, self.file.as_mut()));
        }
        if let Some(file) = &mut self.file {
            let calls = answers.calls.iter().enumerate();
            cases.extend(calls.map(|(index, answer)| judge.call(file, index, answer)));
        }
        cases.extend(self.judge_for_editors(server, answers));

        if let Some(reason) = self.why_nothing_was_checked(answers) {
            cases.push(Case::new("check", "nothing was checked", Status::Failed).saying(reason));
        } else if let Some(file) = self.file.as_ref().filter(|_| self.updates) {
            file.save()?;
        }
        Ok(cases)
    }

    fn judge_for_editors(&self, server: &str, answers: &Answers) -> Vec<Case> {
        let tools = answers.lists.iter().filter(|(kind, _)| *kind == ListKind::Tools);
        let tools = tools.flat_map(|(_, tools)| tools.iter().flatten()).map(|tool| Json::new(tool));
        let calls = self.file.iter().flat_map(|file| &file.calls).zip(&answers.calls);
        let replies = calls.filter(|(call, _)| call.method == mcp::TOOLS_CALL);
        let replies = replies
            .filter_map(|(call, answer)| Some((call.subject(), answer.as_ref().ok()?.1.as_str())));
        let (tools, replies): (Vec<_>, Vec<_>) = (tools.collect(), replies.collect());
        let seen =
            Seen { server, version: answers.version.as_deref(), tools: &tools, replies: &replies };
        self.editors.iter().map(|editor| editors::judge(editor, &seen)).collect()
    }

    fn why_nothing_was_checked(&self, answers: &Answers) -> Option<&'static str> {
        let offers =
            answers.lists.iter().any(|(_, list)| list.as_ref().is_ok_and(|list| !list.is_empty()));
        match &self.file {
            Some(file)
                if !file.calls.is_empty() || file.lists.values().any(|list| !list.is_empty()) =>
            {
                None
            }
            _ if !offers => Some("The server lists no tools, resources or prompts."),
            Some(_) => Some("The file has no calls and no lists. Fill it with --add or --update."),
            None if self.editors.iter().any(|editor| editors::is_known(editor)) => None,
            None => Some("Name an editor that Midwire knows more of, or leave out --client."),
        }
    }
}

fn version_of(client: &Client) -> Option<String> {
    Some(Json::new(&client.handshake_reply).get("result")?.get("protocolVersion")?.as_str()?.into())
}

/// Holds answers against the file.
struct Judge<'a> {
    patterns: Patterns<'a>,
    redactor: &'a Redactor,
    updates: bool,
}

impl Judge<'_> {
    fn list(
        &self,
        kind: ListKind,
        entries: &Result<Vec<String>, Failure>,
        file: Option<&mut CheckFile>,
    ) -> Option<Case> {
        let case = |status| Case::new("list", kind.method(), status);
        let entries = match entries {
            Ok(entries) => entries,
            Err(failure) => return Some(case(Status::Failed).saying(&failure.message)),
        };
        let Some(file) = file else { return (!entries.is_empty()).then(|| case(Status::Passed)) };
        let is_saved = file.lists.contains_key(&kind);
        let old = file.lists.get(&kind).map_or(&[][..], Vec::as_slice);
        if old.is_empty() && entries.is_empty() {
            return None;
        }
        if !is_saved && !self.updates {
            return Some(
                case(Status::Skipped).saying("The file does not have this list. --update adds it."),
            );
        }
        let new = match lists::patterns_of(kind, entries, old, self.patterns, self.redactor) {
            Ok(new) => new,
            Err(why) => return Some(case(Status::Failed).saying(&format!("It {why}"))),
        };
        let changes =
            if is_saved { lists::changes(kind, old, &new, &file.calls) } else { Vec::new() };
        let status = if self.updates && (!is_saved || !changes.is_empty()) {
            file.set_list(kind, new);
            Status::Updated
        } else if changes.iter().any(|change| change.impact == Impact::Breaking) {
            Status::Failed
        } else {
            Status::Passed
        };
        let line = |change: &Change| format!("{}: {change}", change.impact.word());
        Some(Case { messages: changes.iter().map(line).collect(), ..case(status) })
    }

    fn call(
        &self,
        file: &mut CheckFile,
        index: usize,
        answer: &Result<(Value, String), String>,
    ) -> Case {
        let call = &file.calls[index];
        let case =
            Case::new("call", format!("call {}: {}", index + 1, call.subject()), Status::Failed);
        let revised = (answer.as_ref().map_err(String::clone)).and_then(|(params, reply)| {
            self.revised(call, params, reply).map_err(|why| format!("It {why}"))
        });
        let revised = match revised {
            Ok(Some(revised)) => revised,
            Ok(None) => return Case { status: Status::Passed, ..case },
            Err(why) => return case.saying(&why),
        };
        let case = Case {
            diff: Some(diff_json(&call.expected.to_string(), &revised.to_string())),
            ..case
        };
        if self.updates {
            file.set_expected(index, revised);
            Case { status: Status::Updated, ..case }
        } else if call.expected.members().is_empty() {
            case.saying("The file has no result for it. --update adds it.")
        } else {
            case.saying("The result differs: - is expected, + is what came.")
        }
    }

    /// What would have to be expected for the call to pass. `None` if it does.
    fn revised(&self, call: &Call, params: &Value, reply: &str) -> Result<Option<Value>, String> {
        let exchange = Exchange::new(params, reply)?;
        if self.patterns.matches(&call.expected, &exchange.outcome) {
            return Ok(None);
        }
        let fresh = self.patterns.of(&exchange.redacted(&call.method, self.redactor)?.outcome);
        Ok(Some(self.patterns.revise(&call.expected, &exchange.outcome, fresh)))
    }
}
