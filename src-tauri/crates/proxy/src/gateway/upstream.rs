//! One run of an upstream: its process, its pipeline and the thread that feeds it.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use midwire_capture::{Exit, GatewayFacts, Start};
use midwire_policy::redact::Redactor;
use midwire_protocol::Direction::{ToClient, ToServer};

use super::config::{Transport, UpstreamConfig};
use super::hub::Hub;
use super::router::Input;
use crate::framing::LineSink;
use crate::launch::Launch;
use crate::os::{Group, Signal};
use crate::pipeline::{Pipeline, Recording};
use crate::supervisor::{Event, Supervisor, reporter, say, spawn};

pub(super) struct Running {
    /// A queue, so that an upstream that does not read holds up no other.
    input: Option<Sender<String>>,
    shortcut: Arc<Shortcut>,
    events: Sender<Event>,
}

/// Spares a line the queue, and a change of threads, when nothing is ahead of it.
#[derive(Default)]
struct Shortcut {
    pipeline: OnceLock<Arc<Pipeline>>,
    queued: AtomicUsize,
}

impl Running {
    pub fn launch(hub: &Arc<Hub>, place: usize) -> Self {
        let ((input, lines), (events, inbox)) = (mpsc::channel(), mpsc::channel());
        let shortcut = Arc::<Shortcut>::default();
        let (hub, sender, feed) = (Arc::clone(hub), events.clone(), Arc::clone(&shortcut));
        let run = move || {
            let cause = run(&hub, place, (lines, feed), sender, &inbox);
            hub.tell(Input::Ended(place, cause));
            // Only now that its callers have been answered may the gateway exit.
            hub.tell(Input::Gone(place));
        };
        if let Err(error) = spawn("upstream", run) {
            say(&format!("cannot start a thread: {error}"));
        }
        Self { input: Some(input), shortcut, events }
    }

    pub fn send(&self, line: &str) {
        let (Some(input), Shortcut { pipeline, queued }) = (&self.input, &*self.shortcut) else {
            return;
        };
        let line = format!("{line}\n");
        let is_next = queued.load(Ordering::SeqCst) == 0;
        if !(is_next && pipeline.get().is_some_and(|pipeline| pipeline.offer(line.as_bytes()))) {
            queued.fetch_add(1, Ordering::SeqCst);
            // Its end is on the way to the router.
            let _ = input.send(line);
        }
    }

    pub fn stop(&mut self) {
        self.input = None;
        reporter(&self.events)(Event::ClientGone);
    }

    pub fn signal(&self, signal: Signal) {
        reporter(&self.events)(Event::Signal(signal));
    }
}

/// Returns why it ended.
fn run(
    hub: &Arc<Hub>,
    place: usize,
    (lines, shortcut): (Receiver<String>, Arc<Shortcut>),
    events: Sender<Event>,
    inbox: &Receiver<Event>,
) -> String {
    let gateway = &hub.gateway;
    let config = &gateway.config.upstream_servers[place];
    let environment = environment(config);
    let launch = Launch {
        program: config.command.clone().unwrap_or_default().into(),
        args: config.args.iter().map(Into::into).collect(),
        env: environment.clone().unwrap_or_default(),
        cwd: config.cwd.clone(),
    };
    let respawn = || {
        environment
            .clone()
            .map_err(io::Error::other)
            .and_then(|_| Group::spawn(&launch, &hub.signals))
    };
    let spawned = respawn();

    let start = Start {
        client: gateway.client.clone(),
        name: config.name.clone(),
        privacy: gateway.config.privacy(config),
        gateway: Some(GatewayFacts {
            config: gateway.path.to_string_lossy().into(),
            upstreams: gateway.config.upstream_servers.iter().map(|it| it.name.clone()).collect(),
        }),
        ..launch.start_record()
    };
    let recording = Recording {
        home: Some(gateway.home.clone()),
        start: start.clone(),
        limits: gateway.limits,
        intercept: false,
    };
    let report = reporter(&events);
    let pipeline = Pipeline::open(recording, move |notice| report(Event::Notice(notice)));
    let listener = Arc::clone(hub);
    pipeline.connect(
        ToClient,
        Box::new(LineSink::new(move |line| listener.tell(Input::Upstream(place, line)))),
    );

    let status = spawned.and_then(|spawned| {
        let supervisor = Supervisor::start(spawned, &pipeline, events)?;
        let input = Arc::clone(shortcut.pipeline.get_or_init(|| Arc::clone(&pipeline)));
        spawn("feed", move || {
            let _ = lines.iter().try_for_each(|line| {
                input.feed(ToServer, line.as_bytes())?;
                shortcut.queued.fetch_sub(1, Ordering::SeqCst);
                io::Result::Ok(())
            });
            input.end(ToServer);
        })?;
        hub.tell(Input::Started(place));
        supervisor.run(inbox, respawn)
    });
    let exit = crate::launch::exit_record(&start, &status);
    let cause = describe(&exit, pipeline.last_words());
    pipeline.finish(exit);
    cause
}

fn environment(config: &UpstreamConfig) -> Result<Vec<(String, String)>, String> {
    match config.transport {
        Transport::Stdio => config.environment(),
        Transport::Http => Err("the gateway takes stdio upstreams only".into()),
    }
}

/// The agent gets to read this, so the server's words are redacted.
fn describe(exit: &Exit, last_words: Option<String>) -> String {
    let how = match (&exit.error, exit.signal, exit.code) {
        (Some(error), ..) => return error.lines().next().unwrap_or_default().into(),
        (_, Some(signal), _) => format!("it was ended by signal {signal}"),
        (.., code) => format!("it exited with code {}", code.unwrap_or_default()),
    };
    let said = last_words
        .map(|words| format!(" after saying: {}", Redactor::default().redact_text(&words)));
    how + &said.unwrap_or_default()
}
