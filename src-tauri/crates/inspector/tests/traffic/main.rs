//! Logs in, rows out.
#![cfg(test)]

mod live;
mod logs;
mod outcomes;
mod retries;
mod script;
