//! What the index keeps of a message: where it is and what it is, never its payload.

use midwire_policy::effect::ToolEffect;
use midwire_protocol::{Call, Direction, Id, Micros};
use rustc_hash::FxHashMap;

use super::marks::MarkId;
use super::result_shape::ResultShape;

/// Bytes in one part of a session's log.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub part: u32,
    pub len: u32,
    pub offset: u64,
}

/// One message, line or event, in the order of its log.
#[derive(Clone, Debug)]
pub struct Entry {
    pub time: Micros,
    /// The message's own text or, where `is_record` is set, the whole record.
    pub span: Span,
    pub is_record: bool,
    pub line: u32,
    /// Its position in a batch, from 0.
    pub item: u32,
    /// Bytes on the wire.
    pub size: u32,
    pub direction: Option<Direction>,
    pub kind: Kind,
    /// Private logging kept only a part of it, or nothing.
    pub is_reduced: bool,
    pub result: ResultShape,
    pub mark: Option<MarkId>,
}

/// An index into a session's `calls`.
pub type CallIndex = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Request(CallIndex),
    Reply(CallIndex),
    Notification {
        method: Symbol,
        about: Option<CallIndex>,
    },
    StrayReply,
    Raw,
    Stderr,
    Start,
    Gap,
    /// A failed HTTP request that carried no call.
    Http {
        status: u16,
    },
    Exit,
}

impl Kind {
    /// The call that this entry is, answers or reports on.
    pub fn call(self) -> Option<CallIndex> {
        match self {
            Self::Request(call) | Self::Reply(call) => Some(call),
            Self::Notification { about, .. } => about,
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct CallEntry {
    pub id: Id,
    pub method: Symbol,
    pub tool: Option<Symbol>,
    /// Of its tool, as the session had listed it by then.
    pub effect: ToolEffect,
    /// Shared by the calls that could be retries of each other. Only tool calls have one.
    pub signature: Option<u64>,
    pub is_follow_up: bool,
    pub state: Call,
    /// Indexes into the session's `entries`.
    pub request: u32,
    pub reply: Option<u32>,
    pub cancellation: Option<u32>,
    pub cancelled_by: Canceller,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Canceller {
    /// The side that sent the request.
    #[default]
    Sender,
    /// A server may end a subscription.
    Receiver,
    Midwire,
    Gateway,
}

/// A method or tool name, stored once for each session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

#[derive(Debug, Default)]
pub struct Symbols {
    names: Vec<Box<str>>,
    by_name: FxHashMap<Box<str>, Symbol>,
}

impl Symbols {
    pub fn intern(&mut self, name: &str) -> Symbol {
        if let Some(symbol) = self.by_name.get(name) {
            return *symbol;
        }
        let symbol = Symbol(count(&self.names));
        self.names.push(name.into());
        self.by_name.insert(name.into(), symbol);
        symbol
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(AsRef::as_ref)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[symbol.0 as usize]
    }
}

/// A length as the index stores it. The limits on a line and on a log keep it far below 2^32.
pub fn count<T>(items: &[T]) -> u32 {
    u32::try_from(items.len()).unwrap_or(u32::MAX)
}
