//! How a start went: whether the server answered, and how it ended.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use midwire_capture::{Body, Cause, Ending, Exit, Fate, LogName, Raw, Record, SessionLock};
use midwire_home::Home;
use midwire_protocol::{Direction, Json, Message, Shape, mcp};
use midwire_traffic::problems::is_usual_version;

/// How many bytes at the end of a log are searched for the `exit` record.
const END_BYTES: u64 = 256 << 10;

#[derive(Clone, Default)]
pub struct LastRun {
    pub is_running: bool,
    pub handshake: Handshake,
    pub exit: Option<Exit>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Handshake {
    #[default]
    NotBegun,
    /// The client only asked which revisions the server speaks, and got no result.
    Probed,
    Unanswered,
    /// The cache answered, and the server starts on demand.
    Cached,
    /// It is unanswered, and the server wrote something else to stdout.
    Unreadable,
    /// It was answered with a protocol version that editors refuse, and nothing has followed.
    OtherVersion,
    /// Has the cause only if Midwire worded it, because a server's message may quote a secret.
    Failed(Option<String>),
    Answered,
}

impl LastRun {
    /// `parts` are those of one session, in order.
    pub fn read(home: &Home, parts: &[LogName]) -> Self {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else {
            return Self::default();
        };
        Self {
            is_running: SessionLock::is_held(home, &first.session),
            handshake: handshake(home, first).unwrap_or_default(),
            exit: exit(home, last).ok().flatten(),
        }
    }

    /// A server of an older protocol version may well end at a probe. Its client then starts it
    /// again.
    pub fn is_only_a_probe(&self) -> bool {
        self.handshake == Handshake::Probed && !self.is_running
    }
}

fn handshake(home: &Home, log: &LogName) -> io::Result<Handshake> {
    let (mut handshake, mut asked) = (Handshake::NotBegun, None);
    for line in BufReader::new(File::open(log.path(home))?).split(b'\n') {
        let line = line?;
        let (dir, text, handling) = match Record::decode(&line).map(|record| record.body) {
            Some(
                Body::Raw(Raw { dir: Direction::ToClient, .. })
                | Body::Msg {
                    dir: Direction::ToClient, ending: Ending::None, handling: None, ..
                },
            ) => {
                if handshake == Handshake::Unanswered {
                    handshake = Handshake::Unreadable;
                }
                continue;
            }
            Some(Body::Msg { dir, text, handling, .. }) => (dir, text, handling),
            _ => continue,
        };
        let is_made = handling.as_ref().is_some_and(|handling| handling.fate == Fate::Made);
        let is_cached =
            is_made && handling.as_ref().is_some_and(|handling| handling.cause == Cause::OnDemand);
        let is_in_transport = handling.is_some_and(|handling| handling.cause == Cause::Transport);
        for message in Message::in_line(text) {
            if message.is(mcp::INITIALIZE) {
                asked = message.params.and_then(version_in);
            }
            let is_other_version = || {
                let versions = asked.as_ref().zip(message.result.and_then(version_in));
                versions.is_some_and(|(asked, given)| !is_usual_version(asked, &given))
            };
            handshake = match (dir, message.shape(), handshake) {
                (Direction::ToServer, _, Handshake::OtherVersion) => {
                    return Ok(Handshake::Answered);
                }
                (Direction::ToClient, Shape::Reply, _) if is_other_version() => {
                    Handshake::OtherVersion
                }
                (Direction::ToClient, Shape::Reply, _) if is_cached => Handshake::Cached,
                (Direction::ToServer, Shape::Request, Handshake::NotBegun | Handshake::Probed) => {
                    if message.is(mcp::DISCOVER) {
                        Handshake::Probed
                    } else {
                        Handshake::Unanswered
                    }
                }
                (Direction::ToClient, Shape::Reply, _) if message.result.is_some() => {
                    return Ok(Handshake::Answered);
                }
                (
                    Direction::ToClient,
                    Shape::Reply,
                    Handshake::Unanswered | Handshake::Unreadable | Handshake::Failed(_),
                ) => {
                    let cause = message.error.and_then(|error| error.get("message"));
                    let cause = cause.filter(|_| is_in_transport).and_then(Json::as_str);
                    Handshake::Failed(cause.map(Into::into))
                }
                (.., unchanged) => unchanged,
            };
        }
    }
    Ok(handshake)
}

fn version_in(handshake_reply: Json) -> Option<String> {
    handshake_reply.get("protocolVersion")?.as_str().map(Into::into)
}

fn exit(home: &Home, log: &LogName) -> io::Result<Option<Exit>> {
    let (mut file, mut end) = (File::open(log.path(home))?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END_BYTES)))?;
    file.take(END_BYTES).read_to_end(&mut end)?;
    let lines = end.trim_ascii_end().rsplit(|byte| *byte == b'\n');
    let mut bodies = lines.map(|line| Some(Record::decode(line)?.body));
    let Some(Some(Body::Exit(exit))) = bodies.next() else { return Ok(None) };
    // How a server leaves at Ctrl+C says nothing about it.
    let was_interrupted = exit.is_failure() && bodies.any(|body| body == Some(Body::Interrupt));
    Ok(Some(if was_interrupted { Exit::default() } else { exit }))
}
