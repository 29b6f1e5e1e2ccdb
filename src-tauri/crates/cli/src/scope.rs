//! The options that choose part of the history.

use clap::Args;
use jiff::{Span, Timestamp, Zoned};
use midwire_inspector::view::Query;
use midwire_protocol::Micros;

#[derive(Args)]
pub struct Scope {
    /// Only this client
    #[arg(long, value_name = "C")]
    client: Option<String>,
    /// Only this server
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// Only this far back (90s, 15m, 24h, 7d), or from a date or time on
    #[arg(long, value_name = "24h", value_parser = parse_since)]
    since: Option<Micros>,
}

impl From<Scope> for Query {
    fn from(Scope { client, name, since }: Scope) -> Self {
        Self { client, server: name, since, ..Self::default() }
    }
}

fn parse_since(text: &str) -> Result<Micros, &'static str> {
    let now = Zoned::now();
    let ago = || now.checked_sub(text.parse::<Span>()?.abs());
    let local = || text.parse::<jiff::civil::DateTime>()?.to_zoned(now.time_zone().clone());
    let instant = text.parse().or_else(|_| ago().or_else(|_| local()).map(|it| it.timestamp()));
    instant
        .map(Timestamp::as_microsecond)
        .or(Err("give a span such as 24h, or a date such as 2026-12-24"))
}
