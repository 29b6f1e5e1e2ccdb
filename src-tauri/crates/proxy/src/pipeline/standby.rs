//! What the owner of a server's process tells the pipeline, when it starts the server late or
//! again. The interceptor's standby decides what becomes of the client's lines meanwhile.

use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use midwire_capture::{Body, Cause, Exit};
use midwire_protocol::Direction::{ToClient, ToServer};

use super::Pipeline;
use super::channel::Sink;
use super::driver::Driver;
use super::interceptor::{Interceptor, ProcessRequest};
use crate::control::ControlError;
use crate::on_demand::{Answers, Cache};
use crate::server_state::ServerState;
use crate::threads::spawn;

/// How long a peer that does not read may hold up the supervisor, which has signals to pass on.
const STUCK_PEER_TIMEOUT: Duration = Duration::from_secs(1);

impl Pipeline {
    /// Call it before any traffic. With `answers`, the server is not started yet. `request` must
    /// not block.
    pub(crate) fn stand_by(
        &self,
        cache: Option<Arc<Cache>>,
        answers: Option<Answers>,
        request: impl Fn(ProcessRequest) + Send + Sync + 'static,
    ) {
        let _ = self.driver.request_process.set(Box::new(request));
        if let Some(cache) = cache {
            let _ = self.driver.recorder.cache.set(cache);
        }
        self.driver.run(|interceptor, _| {
            if let Some(answers) = answers {
                interceptor.standby.defer_start(answers);
            }
        });
    }

    /// Lets the option Revive take effect.
    pub(crate) fn allow_revival(&self) {
        self.driver.run(|interceptor, _| interceptor.standby.is_supervised = true);
    }

    /// A server that fails before the client has had any result ends the session.
    pub(crate) fn revives(&self) -> bool {
        self.driver.read(Interceptor::revives) && self.has_given_result()
    }

    pub(crate) fn has_given_result(&self) -> bool {
        self.driver.recorder.server_state(|state| state.has_given_result)
    }

    /// Whether the server owes a reply. A subscription never gets one.
    pub(crate) fn has_open_calls(&self) -> bool {
        let open = self.driver.recorder.server_state(ServerState::unanswered);
        open.iter().any(|request| request.direction == ToServer && request.subscription.is_none())
    }

    /// When the latest start by Midwire ended, well or not. `None` during one.
    pub(crate) fn ready_at(&self) -> Option<SystemTime> {
        let micros = self.driver.read(|Interceptor { standby, .. }| {
            standby.ready_at.try_into().ok().filter(|_| !standby.is_busy())
        })?;
        Some(SystemTime::UNIX_EPOCH + Duration::from_micros(micros))
    }

    /// How many requests servers have answered, apart from the opening and pings.
    pub(crate) fn requests_served(&self) -> u64 {
        self.driver.recorder.server_state(|state| state.served)
    }

    pub(crate) fn is_starting(&self) -> bool {
        self.driver.read(|interceptor| interceptor.standby.is_starting())
    }

    pub(crate) fn awaits_server(&self) -> bool {
        self.driver.read(|interceptor| interceptor.standby.is_busy())
    }

    pub(crate) fn has_waiting_lines(&self) -> bool {
        self.driver.read(|interceptor| interceptor.standby.has_waiting_lines())
    }

    /// The client's lines wait from now on.
    pub(crate) fn expect_server(&self) {
        self.driver.run(|interceptor, _| interceptor.standby.expect_server());
    }

    /// Takes the input of the expected server, and brings that up to date.
    pub(crate) fn start_up(&self, input: Sink) {
        self.connect(ToServer, input);
        let (unanswered, settings) =
            self.driver.recorder.server_state(|state| (state.unanswered(), state.settings()));
        let subscriptions = unanswered.into_iter().filter_map(|open| open.subscription).collect();
        self.driver.run(|interceptor, now| interceptor.begin_startup(subscriptions, settings, now));
    }

    pub(crate) fn record_crash(&self, exit: Exit) {
        self.driver.run(|interceptor, _| interceptor.standby.is_restart = false);
        self.record(Body::Crash(exit));
    }

    /// Lets go of a server that has ended, so that nothing that was meant for it reaches the next.
    /// False if another process has its input, and does not read it.
    pub(crate) fn detach_server(&self) -> bool {
        let channel = self.driver.channels.get(ToServer);
        let Some(mut writer) = channel.writer.try_lock_for(STUCK_PEER_TIMEOUT) else {
            return false;
        };
        writer.take_back_line();
        writer.sink = None;
        channel.queue.clear();
        true
    }

    /// Gives `error` to the calls that the server had. They are never sent again.
    pub(crate) fn fail_open_calls(&self, error: &str) {
        self.settle(error, Cause::Revive);
    }

    pub(super) fn settle(&self, error: &str, cause: Cause) {
        self.driver.run(|interceptor, now| {
            // Under the lock, or a call that is just being refused would be answered twice.
            let unanswered = self.driver.recorder.server_state(ServerState::unanswered);
            interceptor.settle(unanswered, error, cause, now)
        });
        self.deliver_to_client();
    }

    /// Refuses the client's requests with `error`, until [`Self::expect_server`].
    pub(crate) fn set_down(&self, error: String) {
        self.driver.run(|interceptor, now| {
            interceptor.own_calls.abandon_all();
            interceptor.standby.ready_at = now;
            interceptor.standby.set_down(error);
        });
        self.deliver_to_client();
    }

    pub(crate) fn forget_cache(&self) {
        self.driver.recorder.cache.get().into_iter().for_each(|cache| cache.forget());
    }

    /// The session may end next, and a server that has ended may have left half a line.
    fn deliver_to_client(&self) {
        let (driver, (done, finished)) = (Arc::clone(&self.driver), mpsc::channel());
        let _ = spawn("flush", move || {
            let channel = driver.channels.get(ToClient);
            channel.writer.lock().break_line();
            let _ = done.send(channel.flush());
        });
        // A client that is gone or does not read has no use for the errors.
        let _ = finished.recv_timeout(STUCK_PEER_TIMEOUT);
    }
}

/// Starts an on-demand server, and waits for any that is on its way.
pub(super) fn ensure_started(driver: &Arc<Driver>) -> Result<(), ControlError> {
    driver.run(|interceptor, _| interceptor.wake());
    driver.wait_while(|interceptor| interceptor.standby.is_busy());
    let error = driver.read(|interceptor| interceptor.standby.error().map(Into::into));
    error.map_or(Ok(()), |error| Err(ControlError::Failed(error)))
}
