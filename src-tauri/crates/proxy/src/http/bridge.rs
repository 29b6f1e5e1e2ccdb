//! Takes a pipeline's lines in order, and runs an exchange with the remote server for each.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use midwire_capture::Home;
use midwire_protocol::Direction::ToServer;
use midwire_protocol::{Id, Message, Shape, mcp};
use rustc_hash::FxHashMap;
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{AbortHandle, LocalSet, spawn_local};
use tokio::time::{sleep, timeout};

use super::Remote;
use super::fault::innermost;
use super::link::Link;
use super::oauth::Credentials;
use super::remote::same_origin_redirects;
use crate::framing::LineSink;
use crate::pipeline::{Pipeline, Sink};
use crate::supervisor::{Event, say, spawn};

/// How long later lines wait for one whose order matters, and the end for the server's goodbye.
const HANDSHAKE_PATIENCE: Duration = Duration::from_mins(1);
const LISTING_PATIENCE: Duration = Duration::from_secs(10);
const NOTIFICATION_PATIENCE: Duration = Duration::from_secs(2);
const FAREWELL_PATIENCE: Duration = Duration::from_secs(1);
/// A legacy server may still answer a cancelled call, or keep its stream open for ever.
const LATE_REPLY_PATIENCE: Duration = Duration::from_mins(5);

enum Step {
    Line(String),
    /// For a restart: what is open is given up, and the next handshake starts a new session.
    Reset(mpsc::Sender<()>),
    End,
}

/// Serves `pipeline` until `inbox` tells of the end. `begin` starts whatever feeds the pipeline.
pub(crate) fn attend(
    remote: &Remote,
    home: Option<&Home>,
    pipeline: &Arc<Pipeline>,
    inbox: mpsc::Receiver<Event>,
    begin: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let client = remote
        .client(same_origin_redirects())
        .map_err(|error| io::Error::other(innermost(&error)))?;
    let (steps, queue) = unbounded_channel();
    pipeline.connect(ToServer, sink(&steps));
    let restarts = steps.clone();
    pipeline.on_restart(Box::new(move || {
        let (done, is_done) = mpsc::channel();
        let _ = restarts.send(Step::Reset(done));
        is_done.recv().map(|()| sink(&restarts)).or(Err(crate::control::Refusal::Ended))
    }));

    let stop = Arc::new(Notify::new());
    let stopper = Arc::clone(&stop);
    spawn("events", move || {
        for event in inbox {
            match event {
                Event::Notice(notice) => say(&notice),
                Event::InputEnded => drop(steps.send(Step::End)),
                Event::ClientGone => stopper.notify_one(),
                Event::Signal(signal) if signal.asks_to_end() => stopper.notify_one(),
                _ => {}
            }
        }
    })?;
    begin()?;

    let link =
        Link::new(remote.clone(), client, Credentials::new(home, remote), Arc::clone(pipeline));
    let dispatcher = Dispatcher { link: Rc::new(link), exchanges: Rc::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, async {
        tokio::select! {
            () = dispatcher.run(queue) => {}
            () = stop.notified() => {}
        }
        dispatcher.reset().await;
    });
    // A name lookup that hangs must not keep the process.
    runtime.shutdown_background();
    Ok(())
}

fn sink(steps: &UnboundedSender<Step>) -> Sink {
    let steps = steps.clone();
    Box::new(LineSink::new(move |line| drop(steps.send(Step::Line(line.into())))))
}

struct Dispatcher {
    link: Rc<Link>,
    /// By the id of the first request in each.
    exchanges: Rc<RefCell<FxHashMap<Id, AbortHandle>>>,
}

impl Dispatcher {
    async fn run(&self, mut queue: UnboundedReceiver<Step>) {
        while let Some(step) = queue.recv().await {
            match step {
                Step::Line(line) => self.dispatch(line).await,
                Step::Reset(done) => {
                    self.reset().await;
                    let _ = done.send(());
                }
                Step::End => break,
            }
        }
        self.link.until_answered().await;
        self.link.until_delivered().await;
    }

    async fn dispatch(&self, line: String) {
        let messages: Vec<_> =
            Message::in_line(&line).filter(|it| it.shape() != Shape::Other).collect();
        // As a stdio server does, it ignores a line that is no message.
        let Some(first) = messages.first() else { return };
        if first.is(mcp::CANCELLED) && self.cancel(first) {
            return;
        }
        let is_initialize = first.is(mcp::INITIALIZE);
        let id =
            messages.iter().filter(|it| it.shape() == Shape::Request).find_map(|it| it.id.clone());
        for request in messages.iter().filter(|it| it.shape() == Shape::Request) {
            self.link.expect_answer(request, None);
        }
        if !is_initialize {
            let _ = timeout(HANDSHAKE_PATIENCE, self.link.renew_if_expired()).await;
            let _ = timeout(LISTING_PATIENCE, self.link.learn_tool_of(first)).await;
        }

        let (sender, exchanges, key) =
            (Rc::clone(&self.link), Rc::clone(&self.exchanges), id.clone());
        let exchange = spawn_local(async move {
            sender.send(&line).await;
            key.map(|id| exchanges.borrow_mut().remove(&id));
        });
        let Some(id) = id else { return drop(timeout(NOTIFICATION_PATIENCE, exchange).await) };
        self.exchanges.borrow_mut().insert(id.clone(), exchange.abort_handle());
        // What follows it needs the session.
        if is_initialize {
            let _ = timeout(HANDSHAKE_PATIENCE, self.link.until_answer_to(&id)).await;
        }
    }

    /// Returns whether that was all: in the modern era, to hang up is to cancel.
    fn cancel(&self, notification: &Message) -> bool {
        let Some(id) = notification.param("requestId").and_then(Id::parse) else { return false };
        let is_modern = self.link.give_up_on(&id);
        if let Some(exchange) = self.exchanges.borrow_mut().remove(&id) {
            spawn_local(async move {
                sleep(if is_modern { Duration::ZERO } else { LATE_REPLY_PATIENCE }).await;
                exchange.abort();
            });
        }
        is_modern
    }

    async fn reset(&self) {
        self.exchanges.take().into_values().for_each(|exchange| exchange.abort());
        let _ = timeout(FAREWELL_PATIENCE, self.link.close()).await;
    }
}
