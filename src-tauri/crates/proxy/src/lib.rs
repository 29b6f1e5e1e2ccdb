//! The relay between an editor and its server. `docs/proxy.md` describes its behaviour.
//!
//! A `pump` thread for each stream reads, has the `recorder` log every finished line, and only
//! then forwards. The `supervisor` is told of everything else: signals, exits, a vanished client.

mod lines;
mod maintenance;
mod name;
mod os;
mod outlet;
mod pump;
mod recorder;
mod relay;
mod supervisor;

pub use maintenance::MaintenanceWatch;
pub use name::derive_name;
pub use relay::{Relay, relay};
