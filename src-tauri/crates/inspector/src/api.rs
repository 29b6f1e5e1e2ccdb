//! The commands that the window can call, declared once for Rust and TypeScript.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use midwire_capture::Home;
use midwire_editors::WrapPlan;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::setup::{self, Applied, ApplyRequest, PlanRequest, Setup, SetupPath, SetupScan};
use crate::view::{Details, Overview, OverviewRequest, RowPage, RowRef, RowsRequest};
use crate::{Failure, FailureCode, Follower, Recordings};

/// What the window is told without asking.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export)]
pub enum Event {
    /// Rows came or changed: ask again for what is on screen.
    Traffic,
}

/// Everything behind the window.
pub struct Inspector {
    recordings: Arc<Recordings>,
    setup: Setup,
    sidecar: PathBuf,
    _follower: Follower,
}

/// Gives `Inspector::call` its cases, and the UI a type that lists them.
macro_rules! commands {
    ($($name:ident($request:ty) -> $response:ty = $handler:expr;)*) => {
        #[derive(TS)]
        #[ts(export)]
        #[allow(dead_code, reason = "it exists for its TypeScript")]
        struct Commands {
            $($name: Exchange<$request, $response>,)*
        }

        impl Inspector {
            pub fn call(&self, command: &str, request: Value) -> Result<Value, Failure> {
                match command {
                    $(stringify!($name) => {
                        let handler: fn(&Self, $request) -> Result<$response, Failure> = $handler;
                        let response = handler(self, serde_json::from_value(request)?)?;
                        Ok(serde_json::to_value(response)?)
                    })*
                    _ => Err(Failure::new(FailureCode::BadRequest, format!("no command {command}"))),
                }
            }
        }
    };
}

#[derive(TS)]
#[allow(dead_code, reason = "it exists for its TypeScript")]
struct Exchange<Request, Response> {
    request: Request,
    response: Response,
}

commands! {
    overview(OverviewRequest) -> Overview = |it, request| Ok(it.recordings.overview(&request));
    rows(RowsRequest) -> RowPage = |it, request| Ok(it.recordings.rows(&request));
    details(RowRef) -> Details = |it, row| it.recordings.details(&row.reference);
    run_demo(()) -> () = |it, ()| it.run_demo();

    setup_scan(()) -> SetupScan = |it, ()| Ok(setup::scan(&it.setup));
    setup_add_folder(SetupPath) -> SetupScan = |it, path| Ok(setup::add_folder(&it.setup, path)?);
    setup_add_file(SetupPath) -> SetupScan = |it, path| Ok(setup::add_file(&it.setup, path)?);
    setup_forget(SetupPath) -> SetupScan = |it, path| Ok(setup::forget(&it.setup, path)?);
    setup_plan(PlanRequest) -> WrapPlan = |it, request| Ok(setup::plan(&it.setup, request)?);
    setup_apply(ApplyRequest) -> Applied = |it, request| Ok(setup::apply(&it.setup, request)?);
}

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
            *recordings.fault.lock() = Some(error.into());
        }
        let follower = Follower::start(&recordings, move || on_event(Event::Traffic))?;
        Ok(Self { recordings, setup, sidecar, _follower: follower })
    }

    fn run_demo(&self) -> Result<(), Failure> {
        let output = Command::new(&self.sidecar)
            .arg("--home")
            .arg(self.recordings.home().root())
            .arg("demo")
            .stdin(Stdio::null())
            .output()
            .map_err(|error| Failure::io("start", &self.sidecar, &error))?;
        if output.status.success() {
            return Ok(());
        }
        let cause = String::from_utf8_lossy(&output.stderr);
        Err(Failure::new(FailureCode::Io, format!("The demo failed: {}", cause.trim())))
    }
}
