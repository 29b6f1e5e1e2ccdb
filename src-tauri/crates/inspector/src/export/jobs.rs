//! Lets the window watch and stop an export that another of its commands is running.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::OnProgress;

/// The share done of each running job, by the name that the window gave it.
static RUNNING: Mutex<BTreeMap<String, f64>> = Mutex::new(BTreeMap::new());

pub fn run<T>(job: &str, work: impl FnOnce(OnProgress) -> T) -> T {
    RUNNING.lock().insert(job.into(), 0.0);
    let result = work(&|share| RUNNING.lock().get_mut(job).map(|done| *done = share).is_some());
    stop(job);
    result
}

pub fn progress(job: &str) -> Option<f64> {
    RUNNING.lock().get(job).copied()
}

pub fn stop(job: &str) {
    RUNNING.lock().remove(job);
}
