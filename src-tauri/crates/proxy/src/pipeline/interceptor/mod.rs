//! Applies the stages to each line, as a state machine with no I/O and no clock.
//!
//! Its methods are its inputs, and what they decide comes out of [`Interceptor::take_outputs`]. One
//! that returns a [`Need`] is called again with that fact, and goes on where it stopped.

mod arrivals;
mod holds;
mod lost;
mod outbox;
mod own_calls;
mod releases;
mod stand_in;
mod standby;
mod startup;
#[cfg(test)]
mod tests;
mod versions;

use midwire_capture::{Body, Cause, Fate, Handling};
use midwire_home::{OptionList, Rulebook};
use midwire_protocol::Direction::{self, ToClient, ToServer};
use midwire_protocol::{Json, Message, Micros, compose};

pub use self::holds::HoldRecord;
use self::holds::Holds;
use self::outbox::Outbox;
pub use self::outbox::Output;
pub use self::own_calls::OwnCall;
use self::own_calls::OwnCalls;
use self::releases::Releases;
pub use self::standby::ProcessRequest;
use self::standby::Standby;
use self::versions::marked;
use super::list_changed;
use super::session::{Attempts, Context, Facts, Line, Need, Session};
use super::stages::{Interest, Stages, adopted_subscriptions, left_over_stage};
use crate::control::ControlError;

pub struct Interceptor {
    stages: Stages,
    outbox: Outbox,
    pub holds: Holds,
    pub own_calls: OwnCalls,
    pub standby: Standby,
    pub is_restarting: bool,
    pub has_input_ended: bool,
    frame_length: Option<usize>,
}

/// What follows from the user's config.
pub struct InterceptorConfig {
    pub stages: Stages,
    /// An empty memory of attempts, if a stage asks about retries.
    pub attempts: Option<Attempts>,
    pub options: OptionList,
}

impl InterceptorConfig {
    pub fn of_hook(rulebook: &Rulebook) -> Self {
        Self { stages: Stages::of_hook(rulebook), attempts: None, options: OptionList::default() }
    }
}

/// How much of the traffic the interceptor has to see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gates {
    /// It wants the client's lines whole, before any of them passes.
    pub stops_to_server: bool,
    pub stops_to_client: bool,
    /// It wants to see the lines that it does not stop.
    pub watches: bool,
}

impl Interceptor {
    /// `process` makes the ids of its own requests differ from those of another proxy in a row.
    pub fn new(session: Session, process: u32) -> Self {
        Self {
            stages: Stages::default(),
            outbox: Outbox::new(session),
            holds: Holds::default(),
            own_calls: OwnCalls::new(process),
            standby: Standby::default(),
            is_restarting: false,
            has_input_ended: false,
            frame_length: None,
        }
    }

    pub fn session(&self) -> &Session {
        &self.outbox.session
    }

    /// To be carried out in order, before the next input.
    pub fn take_outputs(&mut self) -> Vec<Output> {
        self.divert();
        self.outbox.take()
    }

    /// The inputs that end holds.
    pub fn releases(&mut self) -> Releases<'_> {
        Releases { holds: &mut self.holds, stages: &self.stages, outbox: &mut self.outbox }
    }

    /// To be asked after each input.
    pub fn update_gates(&mut self) -> Gates {
        if self.session().calls.client.is_some() {
            self.stages.retain_those_on(&self.outbox.session.options);
        }
        let stops = |direction| self.stages.want(direction) >= Interest::Intercept;
        let calls = &mut self.outbox.session.calls;
        let is_standing_by = !self.standby.is_idle();
        let watches = is_standing_by
            || !self.stages.is_empty()
            || !self.holds.is_empty()
            || calls.needs_messages();
        if !watches {
            calls.forget_requests();
        }
        Gates {
            stops_to_server: stops(ToServer)
                || !self.holds.is_empty()
                || self.is_restarting
                || is_standing_by,
            stops_to_client: stops(ToClient)
                || self.holds.has_any(ToClient)
                || !self.own_calls.is_empty(),
            watches,
        }
    }

    /// Whether even a line that is too long to gather must not pass unchecked.
    pub fn enforces(&self, direction: Direction) -> bool {
        self.stages.want(direction) == Interest::Enforce
    }

    pub fn configure(&mut self, config: &InterceptorConfig, facts: &Facts) -> Result<(), Need> {
        let announcements = self.announcements(&config.options, facts)?;
        self.stages = config.stages.clone();
        let session = &mut self.outbox.session;
        session.attempts =
            config.attempts.clone().map(|empty| session.attempts.take().unwrap_or(empty));
        session.set_options(config.options.clone());
        if let Some(stage) = left_over_stage(session) {
            self.stages.put_first(stage);
        }
        self.wake_unless_on_demand();
        for (notification, cause) in announcements {
            self.make(ToClient, notification, cause, facts.now);
        }
        Ok(())
    }

    /// What has the client list the tools again, if the new options change that list.
    fn announcements(
        &self,
        list: &OptionList,
        facts: &Facts,
    ) -> Result<Vec<(String, Cause)>, Need> {
        let session = self.session();
        let (old, new) = (&session.options, session.options_in(list));
        let cause = match (old.hidden != new.hidden, old.repair != new.repair) {
            _ if !session.calls.has_listed_tools || self.has_input_ended => return Ok(Vec::new()),
            (true, _) => Cause::Hide,
            (_, true) => Cause::Repair,
            _ => return Ok(Vec::new()),
        };
        if session.calls.initialize.is_some() {
            return Ok(vec![(list_changed::notification("tools"), cause)]);
        }
        let open = facts.subscriptions()?.iter().map(String::as_str);
        let notifications = (open.chain(adopted_subscriptions(session)))
            .filter_map(|request| list_changed::for_subscription("tools", request));
        Ok(notifications.map(|notification| (notification, cause)).collect())
    }

    /// Also ends the holds that waited for something that is gone.
    pub fn reload(&mut self, config: &InterceptorConfig, facts: &Facts) -> Result<(), Need> {
        if !self.holds.is_empty() {
            // First, or new lines could overtake the held ones while this is read.
            facts.apps()?;
        }
        self.configure(config, facts)?;
        self.releases().review(facts)
    }

    /// Takes note of a line that passes an open gate, and marks its record if a stage says so.
    pub fn on_passing(&mut self, record: &mut Body, facts: &Facts) -> Result<(), Need> {
        let Body::Msg { dir, text, handling, .. } = record else { return Ok(()) };
        if self.stages.want(*dir) > Interest::None {
            let mut line = Line::new(*dir, text.as_bytes());
            self.stages.on_line(0, &mut line, self.context(facts))?;
            *handling = marked(line.ruled).map(Box::new);
        }
        Message::in_line(text).for_each(|message| self.outbox.observe(*dir, &message, facts.now));
        Ok(())
    }

    /// Nothing runs after the client has gone, and nothing else that it sent is lost.
    pub fn end_input(&mut self, facts: &Facts) -> Result<(), Need> {
        self.has_input_ended = true;
        self.releases().end_input(facts)
    }

    pub fn close(&mut self) {
        self.has_input_ended = true;
        self.own_calls.abandon_all();
        self.holds.clear();
        self.standby.close();
        self.outbox.session.attempts = None;
    }

    /// Sends a request of the user's, if the stages let it. `of` is the request that it repeats.
    pub fn replay(
        &mut self,
        request: &str,
        of: Option<&str>,
        facts: &Facts,
    ) -> Result<Result<OwnCall, ControlError>, Need> {
        let mut line = Line::new(ToServer, request.as_bytes());
        let objection = self.stages.before_sending(&mut line, None, self.context(facts))?;
        let (of, ruled) = (of.map(Into::into), line.ruled);
        let handling = Handling { of, ruled, ..Handling::new(Fate::Made, Cause::Replay) };
        let Some(objection) = objection else { return Ok(self.call(request, handling)) };

        let id = self.own_calls.next_id();
        let text =
            Message::parse(Json::new(request)).map(|message| compose::reissue(&message, &id));
        let handling = Handling { fate: Fate::Blocked, reason: objection.reason(), ..handling };
        self.outbox.record(ToServer, &outbox::line_of(text.unwrap_or_default()), Some(handling));
        Ok(Err(objection.error()))
    }

    /// Sends a request under an id of Midwire's own. The client sees nothing of it.
    pub fn call(&mut self, request: &str, handling: Handling) -> Result<OwnCall, ControlError> {
        let request = Message::parse(Json::new(request))
            .filter(|_| !self.has_input_ended)
            .ok_or(ControlError::Ended)?;
        let call = self.own_calls.begin(handling.cause);
        let line = outbox::line_of(compose::reissue(&request, &call.id));
        self.outbox.record(ToServer, &line, Some(handling));
        self.outbox.push(Output::Send(ToServer, line));
        Ok(call)
    }

    /// Cancels a call of Midwire's own at the user's wish.
    pub fn cancel(&mut self, id: &midwire_protocol::Id, now: Micros) {
        if let Some(cause) = self.own_calls.stop_waiting(id) {
            self.make(ToServer, compose::cancellation(id, "Cancelled in Midwire"), cause, now);
        }
    }

    /// Cancels a call of Midwire's own that was not answered in time.
    pub fn give_up(&mut self, call: &OwnCall, now: Micros) {
        if self.own_calls.is_open(&call.id) {
            let cancellation = compose::cancellation(&call.id, "Midwire's request timed out");
            self.make(ToServer, cancellation, call.cause, now);
        }
    }

    /// Sends an error in place of a reply that a remote server did not give.
    pub fn answer_for_server(&mut self, error: &str, now: Micros) {
        match Message::parse(Json::new(error)) {
            Some(reply) if self.own_calls.cause_of(&reply).is_some() => {
                let handling = Handling::new(Fate::Withheld, Cause::Transport);
                self.outbox.record(ToClient, &outbox::line_of(error.into()), Some(handling));
                self.hand_over(&reply);
            }
            _ => self.make(ToClient, error.into(), Cause::Transport, now),
        }
    }

    /// Records and sends a message of Midwire's own.
    pub fn make(&mut self, direction: Direction, text: String, cause: Cause, now: Micros) {
        self.outbox.make(direction, text, cause, now);
    }

    fn hand_over(&mut self, message: &Message) {
        if let Some(waiter) = self.own_calls.answered_by(message) {
            self.outbox.push(Output::Reply(waiter, message.json.text().into()));
        }
    }

    fn context<'a>(&'a self, facts: &'a Facts) -> Context<'a> {
        Context { session: self.session(), facts }
    }
}
