//! Puts a new server under a client that goes on as if nothing had happened.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use midwire_capture::{Body, Cause, Fate, Handling};
use midwire_protocol::Direction::{ToClient, ToServer};
use midwire_protocol::Json;

use super::Pipeline;
use super::channel::Sink;
use super::driver::Driver;
use super::interceptor::ProcessRequest;
use super::list_changed::{self, LISTS};
use super::standby::ensure_started;
use crate::control::ControlError;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
const INTERRUPTED: &str =
    "The server was restarted in Midwire before it answered. The request may have run.";

/// Ends a remote server's session, and gives the input of a new one.
pub type ReplaceServer = Box<dyn Fn() -> Result<Sink, ControlError> + Send + Sync>;

/// The client's requests that the new server has to hear too.
struct ToRepeat {
    /// Each open `subscriptions/listen`.
    subscriptions: Vec<String>,
    settings: Vec<String>,
}

impl Pipeline {
    /// Returns when the new server is ready, or has failed.
    pub(super) fn restart(&self) -> Result<(), ControlError> {
        let driver = &self.driver;
        if let Some(replace) = self.replace_server.get() {
            return while_restarting(driver, || initialize(driver, &swap(driver, replace)?));
        }
        // One that has only just started needs no restart.
        let awaits_first_start =
            driver.read(|interceptor| interceptor.standby.awaits_first_start());
        if !awaits_first_start {
            replace_process(driver)?;
        }
        ensure_started(driver)
    }

    /// Restarts after a watched file is saved, without waiting. If the new server fails, the client
    /// and the log are told.
    pub(crate) fn restart_if_started(&self) {
        let awaits_first_start =
            self.driver.read(|interceptor| interceptor.standby.awaits_first_start());
        if !awaits_first_start {
            let _ = replace_process(&self.driver);
        }
    }

    /// Ends what the old process left open, and has the client's lines wait for the new one. False
    /// if its input cannot be had.
    pub(crate) fn make_way_for_restart(&self) -> bool {
        let is_detached = self.detach_server();
        self.settle(INTERRUPTED, Cause::Restart);
        self.take_stderr_cause();
        self.record(Body::Restart);
        self.driver.run(|interceptor, _| {
            interceptor.standby.is_restart = true;
            interceptor.standby.expect_server();
        });
        is_detached
    }
}

/// The owner of the process does it, and the standby brings the new one up to date.
fn replace_process(driver: &Arc<Driver>) -> Result<(), ControlError> {
    let cannot = || ControlError::Invalid("this server cannot be restarted from here".into());
    let request_process = driver.request_process.get().ok_or_else(cannot)?;
    while_restarting(driver, || {
        let (begun, has_begun) = mpsc::channel();
        request_process(ProcessRequest::Restart(begun));
        has_begun.recv().or(Err(ControlError::Ended))
    })
}

/// Nothing is sent to a server meanwhile, and another restart waits.
fn while_restarting(
    driver: &Arc<Driver>,
    replace: impl FnOnce() -> Result<(), ControlError>,
) -> Result<(), ControlError> {
    let has_begun = driver.run_after_restart(|interceptor, _| {
        interceptor.is_restarting = !interceptor.has_input_ended;
        Ok(interceptor.is_restarting)
    });
    if !has_begun {
        return Err(ControlError::Ended);
    }
    let outcome = replace();
    driver.run(|interceptor, _| interceptor.is_restarting = false);
    outcome
}

fn swap(driver: &Arc<Driver>, replace: &ReplaceServer) -> Result<ToRepeat, ControlError> {
    let new_input = replace()?;
    driver.channels.get(ToClient).writer.lock().break_line();
    let mut input = driver.channels.get(ToServer).writer.lock();
    input.take_back_line();
    input.sink = Some(new_input);
    drop(input);

    let (unanswered, settings) =
        driver.recorder.server_state(|state| (state.unanswered(), state.settings()));
    let subscriptions = driver
        .run(|interceptor, now| interceptor.settle(unanswered, INTERRUPTED, Cause::Restart, now));
    driver.recorder.append(&[Body::Restart]);
    Ok(ToRepeat { subscriptions, settings })
}

/// Brings the new server to where the old one was, and has the client list its offers again.
fn initialize(driver: &Arc<Driver>, requests: &ToRepeat) -> Result<(), ControlError> {
    let made = || Handling::new(Fate::Made, Cause::Restart);
    let handshake = driver.run(|interceptor, now| {
        for request in &requests.subscriptions {
            interceptor.make(ToServer, request.clone(), Cause::Restart, now);
            for notification in
                LISTS.iter().filter_map(|list| list_changed::for_subscription(list, request))
            {
                interceptor.make(ToClient, notification, Cause::Restart, now);
            }
        }
        let Some(request) = interceptor.session().calls.initialize.clone() else {
            interceptor.list_again();
            return None;
        };
        Some(interceptor.call(&request, made()))
    });
    let Some(call) = handshake.transpose()? else { return Ok(()) };

    let reply = call.wait(HANDSHAKE_TIMEOUT)?;
    let refused = || ControlError::Failed(format!("the new server refused the handshake: {reply}"));
    let capabilities = Json::new(&reply).get("result").ok_or_else(refused)?.get("capabilities");
    driver.run(|interceptor, now| {
        interceptor.finish_handshake(&requests.settings, Cause::Restart, now);
        interceptor.list_again();
        for list in LISTS {
            if capabilities.and_then(|capabilities| capabilities.get(list)).is_some() {
                interceptor.make(ToClient, list_changed::notification(list), Cause::Restart, now);
            }
        }
    });
    Ok(())
}
