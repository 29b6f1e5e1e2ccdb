//! A server as its entry is now, joined with what its editor last gave it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use midwire_capture::Start;
use midwire_editors::{
    ConfigFile, ConfigScope, ConfigServer, EntryDetails, EntryLayout, Environment, ServerTrace,
    WrapState, gateways_folder,
};
use midwire_home::{Home, lookup};
use midwire_proxy::gateway::Config;

use super::last_run::LastRun;
use super::starts::{self, Started};
use super::{CheckedServer, DoctorFinding, DoctorFindingKind, EditorStart, has_extension, outcome};
use crate::configs::attribution::{Attribution, EntryRef};
use crate::configs::{Setup, SetupScan};
use crate::gateway;
use crate::launch::{environment_in, login_shell};

pub struct ServerUnderCheck {
    pub entry: EntryRef,
    /// None for an upstream of a gateway.
    pub editor: Option<midwire_editors::Editor>,
    /// With the editor's variables filled in, as far as they are known.
    pub command: Vec<String>,
    pub shown_command: Vec<String>,
    /// The scheme and host, if it is an HTTP server. It then has no command and no folder.
    pub origin: Option<String>,
    pub folder: PathBuf,
    pub environment: Option<Environment>,
    pub layout: Option<EntryLayout>,
    pub started: Option<Started>,
    pub certainty: MatchCertainty,
    pub run: LastRun,
}

/// How certain it is that this entry made the recorded start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchCertainty {
    Own,
    /// Another entry fits it as well.
    Shared,
    /// Only the name matches, because the entry has been edited since.
    Earlier,
}

/// Every wrapped server, and every upstream that a gateway runs as a program.
pub fn list(home: &Home, setup: &Setup, scan: &SetupScan) -> Vec<ServerUnderCheck> {
    let starts = starts::by_editors(home);
    let attribution = Attribution::of(&scan.files);
    let owned = with_owners(&starts, &attribution);
    let mut servers = Vec::new();
    for file in &scan.files {
        let wrapped = file.servers.iter().filter(|server| server.state == WrapState::Wrapped);
        let details = LazyCell::new(|| setup.wrapping().entry_details(&file.path));
        servers.extend(
            wrapped.map(|server| {
                ServerUnderCheck::wrapped(home, setup, file, &details, server, &owned)
            }),
        );
    }
    for file in gateway_files(home, scan) {
        servers.extend(upstreams(home, &file, &starts, &scan.user_home));
    }
    servers
}

fn with_owners<'a>(
    starts: &'a [Started],
    attribution: &'a Attribution,
) -> Vec<(&'a Started, Vec<&'a EntryRef>)> {
    starts.iter().map(|started| (started, attribution.entries_for(&started.start))).collect()
}

pub fn gateway_files(home: &Home, scan: &SetupScan) -> BTreeSet<PathBuf> {
    let made = fs::read_dir(gateways_folder(home.root())).into_iter().flatten().flatten();
    (made.map(|file| file.path()).filter(|path| has_extension(path, &["json"])))
        .chain(Some(Config::default_path(home)).filter(|path| path.exists()))
        .chain(scan.files.iter().filter_map(|file| file.gateway.clone()))
        .collect()
}

pub fn upstream_under_check(setup: &Setup, file: &Path, name: &str) -> Option<ServerUnderCheck> {
    let (home, user_home) = (setup.home(), &setup.wrapping().roots().user_home);
    let all = upstreams(home, file, &starts::by_editors(home), user_home);
    all.into_iter().find(|upstream| upstream.entry.server == name)
}

fn upstreams(
    home: &Home,
    file: &Path,
    starts: &[Started],
    user_home: &Path,
) -> Vec<ServerUnderCheck> {
    let upstreams = Config::load(file).map(|config| config.upstream_servers).unwrap_or_default();
    let layouts = EntryLayout::of_upstreams(file);
    let servers = upstreams.into_iter().filter_map(|upstream| {
        let named = starts.iter().filter(|Started { start, .. }| {
            let gateway = start.gateway.as_ref();
            start.name == upstream.name
                && gateway.is_some_and(|gateway| Path::new(&gateway.config) == file)
        });
        let shown_command = gateway::shown_command(&upstream);
        let command: Vec<_> = [upstream.command?].into_iter().chain(upstream.args).collect();
        // The entry may have been an HTTP server's before.
        let (started, run) =
            latest(home, named.filter(|started| started.start.url.is_none())).unzip();
        let recorded = started.map_or(user_home, |started| Path::new(&started.start.cwd));
        let is_same = started.is_some_and(|started| words(&started.start).eq(&command));
        Some(ServerUnderCheck {
            shown_command,
            command,
            origin: None,
            certainty: if is_same { MatchCertainty::Own } else { MatchCertainty::Earlier },
            run: run.unwrap_or_default(),
            folder: upstream.cwd.filter(|cwd| cwd.is_absolute()).unwrap_or_else(|| recorded.into()),
            environment: Some(environment_in(file, upstream.env)),
            layout: layout_named(&layouts, &upstream.name),
            entry: EntryRef { file: file.into(), server: upstream.name },
            editor: None,
            started: started.cloned(),
        })
    });
    servers.collect()
}

impl ServerUnderCheck {
    /// Any entry, wrapped or not.
    pub fn of_entry(setup: &Setup, file: &ConfigFile, server: &ConfigServer) -> Self {
        let (starts, attribution) = (starts::by_editors(setup.home()), setup.attribution());
        let details = setup.wrapping().entry_details(&file.path);
        Self::wrapped(
            setup.home(),
            setup,
            file,
            &details,
            server,
            &with_owners(&starts, &attribution),
        )
    }

    /// `starts` pairs each recorded start with the entries that could have made it.
    fn wrapped(
        home: &Home,
        setup: &Setup,
        file: &ConfigFile,
        details: &EntryDetails,
        server: &ConfigServer,
        starts: &[(&Started, Vec<&EntryRef>)],
    ) -> Self {
        let user_home = &setup.wrapping().roots().user_home;
        let project = server.project.as_deref().map(Path::new).or_else(|| project_of(file));
        let entry = EntryRef { file: file.path.clone(), server: server.name.clone() };
        let is_earlier = |start: &Start| {
            start.gateway.is_none()
                && start.name == server.traffic_name
                && start.client.as_deref().unwrap_or("unknown") == server.traffic_client
                && start.url.is_some() == server.origin.is_some()
                && project.is_none_or(|project| Path::new(&start.cwd).starts_with(project))
        };
        let certainty_of = |start: &Start, owners: &[&EntryRef]| match owners {
            [] => is_earlier(start).then_some(MatchCertainty::Earlier),
            [owner] => (**owner == entry).then_some(MatchCertainty::Own),
            _ => owners.contains(&&entry).then_some(MatchCertainty::Shared),
        };
        let last = [MatchCertainty::Own, MatchCertainty::Shared, MatchCertainty::Earlier]
            .into_iter()
            .find_map(|certainty| {
                let linked = starts.iter().filter(|(started, owners)| {
                    certainty_of(&started.start, owners) == Some(certainty)
                });
                Some((certainty, latest(home, linked.map(|(started, _)| *started))?))
            });
        let certainty = last.as_ref().map_or(MatchCertainty::Own, |(certainty, _)| *certainty);
        let (started, run) = last.map(|(_, last)| last).unzip();
        let folder = started
            .map(|started| Path::new(&started.start.cwd))
            .filter(|_| server.origin.is_none());
        let folder = folder.or(project).unwrap_or(user_home);

        let trace = ServerTrace {
            client: &server.traffic_client,
            name: &server.traffic_name,
            command: &server.command,
            folder,
            is_trusted: true,
        };
        let mut recorded = started.into_iter().flat_map(|started| words(&started.start));
        let resolve = |word: &String| {
            filled(word, recorded.next().map(String::as_str), project.unwrap_or(folder), user_home)
        };
        let mut checked = Self {
            entry,
            editor: Some(file.editor.clone()),
            command: server.command.iter().map(resolve).collect(),
            shown_command: server.shown_command.clone(),
            origin: server.origin.clone(),
            certainty,
            run: run.unwrap_or_default(),
            folder: folder.into(),
            environment: details.environment(&trace),
            layout: layout_named(details.layouts(), &server.name),
            started: started.cloned(),
        };
        let cwd = checked.layout.as_ref().and_then(|layout| layout.folder.as_ref());
        if let Some(folder) = cwd.and_then(|cwd| full_folder(cwd, project, user_home)) {
            checked.folder = folder;
        }
        checked
    }

    /// Whether the next start will be in another folder than the last.
    pub fn has_new_folder(&self) -> bool {
        let real = |folder: &Path| fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
        self.started
            .as_ref()
            .is_none_or(|started| real(Path::new(&started.start.cwd)) != real(&self.folder))
    }

    pub fn editor_label(&self) -> &str {
        self.editor.as_ref().map_or("Midwire's gateway", |editor| &editor.label)
    }

    pub fn editor_id(&self) -> &str {
        self.editor.as_ref().map_or("", |editor| &editor.id)
    }

    pub fn finding(
        &self,
        kind: DoctorFindingKind,
        summary: String,
        advice: impl Into<String>,
    ) -> DoctorFinding {
        let server = Some(self.entry.server.clone());
        DoctorFinding { server, ..DoctorFinding::new(kind, &self.entry.file, summary, advice) }
    }

    /// The `PATH` in the entry.
    pub fn own_path(&self) -> Option<&String> {
        let mut values = self.environment.iter().flat_map(|environment| &environment.values);
        values.find(|(name, _)| name == "PATH").map(|(_, path)| path)
    }

    /// The `PATH` of the next start: the recorded one, and what the entry says now.
    pub fn path(&self) -> Option<String> {
        let own = self.own_path();
        let recorded = (self.started.as_ref())
            .map(|started| started.start.path.as_deref().unwrap_or(lookup::DEFAULT_PATH));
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
        let started = self.started.as_ref().filter(|_| self.origin.is_none());
        let last_start = started.map(|Started { time, start, .. }| EditorStart {
            time: *time,
            folder: start.cwd.clone(),
            path: start.path.clone(),
            lacks: login_shell::lacking(
                start.path.as_deref().unwrap_or(lookup::DEFAULT_PATH),
                shell_path.unwrap_or_default(),
            ),
        });
        CheckedServer {
            entry: self.entry.clone(),
            editor: self.editor_label().into(),
            command: self.shown_command.clone(),
            origin: self.origin.clone(),
            health: outcome::health(self),
            last_start,
        }
    }
}

/// The newest of `starts`, or the one before if the newest was only a probe.
fn latest<'a>(
    home: &Home,
    starts: impl Iterator<Item = &'a Started>,
) -> Option<(&'a Started, LastRun)> {
    let mut runs = starts.map(|started| (started, LastRun::read(home, &started.parts)));
    let newest = runs.next()?;
    let earlier = newest.1.is_only_a_probe().then(|| runs.next()).flatten();
    Some(earlier.filter(|(_, run)| !run.is_only_a_probe()).unwrap_or(newest))
}

fn layout_named(layouts: &[EntryLayout], name: &str) -> Option<EntryLayout> {
    layouts.iter().find(|layout| layout.name == name).cloned()
}

fn words(start: &Start) -> impl Iterator<Item = &String> {
    [&start.command].into_iter().chain(&start.args)
}

pub fn project_of(file: &ConfigFile) -> Option<&Path> {
    let parent = file.path.parent().filter(|_| file.scope == ConfigScope::Project)?;
    let is_hidden = parent.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    if is_hidden { parent.parent() } else { Some(parent) }
}

/// `None` where only the editor knows what `cwd` means.
fn full_folder(cwd: &str, project: Option<&Path>, user_home: &Path) -> Option<PathBuf> {
    let roots =
        [("~", Some(user_home)), ("${userHome}", Some(user_home)), ("${workspaceFolder}", project)];
    let below = |(sign, root): (&str, Option<&Path>)| {
        Some(root?.join(Path::new(cwd).strip_prefix(sign).ok()?))
    };
    let folder = roots.into_iter().find_map(below).unwrap_or_else(|| cwd.into());
    (folder.is_absolute() && !folder.to_string_lossy().contains('$')).then_some(folder)
}

/// Expands the variables in a word. It reuses the editor's last expansion if that still matches.
fn filled(word: &str, recorded: Option<&str>, project: &Path, user_home: &Path) -> String {
    let around = (word.strip_prefix('~').map(|tail| ("", tail)))
        .or_else(|| Some((word.split_once("${")?.0, word.rsplit_once('}')?.1)));
    let Some((head, tail)) = around else { return word.into() };
    match recorded.filter(|recorded| recorded.starts_with(head) && recorded.ends_with(tail)) {
        Some(recorded) => recorded.into(),
        None => (word.replace("${workspaceFolder}", &project.to_string_lossy()))
            .replace("${userHome}", &user_home.to_string_lossy()),
    }
}
