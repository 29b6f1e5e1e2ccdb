//! One run of a server, from a file that has no record of its start.
//!
//! A log opens with its `start`, but the command and the names come up only in the first lines.
//! So those lines are held back until the server has answered.

use std::collections::HashSet;

use midwire_capture::{Body, Exit, Record, Start};
use midwire_protocol::mcp::Identity;
use midwire_protocol::{Direction, Id, Json, KnownClient, MILLISECOND, Message, Micros, Shape};

use super::error::ImportError;
use super::payload::Payload;
use super::stage::{DraftId, StagingArea, foreign, is_message};

/// Each becomes a file, and a server in a crash loop starts many times a second.
const MOST_SESSIONS: usize = 10_000;
const MOST_HELD_BYTES: usize = 1 << 20;
const UNNAMED: &str = "unnamed";

pub struct Run {
    /// It can be changed until the server has answered. A missing client or name is taken from the
    /// handshake.
    pub start: Start,
    /// The client, unless it names itself as another that is known.
    pub likely_client: Option<&'static str>,
    started: Micros,
    draft: Option<DraftId>,
    /// Whole lines of the log.
    held: Vec<u8>,
    held_messages: usize,
    messages: usize,
    /// The requests that wait for a reply, by the way that they went.
    open: HashSet<(Direction, Id)>,
    has_handshake: bool,
    pub has_answered: bool,
    pub has_exited: bool,
}

impl Run {
    pub fn new(started: Micros, start: Start) -> Self {
        Self {
            start,
            likely_client: None,
            started,
            draft: None,
            held: Vec::new(),
            held_messages: 0,
            open: HashSet::new(),
            has_handshake: false,
            messages: 0,
            has_answered: false,
            has_exited: false,
        }
    }

    /// Another run of the same server.
    pub fn next(&self, started: Micros) -> Self {
        // Logs count milliseconds, and two runs that agree in all would be taken for one.
        let is_at_once = (0..MILLISECOND).contains(&(started - self.started));
        let started = if is_at_once { (self.started - 1).max(0) } else { started };
        Self { likely_client: self.likely_client, ..Self::new(started, self.start.clone()) }
    }

    pub fn has_traffic(&self) -> bool {
        self.messages > 0
    }

    pub fn awaits(&self, request: Direction, id: Option<&Id>) -> bool {
        id.is_some_and(|id| self.open.contains(&(request, id.clone())))
    }

    /// Whether `payload` is a second handshake, and so belongs to another run.
    pub fn is_ended_by(&self, payload: &Payload) -> bool {
        self.has_handshake && payload.first().is_some_and(|message| message.is("initialize"))
    }

    pub fn send(
        &mut self,
        stage: &mut StagingArea,
        t: Micros,
        dir: Direction,
        payload: &Payload,
    ) -> Result<(), ImportError> {
        for message in payload.messages() {
            self.follow(dir, message);
        }
        stage.counts.cut += usize::from(matches!(payload, Payload::Cut { .. }));
        self.write(stage, t, payload.body(dir))
    }

    /// Only the first counts, since editors report one exit in several lines.
    pub fn exit(
        &mut self,
        stage: &mut StagingArea,
        t: Micros,
        exit: Exit,
    ) -> Result<(), ImportError> {
        if std::mem::replace(&mut self.has_exited, true) {
            return Ok(());
        }
        self.write(stage, t, Body::Exit(exit))
    }

    pub fn write(
        &mut self,
        stage: &mut StagingArea,
        t: Micros,
        body: Body,
    ) -> Result<(), ImportError> {
        if let Some(draft) = self.draft {
            return stage.write(draft, t, body);
        }
        self.held_messages += usize::from(is_message(&body));
        Record { t, body }.encode(&mut self.held);
        self.flush_if_due(stage)
    }

    /// Keeps a line of `tool`'s own that has no counterpart among our records.
    pub fn keep(
        &mut self,
        stage: &mut StagingArea,
        t: Micros,
        tool: &str,
        line: &str,
    ) -> Result<(), ImportError> {
        let line = foreign(t, tool, Json::new(&serde_json::to_string(line)?));
        if let Some(draft) = self.draft {
            return stage.write_line(draft, line);
        }
        self.held.extend(line.bytes().chain([b'\n']));
        self.flush_if_due(stage)
    }

    /// Writes what is held back. It has to be the last call.
    pub fn flush(&mut self, stage: &mut StagingArea) -> Result<(), ImportError> {
        let held = std::mem::take(&mut self.held);
        if held.is_empty() {
            return Ok(());
        }
        if stage.sessions() >= MOST_SESSIONS {
            let cause = format!("it has over {MOST_SESSIONS} sessions; import a part of it");
            return Err(ImportError::Other(cause));
        }
        let mut start = self.start.clone();
        start.client = start.client.or(self.likely_client.map(Into::into));
        if start.name.is_empty() && start.command.is_empty() {
            start.name = UNNAMED.into();
        }
        let draft = *self.draft.insert(stage.begin_with(self.started, start, None)?);
        stage.count_messages(draft, self.held_messages);
        stage.write_line(draft, held.trim_ascii_end())
    }

    fn flush_if_due(&mut self, stage: &mut StagingArea) -> Result<(), ImportError> {
        let is_due = self.has_answered || self.held.len() > MOST_HELD_BYTES;
        if is_due { self.flush(stage) } else { Ok(()) }
    }

    fn follow(&mut self, dir: Direction, message: Message) {
        self.messages += 1;
        self.has_handshake |= message.is("initialize");
        if self.draft.is_none() {
            self.identify(dir, &message);
        }
        match (message.shape(), message.id) {
            (Shape::Request, Some(id)) => _ = self.open.insert((dir, id)),
            (Shape::Reply, Some(id)) => {
                self.has_answered |= dir == Direction::ToClient;
                self.open.remove(&(dir.reversed(), id));
            }
            _ => {}
        }
    }

    fn identify(&mut self, dir: Direction, message: &Message) {
        match dir {
            Direction::ToServer if self.start.client.is_none() => {
                let known =
                    Identity::of_client(message).and_then(|client| KnownClient::find(&client.name));
                self.start.client = known.map(|client| client.id.into());
            }
            Direction::ToClient if self.start.name.is_empty() => {
                let server = Identity::of_server(message);
                self.start.name = server.map(|server| server.name).unwrap_or_default();
            }
            _ => {}
        }
    }
}
