//! Turns what an editor does to a list or a result into problems, and into notes on rows.

use std::collections::BTreeMap;

use midwire_policy::editor::{Cause, Effect, Finding, ResultVerdict};

use super::{ProblemKind, Remedy};
use crate::index::Session;
use crate::tools::{SentList, about, invisible};
use crate::view::{ForModel, ModelNote};

/// One kind of problem in one list or result.
#[derive(Clone, Debug)]
pub struct EditorProblem {
    pub kind: ProblemKind,
    /// By the server's own names. A result's verdict leaves that to its row.
    pub tools: Vec<String>,
    pub sentences: Vec<String>,
    pub advice: Option<&'static str>,
    /// How the editor's behaviour is known.
    pub sources: Vec<String>,
    /// It rests on users' reports alone.
    pub is_weak: bool,
    pub remedy: Option<Remedy>,
}

impl EditorProblem {
    /// Each of `findings` comes with the name of its tool, which may be empty.
    fn new(kind: ProblemKind, findings: &[(&str, &Finding)], editor: &str) -> Self {
        let names = findings.iter().map(|(tool, _)| *tool).filter(|tool| !tool.is_empty());
        let mut tools: Vec<String> = names.map(Into::into).collect();
        tools.dedup();
        let mut sources: Vec<_> =
            findings.iter().map(|(_, finding)| finding.evidence.to_string()).collect();
        sources.sort();
        sources.dedup();
        // Repair hides a tool that it cannot fix, which saves the rest of a refused list.
        let is_repairable = findings
            .iter()
            .any(|(_, finding)| finding.is_repairable() || finding.effect.loses_every_tool());
        let sentence = |(tool, finding): &(&str, &Finding)| about(tool, &finding.sentence(editor));
        Self {
            kind,
            tools,
            sentences: findings.iter().map(sentence).collect(),
            advice: findings.first().map(|(_, finding)| finding.advice()),
            sources,
            is_weak: findings.iter().all(|(_, finding)| finding.evidence.is_weak()),
            remedy: match kind {
                ProblemKind::TooManyTools => Some(Remedy::HideUnused),
                _ => is_repairable.then_some(Remedy::Repair),
            },
        }
    }

    /// The first sentence, and how many follow.
    pub fn summary(&self) -> String {
        match &self.sentences[..] {
            [] => String::new(),
            [only] => only.clone(),
            [first, others @ ..] => format!("{first} (And {} more.)", others.len()),
        }
    }

    fn of_invisible_characters(list: &SentList) -> Option<Self> {
        let found = list.tools.iter().filter_map(|tool| {
            let sentence = about(&tool.own_name, &invisible::describe(&tool.definition)?);
            Some((tool.own_name.clone(), sentence))
        });
        let (mut tools, sentences): (Vec<_>, Vec<_>) = found.unzip();
        tools.retain(|tool| !tool.is_empty());
        (!sentences.is_empty()).then(|| Self {
            kind: ProblemKind::InvisibleCharacters,
            remedy: (!tools.is_empty()).then_some(Remedy::Hide),
            tools,
            sentences,
            advice: None,
            sources: Vec::new(),
            is_weak: false,
        })
    }

    /// A list may have several kinds of problem, and each is listed.
    pub fn of_list(list: &SentList, session: &Session) -> (Vec<Self>, Option<ForModel>) {
        let judged = list.verdict(session);
        let of_tools = list.tools.iter().zip(&judged.tools).flat_map(|(tool, verdict)| {
            verdict.findings.iter().map(|finding| (tool.own_name.as_str(), finding))
        });
        let findings = of_tools.chain(judged.findings.iter().map(|finding| ("", finding)));
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut notes = Vec::new();
        for (tool, finding) in findings.filter(|(_, finding)| finding.is_problem()) {
            notes.push(note_on_list(finding));
            by_kind.entry(kind_in_list(finding)).or_default().push((tool, finding));
        }
        let invisible = Self::of_invisible_characters(list);
        notes.extend(
            invisible
                .is_some()
                .then_some(ForModel { note: ModelNote::FlawedTools, is_weak: false }),
        );
        let verdicts = (by_kind.into_iter())
            .map(|(kind, findings)| Self::new(kind, &findings, session.short_title()));
        (verdicts.chain(invisible).collect(), notes.into_iter().min())
    }

    /// The gravest problem of a result, and what its row says.
    pub fn of_result(
        judged: &ResultVerdict,
        session: &Session,
    ) -> (Option<Self>, Option<ForModel>) {
        let problems = || judged.findings.iter().filter(|finding| finding.is_problem());
        let verdict = problems().map(kind_in_result).min().map(|kind| {
            let of_kind = problems().filter(|finding| kind_in_result(finding) == kind);
            let findings: Vec<_> = of_kind.map(|finding| ("", finding)).collect();
            Self::new(kind, &findings, session.short_title())
        });
        (verdict, judged.findings.iter().filter_map(note_on_result).min())
    }
}

fn note_on_list(finding: &Finding) -> ForModel {
    let note = match (&finding.cause, finding.effect) {
        (_, effect) if effect.loses_every_tool() => ModelNote::ListRefused,
        // Some editors group the tools that are too many, or ask the user to choose.
        (Cause::TooManyTools { .. }, _) => ModelNote::FlawedTools,
        (_, Effect::ToolDropped) => ModelNote::ToolsDropped,
        _ => ModelNote::FlawedTools,
    };
    ForModel { note, is_weak: finding.evidence.is_weak() }
}

fn note_on_result(finding: &Finding) -> Option<ForModel> {
    let note = match (&finding.cause, finding.effect) {
        (Cause::ResultTooLong { .. }, Effect::Tolerated) | (_, Effect::Cut) => ModelNote::Cut,
        (_, Effect::Tolerated) => ModelNote::InvalidResult,
        (_, Effect::Changed) => return None,
        (_, Effect::SavedToFile) => ModelNote::SavedToFile,
        (_, Effect::PartDropped) => ModelNote::PartDropped,
        _ => ModelNote::Rejected,
    };
    // Of a limit that is only documented, it is not known how the editor keeps to it.
    let is_assumed = note == ModelNote::Cut && finding.effect == Effect::Tolerated;
    Some(ForModel { note, is_weak: is_assumed || finding.evidence.is_weak() })
}

fn kind_in_list(finding: &Finding) -> ProblemKind {
    match (&finding.cause, finding.effect) {
        (Cause::TooManyTools { .. }, _) => ProblemKind::TooManyTools,
        (Cause::NameTooLong { .. }, _) => ProblemKind::NameTooLong,
        (_, effect) if effect.loses_every_tool() => ProblemKind::ListRefused,
        (_, Effect::ToolDropped) => ProblemKind::ToolDropped,
        (_, Effect::CallFails) => ProblemKind::ToolUncallable,
        (_, Effect::Tolerated) => ProblemKind::InvalidDefinition,
        _ => ProblemKind::SchemaRewritten,
    }
}

fn kind_in_result(finding: &Finding) -> ProblemKind {
    match finding.cause {
        Cause::ReplyTooLarge { .. } => ProblemKind::ReplyTooLarge,
        Cause::ResultTooLong { .. } => ProblemKind::ResultTooLong,
        Cause::StructuredContentMissing | Cause::BreaksOutputSchema { .. } => {
            ProblemKind::BreaksOutputSchema
        }
        Cause::InvalidResult { .. } => ProblemKind::InvalidResult,
        _ => ProblemKind::ResultDropped,
    }
}
