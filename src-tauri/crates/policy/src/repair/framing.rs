//! Finds the messages in a server's stdout, where MCP allows nothing but one on each line.

use std::mem;

use midwire_protocol::{Json, Message, Shape, Token, one_line};
use serde::de::IgnoredAny;

/// A message that is printed over many lines is given up at this size.
const LONGEST_GATHERED: usize = 64 << 20;

/// What the lines so far mean for the next one.
#[derive(Default)]
pub struct Framing {
    state: State,
    /// The server has sent a message in the right way, so any header is only part of its logging.
    writes_lines: bool,
}

#[derive(Default)]
enum State {
    #[default]
    BetweenMessages,
    /// After a `Content-Length` of this many bytes.
    InHeaders(usize),
    BeforeBody,
    /// In a JSON value, with this many brackets open.
    Gathering(String, isize),
}

/// What to do with a line.
#[derive(Debug, PartialEq, Eq)]
pub enum Reading {
    /// It is a message, or close enough to one that the editor has to judge it.
    Pass,
    /// It holds this message, or is the last line of it.
    Message { text: String, reason: &'static str },
    /// It is not for the editor.
    Withhold { reason: &'static str },
    /// It ends the headers. This many bytes follow, and are to be read as the next line.
    BodyFollows { length: usize },
}

/// What reading a line changes. It is applied apart, so that a line can be read more than once.
pub struct FramingStep(Step);

enum Step {
    Enter(State),
    Append(String, isize),
    SawMessage,
}

const STRAY: Reading = Reading::Withhold { reason: "It is not a message, so only the log has it." };
const HEADER: Reading = Reading::Withhold { reason: "MCP has no headers on stdout." };
const FRAGMENT: Reading = Reading::Withhold { reason: "It is one line of a longer JSON value." };

impl Framing {
    /// `messages` are those that `line` was found to have. `is_awaited` tells whether a message
    /// answers an open request.
    pub fn read(
        &self,
        line: &[u8],
        messages: &[Message],
        is_awaited: impl Fn(&Message) -> bool,
    ) -> (Reading, FramingStep) {
        let (reading, step) = if self.is_whole(line, messages) {
            (Reading::Pass, Step::SawMessage)
        } else {
            self.read_other(&String::from_utf8_lossy(line), is_awaited)
        };
        (reading, FramingStep(step))
    }

    pub fn advance(&mut self, FramingStep(step): FramingStep) {
        match (step, &mut self.state) {
            (Step::Append(line, depth), State::Gathering(text, open)) => {
                text.push_str(&line);
                *open = depth;
            }
            (Step::Append(..), _) => {}
            (Step::Enter(next), state) => *state = next,
            (Step::SawMessage, state) => {
                self.writes_lines |= !matches!(mem::take(state), State::BeforeBody);
            }
        }
    }

    fn is_whole(&self, line: &[u8], messages: &[Message]) -> bool {
        // A request that a structured logger describes has a `method` too.
        let is_protocol = |message: &Message| message.json.get("jsonrpc").is_some();
        match self.state {
            State::Gathering(..) => line.starts_with(b"{") && messages.iter().any(is_protocol),
            _ => messages.iter().any(|message| {
                message.shape() == Shape::Reply && message.id.is_some() || is_protocol(message)
            }),
        }
    }

    fn read_other(&self, line: &str, is_awaited: impl Fn(&Message) -> bool) -> (Reading, Step) {
        let ended = |reading| (reading, Step::Enter(State::BetweenMessages));
        let text = line.trim_start_matches('\u{feff}').trim();
        match &self.state {
            State::Gathering(start, open) if continues(start, text) => {
                return gather(start, text, open + depth_change(text));
            }
            State::InHeaders(length) if text.is_empty() => {
                return (Reading::BodyFollows { length: *length }, Step::Enter(State::BeforeBody));
            }
            State::InHeaders(length) if header(text, "content-type").is_some() => {
                return (HEADER, Step::Enter(State::InHeaders(*length)));
            }
            _ => {}
        }
        let length = header(text, "content-length").and_then(|length| length.parse().ok());
        if let Some(length) = length.filter(|_| !self.writes_lines) {
            return (HEADER, Step::Enter(State::InHeaders(length)));
        }
        if line.starts_with('\u{feff}') && is_message(text) {
            let reason = "Removed a byte order mark.";
            return ended(Reading::Message { text: text.into(), reason });
        }
        if is_unfinished(text) {
            return (FRAGMENT, Step::Enter(State::Gathering(text.into(), depth_change(text))));
        }
        if text.starts_with('{') && text.contains("\"jsonrpc\"") && !is_other_json(text) {
            // Such as a message that is not UTF-8, which most editors read all the same.
            return ended(Reading::Pass);
        }
        // Output without a newline ends up in front of the next message.
        let tail = text.find("{\"").map(|start| &text[start..]);
        let is_reply =
            |tail: &&str| Message::parse(Json::new(tail)).as_ref().is_some_and(&is_awaited);
        ended(tail.filter(is_reply).map_or(STRAY, |reply| Reading::Message {
            text: reply.into(),
            reason: "Removed other output from the start of the line.",
        }))
    }
}

fn gather(start: &str, line: &str, open: isize) -> (Reading, Step) {
    if open > 0 && start.len() < LONGEST_GATHERED {
        return (FRAGMENT, Step::Append(line.into(), open));
    }
    let (whole, reason) = (format!("{start}{line}"), "Joined the message's lines into one.");
    let reading = if is_message(&whole) {
        Reading::Message { text: one_line(&whole), reason }
    } else {
        STRAY
    };
    (reading, Step::Enter(State::BetweenMessages))
}

/// An object where none can stand shows that the value so far was stray output.
fn continues(start: &str, line: &str) -> bool {
    !line.starts_with('{') || start.ends_with(['[', ',', ':'])
}

/// Whether further lines can make it JSON. A string cannot go on in another line.
fn is_unfinished(text: &str) -> bool {
    text.starts_with(['{', '['])
        && serde_json::from_str::<IgnoredAny>(&format!("{text}\n"))
            .is_err_and(|error| error.is_eof())
}

fn is_message(text: &str) -> bool {
    Message::in_line(text)
        .any(|message| message.shape() != Shape::Other && message.json.get("jsonrpc").is_some())
}

fn is_other_json(text: &str) -> bool {
    midwire_protocol::is_json(text.as_bytes()) && !is_message(text)
}

fn header<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = line.split_once(':')?;
    key.eq_ignore_ascii_case(name).then(|| value.trim())
}

/// The brackets that a line opens, less those that it closes.
fn depth_change(line: &str) -> isize {
    let change = |token| match token {
        Token::OpenObject | Token::OpenArray => 1,
        Token::Close => -1,
        Token::Key(_) | Token::Scalar(_) => 0,
    };
    Json::new(line).tokens().map(change).sum()
}
