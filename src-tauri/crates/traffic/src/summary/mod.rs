//! What an agent did: the tool calls among a query's rows, added up. All figures come from the
//! index, and only the requests of writes are read, once each.

mod view;
mod writes;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::AddAssign;

use midwire_policy::effect::ToolEffect;
use midwire_policy::filter::{Filter, quote_exactly, quote_name};
use rustc_hash::FxHashMap;

pub use self::view::{CallFigures, ServerFigures, Summary, ToolFigures, WrittenTarget};
pub use self::writes::Targets;
use self::writes::Writes;
use crate::index::{Index, Item, ItemId};
use crate::payloads::Payloads;
use crate::tools::estimate_tokens;
use crate::view::{Query, Row};
use crate::{Recordings, rows};

const TOOLS_SHOWN: usize = 200;
const EXTREMES_SHOWN: usize = 5;

/// A client's title and a server's name.
type Server<'a> = (&'a str, &'a str);
type ByTool<'a> = FxHashMap<&'a str, CallFigures>;

pub fn summarize(recordings: &Recordings, targets: &Targets, query: &Query) -> Summary {
    let (is_loading, home) = (recordings.is_loading(), recordings.home());
    let query = query.without_layout();
    // The ids are copied out, so that reading payloads does not hold up the list.
    let mut ids: Vec<ItemId> = recordings.with_selection(&query, |_, rows| rows.ids().collect());
    ids.sort_unstable();

    let mut writes = Writes::new(targets, home);
    recordings.read(|index| {
        let mut servers: BTreeMap<Server, ByTool> = BTreeMap::new();
        let (mut slowest, mut largest) = (Highest::default(), Highest::default());
        let mut written = writes::Groups::default();
        for ids in ids.chunk_by(|one, next| one.slot == next.slot) {
            let session = index.session(ids[0].slot);
            let server = (session.client_title(), session.server_name());
            let calls = ids.iter().filter_map(|id| index.get(*id));
            let by_tool = servers.entry(server).or_default();
            for (call, tool) in calls.clone().filter_map(|call| Some((call, call.tool()?))) {
                let figures = CallFigures::of(&call);
                *by_tool.entry(tool).or_default() += figures;
                slowest.offer(figures.time.try_into().unwrap_or(0), call.id);
                largest.offer(call.size(), call.id);
            }
            writes.add(&mut written, server, session, calls.filter(is_write));
        }

        let mut payloads = Payloads::new(home);
        let (written, omitted_targets) = written.finish(index, &servers, &mut payloads);
        let servers = servers.iter().filter(|(_, by_tool)| !by_tool.is_empty());
        let mut servers: Vec<_> = servers.map(|(server, tools)| describe(*server, tools)).collect();
        servers.sort_by_key(|server| Reverse(server.figures.calls));
        Summary {
            filter: extendable(query.filter.as_deref().unwrap_or_default().trim()),
            total: CallFigures::sum(servers.iter().map(|server| &server.figures)),
            servers,
            written,
            omitted_targets,
            slowest: slowest.rows(index, &mut payloads),
            largest: largest.rows(index, &mut payloads),
            is_loading,
        }
    })
}

fn extendable(filter: &str) -> String {
    if Filter::parse(filter).is_err() {
        // It was looked for as text.
        format!("\"{}\"", filter.replace('\\', r"\\").replace('"', r#"\""#))
    } else if filter.contains("OR") {
        format!("({filter})")
    } else {
        filter.into()
    }
}

fn is_write(call: &Item) -> bool {
    call.effect().is_some_and(ToolEffect::may_write)
}

fn describe((client, server): Server, by_tool: &ByTool) -> ServerFigures {
    let mut tools: Vec<_> = by_tool.iter().collect();
    tools.sort_unstable_by_key(|(name, figures)| (Reverse(figures.calls), **name));
    let shown = tools.iter().take(TOOLS_SHOWN).map(|&(&name, &figures)| ToolFigures {
        name: name.into(),
        figures,
        filter: tool_filter(name, by_tool),
    });
    ServerFigures {
        client: client.into(),
        server: server.into(),
        figures: CallFigures::sum(by_tool.values()),
        tools: shown.collect(),
        omitted_tools: tools.len().saturating_sub(TOOLS_SHOWN),
    }
}

/// `tool:` ignores case, so a name that differs from another only by case needs a pattern.
fn tool_filter(name: &str, all: &ByTool) -> String {
    let lower = name.to_lowercase();
    let has_twin = all.keys().any(|other| *other != name && other.to_lowercase() == lower);
    format!("tool:{}", if has_twin { quote_exactly(name) } else { quote_name(name) })
}

impl CallFigures {
    fn of(call: &Item) -> Self {
        Self {
            calls: 1,
            failed: call.call_went_wrong().into(),
            writes: is_write(call).into(),
            time: call.call().and_then(|call| call.state.latency()).unwrap_or(0),
            tokens: estimate_tokens(call.size()),
        }
    }

    fn sum<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum += *part;
        }
        sum
    }
}

impl AddAssign for CallFigures {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.failed += other.failed;
        self.writes += other.writes;
        self.time = self.time.saturating_add(other.time);
        self.tokens += other.tokens;
    }
}

/// The few calls with the highest value above zero.
#[derive(Default)]
struct Highest(BinaryHeap<Reverse<(u64, ItemId)>>);

impl Highest {
    fn offer(&mut self, value: u64, call: ItemId) {
        if value > 0 {
            self.0.push(Reverse((value, call)));
        }
        if self.0.len() > EXTREMES_SHOWN {
            self.0.pop();
        }
    }

    fn rows(self, index: &Index, payloads: &mut Payloads) -> Vec<Row> {
        let ids = self.0.into_sorted_vec().into_iter();
        ids.map(|Reverse((_, id))| rows::row(&index.item(id), payloads)).collect()
    }
}
