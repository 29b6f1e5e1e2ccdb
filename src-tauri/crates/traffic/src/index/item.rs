//! One entry together with its session: the thing that a row shows and a filter tests.

use midwire_capture::Cause;
use midwire_policy::effect::ToolEffect;
use midwire_protocol::{Cancel, Direction, Outcome, RETRY_WINDOW, RetryCause, mcp};

use super::{CallEntry, Entry, Exchange, Index, Intervention, Kind, Mark, Session, Slot, Span};
use crate::view::RowKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemId {
    pub slot: Slot,
    pub entry: u32,
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub index: &'a Index,
    pub id: ItemId,
    pub session: &'a Session,
    pub entry: &'a Entry,
}

impl<'a> Item<'a> {
    /// The `ref` of its row. It is made of the log and the line, so it never changes.
    pub fn reference(&self) -> String {
        let log = self.session.log_name(self.entry.span.part);
        match self.entry.item {
            0 => format!("{log}:{}", self.entry.line),
            item => format!("{log}:{}.{item}", self.entry.line),
        }
    }

    #[must_use]
    pub fn sibling(&self, entry: u32) -> Self {
        self.index.item(ItemId { entry, ..self.id })
    }

    pub fn kind(&self) -> RowKind {
        match self.entry.kind {
            Kind::Request(_) | Kind::Reply(_) => RowKind::Call,
            Kind::Notification { .. } => RowKind::Notification,
            Kind::StrayReply => RowKind::Reply,
            Kind::Raw => RowKind::Raw,
            Kind::Stderr => RowKind::Stderr,
            Kind::Start | Kind::Gap | Kind::Http { .. } | Kind::Exit => RowKind::Event,
        }
    }

    /// The call of which this is the request or the reply.
    pub fn call(&self) -> Option<&'a CallEntry> {
        match self.entry.kind {
            Kind::Request(call) | Kind::Reply(call) => Some(&self.session.calls[call as usize]),
            _ => None,
        }
    }

    pub fn reply(&self) -> Option<Self> {
        Some(self.sibling(self.call()?.reply?))
    }

    pub fn method(&self) -> Option<&'a str> {
        let method = match self.entry.kind {
            Kind::Notification { method, .. } => method,
            _ => self.call()?.method,
        };
        Some(self.session.methods.name(method))
    }

    pub fn tool(&self) -> Option<&'a str> {
        Some(self.session.tools.name(self.call()?.tool?))
    }

    /// `None` unless it is a tool call.
    pub fn effect(&self) -> Option<ToolEffect> {
        self.call().filter(|call| call.tool.is_some()).map(|call| call.effect)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let outcome = match self.call() {
            Some(call) if self.session.is_from_hooks() => self.session.outcome_in_hooks(call),
            Some(call) => call.state.outcome(self.session.is_live),
            None => self.intervention()?.interception()?.outcome(self.session.is_live),
        };
        let is_unknown = outcome == Outcome::NoResponse && !self.session.has_ended();
        Some(if is_unknown { Outcome::Unknown } else { outcome })
    }

    /// The item that has this one's row in the Calls view: for a reply, its request.
    #[must_use]
    pub fn row_item(&self) -> Self {
        self.call().map_or(*self, |call| self.sibling(call.request))
    }

    /// A call's request and reply, or any other item alone.
    pub fn parts(&self) -> impl Iterator<Item = Self> + use<'a> {
        [self.row_item()].into_iter().chain(self.reply())
    }

    pub fn is_reply(&self) -> bool {
        matches!(self.entry.kind, Kind::Reply(_) | Kind::StrayReply)
    }

    pub fn intervention(&self) -> Option<&'a Intervention> {
        self.session.interventions.of(self.id.entry)
    }

    /// The rules' decision on this row's request.
    pub fn mark(&self) -> Option<&'a Mark> {
        Some(self.session.marks.get(self.row_item().entry.mark?))
    }

    pub fn held_part(&self) -> Option<Self> {
        let is_open = |intervention: &Intervention| {
            intervention.handling.hold.is_some() && intervention.release.is_none()
        };
        let is_held = self.outcome() == Some(Outcome::Held);
        is_held.then(|| self.parts().find(|part| part.intervention().is_some_and(is_open)))?
    }

    pub fn is_modified(&self) -> bool {
        self.parts().any(|part| part.intervention().is_some_and(Intervention::is_edited))
    }

    /// A breakpoint answered the row's call in the server's place.
    pub fn is_mocked(&self) -> bool {
        self.reply().and_then(|reply| reply.intervention()?.made_for()) == Some(Cause::Mock)
    }

    /// How breakpoints delayed the row's request and its reply.
    pub fn delays(&self) -> impl Iterator<Item = &'a Intervention> + use<'a> {
        self.parts().filter_map(|part| part.intervention()).filter(|done| done.is_delayed())
    }

    /// Where the record stands that has what was sent in place of this message.
    pub fn edit_span(&self) -> Option<Span> {
        let intervention = self.intervention()?;
        let edit = intervention.release.filter(|_| intervention.is_edited());
        edit.map(|release| release.span).or_else(|| Some(intervention.sent_replaced()?.span))
    }

    /// Whether this option of the server changed the row's request or its reply.
    pub fn is_replaced_by(&self, option: Cause) -> bool {
        let mut replaced = self.parts().filter_map(|part| part.intervention()?.sent_replaced());
        replaced.any(|replaced| replaced.by.contains(&option))
    }

    /// Midwire sent this row's request or notification, for a replay or a restart.
    pub fn is_own(&self) -> bool {
        self.row_item().intervention().and_then(Intervention::made_for).is_some()
    }

    /// The HTTP requests that carried this row's call.
    pub fn exchanges(&self) -> impl Iterator<Item = &'a Exchange> + use<'a> {
        let (call, session) = (self.call().and(self.entry.kind.call()), self.session);
        call.into_iter().flat_map(|call| session.exchanges.of(call))
    }

    /// Its reply is Midwire's error, because the remote server gave none.
    pub fn failed_in_transport(&self) -> bool {
        let reply = self.reply().and_then(|reply| reply.intervention());
        let is_refused_probe = || {
            self.method() == Some(mcp::DISCOVER)
                && self.exchanges().any(|exchange| matches!(exchange.status, 400 | 404 | 405))
        };
        reply.is_some_and(|reply| reply.handling.cause == Cause::Transport) && !is_refused_probe()
    }

    /// Whether Midwire or the user caused its outcome, and not the client or the server.
    fn is_caused_by_midwire(&self) -> bool {
        let is_ours = |reply: &Intervention| {
            reply.made_for().is_some()
                || reply.is_edited_success() && self.outcome() != Some(Outcome::LateReply)
        };
        let is_given_up = self.call().is_some_and(|call| call.state.cancel.is_some());
        self.is_own()
            || is_given_up && self.delays().next().is_some()
            || self.call().is_some_and(|call| !call.state.is_delivered)
            || self.reply().and_then(|reply| reply.intervention()).is_some_and(is_ours)
    }

    /// Bytes on the wire: for a request, its reply's as well.
    pub fn size(&self) -> u64 {
        let reply = self.reply().filter(|reply| reply.id != self.id);
        u64::from(self.entry.size) + reply.map_or(0, |reply| u64::from(reply.entry.size))
    }

    pub fn retry_of(&self) -> Option<(Self, RetryCause)> {
        let Kind::Request(call) = self.entry.kind else { return None };
        self.index.retry_of(self.id.slot, call)
    }

    /// Whether it is a retry that reached the server, so that the call may have run twice.
    pub fn is_delivered_retry(&self) -> bool {
        self.call().is_some_and(|call| call.state.is_delivered) && self.retry_of().is_some()
    }

    /// Whether a later call could be a retry of this one.
    pub fn is_retry_candidate(&self) -> bool {
        self.entry.kind.call().is_some_and(|call| self.index.is_retry_candidate(self.id.slot, call))
    }

    /// The first later call that repeats this one, in any session.
    pub fn retried_by(&self) -> Option<Self> {
        let (index, call) = (self.index, self.call().filter(|_| self.is_retry_candidate())?);
        let is_repeat = |later: &&CallEntry| {
            later.signature == call.signature
                && (0..=RETRY_WINDOW).contains(&later.state.sent.saturating_sub(call.state.sent))
        };
        let repeats = index.sessions().flat_map(|(slot, session)| {
            let repeats = session.calls.iter().filter(is_repeat);
            repeats.map(move |call| index.item(ItemId { slot, entry: call.request }))
        });
        let first = self.row_item().id;
        let retries =
            repeats.filter(|later| later.retry_of().is_some_and(|(of, _)| of.id == first));
        retries.min_by_key(|retry| retry.entry.time)
    }

    /// Whether it counts as a problem now: something is wrong with it, and it was not dismissed.
    pub fn is_problem(&self) -> bool {
        let (flags, entry) = (&self.session.flags, &self.id.entry);
        (self.went_wrong() || flags.found.contains(entry)) && !flags.dismissed.contains(entry)
    }

    /// Whether the index alone shows that something is wrong with it.
    pub fn went_wrong(&self) -> bool {
        match self.entry.kind {
            // A failing test or a missing file is part of an agent's work, and nothing to set right.
            Kind::Request(_) if self.session.is_built_in() => false,
            Kind::Request(_) => self.call_went_wrong() || self.is_delivered_retry(),
            // Repair keeps stray output from the editor.
            Kind::Raw => {
                self.entry.direction == Some(Direction::ToClient)
                    && self.intervention().is_none_or(|done| done.handling.cause != Cause::Repair)
            }
            // The part of the log that had the request may be gone.
            Kind::StrayReply if self.session.is_from_hooks() => false,
            Kind::StrayReply => self.intervention().and_then(Intervention::made_for).is_none(),
            Kind::Exit => self.is_revived_crash() || self.session.has_failed(),
            // A 401 only asks for a new token. If none can be had, the call itself fails.
            Kind::Http { status } => status != 401,
            _ => false,
        }
    }

    pub fn call_went_wrong(&self) -> bool {
        if self.failed_in_transport() && !self.is_own() {
            return true;
        }
        let is_fine = match self.outcome() {
            Some(
                Outcome::Ok
                | Outcome::Pending
                | Outcome::Held
                | Outcome::Dropped
                | Outcome::Blocked
                | Outcome::Unknown
                | Outcome::Unreported
                | Outcome::Ran,
            ) => true,
            _ if self.is_caused_by_midwire() => true,
            Some(Outcome::NoResponse) => self.was_interrupted(),
            Some(Outcome::Cancelled) => {
                !self.is_probable_timeout() && self.method() != Some(mcp::INITIALIZE)
            }
            _ => false,
        };
        !is_fine && !self.may_go_unanswered()
    }

    /// Whether getting no reply is normal: for a subscription, and for the `server/discover` by
    /// which a client tests for a newer protocol version.
    pub fn may_go_unanswered(&self) -> bool {
        self.method().is_some_and(|method| method == mcp::DISCOVER || mcp::is_long_lived(method))
    }

    /// A line that is longer than the client reads, and broke off when the client hung up.
    pub fn is_broken_off_reply(&self) -> bool {
        let limit = || self.session.known_client()?.results.max_reply;
        (self.entry.kind, self.entry.direction) == (Kind::Raw, Some(Direction::ToClient))
            && limit().is_some_and(|limit| self.entry.size as usize > limit.value.0)
    }

    /// The user pressed Ctrl+C while the call was open. A handshake that hung is a problem still.
    fn was_interrupted(&self) -> bool {
        self.session.is_interrupted && !self.method().is_some_and(mcp::is_handshake)
    }

    /// The client cancelled it without a reason, just when its timer would have.
    pub fn is_probable_timeout(&self) -> bool {
        let Some(call) = self.call() else { return false };
        let Some((at, Cancel::NoReason)) = call.state.cancel else { return false };
        let waited = at.saturating_sub(call.state.sent);
        self.sibling(call.request).entry.direction == Some(Direction::ToServer)
            && self.session.call_timer().ends_near(waited)
    }
}
