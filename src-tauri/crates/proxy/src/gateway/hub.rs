//! Gives the router its clock and its threads, and carries out what it decides.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use midwire_protocol::Micros;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::router::{Input, Output, Router};
use super::upstream::Running;
use super::{Gateway, cache};
use crate::os::{Signal, Signals, Stream};
use crate::supervisor::say;

pub(super) struct Hub {
    pub gateway: Gateway,
    pub signals: Signals,
    began: Instant,
    state: Mutex<State>,
    /// The next deadline has moved closer, or all is over.
    alarm: Condvar,
    stdout: Mutex<()>,
}

struct State {
    router: Router,
    running: Vec<Option<Running>>,
    /// When the thread that keeps time will wake by itself.
    alarm_at: Option<Micros>,
}

impl Hub {
    pub fn new(gateway: Gateway, signals: Signals) -> Arc<Self> {
        let upstreams = &gateway.config.upstream_servers;
        let router = Router::new(&gateway.config, |upstream| cache::load(&gateway.home, upstream));
        let state =
            State { router, running: upstreams.iter().map(|_| None).collect(), alarm_at: None };
        Arc::new(Self {
            gateway,
            signals,
            began: Instant::now(),
            state: state.into(),
            alarm: Condvar::new(),
            stdout: Mutex::new(()),
        })
    }

    /// Blocks only while the client does not read, and then without the router's lock.
    pub fn tell(self: &Arc<Self>, input: Input) {
        let slow = self.step(&mut self.state.lock(), input);
        self.carry_out(slow);
    }

    pub fn signal(self: &Arc<Self>, signal: Signal) {
        if signal.asks_to_end() {
            // A client that signals may have stopped reading.
            let mut state = self.state.lock();
            self.step(&mut state, Input::Stop);
            state.running.iter().flatten().for_each(|upstream| upstream.signal(signal));
        }
    }

    /// Returns when the gateway has nothing left to do and every upstream is gone.
    pub fn keep_time(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.router.is_over() {
            state.alarm_at = state.router.deadline();
            let now = self.now();
            match state.alarm_at {
                Some(at) if at <= now => {
                    let slow = self.step(&mut state, Input::Tick);
                    MutexGuard::unlocked(&mut state, || self.carry_out(slow));
                }
                Some(at) => {
                    _ = self.alarm.wait_for(&mut state, Duration::from_micros(at.abs_diff(now)));
                }
                None => self.alarm.wait(&mut state),
            }
        }
    }

    /// Does what is quick and has to keep its order, and returns the rest.
    fn step(self: &Arc<Self>, state: &mut State, input: Input) -> Vec<Output> {
        if let Input::Gone(place) = input {
            state.running[place] = None;
        }
        let mut slow = Vec::new();
        for output in state.router.handle(self.now(), input) {
            match output {
                Output::Launch(place) => state.running[place] = Some(Running::launch(self, place)),
                Output::Upstream(place, line) => {
                    state.running[place].iter().for_each(|it| it.send(&line));
                }
                Output::Stop(place) => state.running[place].iter_mut().for_each(Running::stop),
                other => slow.push(other),
            }
        }
        let is_sooner = |at| state.alarm_at.is_none_or(|alarm| at < alarm);
        if state.router.deadline().is_some_and(is_sooner) || state.router.is_over() {
            self.alarm.notify_one();
        }
        slow
    }

    fn carry_out(self: &Arc<Self>, outputs: Vec<Output>) {
        for output in outputs {
            match output {
                Output::Client(line) => {
                    let _turn = self.stdout.lock();
                    // `ClientWatch` notices a client that is gone.
                    let _ = Stream::stdout().write_all((line + "\n").as_bytes());
                }
                Output::Cache(place, offer) => {
                    cache::save(
                        &self.gateway.home,
                        &self.gateway.config.upstream_servers[place],
                        &offer,
                    );
                }
                Output::AskSyncStatus(id) => {
                    self.tell(Input::SyncStatus(
                        id,
                        (self.gateway.sync_status)(&self.gateway.home),
                    ));
                }
                Output::Report(news) => say(&news),
                _ => {}
            }
        }
    }

    fn now(&self) -> Micros {
        self.began.elapsed().as_micros().try_into().unwrap_or(Micros::MAX)
    }
}
