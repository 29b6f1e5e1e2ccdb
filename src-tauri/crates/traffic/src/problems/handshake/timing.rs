//! Starts that took longer than the editor waits.

use midwire_protocol::{Json, Message, Micros, SECOND, mcp};

use super::{Diagnosis, Opening, reply, wait_for};
use crate::payloads::Payloads;
use crate::problems::ProblemKind;
use crate::rows;
use crate::text::units::duration;

/// An editor that sends `initialize` sooner than this after its probe did not wait for the probe.
const NOTICEABLE_WAIT: Micros = SECOND;

/// The editor gave up on `server/discover`. The server then answered it, which settled the protocol
/// version, and so refused the `initialize` that had come meanwhile.
pub fn late_probe(opening: &Opening, payloads: &mut Payloads) -> Option<Diagnosis> {
    let (probe, initialize) = (opening.request(mcp::DISCOVER)?, opening.request(mcp::INITIALIZE)?);
    if probe.reply()?.id < initialize.id || !initialize.call_went_wrong() {
        return None;
    }
    let refusal = rows::small_text(&initialize.reply()?, payloads)?;
    Message::parse(Json::new(&refusal))?.error.filter(|error| reply::is_about_version(*error))?;
    let (client, server) = (probe.session.client_title(), probe.session.server_name());
    let sentence = format!(
        "{server} answered the probe after {}, and {client} waited {}",
        duration(wait_for(probe)?),
        duration(initialize.entry.time.saturating_sub(probe.entry.time)),
    );
    Some(Diagnosis::saying(ProblemKind::SlowProbe, sentence))
}

/// The gateway has its own way with slow upstreams, so only a server that the editor started counts.
pub fn delay(opening: &Opening) -> Option<Diagnosis> {
    let session = opening.0.first()?.session;
    session.start.as_ref().filter(|start| start.url.is_none() && start.gateway.is_none())?;
    ignored_probe(opening).or_else(|| slow_start(opening))
}

fn ignored_probe(opening: &Opening) -> Option<Diagnosis> {
    let (probe, initialize) = (opening.request(mcp::DISCOVER)?, opening.request(mcp::INITIALIZE)?);
    let waited = initialize.entry.time.saturating_sub(probe.entry.time);
    // If `initialize` had to wait too, the server was still starting, and that is what took the time.
    let is_cause = waited >= NOTICEABLE_WAIT && wait_for(initialize)? < NOTICEABLE_WAIT;
    (probe.reply().is_none() && probe.intervention().is_none() && is_cause).then(|| {
        let (client, waited) = (probe.session.client_title(), duration(waited));
        let sentence = format!("{client} waited {waited} for an answer to server/discover");
        Diagnosis::saying(ProblemKind::IgnoredProbe, sentence)
    })
}

fn slow_start(opening: &Opening) -> Option<Diagnosis> {
    let first = *opening.0.first()?;
    let client =
        first.session.known_client().filter(|client| client.starts_without_slow_servers())?;
    let handshake = opening.request(mcp::INITIALIZE).or(opening.request(mcp::DISCOVER))?;
    let probing = handshake.entry.time.saturating_sub(first.entry.time);
    let probing = probing.saturating_sub(first.call()?.state.held_for).max(0);
    let listing = opening.request(mcp::TOOLS_LIST).and_then(wait_for).unwrap_or(0);
    let took = probing.saturating_add(wait_for(handshake)?).saturating_add(listing);
    let limit = client.startup_wait().filter(|limit| took > *limit)?;
    let (server, took, limit) = (first.session.server_name(), duration(took), duration(limit));
    let sentence = format!("{server} needed {took}, and {} waits about {limit}", client.title);
    Some(Diagnosis::saying(ProblemKind::SlowStart, sentence))
}
