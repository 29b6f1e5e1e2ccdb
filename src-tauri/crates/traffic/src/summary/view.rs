//! What the Summary view is told. Each `filter` selects the calls that a figure counts, within the
//! query and the figure's own client and server.

use midwire_protocol::Micros;
use serde::Serialize;
use ts_rs::TS;

use crate::view::Row;

/// The tool calls among a query's rows.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Summary {
    /// The query's filter, written so that more terms can follow it.
    pub filter: String,
    pub total: CallFigures,
    /// The busiest first.
    pub servers: Vec<ServerFigures>,
    /// The most written first.
    pub written: Vec<WrittenTarget>,
    pub omitted_targets: usize,
    pub slowest: Vec<Row>,
    pub largest: Vec<Row>,
    pub is_loading: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct CallFigures {
    pub calls: u32,
    pub failed: u32,
    pub writes: u32,
    /// The sum of the latencies.
    pub time: Micros,
    /// An estimate, of requests and replies.
    pub tokens: u64,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ServerFigures {
    /// The client's title.
    pub client: String,
    pub server: String,
    pub figures: CallFigures,
    /// The busiest first.
    pub tools: Vec<ToolFigures>,
    pub omitted_tools: usize,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ToolFigures {
    pub name: String,
    pub figures: CallFigures,
    pub filter: String,
}

/// One server's writes to one target, or those of one tool that name no target.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct WrittenTarget {
    pub client: String,
    pub server: String,
    pub target: Option<String>,
    pub tools: Vec<String>,
    pub calls: u32,
    pub failed: u32,
    /// A breakpoint answered these, so they wrote nothing.
    pub mocked: u32,
    /// The server marks one of the tools as destructive.
    pub is_destructive: bool,
    /// One of the tools is known to write. Otherwise they are only not marked as read-only.
    pub is_certain: bool,
    pub last: Micros,
    pub filter: String,
}
