//! A server as its entry is now, joined with what its editor last gave it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use midwire_capture::{Home, Start};
use midwire_editors::{
    ConfigFile, ConfigScope, ConfigServer, Environment, ServerTrace, WrapState, gateways_folder,
};
use midwire_proxy::gateway::Config;

use super::starts::{self, Started};
use super::{CheckedServer, EditorStart, EntryRef, has_extension, login_shell, lookup};
use crate::replay::upstream_environment;
use crate::setup::{Setup, SetupScan};

pub struct Patient {
    pub entry: EntryRef,
    /// None for an upstream of a gateway.
    pub editor: Option<midwire_editors::Editor>,
    /// With the editor's variables filled in, as far as they are known.
    pub command: Vec<String>,
    pub folder: PathBuf,
    pub environment: Option<Environment>,
    pub started: Option<Started>,
}

/// Every wrapped server, and every upstream that a gateway runs as a program.
pub fn list(home: &Home, setup: &Setup, scan: &SetupScan) -> Vec<Patient> {
    let starts = starts::by_editors(home);
    let mut patients = Vec::new();
    for file in &scan.files {
        let wrapped = file.servers.iter().filter(|it| it.state == WrapState::Wrapped);
        patients.extend(wrapped.map(|server| Patient::wrapped(setup, file, server, &starts)));
    }
    for file in gateway_files(home, scan) {
        patients.extend(upstreams(&file, &starts, &scan.user_home));
    }
    patients
}

pub fn gateway_files(home: &Home, scan: &SetupScan) -> BTreeSet<PathBuf> {
    let made = fs::read_dir(gateways_folder(home.root())).into_iter().flatten().flatten();
    (made.map(|it| it.path()).filter(|it| has_extension(it, &["json"])))
        .chain(Some(Config::default_path(home)).filter(|it| it.exists()))
        .chain(scan.files.iter().filter_map(|it| it.gateway.clone()))
        .collect()
}

fn upstreams(file: &Path, starts: &[Started], user_home: &Path) -> Vec<Patient> {
    let upstreams = Config::load(file).map(|it| it.upstream_servers).unwrap_or_default();
    let patients = upstreams.into_iter().filter_map(|upstream| {
        let started = starts.iter().find(|Started { start, .. }| {
            let gateway = start.gateway.as_ref();
            start.name == upstream.name && gateway.is_some_and(|it| Path::new(&it.config) == file)
        });
        let recorded = started.map_or(user_home, |it| Path::new(&it.start.cwd));
        Some(Patient {
            command: [upstream.command?].into_iter().chain(upstream.args).collect(),
            folder: upstream.cwd.filter(|it| it.is_absolute()).unwrap_or_else(|| recorded.into()),
            environment: upstream_environment(file, &upstream.name),
            entry: EntryRef { file: file.into(), server: upstream.name },
            editor: None,
            started: started.cloned(),
        })
    });
    patients.collect()
}

impl Patient {
    fn wrapped(
        setup: &Setup,
        file: &ConfigFile,
        server: &ConfigServer,
        starts: &[Started],
    ) -> Self {
        let user_home = &setup.wrapping().roots().user_home;
        let project = server.project.as_deref().map(Path::new).or_else(|| project_of(file));
        let mut named = starts.iter().filter(|Started { start, .. }| {
            start.gateway.is_none()
                && start.name == server.traffic_name
                && start.client.as_deref().unwrap_or("unknown") == server.traffic_client
        });
        // Projects share names, and not every editor starts a project's server in the project.
        let started = (named.clone())
            .find(|it| project.is_none_or(|project| Path::new(&it.start.cwd).starts_with(project)))
            .or_else(|| named.find(|it| words(&it.start).eq(&server.command)));
        let folder = started.map_or(project.unwrap_or(user_home), |it| Path::new(&it.start.cwd));

        let trace = ServerTrace {
            client: &server.traffic_client,
            name: &server.traffic_name,
            command: &server.command,
            folder,
            is_trusted: true,
        };
        let mut recorded = started.into_iter().flat_map(|it| words(&it.start));
        let resolve = |word: &String| {
            filled(word, recorded.next().map(String::as_str), project.unwrap_or(folder), user_home)
        };
        Self {
            entry: EntryRef { file: file.path.clone(), server: server.name.clone() },
            editor: Some(file.editor.clone()),
            command: server.command.iter().map(resolve).collect(),
            folder: folder.into(),
            environment: setup.wrapping().environment(std::slice::from_ref(&file.path), &trace),
            started: started.cloned(),
        }
    }

    pub fn editor_label(&self) -> &str {
        self.editor.as_ref().map_or("Midwire's gateway", |it| &it.label)
    }

    pub fn editor_id(&self) -> &str {
        self.editor.as_ref().map_or("", |it| &it.id)
    }

    /// The `PATH` of the next start: the recorded one, and what the entry says now.
    pub fn path(&self) -> Option<String> {
        let values = self.environment.iter().flat_map(|it| &it.values);
        let own = values.into_iter().find(|(name, _)| name == "PATH").map(|(_, path)| path);
        let recorded = (self.started.as_ref())
            .map(|it| it.start.path.as_deref().unwrap_or(lookup::DEFAULT_PATH));
        match (recorded, own) {
            // VS Code adds an entry's `PATH` to its own, where the others replace theirs.
            (Some(recorded), Some(own)) if self.editor_id().starts_with("vscod") => {
                let added = login_shell::lacking(recorded, own);
                login_shell::join(env::split_paths(recorded).chain(added))
            }
            _ => own.cloned().or(recorded.map(String::from)),
        }
    }

    pub fn describe(&self, shell_path: Option<&str>) -> CheckedServer {
        let last_start = self.started.as_ref().map(|Started { time, start }| EditorStart {
            time: *time,
            folder: start.cwd.clone(),
            path: start.path.clone(),
            lacks: login_shell::lacking(
                start.path.as_deref().unwrap_or(lookup::DEFAULT_PATH),
                shell_path.unwrap_or_default(),
            ),
        });
        let (entry, command) = (self.entry.clone(), self.command.clone());
        CheckedServer { entry, editor: self.editor_label().into(), command, last_start }
    }
}

fn words(start: &Start) -> impl Iterator<Item = &String> {
    [&start.command].into_iter().chain(&start.args)
}

fn project_of(file: &ConfigFile) -> Option<&Path> {
    let parent = file.path.parent().filter(|_| file.scope == ConfigScope::Project)?;
    let is_hidden = parent.file_name().is_some_and(|it| it.to_string_lossy().starts_with('.'));
    if is_hidden { parent.parent() } else { Some(parent) }
}

/// What the editor made of a word with variables last time, if that still fits the word.
fn filled(word: &str, recorded: Option<&str>, project: &Path, user_home: &Path) -> String {
    let around = (word.strip_prefix('~').map(|tail| ("", tail)))
        .or_else(|| Some((word.split_once("${")?.0, word.rsplit_once('}')?.1)));
    let Some((head, tail)) = around else { return word.into() };
    match recorded.filter(|it| it.starts_with(head) && it.ends_with(tail)) {
        Some(recorded) => recorded.into(),
        None => (word.replace("${workspaceFolder}", &project.to_string_lossy()))
            .replace("${userHome}", &user_home.to_string_lossy()),
    }
}
