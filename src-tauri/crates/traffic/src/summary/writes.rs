//! Groups writes by their target, such as a file's path.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter;
use std::num::NonZeroU64;

use midwire_home::Home;
use midwire_policy::effect::ToolEffect;
use midwire_policy::filter::{quote_name, targets_of};
use midwire_protocol::Micros;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::{ByTool, Server, WrittenTarget, tool_filter};
use crate::index::{Index, Item, ItemId, Session, Slot};
use crate::payloads::scanner::Scanner;
use crate::payloads::{Payloads, edit_in, edited_text};

const TARGETS_SHOWN: usize = 200;

/// Only the few targets that are shown need their text, so a hash stands for each.
type TargetHash = NonZeroU64;
/// By session and call. The time of the request tells when a log was replaced. The few calls with
/// several targets, which are patches, are read each time.
type Known = FxHashMap<Slot, Vec<Option<(Micros, Option<TargetHash>)>>>;

/// The target of each write that was read. Keep it between summaries of the same recordings.
#[derive(Default)]
pub struct Targets(Mutex<Known>);

/// Sorts writes into [`Groups`].
pub struct Writes<'h> {
    known: MutexGuard<'h, Known>,
    home: &'h Home,
}

impl<'h> Writes<'h> {
    pub fn new(targets: &'h Targets, home: &'h Home) -> Self {
        Self { known: targets.0.lock(), home }
    }

    /// `calls` are of one session, in the order of its log.
    pub fn add<'a>(
        &mut self,
        groups: &mut Groups<'a>,
        server: Server<'a>,
        session: &'a Session,
        calls: impl Iterator<Item = Item<'a>>,
    ) {
        let mut scanner = Scanner::new(self.home, session);
        let groups = groups.0.entry(server).or_default();
        for call in calls {
            let (first, others) = self.targets(&call, &mut scanner).unwrap_or_default();
            let first = first.map_or(Key::Tool(call.tool().unwrap_or_default()), Key::Target);
            for key in iter::once(first).chain(others.into_iter().map(Key::Target)) {
                groups.entry(key).or_insert_with(|| Group::new(&call)).add(&call);
            }
        }
    }

    fn targets(&mut self, call: &Item, scanner: &mut Scanner) -> Option<Hashes> {
        if let Some(edit) = call.edit_span() {
            return Some(hash_targets(&edit_in(scanner.read(edit, true)?, call)?));
        }
        let position = call.entry.kind.call().filter(|_| !call.entry.is_record)? as usize;
        let known = self.known.entry(call.id.slot).or_default();
        known.resize(call.session.calls.len(), None);
        match known[position] {
            Some((time, target)) if time == call.entry.time => Some((target, Vec::new())),
            _ => {
                let request = str::from_utf8(scanner.read(call.entry.span, false)?).ok()?;
                let (first, others) = hash_targets(request);
                known[position] = others.is_empty().then_some((call.entry.time, first));
                Some((first, others))
            }
        }
    }
}

/// A call's first target, and any others.
type Hashes = (Option<TargetHash>, Vec<TargetHash>);

fn hash_targets(request: &str) -> Hashes {
    let mut hashes = targets_of(request).map(|target| hash_of(&target));
    let first = hashes.next();
    let others: BTreeSet<_> = hashes.filter(|hash| Some(*hash) != first).collect();
    (first, others.into_iter().collect())
}

fn hash_of(target: &str) -> TargetHash {
    let mut hasher = DefaultHasher::new();
    target.hash(&mut hasher);
    TargetHash::new(hasher.finish()).unwrap_or(TargetHash::MIN)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key<'a> {
    Target(TargetHash),
    /// For calls that name no target.
    Tool(&'a str),
}

#[derive(Default)]
pub struct Groups<'a>(BTreeMap<Server<'a>, FxHashMap<Key<'a>, Group<'a>>>);

impl Groups<'_> {
    /// The most written targets, and how many more there are.
    pub fn finish(
        &self,
        index: &Index,
        servers: &BTreeMap<Server, ByTool>,
        payloads: &mut Payloads,
    ) -> (Vec<WrittenTarget>, usize) {
        let mut groups: Vec<_> = self.0.values().flatten().collect();
        // A server that gives no hints must not bury the real writes under its lookups.
        groups.sort_unstable_by_key(|(key, group)| {
            (Reverse((group.is_certain, group.calls, group.newest)), **key)
        });
        let shown = groups.iter().take(TARGETS_SHOWN);
        let shown =
            shown.map(|(key, group)| group.describe(**key, index, servers, payloads)).collect();
        (shown, groups.len().saturating_sub(TARGETS_SHOWN))
    }
}

struct Group<'a> {
    /// Most targets have one tool, and this spares them an allocation.
    first_tool: &'a str,
    other_tools: Vec<&'a str>,
    calls: u32,
    failed: u32,
    mocked: u32,
    is_destructive: bool,
    is_certain: bool,
    newest: (Micros, ItemId),
}

impl<'a> Group<'a> {
    fn new(first: &Item<'a>) -> Self {
        Self {
            first_tool: first.tool().unwrap_or_default(),
            other_tools: Vec::new(),
            calls: 0,
            failed: 0,
            mocked: 0,
            is_destructive: false,
            is_certain: false,
            newest: (first.entry.time, first.id),
        }
    }

    fn add(&mut self, call: &Item<'a>) {
        let is_new = |tool: &&str| *tool != self.first_tool && !self.other_tools.contains(tool);
        let new_tool = call.tool().filter(is_new);
        self.other_tools.extend(new_tool);
        self.calls += 1;
        self.failed += u32::from(call.call_went_wrong());
        self.mocked += u32::from(call.is_mocked());
        self.is_destructive |= call.effect() == Some(ToolEffect::Destructive);
        self.is_certain |= call.effect() != Some(ToolEffect::Unstated);
        self.newest = self.newest.max((call.entry.time, call.id));
    }

    fn describe(
        &self,
        key: Key,
        index: &Index,
        servers: &BTreeMap<Server, ByTool>,
        payloads: &mut Payloads,
    ) -> WrittenTarget {
        let newest = index.item(self.newest.1);
        let (client, server) = (newest.session.client_title(), newest.session.server_name());
        let request = (edited_text(&newest, payloads).ok().flatten())
            .or_else(|| Some(payloads.read(&newest).ok().filter(|read| read.is_json)?.text));
        let mut targets = request.as_deref().into_iter().flat_map(targets_of);
        let target = targets.find(|target| key == Key::Target(hash_of(target))).map(String::from);
        let filter = if let Some(target) = &target {
            format!("is:write target:{}", quote_name(target))
        } else {
            let tool = tool_filter(self.first_tool, &servers[&(client, server)]);
            format!("is:write {tool} -target:*")
        };
        let tools = [&self.first_tool].into_iter().chain(&self.other_tools);
        WrittenTarget {
            client: client.into(),
            server: server.into(),
            target,
            tools: tools.map(|&tool| tool.into()).collect(),
            calls: self.calls,
            failed: self.failed,
            mocked: self.mocked,
            is_destructive: self.is_destructive,
            is_certain: self.is_certain,
            last: self.newest.0,
            filter,
        }
    }
}
