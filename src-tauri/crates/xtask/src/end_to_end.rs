//! Runs the files of `tests/` on the debug build, two at a time.

use std::{
    fs,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Result, ensure};

use crate::{npm, workspace};

const FILES_AT_ONCE: usize = 2;

pub fn run() -> Result<()> {
    // With `--all-targets` cargo picks the features that the Rust tests had, and reuses their
    // dependencies. Windows could not replace the running xtask.
    let build = ["build", "--locked", "--workspace", "--all-targets", "--exclude", "xtask"];
    workspace::run(&mut workspace::cargo(&build))?;
    let (tests, binaries) = (workspace::root().join("tests"), workspace::target()?.join("debug"));
    npm::install(&tests)?;

    let mut files = Vec::new();
    for entry in fs::read_dir(&tests)? {
        files.push(entry?.file_name().display().to_string());
    }
    files.retain(|name| name.ends_with(".test.js"));
    files.sort();
    run_files(&files, |file| {
        let mut node = Command::new("node");
        node.args(["--test", "--test-reporter=spec", file]).current_dir(&tests);
        match node.env("MIDWIRE_BIN_DIR", &binaries).output() {
            Ok(it) => {
                let report = [it.stdout, it.stderr].concat();
                println!("-- {file}\n{}", String::from_utf8_lossy(&report));
                it.status.success()
            }
            Err(error) => {
                eprintln!("cannot start node for {file}: {error}");
                false
            }
        }
    })
}

/// A file may have failed for sharing the machine, so a lone one is tried again by itself. The fault
/// tests are not: a failure that comes only now and then is what they look for.
fn run_files(files: &[String], passes: impl Fn(&str) -> bool + Sync) -> Result<()> {
    let failed = failing(files, &passes);
    if let [file] = failed[..]
        && !file.starts_with("faults-")
        && passes(file)
    {
        eprintln!("FLAKY: {file} failed beside another file, and passed by itself");
        return Ok(());
    }
    ensure!(failed.is_empty(), "{} failed", failed.join(", "));
    Ok(())
}

fn failing<'a>(files: &'a [String], passes: &(impl Fn(&str) -> bool + Sync)) -> Vec<&'a str> {
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| files.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(String::as_str).filter(|file| !passes(file)).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..FILES_AT_ONCE).map(|_| scope.spawn(work)).collect();
        let results = workers.into_iter().map(thread::ScopedJoinHandle::join);
        results.flat_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, sync::Mutex};

    use super::*;

    /// Each file with the number of times that it fails before it passes.
    fn is_green(failures: &[(&str, usize)]) -> bool {
        let files: Vec<_> = failures.iter().map(|(file, _)| (*file).to_owned()).collect();
        let left = Mutex::new(failures.iter().copied().collect::<HashMap<_, _>>());
        let passes = |file: &str| {
            let mut left = left.lock().unwrap();
            let count = left.get_mut(file).unwrap();
            std::mem::replace(count, count.saturating_sub(1)) == 0
        };
        run_files(&files, passes).is_ok()
    }

    #[test]
    fn only_one_failure_outside_the_fault_tests_is_tried_again() {
        assert!(is_green(&[("a", 0), ("b", 0), ("c", 0)]));
        assert!(is_green(&[("a", 0), ("b", 0), ("c", 1)]));
        assert!(!is_green(&[("a", 0), ("b", 2)]));
        assert!(!is_green(&[("a", 1), ("b", 1)]));
        assert!(!is_green(&[("a", 0), ("faults-kill", 1)]));
    }
}
