//! Decides what becomes of each line behind a closed gate, and of each hold.

use midwire_capture::{
    Action, Body, Cause, Fate, Handling, Home, Release, Releaser, SessionId, SessionLock, Start,
    now,
};
use midwire_protocol::Direction::{self, ToClient, ToServer};
use midwire_protocol::mcp::{self, ToolCall};
use midwire_protocol::{
    Id, Json, KnownClient, Link, Message, RetryCause, Shape, call_signature, compose,
};

use super::calls::Calls;
use super::guard::Guard;
use super::holds::{Hold, Holds, Keeper, messages_of};
use super::own_calls::{OwnCall, OwnCalls};
use super::post::Post;
use super::preferences::PreferencesFile;
use super::subject::{InFlight, Parties};
use super::traps::Traps;
use crate::control::{Attendance, Refusal, Switch, Trap, Verdict};

const DROPPED: &str = "The user dropped this message in Midwire.";
const CHECK_FIRST: &str = "Midwire did not send this call: it repeats one that got no answer in time and may have run. \
    Check whether the first call took effect. If it did not, make the same call again and it will be sent.";
const INTERCEPT_IS_ON: &str = "intercept is on, and held messages wait for you. Release them in the app, with \
    `midwire intercept list` and `midwire intercept forward REF`, or all at once with `midwire intercept off`";

pub(super) struct Desk {
    post: Post,
    start: Start,
    place: Option<(Home, SessionId)>,
    preferences: Option<PreferencesFile>,
    traps: Traps,
    guard: Option<Guard>,
    pub holds: Holds,
    pub calls: Calls,
    pub own_calls: OwnCalls,
    /// The apps that something here depends on, and how many of them a thread waits for.
    apps: Vec<SessionId>,
    apps_awaited: usize,
    pub is_restarting: bool,
    pub has_input_ended: bool,
}

impl Desk {
    pub fn new(post: Post, start: &Start, place: Option<(Home, SessionId)>) -> Self {
        Self {
            post,
            start: start.clone(),
            preferences: place.as_ref().map(|(home, _)| PreferencesFile::new(home)),
            place,
            traps: Traps::default(),
            guard: None,
            holds: Holds::default(),
            calls: Calls::default(),
            own_calls: OwnCalls::new(),
            apps: Vec::new(),
            apps_awaited: 0,
            is_restarting: false,
            has_input_ended: false,
        }
    }

    /// Closes a gate only while something could keep a line from passing it.
    pub fn set_gates(&mut self) {
        let may_hold = !self.traps.is_empty() || !self.holds.is_empty();
        let is_watched = may_hold || self.guard.is_some() || self.calls.is_curious();
        self.post.set_watched(is_watched);
        self.post.set_closed(ToServer, may_hold || self.guard.is_some() || self.is_restarting);
        self.post.set_closed(ToClient, may_hold || !self.own_calls.is_empty());
        if !is_watched {
            self.calls.forget_requests();
        }
    }

    /// Takes note of lines that pass an open gate.
    pub fn watch(&mut self, lines: &[Body]) {
        for line in lines {
            if let Body::Msg { dir, text, .. } = *line {
                Message::in_line(text).for_each(|message| self.observe(dir, &message));
            }
        }
        self.set_gates();
    }

    /// Records a line, and holds it, answers it or sends it on.
    pub fn arrive(&mut self, direction: Direction, line: Vec<u8>) {
        let messages: Vec<_> = messages_of(&line).collect();
        if let [message] = &messages[..]
            && direction == ToClient
            && let Some(cause) = self.own_calls.cause_of(message)
        {
            self.post.record_line(direction, &line, Some(Handling::new(Fate::Withheld, cause)));
            return self.own_calls.hand_over(message);
        }

        // A cancellation that overtook its request would be ignored, and the tool would run.
        let cancelled: Vec<_> =
            messages.iter().filter_map(|it| self.cancelled_hold(direction, it)).collect();
        if let ([_], [(number, cause)]) = (&messages[..], &cancelled[..]) {
            self.post.record_line(direction, &line, Some(Handling::new(Fate::Withheld, *cause)));
            return self.discard_cancelled(*number);
        }
        for (number, _) in cancelled {
            self.discard_cancelled(number);
        }

        for message in &messages {
            self.calls.identify(direction, message);
        }
        let (keeper, reason) =
            if let Some((signature, cause)) = self.risky_retry(direction, &messages) {
                (Keeper::Guard(signature), Some(cause.sentence().into()))
            } else {
                let traps = self.springing(direction, &messages);
                if traps.is_empty() {
                    self.post.record_line(direction, &line, None);
                    return self.send(direction, line);
                }
                let filter = traps.iter().find_map(|trap| trap.filter.clone());
                (Keeper::Traps(traps), filter)
            };
        self.keep(Hold::new(direction, line, now(), keeper), reason);
    }

    fn keep(&mut self, hold: Hold, reason: Option<String>) {
        let handling = Handling { reason, ..Handling::new(Fate::Held, hold.keeper.cause()) };
        if let Keeper::Guard(signature) = hold.keeper
            && !self.rely_on_any_app()
        {
            self.post.record_line(
                hold.direction,
                &hold.line,
                Some(Handling { fate: Fate::Blocked, ..handling }),
            );
            let result = self.late_result(signature);
            return self.answer_retry(&hold, signature, result.as_deref());
        }
        let number = Some(self.holds.next_number());
        self.post.record_line(
            hold.direction,
            &hold.line,
            Some(Handling { hold: number, ..handling }),
        );
        self.holds.add(hold);
    }

    fn springing(&self, direction: Direction, messages: &[Message]) -> Vec<Trap> {
        if self.traps.is_empty() {
            return Vec::new();
        }
        let own_name = self.calls.client.as_ref().map(|client| client.name.as_str());
        let client = KnownClient::all_names(self.start.client.as_deref(), own_name).collect();
        let parties = Parties { client, server: &self.start.name };
        let sprung = messages.iter().flat_map(|message| {
            let request = self.calls.request_of(direction, message);
            let answers =
                request.and_then(|request| Some((request.message()?, now() - request.sent)));
            self.traps.springing(&InFlight { parties: &parties, direction, message, answers })
        });
        sprung.collect()
    }

    /// A batch is not guarded: none of its members could be answered alone.
    fn risky_retry(&self, direction: Direction, messages: &[Message]) -> Option<(u64, RetryCause)> {
        let ([message], Some(guard), ToServer) = (messages, &self.guard, direction) else {
            return None;
        };
        let signature =
            call_signature(&self.guarded_call(message).filter(|call| !call.is_follow_up)?);
        Some((signature, guard.doubt(signature, now())?))
    }

    fn guarded_call<'a>(&self, message: &Message<'a>) -> Option<ToolCall<'a>> {
        ToolCall::of(message)
            .filter(|call| message.id.is_some() && !self.calls.is_read_only(&call.name))
    }

    fn cancelled_hold(&self, direction: Direction, message: &Message) -> Option<(u64, Cause)> {
        let id = Id::parse(message.is(mcp::CANCELLED).then(|| message.param("requestId"))??)?;
        let mut holds = self.holds.iter();
        let (number, hold) =
            holds.find(|(_, it)| it.direction == direction && it.requests.contains(&id))?;
        Some((number, hold.keeper.cause()))
    }

    fn discard_cancelled(&mut self, number: u64) {
        // The other requests of a batch are still waited for.
        let is_batch = self.holds.get(number).is_some_and(|hold| hold.requests.len() > 1);
        self.release(
            number,
            if is_batch { Action::Refuse } else { Action::Drop },
            Releaser::Cancel,
            None,
        );
    }

    pub fn decide(&mut self, number: u64, verdict: &Verdict) -> Result<(), Refusal> {
        let hold = self.holds.get(number).ok_or(Refusal::NotHeld)?;
        let (action, text) = match (verdict, &hold.keeper) {
            (Verdict::Forward, _) => (Action::Forward, None),
            (Verdict::Drop, _) => (Action::Drop, None),
            (Verdict::Refuse, _) => (Action::Refuse, None),
            (Verdict::Edit { text }, _) => {
                let edited = midwire_protocol::check_edit(hold.text(), text);
                let edited = edited.map_err(|fault| Refusal::Invalid(fault.to_string()))?;
                let is_changed = edited != midwire_protocol::one_line(hold.text());
                if is_changed { (Action::Edit, Some(edited)) } else { (Action::Forward, None) }
            }
            (Verdict::Answer, Keeper::Guard(signature))
                if let Some(result) = self.late_result(*signature) =>
            {
                (Action::Answer, Some(result))
            }
            (Verdict::Answer, _) => {
                return Err(Refusal::Invalid(
                    "there is no result of a first call to answer with".into(),
                ));
            }
        };
        self.release(number, action, Releaser::User, text.as_deref());
        Ok(())
    }

    /// `text` is the edited line, or the result to answer with.
    fn release(&mut self, number: u64, action: Action, by: Releaser, text: Option<&str>) {
        let Some(hold) = self.holds.take(number) else { return };
        let (msg, held_us) = (text.filter(|_| action == Action::Edit), (now() - hold.since).max(0));
        self.post.record(Body::Release(Release {
            hold: number,
            action,
            by,
            held_us,
            msg: msg.map(Into::into),
        }));
        match (action, &hold.keeper, &mut self.guard) {
            (Action::Refuse | Action::Answer, Keeper::Guard(signature), _) => {
                return self.answer_retry(&hold, *signature, text);
            }
            (_, Keeper::Guard(signature), Some(guard)) if by == Releaser::User => {
                guard.settle(*signature, now());
            }
            _ => {}
        }
        match (action, msg) {
            (Action::Forward, _) => self.send(hold.direction, hold.line),
            (_, Some(edited)) => {
                // The client knows its call as it made it, and that is what it would retry.
                messages_of(&hold.line).for_each(|message| self.observe(hold.direction, &message));
                self.post.send(hold.direction, format!("{edited}\n").into());
            }
            (Action::Refuse, _) => self.refuse(&hold),
            _ => {}
        }
    }

    /// The side that waits is the sender of a request, and the receiver of a reply.
    fn refuse(&mut self, hold: &Hold) {
        for message in messages_of(&hold.line) {
            let Some(id) = &message.id else { continue };
            let is_reply = message.shape() == Shape::Reply;
            let direction = if is_reply { hold.direction } else { hold.direction.reversed() };
            self.make(
                direction,
                compose::error(id, DROPPED),
                Handling::new(Fate::Made, hold.keeper.cause()),
            );
        }
    }

    fn late_result(&self, signature: u64) -> Option<String> {
        self.guard.as_ref()?.late_result(signature, now())
    }

    fn answer_retry(&mut self, retry: &Hold, signature: u64, result: Option<&str>) {
        if let Some(guard) = &mut self.guard {
            guard.settle(signature, now());
        }
        let reply = messages_of(&retry.line).next().and_then(|request| match result {
            Some(result) => Some(compose::result(request.id.as_ref()?, result)),
            None => compose::refusal(&request, CHECK_FIRST),
        });
        if let Some(reply) = reply {
            self.make(ToClient, reply, Handling::new(Fate::Made, Cause::Guard));
        }
    }

    pub fn replay(&mut self, request: &str, of: Option<String>) -> Result<OwnCall, Refusal> {
        let request = midwire_protocol::check_request(request)
            .map_err(|fault| Refusal::Invalid(fault.to_string()))?;
        self.call(&request, Handling { of, ..Handling::new(Fate::Made, Cause::Replay) })
    }

    /// Sends a request under an id of Midwire's own.
    pub fn call(&mut self, request: &str, handling: Handling) -> Result<OwnCall, Refusal> {
        let request = Message::parse(Json::new(request))
            .filter(|_| !self.has_input_ended)
            .ok_or(Refusal::Ended)?;
        let call = self.own_calls.begin(handling.cause);
        // Before the request is posted, or its reply could slip through to the client.
        self.set_gates();
        let line = format!("{}\n", compose::reissue(&request, &call.id));
        self.post.record_line(ToServer, line.as_bytes(), Some(handling));
        self.post.send(ToServer, line.into());
        Ok(call)
    }

    pub fn give_up(&mut self, call: &OwnCall) {
        if self.own_calls.is_open(&call.id) {
            let cancellation = compose::cancellation(&call.id, "Midwire's request timed out");
            self.make(ToServer, cancellation, Handling::new(Fate::Made, call.cause));
        }
    }

    /// Records and sends a message of Midwire's own.
    pub fn make(&mut self, direction: Direction, mut text: String, handling: Handling) {
        text.push('\n');
        self.post.record_line(direction, text.as_bytes(), Some(handling));
        // An error of ours tells the client nothing about whether its call ran.
        let call =
            messages_of(text.as_bytes()).find_map(|it| self.calls.answered_by(direction, &it));
        if let (Some(guard), Some(call)) = (&mut self.guard, call) {
            guard.interrupted(call, now());
        }
        self.send(direction, text.into());
    }

    fn send(&mut self, direction: Direction, line: Vec<u8>) {
        messages_of(&line).for_each(|message| self.observe(direction, &message));
        self.post.send(direction, line);
    }

    fn observe(&mut self, direction: Direction, message: &Message) {
        let now = now();
        let link = self.calls.observe(direction, message, now);
        let call = self.guard.as_ref().and_then(|_| self.guarded_call(message));
        match (&mut self.guard, link, call) {
            (Some(guard), Link::Opens(handle), Some(call)) if direction == ToServer => {
                guard.began(handle, &call, now);
            }
            (Some(guard), ..) => guard.observe(link, message, now),
            (None, ..) => {}
        }
    }

    /// Nothing runs after the client has gone, and nothing else that it sent is lost.
    pub fn end_input(&mut self) {
        self.has_input_ended = true;
        for number in self.holds.numbers(|hold| hold.direction == ToServer) {
            let is_request = self.holds.get(number).is_some_and(|hold| !hold.requests.is_empty());
            let action = if is_request { Action::Drop } else { Action::Forward };
            self.release(number, action, Releaser::EndOfInput, None);
        }
    }

    pub fn close(&mut self) {
        self.has_input_ended = true;
        self.own_calls.abandon_all();
        (self.guard, self.holds, self.traps, self.place) = Default::default();
    }

    /// Obeys the switch as it is now, and lets go of what was held for something that has ended.
    pub fn reload(&mut self) {
        self.look_at_files();
        let Some((home, session)) = self.place.clone() else { return };
        let is_unattended = |traps: &Traps| traps.iter().any(|trap| trap.app.is_none());
        let traps = Traps::arm(Switch::traps(&home), &session, &self.start.name);
        if is_unattended(&traps) && !is_unattended(&self.traps) {
            self.post.notice(INTERCEPT_IS_ON);
        }
        let apps = traps.iter().filter(|trap| trap.app.is_some()).filter_map(Trap::owner);
        apps.for_each(|app| self.rely_on(app));
        self.traps = traps;

        for number in self.holds.numbers(|_| true) {
            match self.holds.get(number).map(|hold| &hold.keeper) {
                Some(Keeper::Traps(traps)) => {
                    let lives =
                        |it: &Trap| it.owner().is_none_or(|app| SessionLock::is_held(&home, &app));
                    let by =
                        if traps.iter().any(lives) { Releaser::Switch } else { Releaser::AppExit };
                    self.forward_unless_trapped(number, by);
                }
                Some(&Keeper::Guard(signature)) => self.answer_if_unattended(number, signature),
                None => {}
            }
        }
    }

    /// A trap that was set in place of the one that sprang takes the hold over.
    fn forward_unless_trapped(&mut self, number: u64, by: Releaser) {
        let Some(hold) = self.holds.get(number) else { return };
        let traps = self.springing(hold.direction, &messages_of(&hold.line).collect::<Vec<_>>());
        if traps.is_empty() {
            self.release(number, Action::Forward, by, None);
        } else {
            self.holds.hand_over(number, Keeper::Traps(traps));
        }
    }

    /// What the old server asked, and the client's answers to it, mean nothing to a new one.
    pub fn drop_questions(&mut self) {
        let is_answer = |hold: &Hold| messages_of(&hold.line).any(|it| it.shape() == Shape::Reply);
        let is_void = |hold: &Hold| {
            if hold.direction == ToClient { !hold.requests.is_empty() } else { is_answer(hold) }
        };
        for number in self.holds.numbers(is_void) {
            self.release(number, Action::Drop, Releaser::Restart, None);
        }
    }

    fn answer_if_unattended(&mut self, number: u64, signature: u64) {
        if !self.rely_on_any_app() {
            let result = self.late_result(signature);
            let action = if result.is_some() { Action::Answer } else { Action::Refuse };
            self.release(number, action, Releaser::AppExit, result.as_deref());
        }
    }

    pub fn look_at_files(&mut self) {
        let preferences = self.preferences.as_mut().and_then(PreferencesFile::read_if_changed);
        let (Some(preferences), Some((home, session))) = (preferences, &self.place) else { return };
        if !preferences.duplicate_guard.contains(&self.start.name) {
            self.guard = None;
        } else if self.guard.is_none() {
            let guard = Guard::start(home, session, &self.start);
            self.guard = guard
                .inspect_err(|error| self.post.notice(format!("retries are not guarded: {error}")))
                .ok();
        }
        self.set_gates();
    }

    /// Whether an app is open to ask. If so, its end will be noticed.
    fn rely_on_any_app(&mut self) -> bool {
        let app = self.place.as_ref().and_then(|(home, _)| Attendance::find(home));
        app.map(|app| self.rely_on(app)).is_some()
    }

    fn rely_on(&mut self, app: SessionId) {
        if !self.apps.contains(&app) {
            self.apps.push(app);
        }
    }

    /// Those that no thread waits for yet.
    pub fn apps_to_await(&mut self) -> Vec<SessionId> {
        self.apps[std::mem::replace(&mut self.apps_awaited, self.apps.len())..].to_vec()
    }
}
