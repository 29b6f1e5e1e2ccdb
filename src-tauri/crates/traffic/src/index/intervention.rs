//! What Midwire did with an entry. Few entries have any, so it is kept beside them.

use midwire_capture::{Action, Cause, Fate, Handling, Releaser};
use midwire_protocol::{Interception, Micros, ReplyKind};

use super::Span;

/// A session's interventions, by the position of their entries. With Repair on, most entries may
/// have one, and a list takes half the room of a tree.
#[derive(Debug, Default)]
pub struct Interventions(Vec<(u32, Intervention)>);

impl Interventions {
    pub fn of(&self, entry: u32) -> Option<&Intervention> {
        Some(&self.0[self.index_of(entry)?].1)
    }

    /// With their entries, in the order of the log.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (u32, &Intervention)> {
        self.0.iter().map(|(entry, intervention)| (*entry, intervention))
    }

    pub(super) fn of_mut(&mut self, entry: u32) -> Option<&mut Intervention> {
        let index = self.index_of(entry)?;
        Some(&mut self.0[index].1)
    }

    /// `entry` comes after all that have one.
    pub(super) fn push(&mut self, entry: u32, intervention: Intervention) {
        debug_assert!(self.0.last().is_none_or(|(last, _)| *last < entry));
        self.0.push((entry, intervention));
    }

    fn index_of(&self, entry: u32) -> Option<usize> {
        self.0.binary_search_by_key(&entry, |(entry, _)| *entry).ok()
    }
}

#[derive(Clone, Debug)]
pub struct Intervention {
    pub handling: Handling,
    pub release: Option<Released>,
    pub replaced: Option<Box<Replaced>>,
    /// Of a held reply, which answers its call only when it is sent on.
    pub(super) reply: Option<ReplyKind>,
    /// For the error that Midwire gives when HTTP fails: the server may have got the request.
    pub(super) may_have_run: bool,
}

/// A server's options changed the message.
#[derive(Clone, Debug)]
pub struct Replaced {
    pub by: Vec<Cause>,
    pub reason: String,
    /// The message's whole record, which has the text of the replacement.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Released {
    pub action: Action,
    pub by: Releaser,
    pub held_for: Micros,
    /// It came with an edit, which a rule may yet have stopped.
    pub has_edit: bool,
    /// The release's own record, which has the text of an edit.
    pub span: Span,
    pub line: u32,
}

impl Intervention {
    /// `None` once the message was forwarded, or cancelled by its sender.
    pub fn interception(&self) -> Option<Interception> {
        let Some(Released { action, by, .. }) = self.release else {
            return match self.handling.fate {
                // Such a call ends as its client sees it end, and its row is marked.
                _ if self.is_automatic() => None,
                Fate::Held => Some(Interception::Held),
                Fate::Blocked => Some(Interception::Blocked),
                _ => None,
            };
        };
        match (action, by) {
            (Action::Forward | Action::Edit | Action::Mock, _)
            | (Action::Drop, Releaser::Cancel) => None,
            (Action::Answer, _)
            | (_, Releaser::AppExit | Releaser::ConnectionLost | Releaser::Rule | Releaser::Hide) => {
                Some(Interception::Blocked)
            }
            _ if self.handling.cause == Cause::Rule => Some(Interception::Blocked),
            _ => Some(Interception::Dropped),
        }
    }

    /// A breakpoint acted on it without waiting for the user.
    pub fn is_automatic(&self) -> bool {
        matches!(self.handling.cause, Cause::Delay | Cause::Mock)
    }

    pub fn is_delayed(&self) -> bool {
        self.handling.cause == Cause::Delay && self.handling.hold.is_some()
    }

    pub fn was_sent(&self) -> bool {
        match self.release {
            Some(release) => matches!(release.action, Action::Forward | Action::Edit),
            None => !matches!(self.handling.fate, Fate::Held | Fate::Blocked | Fate::Withheld),
        }
    }

    pub fn is_edited(&self) -> bool {
        self.release.is_some_and(|release| release.action == Action::Edit)
    }

    /// What a server's options changed in it, if it was sent so.
    pub fn sent_replaced(&self) -> Option<&Replaced> {
        self.replaced.as_deref().filter(|_| self.was_sent())
    }

    /// A reply that the server gave as a success, and the user changed.
    pub fn is_edited_success(&self) -> bool {
        self.is_edited() && self.reply == Some(ReplyKind::Result)
    }

    /// Why Midwire made this message, if it did.
    pub fn made_for(&self) -> Option<Cause> {
        is_made(&self.handling).then_some(self.handling.cause)
    }
}

/// Whether Midwire made the message. That includes a replay that a rule blocked.
pub(super) fn is_made(handling: &Handling) -> bool {
    matches!((handling.fate, handling.cause), (Fate::Made, _) | (Fate::Blocked, Cause::Replay))
}
