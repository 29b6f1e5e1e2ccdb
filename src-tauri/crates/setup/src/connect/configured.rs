//! A config's entry or a gateway's upstream, started as its editor would, wrapped or not.

use std::env;
use std::path::{Path, PathBuf};

use midwire_capture::{Depth, Privacy};
use midwire_editors::{
    ConfigFile, ConfigServer, Endpoint, Environment, RecordDepth, ServerTrace, variables,
};
use midwire_home::command;
use midwire_policy::spelling::is_misspelling;
use midwire_proxy::gateway::{Config, Transport, Unset, UpstreamConfig};
use midwire_traffic::{Failure, FailureCode};

use super::{Destination, check_folder, launch, search_path};
use crate::configs::attribution::EntryRef;
use crate::configs::{self, Setup, SetupScan};
use crate::doctor::server::{ServerUnderCheck, gateway_files, project_of, upstream_under_check};
use crate::launch::{Address, Launch};

enum Configured<'a> {
    Entry(&'a ConfigFile, &'a ConfigServer),
    Upstream(PathBuf, Box<UpstreamConfig>, Privacy),
}

impl Destination {
    pub fn entry(setup: &Setup, entry: &EntryRef) -> Result<Self, Failure> {
        let scan = configs::scan(setup);
        let gone = || {
            let message = format!("{} is not in {}.", entry.server, entry.file.display());
            Failure::new(FailureCode::NotFound, message)
        };
        let found = all(setup, &scan).into_iter().find(|server| server.entry() == *entry);
        found.ok_or_else(gone)?.destination(setup)
    }

    /// The configured server of this name. `client` is an editor's id, or `gateway`.
    pub fn named(setup: &Setup, name: &str, client: Option<&str>) -> Result<Self, Failure> {
        let (scan, here) = (configs::scan(setup), env::current_dir().unwrap_or_default());
        let folders: Vec<_> = here.ancestors().map(Path::to_owned).collect();
        let local = setup.wrapping().inspect(&setup.wrapping().roots().discover(&folders));
        let (known, local): (_, Vec<_>) = (all(setup, &scan), entries(&local).collect());
        let fits = |server: &&Configured| {
            server.names().contains(&name) && client.is_none_or(|client| client == server.client())
        };
        // A project that the user has not added must not take over the name of a known server.
        let mut found: Vec<_> = known.iter().filter(fits).collect();
        if found.is_empty() {
            found.extend(local.iter().filter(fits));
        }
        let nearest = found.iter().map(|server| server.nearness(&here)).max();
        found.retain(|server| Some(server.nearness(&here)) == nearest);

        let Some((first, others)) = found.split_first() else {
            let mut names = known.iter().chain(&local).flat_map(Configured::names);
            let hint = match names.find(|other| is_misspelling(name, other)) {
                Some(other) => format!("Did you mean {other}?"),
                None => format!("`{} status` lists them.", command::name()),
            };
            let place = client.map(|client| format!(" in {client}")).unwrap_or_default();
            let message = format!("No configured server{place} is named {name}. {hint}");
            return Err(Failure::new(FailureCode::NotFound, message));
        };
        // Entries that differ may lead to different accounts, so neither is guessed.
        let destination = first.destination(setup)?;
        let is_alike = |other: &&Configured| {
            other.destination(setup).is_ok_and(|other| other.is_like(&destination))
        };
        if others.iter().all(is_alike) {
            return Ok(destination);
        }
        let mut lines = vec![format!(
            "Several servers are named {name}. Choose with --client, or run this in its project:"
        )];
        for server in &found {
            lines.push(format!("  {}  {}", server.client(), server.entry().file.display()));
        }
        Err(Failure::bad_request(lines.join("\n")))
    }

    fn is_like(&self, other: &Self) -> bool {
        let values = |server: &Self| server.values().map(|found| found.values.clone());
        self.launch.command == other.launch.command
            && self.address.as_ref().map(Address::url) == other.address.as_ref().map(Address::url)
            && values(self).unwrap_or_default() == values(other).unwrap_or_default()
    }
}

fn all<'a>(setup: &Setup, scan: &'a SetupScan) -> Vec<Configured<'a>> {
    let mut servers: Vec<_> = entries(&scan.files).chain(entries(&scan.plugin_files)).collect();
    for file in gateway_files(setup.home(), scan) {
        let Ok(config) = Config::load(&file) else { continue };
        servers.extend(config.upstream_servers.iter().map(|upstream| {
            Configured::Upstream(file.clone(), upstream.clone().into(), config.privacy(upstream))
        }));
    }
    servers
}

fn entries(files: &[ConfigFile]) -> impl Iterator<Item = Configured<'_>> {
    files.iter().flat_map(|file| {
        let servers = file.servers.iter().filter(|server| !server.is_midwire);
        servers.map(move |server| Configured::Entry(file, server))
    })
}

impl Configured<'_> {
    fn entry(&self) -> EntryRef {
        let (file, name) = match self {
            Self::Entry(file, server) => (&file.path, &server.name),
            Self::Upstream(file, upstream, _) => (file, &upstream.name),
        };
        EntryRef { file: file.clone(), server: name.clone() }
    }

    fn names(&self) -> Vec<&str> {
        match self {
            Self::Entry(_, server) => vec![server.key(), &server.traffic_name, &server.name],
            Self::Upstream(_, upstream, _) => vec![&upstream.name],
        }
    }

    fn client(&self) -> &str {
        match self {
            Self::Entry(file, _) => &file.editor.id,
            Self::Upstream(..) => "gateway",
        }
    }

    fn project(&self) -> Option<&Path> {
        let Self::Entry(file, server) = self else { return None };
        server.project.as_deref().map(Path::new).or_else(|| project_of(file))
    }

    /// Higher for the project that `folder` is in than for a global entry. `None` for another.
    fn nearness(&self, folder: &Path) -> Option<usize> {
        let Some(project) = self.project() else { return Some(0) };
        folder.starts_with(project).then(|| project.components().count())
    }

    fn destination(&self, setup: &Setup) -> Result<Destination, Failure> {
        let EntryRef { file, server: name } = self.entry();
        let cannot = |why: &str| Failure::bad_request(format!("{name} cannot be started: {why}."));
        let folder = self.project().unwrap_or(&setup.wrapping().roots().user_home);
        let mut launch = launch(name.clone(), Vec::new(), folder.into());
        let mut address = None;
        match self {
            Self::Entry(config, server) => {
                launch.name.clone_from(&server.traffic_name);
                launch.client = Some(server.traffic_client.clone());
                if let Some(logging) = &server.logging {
                    launch.privacy.redact_parameters = logging.redact_parameters;
                    if logging.record == RecordDepth::Calls {
                        launch.privacy.record = Depth::Calls;
                    }
                }
                if server.origin.is_some() {
                    let found = entry_address(setup, &file, server, folder);
                    let unknown = || cannot("only its editor can fill in its URL");
                    address = Some(found.ok_or_else(unknown)?);
                } else {
                    run_as(&mut launch, ServerUnderCheck::of_entry(setup, config, server));
                }
            }
            Self::Upstream(_, upstream, privacy) if upstream.transport == Transport::Http => {
                launch.privacy = *privacy;
                let unset =
                    |Unset(name)| cannot(&format!("it needs {name}, which is not set here"));
                let (url, values) = upstream.address().map_err(unset)?;
                let headers = Environment { file, values, unresolved: Vec::new() };
                address = Some(Address::new(url, Some(headers)));
            }
            Self::Upstream(_, upstream, privacy) => {
                launch.privacy = *privacy;
                if let Some(mut checked) = upstream_under_check(setup, &file, &name) {
                    checked.environment = Some(upstream_variables(file, upstream));
                    run_as(&mut launch, checked);
                }
            }
        }
        if address.is_none() && launch.command.is_empty() {
            return Err(cannot("its entry has no command or URL that Midwire can use"));
        }
        if launch.command.iter().any(|word| word.contains("${input:")) {
            return Err(cannot("its command has an input that only the editor can ask for"));
        }
        check_folder(&launch)?;
        Ok(Destination { launch, address, is_typed: false })
    }
}

fn run_as(launch: &mut Launch, checked: ServerUnderCheck) {
    // A recorded start was made in the entry's relative folder already.
    let relative = (checked.layout.as_ref().and_then(|layout| layout.folder.as_ref()))
        .filter(|folder| checked.started.is_none() && !folder.contains(['$', '~']));
    launch.folder = relative.map_or(checked.folder.clone(), |folder| checked.folder.join(folder));
    launch.path = search_path(checked.path());
    // A gateway passes arguments on as they are written.
    let is_expanded = checked.editor.is_some();
    let fill = |word: String| {
        variables::expand(&word, variables::own).ok().filter(|_| is_expanded).unwrap_or(word)
    };
    launch.command = checked.command.into_iter().map(fill).collect();
    launch.environment = checked.environment;
}

fn entry_address(
    setup: &Setup,
    file: &Path,
    server: &ConfigServer,
    folder: &Path,
) -> Option<Address> {
    let (client, name) = (&server.traffic_client, &server.traffic_name);
    let trace = ServerTrace { client, name, command: &[], folder, is_trusted: true };
    let Endpoint { url, headers } = setup.wrapping().endpoint(&[file.into()], &trace)?;
    Some(Address::new(url?, Some(headers)))
}

fn upstream_variables(file: PathBuf, upstream: &UpstreamConfig) -> Environment {
    let mut found = Environment { file, values: Vec::new(), unresolved: Vec::new() };
    for (name, value) in &upstream.env {
        match variables::expand(value, variables::own).ok() {
            Some(value) => found.values.push((name.clone(), value)),
            None => found.unresolved.push(name.clone()),
        }
    }
    found
}
