//! The commands that the window can call, declared once for Rust and TypeScript.

mod check;
mod command_path;
mod connections;
mod details;
mod diagnosis;
mod doctor;
mod drift;
mod gateway;
mod history;
mod hooks;
mod intercept;
pub(crate) mod machine;
mod options;
mod replay;
mod rules;
mod servers;
mod setup;
mod share;
mod sign_in;
pub mod stdio;
mod sync;
mod table;
mod traffic;
mod transfer;
mod uninstall;

use std::path::PathBuf;
use std::sync::Arc;

use midwire_editors::program;
use midwire_home::Home;
use midwire_proxy::MaintenanceWatch;
use midwire_proxy::control::Control;
use midwire_setup::configs::Setup;
use midwire_setup::doctor::Checkup;
use midwire_setup::doctor::config_watch::{Changed, ConfigWatch};
use midwire_share::export::jobs::Jobs;
use midwire_share::import::Progress;
use midwire_traffic::problems::{Reviewer, Reviews};
use midwire_traffic::summary::Targets;
use midwire_traffic::{Failure, FailureCode, Follower, Recordings};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::connections::Connections;
use crate::intercept::{AppLock, InterceptWatch};
use crate::transfers::Transfers;

/// What the window is told without asking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export)]
pub enum Event {
    /// Rows came or changed: ask again for what is on screen.
    Traffic,
    /// Intercept, a breakpoint or a server's option was switched on or off, here or elsewhere.
    Intercept,
    /// The servers in the editors' configs changed.
    Configs,
    /// `rules.json` changed.
    Rules,
    /// A connection of the Call pane changed, or its call did.
    Connections,
    /// The machine shown changed, or its connection did, or what is held here meanwhile.
    Machine,
}

/// Everything behind the window.
pub struct Inspector {
    recordings: Arc<Recordings>,
    setup: Setup,
    /// A checkup starts the login shell, so the list of servers makes do with the last one.
    last_checkup: Mutex<Checkup>,
    sidecar: PathBuf,
    importing: Progress,
    exports: Jobs,
    transfers: Transfers,
    reviews: Arc<Reviews>,
    targets: Targets,
    /// Without one, the app can watch but not intercept.
    app_lock: Result<AppLock, Failure>,
    configs: ConfigWatch,
    connections: Connections,
    _follower: Follower,
    /// Without one, the window sees changes made elsewhere only when it asks.
    _intercept_watch: Option<InterceptWatch>,
    _maintenance: MaintenanceWatch,
}

/// Every command by name, for the UI's types.
#[derive(TS)]
#[ts(export)]
#[allow(dead_code, reason = "it exists for its TypeScript")]
struct Commands {
    #[ts(flatten)]
    check: check::Commands,
    #[ts(flatten)]
    command_path: command_path::Commands,
    #[ts(flatten)]
    connections: connections::Commands,
    #[ts(flatten)]
    diagnosis: diagnosis::Commands,
    #[ts(flatten)]
    details: details::Commands,
    #[ts(flatten)]
    history: history::Commands,
    #[ts(flatten)]
    hooks: hooks::Commands,
    #[ts(flatten)]
    intercept: intercept::Commands,
    #[ts(flatten)]
    machine: machine::Commands,
    #[ts(flatten)]
    options: options::Commands,
    #[ts(flatten)]
    replay: replay::Commands,
    #[ts(flatten)]
    drift: drift::Commands,
    #[ts(flatten)]
    gateway: gateway::Commands,
    #[ts(flatten)]
    rules: rules::Commands,
    #[ts(flatten)]
    doctor: doctor::Commands,
    #[ts(flatten)]
    uninstall: uninstall::Commands,
    #[ts(flatten)]
    sign_in: sign_in::Commands,
    #[ts(flatten)]
    servers: servers::Commands,
    #[ts(flatten)]
    setup: setup::Commands,
    #[ts(flatten)]
    share: share::Commands,
    #[ts(flatten)]
    sync: sync::Commands,
    #[ts(flatten)]
    traffic: traffic::Commands,
    #[ts(flatten)]
    transfer: transfer::Commands,
}

const GROUPS: &[table::Group] = &[
    check::call,
    command_path::call,
    connections::call,
    diagnosis::call,
    details::call,
    history::call,
    hooks::call,
    intercept::call,
    machine::call,
    options::call,
    replay::call,
    drift::call,
    gateway::call,
    rules::call,
    doctor::call,
    uninstall::call,
    sign_in::call,
    servers::call,
    setup::call,
    share::call,
    sync::call,
    traffic::call,
    transfer::call,
];

impl Inspector {
    /// Returns at once. History is read in the background, and `on_event` tells of its progress.
    pub fn open(
        home: Home,
        sidecar: PathBuf,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self, Failure> {
        let setup = Setup::new(home.clone(), &sidecar)?;
        let recordings = Arc::new(Recordings::new(home));
        if let Err(error) = setup.refresh_stable_copy() {
            recordings.report_error(error.into());
        }
        let on_event = Arc::new(on_event);
        let (reviews, on_review) = (Arc::new(Reviews::default()), Arc::clone(&on_event));
        let reviewer = Reviewer::start(Arc::clone(&recordings), Arc::clone(&reviews), move || {
            on_review(Event::Traffic);
        })?;
        let on_traffic = Arc::clone(&on_event);
        let follower = Follower::start(&recordings, None, on_logs_lost, move || {
            on_traffic(Event::Traffic);
            reviewer.wake();
        })?;
        let (home, on_configs) = (recordings.home(), Arc::clone(&on_event));
        let watched = Setup::new(home.clone(), &sidecar)?;
        let configs = ConfigWatch::start(home.clone(), watched, move |changed| {
            on_configs(match changed {
                Changed::Configs => Event::Configs,
                Changed::Rules => Event::Rules,
            });
        })?;
        let on_connections = Arc::clone(&on_event);
        let connections =
            Connections::new(Arc::clone(&recordings), move || on_connections(Event::Connections));
        let intercept_watch =
            InterceptWatch::start(recordings.home(), move || on_event(Event::Intercept))
                .map_err(|failure| recordings.report_error(recordings.error().unwrap_or(failure)))
                .ok();
        let maintenance = MaintenanceWatch::start(recordings.home().clone(), Some(sidecar.clone()));
        if cfg!(target_os = "macos") {
            let home = recordings.home().clone();
            midwire_traffic::watch::spawn("move tokens", move || {
                midwire_setup::sign_in::leave_keychain(&home);
            })?;
        }
        let app_lock = AppLock::acquire(recordings.home())
            .map_err(|error| Failure::io("write to", recordings.home().root(), &error));
        Ok(Self {
            transfers: Transfers::new(recordings.home().clone()),
            app_lock,
            configs,
            connections,
            recordings,
            setup,
            last_checkup: Mutex::default(),
            sidecar,
            importing: Progress::default(),
            exports: Jobs::default(),
            reviews,
            targets: Targets::default(),
            _maintenance: maintenance,
            _follower: follower,
            _intercept_watch: intercept_watch,
        })
    }

    pub fn call(&self, command: &str, request: &Value) -> Result<Value, Failure> {
        let unknown =
            || Err(Failure::new(FailureCode::BadRequest, format!("no command {command}")));
        let answer =
            GROUPS.iter().find_map(|group| group(self, command, request)).unwrap_or_else(unknown);
        if let Err(Failure { code, .. }) = &answer {
            // Without its message, which may quote traffic.
            tracing::warn!(command, ?code, "a command failed");
        }
        answer
    }

    fn run_demo(&self) -> Result<(), Failure> {
        let output = program::quiet(&self.sidecar)
            .arg("--home")
            .arg(self.recordings.home().root())
            .arg("demo")
            .output()
            .map_err(|error| Failure::io("start", &self.sidecar, &error))?;
        if output.status.success() {
            return Ok(());
        }
        let cause = String::from_utf8_lossy(&output.stderr);
        Err(Failure::new(FailureCode::Io, format!("The demo failed: {}", cause.trim())))
    }
}

fn on_logs_lost(home: &Home) {
    Control::record_lost_holds(home);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::heap::release_free_pages();
}
