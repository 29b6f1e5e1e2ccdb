//! One run of an upstream: its process or its bridge, its pipeline and the thread that feeds it.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use midwire_capture::{Exit, FORMAT_VERSION, GatewayFacts, Start};
use midwire_policy::redact::{REDACTED, Redactor};
use midwire_protocol::Direction::{ToClient, ToServer};

use super::config::{Transport, UpstreamConfig};
use super::hub::Hub;
use super::router::Input;
use crate::framing::LineSink;
use crate::http::{self, Remote};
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
        let run = Run {
            hub: Arc::clone(hub),
            place,
            shortcut: Arc::clone(&shortcut),
            events: events.clone(),
        };
        let hub = Arc::clone(hub);
        let run = move || {
            let cause = run.serve(lines, inbox);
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

struct Run {
    hub: Arc<Hub>,
    place: usize,
    shortcut: Arc<Shortcut>,
    events: Sender<Event>,
}

impl Run {
    /// Returns why it ended.
    fn serve(self, lines: Receiver<String>, inbox: Receiver<Event>) -> String {
        let (pipeline, exit) = match self.config().transport {
            Transport::Stdio => self.serve_process(lines, &inbox),
            Transport::Http => self.serve_remote(lines, inbox),
        };
        let cause = describe(&exit, pipeline.last_words());
        pipeline.finish(exit);
        cause
    }

    fn config(&self) -> &UpstreamConfig {
        &self.hub.gateway.config.upstream_servers[self.place]
    }

    fn serve_process(
        &self,
        lines: Receiver<String>,
        inbox: &Receiver<Event>,
    ) -> (Arc<Pipeline>, Exit) {
        let config = self.config();
        let environment = config.environment();
        let launch = Launch {
            program: config.command.clone().unwrap_or_default().into(),
            args: config.args.iter().map(Into::into).collect(),
            env: environment.clone().unwrap_or_default(),
            cwd: config.cwd.clone(),
        };
        let respawn = || {
            environment.clone().map_err(io::Error::other)?;
            Group::spawn(&launch, &self.hub.signals)
        };
        let spawned = respawn();
        let start = launch.start_record();
        let pipeline = self.open(start.clone());
        let status = spawned.and_then(|spawned| {
            let supervisor = Supervisor::start(spawned, &pipeline, self.events.clone())?;
            self.shortcut.pipeline.get_or_init(|| Arc::clone(&pipeline));
            self.feed(&pipeline, lines)?;
            supervisor.run(inbox, respawn)
        });
        (pipeline, crate::launch::exit_record(&start, &status))
    }

    fn serve_remote(
        &self,
        lines: Receiver<String>,
        inbox: Receiver<Event>,
    ) -> (Arc<Pipeline>, Exit) {
        let config = self.config();
        let pipeline = self.open(Start {
            v: FORMAT_VERSION,
            url: Some(config.shown_url().unwrap_or_else(|| REDACTED.into())),
            midwire: Some(env!("CARGO_PKG_VERSION").into()),
            ..Start::default()
        });
        let outcome = config.address().map_err(io::Error::other).and_then(|(url, headers)| {
            let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let remote = Remote::new(&url, headers).map_err(io::Error::other)?;
            let home = Some(&self.hub.gateway.home);
            http::attend(&remote, home, &pipeline, inbox, || self.feed(&pipeline, lines))
        });
        (pipeline, http::exit_record(&outcome))
    }

    fn open(&self, server: Start) -> Arc<Pipeline> {
        let (gateway, config) = (&self.hub.gateway, self.config());
        let upstreams = gateway.config.upstream_servers.iter().map(|it| it.name.clone()).collect();
        let start = Start {
            client: gateway.client.clone(),
            name: config.name.clone(),
            privacy: gateway.config.privacy(config),
            gateway: Some(GatewayFacts {
                config: gateway.path.to_string_lossy().into(),
                upstreams,
            }),
            ..server
        };
        let home = Some(gateway.home.clone());
        let recording = Recording { home, start, limits: gateway.limits, intercept: false };
        let report = reporter(&self.events);
        let pipeline = Pipeline::open(recording, move |notice| report(Event::Notice(notice)));
        let (hub, place) = (Arc::clone(&self.hub), self.place);
        let sink = LineSink::new(move |line| hub.tell(Input::Upstream(place, line)));
        pipeline.connect(ToClient, Box::new(sink));
        pipeline
    }

    fn feed(&self, pipeline: &Arc<Pipeline>, lines: Receiver<String>) -> io::Result<()> {
        let (input, shortcut) = (Arc::clone(pipeline), Arc::clone(&self.shortcut));
        spawn("feed", move || {
            let _ = lines.iter().try_for_each(|line| {
                input.feed(ToServer, line.as_bytes())?;
                shortcut.queued.fetch_sub(1, Ordering::SeqCst);
                io::Result::Ok(())
            });
            input.end(ToServer);
        })?;
        self.hub.tell(Input::Started(self.place));
        Ok(())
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
