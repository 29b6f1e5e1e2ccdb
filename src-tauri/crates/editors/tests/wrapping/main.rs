//! Wrapping through the crate's public functions, on real files in a temporary home.
#![cfg(test)]

mod clients;
mod discovery;
mod entries;
mod errors;
mod gateway;
mod generated;
mod hand_edits;
mod hooks;
mod http;
mod layout;
mod mistakes;
mod orders;
mod previews;
mod recovery;
mod restrictions;
mod risks;
mod user;
mod writing;
