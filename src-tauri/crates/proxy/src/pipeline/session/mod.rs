//! What stages and filters know about a session. Nothing here does I/O or reads the clock.

mod attempts;
mod calls;
mod facts;
mod line;
mod memory;
mod notes;
mod subject;

use std::cell::Cell;

use midwire_capture::{SessionId, Start};
use midwire_home::{OptionList, ServerOptions};
use midwire_policy::effect::ToolEffect;
use midwire_policy::filter::{Flag, Folders};
use midwire_protocol::clients::CallTimer;
use midwire_protocol::hooks::BUILT_IN;
use midwire_protocol::mcp::{Identity, ToolCall};
use midwire_protocol::{Direction, KnownClient, Link, Message, Micros, RetryCause};

pub use self::attempts::{Attempts, OtherNotes};
pub use self::calls::{Calls, is_discovery_request, may_ask_for_tools};
pub use self::facts::{Facts, Need};
pub use self::line::{Line, SharedLine, messages_of, text_of};
use self::memory::Memory;
pub use self::notes::{NoteChanges, Notes, Signature};
pub use self::subject::InFlight;
use self::subject::Parties;

/// What the commands and the window call a client that has no name.
const NAMELESS_CLIENT: [&str; 2] = ["unknown", "Unknown client"];

pub struct Session {
    /// `None` without a home.
    pub id: Option<SessionId>,
    pub start: Start,
    /// The longest line that the log keeps whole.
    pub line_limit: usize,
    /// What `~` stands for in a call's paths.
    user_home: Option<String>,
    pub calls: Calls,
    /// Kept only while a stage asks about retries.
    pub attempts: Option<Attempts>,
    /// Those in force for this server and this client.
    pub options: ServerOptions,
    /// Kept because a client names itself only after the settings have been read.
    option_list: OptionList,
    pub memory: Memory,
    /// Why a hook could not read all of its call, which the rules then cannot check.
    pub incomplete: Option<String>,
}

impl Session {
    pub fn new(
        id: Option<SessionId>,
        start: Start,
        line_limit: usize,
        user_home: Option<String>,
    ) -> Self {
        let client = start.client.as_deref().and_then(KnownClient::find);
        let calls = client.filter(|_| start.hooks && start.name == BUILT_IN).map(Calls::built_in);
        Self {
            id,
            start,
            line_limit,
            user_home,
            calls: calls.unwrap_or_default(),
            attempts: None,
            options: ServerOptions::default(),
            option_list: OptionList::default(),
            memory: Memory::default(),
            incomplete: None,
        }
    }

    pub fn options_in(&self, list: &OptionList) -> ServerOptions {
        list.of(&self.start.name, &self.client_names())
    }

    pub fn set_options(&mut self, list: OptionList) {
        (self.options, self.option_list) = (self.options_in(&list), list);
    }

    /// A held message names its client as well as a delivered one.
    pub fn identify(&mut self, direction: Direction, message: &Message) {
        if self.calls.client.is_none() && direction == Direction::ToServer {
            self.calls.client = Identity::of_client(message);
            if self.calls.client.is_some() {
                self.options = self.options_in(&self.option_list);
            }
        }
    }

    /// Takes note of a message that is being delivered.
    pub fn observe(&mut self, direction: Direction, message: &Message, now: Micros) {
        self.identify(direction, message);
        let link = self.calls.observe(direction, message, now);
        let call = self.attempts.as_ref().and_then(|_| self.writing_call(message));
        let timer =
            if matches!(link, Link::Cancels(_)) { self.call_timer() } else { CallTimer::default() };
        match (&mut self.attempts, link, call) {
            (Some(attempts), Link::Opens(handle), Some(call))
                if direction == Direction::ToServer =>
            {
                attempts.began(handle, &call, now);
            }
            (Some(attempts), ..) => attempts.observe(link, message, timer, now),
            (None, ..) => {}
        }
    }

    fn call_timer(&self) -> CallTimer {
        let client = self.client_names().into_iter().rev().find_map(KnownClient::find);
        CallTimer { client, entry_limit: self.start.call_timeout }
    }

    /// Every name that the client goes by.
    pub fn client_names(&self) -> Vec<&str> {
        let own_name = self.calls.client.as_ref().map(|client| client.name.as_str());
        let names: Vec<_> =
            KnownClient::all_names(self.start.client.as_deref(), own_name).collect();
        if names.is_empty() { NAMELESS_CLIENT.into() } else { names }
    }

    pub fn folders(&self) -> Folders<'_> {
        let working = Some(&*self.start.cwd).filter(|_| self.start.url.is_none());
        Folders { working, home: self.user_home.as_deref() }
    }

    /// The tool call in `message`, unless its tool is marked read-only.
    fn writing_call<'a>(&self, message: &Message<'a>) -> Option<ToolCall<'a>> {
        ToolCall::of(message)
            .filter(|call| message.id.is_some() && self.calls.effect_of(&call.name).may_write())
    }
}

/// All that a stage can ask about.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub session: &'a Session,
    pub facts: &'a Facts,
}

impl Context<'_> {
    /// Lets `ask` see one of `line`'s messages as filters do.
    pub fn examine<T>(
        self,
        line: &Line,
        message: &Message,
        ask: impl FnOnce(&InFlight) -> T,
    ) -> Result<T, Need> {
        let Self { session, facts } = self;
        let missing = Cell::new(None);
        let request = session.calls.request_of(line.direction, message);
        let answers = request.and_then(|open| Some((open.message()?, facts.now - open.sent)));
        let effect = || {
            let call = ToolCall::of(answers.as_ref().map_or(message, |(request, _)| request))?;
            Some(session.calls.effect_of(&call.name))
        };
        let is = |flag| {
            let answer = match flag {
                Flag::Retry => self.risky_retry(message).map(|retry| retry.is_some()),
                Flag::Drifted => {
                    ToolCall::of(message).map_or(Ok(false), |call| facts.is_drifted(&call.name))
                }
                Flag::Modified => Ok(line.is_modified),
                Flag::Write => Ok(effect().is_some_and(ToolEffect::may_write)),
                Flag::Destructive => Ok(effect().is_some_and(ToolEffect::may_destroy)),
                Flag::Problem | Flag::Failed => Ok(false),
            };
            // A filter cannot stop halfway, so it goes on, and its result is thrown away.
            answer.map_err(|need| missing.set(Some(need))).unwrap_or_default()
        };
        let answer = ask(&InFlight {
            parties: &Parties {
                client: session.client_names(),
                server: &session.start.name,
                session: session.id.as_ref().map(SessionId::as_str),
            },
            direction: line.direction,
            message,
            answers: answers.as_ref(),
            is: &is,
        });
        missing.take().map_or(Ok(answer), Err)
    }

    /// Whether `request` repeats a call that may have run, and why that is in doubt.
    pub fn risky_retry(self, request: &Message) -> Result<Option<(Signature, RetryCause)>, Need> {
        let Some(attempts) = &self.session.attempts else { return Ok(None) };
        let Some(call) = self.session.writing_call(request).filter(|call| !call.is_follow_up)
        else {
            return Ok(None);
        };
        let signature = attempts.signature(&call);
        let cause = attempts.retry_cause(signature, self.facts.other_notes()?, self.facts.now);
        Ok(cause.map(|cause| (signature, cause)))
    }

    /// The result of an earlier attempt, which came after the client had given up.
    pub fn late_result(self, signature: Signature) -> Result<Option<String>, Need> {
        let Some(attempts) = &self.session.attempts else { return Ok(None) };
        Ok(attempts.late_result(signature, self.facts.other_notes()?))
    }
}
