//! One occurrence of a problem, and the evidence for it.

use midwire_policy::effect::ToolEffect;
use midwire_protocol::{Micros, Outcome, SECOND, mcp};
use serde_json::json;

use super::handshake::Diagnosis;
use super::review::Remark;
use super::verdict::EditorProblem;
use super::{Evidence, Occurrence, ProblemKind, Remedy};
use crate::crash;
use crate::index::{Item, ItemId, Kind};
use crate::payloads::Payloads;
use crate::rows;
use crate::text::summary;

const LONG_WAIT: Micros = 30 * SECOND;
/// Shown when no line of stderr stands out.
const LAST_LINES: usize = 3;
/// How shells and `env` exit when they cannot find a program.
const PROGRAM_NOT_FOUND: i32 = 127;
/// It waits for a person, who may take their time.
const ELICITATION: &str = "elicitation/create";

pub struct Finding<'a> {
    pub kind: ProblemKind,
    pub item: Item<'a>,
    remark: Option<Remark>,
}

impl<'a> Finding<'a> {
    /// The gravest thing that is wrong with a row at the time `now`, and each problem of its list
    /// of tools, since those are about different tools.
    pub fn all(item: Item<'a>, remarks: &[Remark], now: Micros) -> Vec<Self> {
        let remarked = remarks.iter().map(|remark| Self::of_remark(item, remark.clone()));
        let (of_list, others): (Vec<_>, Vec<_>) = remarked.partition(Self::is_about_list);
        let overdue = Self::of_waiting(item, now).filter(|(_, due)| *due < now);
        let findings =
            [Self::of_row(item), Self::of_retry(item), overdue.map(|(finding, _)| finding)];
        let gravest =
            findings.into_iter().flatten().chain(others).min_by_key(|finding| finding.kind);
        gravest.into_iter().chain(of_list).collect()
    }

    fn verdict(&self) -> Option<&EditorProblem> {
        match &self.remark {
            Some(Remark::List(verdict) | Remark::Result(verdict)) => Some(verdict),
            _ => None,
        }
    }

    fn is_about_list(&self) -> bool {
        matches!(self.remark, Some(Remark::List(_)))
    }

    /// Whether its title claims something of the editor that only users have reported.
    pub fn is_only_probable(&self) -> bool {
        let is_evident = matches!(
            self.kind,
            ProblemKind::InvalidDefinition
                | ProblemKind::InvalidResult
                | ProblemKind::BreaksOutputSchema
        );
        !is_evident && self.verdict().is_some_and(|verdict| verdict.is_weak)
    }

    /// What it is dismissed under: its row's `ref`, with its kind where the row may have several.
    pub fn key(&self) -> String {
        let reference = self.item.reference();
        if self.is_about_list() {
            format!("{reference} {}", json!(self.kind).as_str().unwrap_or_default())
        } else {
            reference
        }
    }

    fn of_retry(item: Item<'a>) -> Option<Self> {
        let (first, _) = item.retry_of().filter(|_| item.is_delivered_retry())?;
        // The first call's session may be the only one in which the tools were listed.
        let stated =
            item.effect().filter(|effect| *effect != ToolEffect::Unstated).or(first.effect());
        let is_safe = stated == Some(ToolEffect::ReadOnly);
        Some(Self::new(
            if is_safe { ProblemKind::ReadOnlyRetry } else { ProblemKind::RiskyRetry },
            item,
        ))
    }

    fn new(kind: ProblemKind, item: Item<'a>) -> Self {
        Self { kind, item, remark: None }
    }

    fn of_remark(item: Item<'a>, remark: Remark) -> Self {
        let kind = match &remark {
            Remark::Handshake(diagnosis) => diagnosis.kind,
            Remark::ReusedId { .. } => ProblemKind::ReusedId,
            Remark::InvalidArguments { .. } => ProblemKind::InvalidArguments,
            Remark::List(verdict) | Remark::Result(verdict) => verdict.kind,
        };
        Self { kind, item, remark: Some(remark) }
    }

    fn of_row(item: Item<'a>) -> Option<Self> {
        let never_ran = || item.session.exit.as_ref().is_some_and(|exit| exit.error.is_some());
        let kind = match item.entry.kind {
            _ if !item.went_wrong() => return None,
            Kind::Http { .. } => ProblemKind::HttpFailure,
            Kind::Exit if item.session.url().is_some() && never_ran() => {
                ProblemKind::CouldNotConnect
            }
            // Its review has the cause.
            Kind::Raw if item.is_broken_off_reply() => return None,
            Kind::Raw => ProblemKind::StdoutNoise,
            Kind::StrayReply => ProblemKind::StrayReply,
            Kind::Exit if never_ran() => ProblemKind::CouldNotStart,
            Kind::Exit => ProblemKind::Crash,
            _ if !item.call_went_wrong() => return None,
            _ if item.failed_in_transport() => match item.method() {
                Some(mcp::INITIALIZE | mcp::DISCOVER) => ProblemKind::CouldNotConnect,
                _ => ProblemKind::HttpFailure,
            },
            _ => match item.outcome()? {
                Outcome::Error => ProblemKind::Error,
                Outcome::ToolError => ProblemKind::ToolError,
                Outcome::LateReply => ProblemKind::LateReply,
                // The crash explains it, and advice about handshakes would mislead.
                Outcome::NoResponse if item.session.has_failed() => ProblemKind::NoResponse,
                _ if is_handshake(&item) => unanswered_handshake(&item),
                Outcome::NoResponse => ProblemKind::NoResponse,
                _ => ProblemKind::Timeout,
            },
        };
        Some(Self::new(kind, item))
    }

    /// The problem that a pending request becomes if it stays unanswered, and the time when it
    /// does.
    pub fn of_waiting(item: Item<'a>, now: Micros) -> Option<(Self, Micros)> {
        let is_expected = item.may_go_unanswered() || item.method() == Some(ELICITATION);
        // An agent may be waiting for its user's permission, or may never report the end.
        let is_expected = is_expected || item.session.is_from_hooks();
        if is_expected || item.is_own() || item.outcome()? != Outcome::Pending {
            return None;
        }
        let kind = if is_handshake(&item) {
            unanswered_handshake(&item)
        } else {
            ProblemKind::LongPending
        };
        let call = item.call().filter(|_| item.delays().all(|delay| delay.release.is_some()))?;
        let held =
            call.state.held_for.saturating_add(item.session.nested_hold_time(call, Some(now)));
        let sent_on = item.entry.time.saturating_add(held);
        Some((Self::new(kind, item), sent_on.saturating_add(LONG_WAIT)))
    }

    pub fn subject(&self) -> Option<&'a str> {
        match self.kind {
            _ if matches!(self.remark, Some(Remark::Handshake(_))) => None,
            _ if self.is_about_list() => None,
            ProblemKind::ReusedId
            | ProblemKind::CouldNotConnect
            | ProblemKind::UnansweredHandshake => None,
            _ => self.item.tool().or(self.item.method()),
        }
    }

    pub fn tools(&self) -> Vec<String> {
        let listed = self.verdict().into_iter().flat_map(|verdict| verdict.tools.iter().cloned());
        listed.chain(self.item.tool().map(Into::into)).collect()
    }

    pub fn remedy(&self) -> Option<Remedy> {
        let remedy = self.verdict().map_or(Remedy::of_kind(self.kind), |verdict| verdict.remedy);
        remedy.filter(|remedy| remedy.applies_to(self.item.session))
    }

    pub fn advice(&self) -> Option<&'a str> {
        let exit = self.item.session.exit.as_ref();
        match self.kind {
            ProblemKind::CouldNotStart => split_advice(exit?.error.as_deref()?.lines().next()?).1,
            ProblemKind::Crash if exit?.code == Some(PROGRAM_NOT_FOUND) => Some(
                "The command needs a program that it cannot find, such as its interpreter. Install that, or add its folder to PATH in the entry's env.",
            ),
            kind => self.verdict().and_then(|verdict| verdict.advice).or(kind.wording().advice),
        }
    }

    pub fn occurrence(&self, payloads: &mut Payloads) -> Occurrence {
        let row = rows::row(&self.item, payloads);
        let request = row.id.as_ref().and(row.tool.or(row.method));
        let text = match (&self.remark, self.kind, request) {
            (Some(Remark::InvalidArguments { errors }), ..) => errors.join("; "),
            (Some(Remark::List(verdict) | Remark::Result(verdict)), ..) => verdict.summary(),
            (Some(Remark::Handshake(Diagnosis { sentence: Some(text), .. })), ..) => text.clone(),
            (_, ProblemKind::CouldNotStart, _) => split_advice(&row.summary).0.into(),
            (.., None) => row.summary,
            (_, ProblemKind::RiskyRetry | ProblemKind::ReadOnlyRetry, Some(request)) => {
                row.retry.map_or(request, |retry| retry.sentence)
            }
            (Some(Remark::ReusedId { .. }), _, Some(request)) => {
                format!("{request} took the id {}", row.id.unwrap_or_default())
            }
            (.., Some(request)) => row.sentence.unwrap_or_else(|| format!("{request} is waiting")),
        };
        Occurrence { reference: row.reference, time: row.time, text }
    }

    /// Its own row, and those that its evidence quotes.
    pub fn rows(&self) -> Vec<ItemId> {
        let item = &self.item;
        let mut rows = vec![item.id];
        match (&self.remark, self.kind) {
            (Some(Remark::Handshake(diagnosis)), _) => {
                rows.extend(diagnosis.clue.map(|clue| item.sibling(clue).id));
            }
            (Some(Remark::ReusedId { first }), _) => rows.push(item.sibling(*first).id),
            (_, ProblemKind::Crash | ProblemKind::UnansweredHandshake) => {
                rows.extend(crash::last_rows(item).iter().map(|row| row.id));
            }
            _ => rows.extend(item.retry_of().map(|(first, _)| first.id)),
        }
        rows
    }

    pub fn evidence(&self, payloads: &mut Payloads) -> Vec<Evidence> {
        let item = &self.item;
        let mut evidence = match (&self.remark, self.kind) {
            (Some(Remark::Handshake(diagnosis)), _) => {
                let clue = diagnosis.clue.map(|clue| output(&item.sibling(clue), payloads));
                clue.into_iter().chain(launch(item)).collect()
            }
            (Some(Remark::ReusedId { first }), _) => {
                vec![other_call("First use", &item.sibling(*first), payloads)]
            }
            (Some(Remark::List(verdict) | Remark::Result(verdict)), _) => {
                let arguments = item.tool().map(|_| rows::row(item, payloads).summary);
                vec![
                    fact("Also", verdict.sentences.iter().skip(1).cloned()),
                    fact("Arguments", arguments),
                    fact("Basis", verdict.sources.iter().cloned()),
                ]
            }
            (
                _,
                ProblemKind::CouldNotStart
                | ProblemKind::CouldNotConnect
                | ProblemKind::HttpFailure,
            ) => launch(item),
            (_, ProblemKind::Crash | ProblemKind::UnansweredHandshake) => {
                [stderr(item, payloads)].into_iter().chain(launch(item)).collect()
            }
            _ if item.tool().is_some() => {
                vec![fact("Arguments", [rows::row(item, payloads).summary])]
            }
            _ => Vec::new(),
        };
        if matches!(self.kind, ProblemKind::RiskyRetry | ProblemKind::ReadOnlyRetry) {
            let first = item.retry_of().map(|(first, _)| first);
            evidence.extend(first.map(|first| other_call("First call", &first, payloads)));
        }
        evidence.retain(|fact| !fact.lines.is_empty());
        evidence
    }
}

fn is_handshake(item: &Item) -> bool {
    item.method() == Some(mcp::INITIALIZE)
}

fn unanswered_handshake(item: &Item) -> ProblemKind {
    match item.session.url() {
        Some(_) => ProblemKind::CouldNotConnect,
        None => ProblemKind::UnansweredHandshake,
    }
}

fn fact(label: &str, lines: impl IntoIterator<Item = String>) -> Evidence {
    let lines = lines.into_iter().filter(|line| !line.is_empty()).collect();
    Evidence { label: label.into(), lines, is_stderr: false, reference: None }
}

fn other_call(label: &str, request: &Item, payloads: &mut Payloads) -> Evidence {
    let row = rows::row(request, payloads);
    let name = || row.tool.or(row.method).unwrap_or_default();
    Evidence { reference: Some(row.reference), ..fact(label, [row.sentence.unwrap_or_else(name)]) }
}

fn output(line: &Item, payloads: &mut Payloads) -> Evidence {
    let text = rows::small_text(line, payloads).map(|text| summary::of_text(&text));
    Evidence { reference: Some(line.reference()), ..fact("Output", text) }
}

fn launch(item: &Item) -> Vec<Evidence> {
    let Some(start) = &item.session.start else { return Vec::new() };
    // An import may know the statuses and not the URL.
    if start.url.is_some() || start.command.is_empty() {
        let statuses = item.exchanges().map(|exchange| exchange.status.to_string());
        return vec![fact("URL", start.url.clone()), fact("HTTP status", statuses)];
    }
    let command = format!("{} {}", start.command, start.args.join(" "));
    vec![
        fact("Command", [command.trim_end().into()]),
        fact("Folder", [start.cwd.clone()]),
        fact("PATH", [start.path.clone().unwrap_or_else(|| "(not set)".into())]),
    ]
}

/// The proxy saw why a command did not start, and put its advice after the system's error.
fn split_advice(error: &str) -> (&str, Option<&str>) {
    let code = error.find("(os error ");
    let end = code.and_then(|code| Some(code + error[code..].find(')')? + 1));
    let (cause, rest) = error.split_at(end.unwrap_or(error.len()));
    (cause, rest.strip_prefix(". "))
}

/// The line that explains it, or else the last few. The details of `item`'s row have them all.
fn stderr(item: &Item, payloads: &mut Payloads) -> Evidence {
    let lines = if let Some((_, line)) = crash::cause(item, payloads) {
        fact("Stderr", [summary::of_text(&line)])
    } else {
        let rows = crash::last_rows(item);
        let last = rows[rows.len().saturating_sub(LAST_LINES)..].iter();
        let texts = last.filter_map(|row| rows::small_text(row, payloads));
        fact("Last stderr", texts.map(|text| summary::of_indented(&text)))
    };
    Evidence { reference: Some(item.reference()), is_stderr: true, ..lines }
}
