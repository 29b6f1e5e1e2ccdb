//! Lays the optimised program out by `relay.ld`, where Rust's own linker is sure to do the linking.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=relay.ld");
    let var = |name| env::var(name).unwrap_or_default();
    // Other linkers, such as mold and gold, refuse the script.
    let has_own_linker = var("TARGET") == "x86_64-unknown-linux-gnu"
        && var("RUSTC_LINKER").is_empty()
        && !var("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if has_own_linker && var("PROFILE") == "release" {
        println!("cargo::rustc-link-arg-bins=-T{}/relay.ld", var("CARGO_MANIFEST_DIR"));
    }
}
