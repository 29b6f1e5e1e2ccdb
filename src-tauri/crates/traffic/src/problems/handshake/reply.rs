//! What in the server's answer to `initialize` kept the editor from using it.

use midwire_protocol::{Direction, Json, Message, mcp};

use super::{Diagnosis, OPENING_CALLS, Opening, following};
use crate::index::{Item, Kind};
use crate::payloads::Payloads;
use crate::problems::ProblemKind;
use crate::rows;

const UNSUPPORTED_VERSION: i64 = -32022;
const LONGEST_VERSION: usize = 16;
/// How many rows after `initialize` show what both sides did next.
const NEXT_ROWS: usize = 10_000;

pub fn diagnose(opening: &Opening, payloads: &mut Payloads) -> Option<Diagnosis> {
    let initialize = opening.request(mcp::INITIALIZE)?;
    let session = initialize.session;
    let has_used_tools = session.calls.len() > OPENING_CALLS
        || opening.request(mcp::TOOLS_LIST).or(opening.request(mcp::TOOLS_CALL)).is_some();
    if has_used_tools {
        return None;
    }
    let request = rows::sent_text(&initialize, payloads)?;
    let asked = Message::parse(Json::new(&request))?.param("protocolVersion").and_then(version)?;
    let reply = rows::sent_text(&initialize.reply()?, payloads)?;
    let reply = Message::parse(Json::new(&reply))?;

    let has_gone_on = following(initialize, NEXT_ROWS).any(|row| {
        row.entry.direction == Some(Direction::ToServer) && row.method() != Some(mcp::CANCELLED)
    });
    let has_hung_up = !has_gone_on && session.has_ended() && !session.has_failed();
    match (reply.error, reply.result) {
        (Some(error), _) if !has_gone_on => refused_by_server(initialize, &asked, error),
        // Private logging may have left out what seems to be missing.
        _ if initialize.reply()?.entry.is_reduced => None,
        (None, Some(result)) if has_gone_on => undeclared_tools(initialize, result),
        (None, Some(result)) if has_hung_up => {
            invalid(initialize, result).or_else(|| refused_by_editor(initialize, &asked, result))
        }
        _ => None,
    }
}

pub fn is_about_version(error: Json) -> bool {
    let [code, message] = error.fields(["code", "message"]);
    let message = message.and_then(Json::as_str).unwrap_or_default().to_lowercase();
    code.and_then(Json::as_i64) == Some(UNSUPPORTED_VERSION) || message.contains("protocol version")
}

/// Only what looks like a version, since it will be quoted.
fn version(value: Json) -> Option<String> {
    let is_version = |text: &str| {
        (1..=LONGEST_VERSION).contains(&text.len())
            && text.chars().all(|letter| letter.is_ascii_digit() || matches!(letter, '-' | '.'))
    };
    value.as_str().filter(|text| is_version(text)).map(Into::into)
}

fn refused_by_server(initialize: Item, asked: &str, error: Json) -> Option<Diagnosis> {
    is_about_version(error).then(|| {
        let supported = error.get("data").and_then(|data| data.get("supported"));
        let supported: Vec<_> =
            supported.into_iter().flat_map(Json::items).filter_map(version).collect();
        let answer = match supported.join(", ") {
            list if list.is_empty() => "refused it".into(),
            list => format!("speaks only {list}"),
        };
        Diagnosis::saying(ProblemKind::VersionUnsupported, exchange(initialize, asked, &answer))
    })
}

/// Whether editors take the protocol version `given` when they asked for `asked`. One that hangs up
/// after such an answer was just closed.
pub fn is_usual_version(asked: &str, given: &str) -> bool {
    given == asked || given < asked && mcp::LEGACY_REVISIONS.contains(&given)
}

fn refused_by_editor(initialize: Item, asked: &str, result: Json) -> Option<Diagnosis> {
    let given = version(result.get("protocolVersion")?);
    let answer = match given.as_deref() {
        Some(given) if is_usual_version(asked, given) => return None,
        Some(given) => format!("answered with {given}"),
        None => "answered with a text that is no version".into(),
    };
    Some(Diagnosis::saying(ProblemKind::VersionRefused, exchange(initialize, asked, &answer)))
}

fn exchange(Item { session, .. }: Item, asked: &str, answer: &str) -> String {
    let (client, server) = (session.client_title(), session.server_name());
    format!("{client} asked for protocol version {asked}, and {server} {answer}")
}

fn invalid(initialize: Item, result: Json) -> Option<Diagnosis> {
    let [version, capabilities, info] =
        result.fields(["protocolVersion", "capabilities", "serverInfo"]);
    let is_text = |value: Option<Json>| value.and_then(Json::as_str).is_some();
    let tools = capabilities.and_then(|capabilities| capabilities.get("tools"));
    let requirements = [
        ("protocolVersion must be a string", is_text(version)),
        ("capabilities must be an object", capabilities.is_some_and(Json::is_object)),
        ("capabilities.tools must be an object", tools.is_none_or(Json::is_object)),
        ("serverInfo.name must be a string", is_text(info.and_then(|info| info.get("name")))),
        ("serverInfo.version must be a string", is_text(info.and_then(|info| info.get("version")))),
    ];
    let broken: Vec<_> =
        requirements.into_iter().filter_map(|(rule, holds)| (!holds).then_some(rule)).collect();
    let server = initialize.session.server_name();
    let sentence = format!("In the answer of {server}, {}", broken.join(", and "));
    (!broken.is_empty()).then(|| Diagnosis::saying(ProblemKind::InvalidHandshake, sentence))
}

/// A server with only resources or prompts is fine, unless it shows that it has tools too.
fn undeclared_tools(initialize: Item, result: Json) -> Option<Diagnosis> {
    let [tools, resources, prompts] = (result.get("capabilities")?)
        .fields(["tools", "resources", "prompts"])
        .map(|capability| capability.is_some_and(|value| !value.is_null()));
    let announces_tools = || {
        following(initialize, NEXT_ROWS).any(|row| {
            matches!(row.entry.kind, Kind::Notification { .. })
                && row.method() == Some("notifications/tools/list_changed")
        })
    };
    (!tools && (!(resources || prompts) || announces_tools())).then(|| {
        let (client, server) =
            (initialize.session.client_title(), initialize.session.server_name());
        let sentence = format!("{server} declared no tools, and {client} did not ask for any");
        Diagnosis::saying(ProblemKind::ToolsNotDeclared, sentence)
    })
}
