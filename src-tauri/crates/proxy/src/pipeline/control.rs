//! The answering end of a session's control socket. It sleeps in `accept` until it is needed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use midwire_capture::SessionId;
use midwire_home::Home;
use midwire_protocol::Id;
use parking_lot::RwLock;

use super::Pipeline;
use super::driver::Driver;
use super::standby::ensure_started;
use crate::control::{Answer, ControlError, ControlRequest, Processes, Verdict};
use crate::os::{self, Listener};
use crate::threads::spawn;

/// Descriptors or threads may have run out, and holds must stay within reach afterwards.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);
const LAST_ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

/// Serves until it is dropped.
pub(super) struct ControlServer {
    home: Home,
    session: SessionId,
    /// Read-locked by each request that has yet to be answered.
    busy: Arc<RwLock<()>>,
}

impl ControlServer {
    pub fn start(home: &Home, session: &SessionId, pipeline: Weak<Pipeline>) -> io::Result<Self> {
        let listener = Listener::bind(home, session)?;
        let busy = Arc::<RwLock<()>>::default();
        let requests = Arc::clone(&busy);
        let accept = move || {
            while let (accepted, Some(pipeline)) = (listener.accept(), pipeline.upgrade()) {
                // A replay can take minutes, and other requests must not wait for it.
                let busy = Arc::clone(&requests);
                let served = accepted.and_then(|socket| {
                    spawn("control request", move || drop(serve(socket, &pipeline, &busy)))
                });
                if served.is_err() {
                    thread::sleep(PAUSE_AFTER_FAILURE);
                }
            }
        };
        spawn("control", accept)?;
        Ok(Self { home: home.clone(), session: session.clone(), busy })
    }
}

impl Drop for ControlServer {
    fn drop(&mut self) {
        // A request can be what ends the session, as when it releases the last reply.
        drop(self.busy.try_write_for(LAST_ANSWER_TIMEOUT));
        os::unbind(&self.home, &self.session);
    }
}

fn serve(socket: impl Read + Write, pipeline: &Pipeline, busy: &RwLock<()>) -> io::Result<()> {
    let (mut socket, mut line) = (BufReader::new(socket), String::new());
    socket.read_line(&mut line)?;
    let _busy = busy.read();
    let unknown = |_| {
        ControlError::Failed(
            "this proxy is too old for that: restart the server in its editor".into(),
        )
    };
    let request: Result<ControlRequest, _> = serde_json::from_str(&line).map_err(unknown);
    if request.as_ref().is_ok_and(ControlRequest::acts) {
        pipeline.driver.await_restart();
        // The request may have waited here long after its sender gave up, and writing then fails.
        // A space means nothing before the JSON of the answer.
        socket.get_mut().write_all(b" ")?;
    }
    let answer = request.and_then(|request| handle(request, pipeline));
    socket.get_mut().write_all(format!("{}\n", serde_json::to_string(&answer)?).as_bytes())
}

fn handle(request: ControlRequest, pipeline: &Pipeline) -> Answer {
    let driver = &pipeline.driver;
    match if driver.is_hook { for_hook(request)? } else { request } {
        ControlRequest::Peek { hold } => {
            let text = driver.read(|interceptor| Some(interceptor.holds.get(hold)?.text().into()));
            return text.ok_or(ControlError::NotHeld);
        }
        ControlRequest::Replay { request, of, timeout_ms } => {
            return replay(driver, &request, of.as_deref(), Duration::from_millis(timeout_ms));
        }
        ControlRequest::Processes => {
            let is_upstream =
                driver.read(|interceptor| interceptor.session().start.gateway.is_some());
            let proxy = (!is_upstream).then(std::process::id);
            let processes = Processes { proxy, server: *pipeline.server_process.lock() };
            return Ok(serde_json::json!(processes).to_string());
        }
        ControlRequest::Cancel { id } => {
            let id = Id::String(id.into());
            driver.run(|interceptor, now| interceptor.cancel(&id, now));
        }
        ControlRequest::Ping => {}
        ControlRequest::Reload => driver.reload(),
        ControlRequest::RecordLostHolds => driver.record_lost_holds(),
        ControlRequest::ReopenLog => {
            driver.recorder.append(&[]);
            driver.record_lost_holds();
        }
        ControlRequest::Decide { hold, verdict } => {
            driver.run_after_restart(|interceptor, facts| {
                interceptor.releases().decide(hold, &verdict, facts)
            })?;
        }
        ControlRequest::Restart => pipeline.restart()?,
    }
    Ok(String::new())
}

/// A hook has no server, and the agent makes the call itself.
fn for_hook(request: ControlRequest) -> Result<ControlRequest, ControlError> {
    let refuse = |cause: &str| Err(ControlError::Invalid(cause.into()));
    match request {
        ControlRequest::Decide { verdict: Verdict::Edit { .. }, .. } => {
            refuse("a call that a hook holds cannot be edited. Allow it or deny it")
        }
        // Without an answer, the agent would run it.
        ControlRequest::Decide { hold, verdict: Verdict::Drop } => {
            Ok(ControlRequest::Decide { hold, verdict: Verdict::Refuse })
        }
        ControlRequest::Replay { .. } | ControlRequest::Restart => {
            refuse("a hook recorded this, so there is no server to reach")
        }
        request => Ok(request),
    }
}

fn replay(driver: &Arc<Driver>, request: &str, of: Option<&str>, timeout: Duration) -> Answer {
    let request = midwire_protocol::check_request(request)
        .map_err(|error| ControlError::Invalid(error.to_string()))?;
    driver.refresh_config();
    ensure_started(driver)?;
    let call =
        driver.run_after_restart(|interceptor, facts| interceptor.replay(&request, of, facts))?;
    let answer = call.wait(timeout);
    if answer == Err(ControlError::NoReply) {
        driver.run(|interceptor, now| interceptor.give_up(&call, now));
    }
    answer
}
