//! Rules: marks the client's calls that a rule matches and, as guardrails, stops them.

use std::sync::Arc;

use midwire_capture::{Cause, Ending, Ruled};
use midwire_home::Rulebook;
use midwire_policy::filter::Flag;
use midwire_policy::rules::{Judgement, check_unambiguous};
use midwire_protocol::Direction::{self, ToClient, ToServer};
use midwire_protocol::{Ruling, mcp};

use super::{Answer, Decision, Interest, Objection, Stage, Until, refuse_all};
use crate::pipeline::session::{Context, Line, Need};

pub fn stage(rulebook: &Rulebook) -> Option<Arc<dyn Stage>> {
    let has_rules = rulebook.rules.as_ref().is_some_and(|rules| rules.rules().len() > 0);
    (has_rules || rulebook.is_enforced()).then(|| Arc::new(Rules(rulebook.clone())) as _)
}

struct Rules(Rulebook);

impl Stage for Rules {
    fn wants(&self, direction: Direction) -> Interest {
        match direction {
            ToServer if self.0.is_enforced() => Interest::Enforce,
            ToServer => Interest::Watch,
            ToClient => Interest::None,
        }
    }

    fn asks(&self, flag: Flag) -> bool {
        self.0.rules.as_ref().is_some_and(|rules| rules.asks(flag))
    }

    fn on_line(&self, line: &mut Line, context: Context) -> Result<Decision, Need> {
        line.ruled = self.judge(line, context)?;
        let Some(stopped) = self.objection(line) else { return Ok(Decision::Pass) };
        Ok(match stopped.0.action {
            Ruling::Allow | Ruling::Alert => Decision::Pass,
            Ruling::Confirm => Decision::Hold(stopped, Until::Confirmed { times_out: true }),
            Ruling::Deny => Decision::Answer(stopped),
        })
    }

    /// The rules may have changed during a hold, and an edit is a new call.
    fn before_sending(
        &self,
        line: &mut Line,
        confirmed: Option<&Ruled>,
        context: Context,
    ) -> Result<Option<Box<dyn Objection>>, Need> {
        line.ruled = self.judge(line, context)?;
        let is_confirmed = |ruled: &Ruled| {
            ruled.action == Ruling::Confirm
                && confirmed.is_some_and(|asked| asked.rules.first() == ruled.rules.first())
        };
        let stopped = self.objection(line).filter(|stopped| !is_confirmed(&stopped.0));
        Ok(stopped.map(|stopped| stopped as _))
    }
}

impl Rules {
    fn objection(&self, line: &Line) -> Option<Box<Stopped>> {
        let ruled = line.ruled.as_ref().filter(|ruled| ruled.action >= Ruling::Confirm)?;
        self.0.is_enforced().then(|| Box::new(Stopped(ruled.clone())))
    }

    /// Of a batch, the strictest judgement counts.
    fn judge(&self, line: &Line, context: Context) -> Result<Option<Ruled>, Need> {
        let deny = |reason| Ruled { action: Ruling::Deny, rules: Vec::new(), reason };
        let bytes = Ending::split(line.bytes).0;
        let ambiguity = || check_unambiguous(bytes, context.session.line_limit).err();
        if self.0.is_enforced()
            && !bytes.trim_ascii().is_empty()
            && let Some(why) =
                context.session.incomplete.clone().or_else(|| Some(ambiguity()?.to_string()))
        {
            return Ok(Some(deny(format!("the message cannot be checked, because {why}"))));
        }
        let Some(rules) = &self.0.rules else {
            let calls_a_tool = line.messages.iter().any(|message| message.is(mcp::TOOLS_CALL));
            let error = self.0.error.as_ref().filter(|_| calls_a_tool);
            return Ok(error.map(|error| deny(format!("the rules cannot be read. {error}"))));
        };
        let (folders, mut judgements) = (context.session.folders(), Vec::new());
        for message in &line.messages {
            let Some(method) = message.method.as_deref() else { continue };
            judgements
                .extend(context.examine(line, message, |call| rules.judge(method, call, folders))?);
        }
        let strictest = judgements.into_iter().reduce(stricter);
        Ok(strictest.map(|Judgement { action, rules, reason }| Ruled { action, rules, reason }))
    }
}

/// It names the rules of both.
fn stricter(one: Judgement, other: Judgement) -> Judgement {
    let (mut strict, mut mild) =
        if other.action > one.action { (other, one) } else { (one, other) };
    mild.rules.retain(|rule| !strict.rules.contains(rule));
    strict.rules.extend(mild.rules);
    strict
}

struct Stopped(Ruled);

impl Objection for Stopped {
    fn cause(&self) -> Cause {
        Cause::Rule
    }

    fn summary(&self) -> String {
        let rule = self.0.rules.first().map(|name| format!("rule \"{name}\""));
        let reason = self.0.reason.trim().trim_end_matches('.');
        let reason = (!reason.is_empty()).then(|| reason.to_owned());
        rule.into_iter().chain(reason).collect::<Vec<_>>().join(": ")
    }

    /// Tells the agent why its call was not sent.
    fn answers(&self, line: &Line, _: Option<&str>, is_by_user: bool) -> Vec<Answer> {
        let why =
            self.summary() + if line.is_batch() { "; its whole batch was stopped" } else { "" };
        let text = if is_by_user {
            format!("The user denied this call in Midwire, and it was not sent ({why}).")
        } else if self.0.action == Ruling::Confirm {
            format!(
                "Midwire did not send this call, because the user has not confirmed it ({why}). Ask the user first: when you call again, they can confirm it in the Midwire app, or with `{} confirm` running in a terminal of their own.",
                midwire_home::command::name()
            )
        } else {
            format!("Midwire blocked this call, and it was not sent ({why}).")
        };
        refuse_all(line, &text)
    }
}
