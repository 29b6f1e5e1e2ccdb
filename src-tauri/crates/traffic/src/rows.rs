//! Turns an item into the row and the details that show it.

use midwire_capture::{Body, Cause, Record};
use midwire_policy::effect::ToolEffect;
use midwire_protocol::clients::ToolKind;
use midwire_protocol::mcp::{self, ToolCall};
use midwire_protocol::{Json, Message, Outcome, hooks};

use crate::Failure;
use crate::crash;
use crate::index::origin::is_imported;
use crate::index::{Intervention, Item, Kind, Mark, Session};
use crate::payloads::{Payloads, edited_text};
use crate::text::{built_in, sentence, summary, units};
use crate::view::{ChangingOption, Details, Hold, Retry, Row, RowEffect, Ruled, SessionFacts};

/// A list never reads more than this for one row.
const LARGEST_SUMMARISED: u32 = 512 << 10;

pub fn row(item: &Item, payloads: &mut Payloads) -> Row {
    let (session, call) = (item.session, item.call());
    let text = sent_text(item, payloads);
    let message =
        text.as_deref().filter(|_| !item.entry.is_record).map(Json::new).and_then(Message::parse);
    let summary = match (&message, &text) {
        (Some(message), _) if item.entry.kind != Kind::Raw => of_message(session, message),
        (_, Some(text)) => of_line(item, text),
        (_, None) => format!("({})", units::size(item.entry.size.into())),
    };
    let id = call.map(|call| &call.id).or(message.as_ref().and_then(|message| message.id.as_ref()));
    let event = match item.entry.kind {
        Kind::Start => Some("start"),
        Kind::Gap => Some("gap"),
        Kind::Http { .. } => Some("http"),
        Kind::Exit => Some("exit"),
        _ => None,
    };
    let request = item.row_item().intervention();
    let exit_status = exit_status(item, payloads);
    // A command's first line of output seldom says why it failed.
    let explanation = exit_status.is_none().then(|| explain(item, payloads)).flatten();
    Row {
        reference: item.reference(),
        session: session.id.to_string(),
        time: item.entry.time,
        client: session.client_label().into(),
        client_title: session.client_title().into(),
        machine: session.machine().map(Into::into),
        is_imported: is_imported(&session.id),
        server: session.server_name().into(),
        is_from_hooks: session.is_from_hooks(),
        is_built_in: session.is_built_in(),
        conversation: item.conversation().map(Into::into),
        kind: item.kind(),
        from: item.entry.direction.map(Into::into),
        id: id.map(midwire_protocol::Id::to_json),
        method: item.method().map(Into::into),
        tool: item.tool().map(Into::into),
        event: event.map(Into::into),
        summary,
        outcome: item.outcome(),
        exit_status,
        latency: call.and_then(|call| call.state.latency()),
        size: item.size(),
        sentence: join(
            join(explanation, sentence::of_rules(item)),
            sentence::of_interventions(item),
        ),
        retry: item.retry_of().map(|(first, cause)| Retry {
            of: first.reference(),
            sentence: cause.sentence().into(),
        }),
        is_problem: item.is_problem(),
        effect: item.effect().and_then(|effect| match effect {
            ToolEffect::ReadOnly => None,
            ToolEffect::Additive => Some(RowEffect::Write),
            ToolEffect::Unstated => Some(RowEffect::MayWrite),
            ToolEffect::Destructive => Some(RowEffect::Destructive),
        }),
        for_model: session.flags.for_model.get(&item.row_item().id.entry).copied(),
        hold: item.held_part().map(|part| Hold {
            since: part.entry.time,
            is_reply: part.is_reply(),
            is_guarded: part.intervention().is_some_and(|held| held.handling.cause == Cause::Guard),
            needs_confirmation: part
                .intervention()
                .is_some_and(|held| held.handling.cause == Cause::Rule),
        }),
        ruled: item.mark().map(|Mark { ruled, is_enforced }| Ruled {
            action: ruled.action,
            rules: ruled.rules.clone(),
            reason: ruled.reason.clone(),
            is_enforced: *is_enforced,
        }),
        is_reduced: item.parts().any(|part| part.entry.is_reduced),
        is_modified: item.is_modified(),
        is_mocked: item.is_mocked(),
        is_delayed: item.delays().next().is_some(),
        changed_by: [(Cause::Repair, ChangingOption::Repair), (Cause::Hide, ChangingOption::Hide)]
            .into_iter()
            .filter_map(|(cause, option)| item.is_replaced_by(cause).then_some(option))
            .collect(),
        is_own: item.intervention().and_then(Intervention::made_for).is_some(),
        is_replay: item.call().is_some()
            && request.and_then(Intervention::made_for) == Some(Cause::Replay),
        replay_of: request.and_then(|request| request.handling.of.as_deref()).map(|of| {
            item.index.find(of).map_or_else(|| of.into(), |original| original.reference())
        }),
        is_reply: matches!(item.entry.kind, Kind::Reply(_)),
        marks: Vec::new(),
        excerpt: None,
        stderr: None,
        divider: None,
    }
}

pub fn details(item: &Item, payloads: &mut Payloads) -> Result<Details, Failure> {
    let (session, call) = (item.session, item.call());
    let mut read =
        |entry: Option<u32>| entry.map(|entry| payloads.read(&item.sibling(entry))).transpose();
    let response = read(call.and_then(|call| call.reply))?;
    let cancellation = read(call.and_then(|call| call.cancellation))?;
    let request = payloads.read(&item.row_item())?;
    let session = session_facts(session);
    Ok(Details { row: row(item, payloads), request, response, cancellation, session })
}

pub fn session_facts(session: &Session) -> SessionFacts {
    let start = session.start.clone().unwrap_or_default();
    SessionFacts {
        id: session.id.to_string(),
        machine: start.machine,
        is_live: session.is_live,
        is_from_hooks: start.hooks,
        url: start.url,
        command: start.command,
        args: start.args,
        cwd: start.cwd,
        path: start.path,
        recording: sentence::of_privacy(start.privacy).into(),
        gateway: start.gateway.map(|gateway| gateway.config),
        client: session.client.as_ref().map(Into::into),
        server: session.server.as_ref().map(Into::into),
    }
}

pub fn is_large(item: &Item) -> bool {
    item.entry.span.len > LARGEST_SUMMARISED
}

/// `None` too when the log was deleted a moment ago. The row is about to go then.
pub fn small_text(item: &Item, payloads: &mut Payloads) -> Option<String> {
    (!is_large(item)).then(|| payloads.read(item).ok())?.map(|payload| payload.text)
}

/// What the receiver got, which for an edited message is not what came.
pub fn sent_text(item: &Item, payloads: &mut Payloads) -> Option<String> {
    edited_text(item, payloads).ok().flatten().or_else(|| small_text(item, payloads))
}

fn of_message(session: &Session, message: &Message) -> String {
    let call = session.is_built_in().then(|| ToolCall::of(message)).flatten();
    call.and_then(|call| built_in::summary(session, &call))
        .unwrap_or_else(|| summary::of_message(message))
}

/// Only the replies to commands are read for it.
fn exit_status(item: &Item, payloads: &mut Payloads) -> Option<i64> {
    let client = item.session.is_built_in().then(|| item.session.known_client())??;
    let is_command = client.built_in_tool(item.tool()?) == Some(ToolKind::Shell);
    let reply = small_text(&item.reply().filter(|_| is_command)?, payloads)?;
    hooks::exit_status(Json::new(&reply).get("result")?)
}

fn of_line(item: &Item, text: &str) -> String {
    let is_event = item.entry.direction.is_none();
    match is_event.then(|| Record::decode(text.as_bytes())).flatten() {
        Some(Record { body: Body::Exit(exit), .. })
            if item.session.url().is_some() && exit.code == Some(0) =>
        {
            "Disconnected".into()
        }
        Some(record) => summary::of_text(&of_event(&record.body)),
        None => summary::of_text(text),
    }
}

pub fn of_event(event: &Body) -> String {
    match event {
        Body::Start(start) if start.hooks => format!("Recorded by hooks in {}", start.cwd),
        Body::Start(start) => match &start.url {
            Some(url) => format!("Opened {url}"),
            None if start.on_demand => {
                format!("Starts on demand: {} {}", start.command, start.args.join(" "))
            }
            None => format!("Started {} {}", start.command, start.args.join(" ")),
        },
        Body::Http(http) if http.url.is_empty() => format!("HTTP {}", http.status),
        Body::Http(http) => format!("HTTP {} for {} {}", http.status, http.method, http.url),
        Body::Gap(gap) => format!("Not recorded: {}", gap.reason),
        Body::Crash(exit) => format!("{}, and is started again", sentence::of_exit(exit)),
        Body::Down(exit) => format!("{}, and is down until a restart", sentence::of_exit(exit)),
        Body::Restart => "Restarted by Midwire".into(),
        Body::Exit(exit) => sentence::of_exit(exit),
        _ => String::new(),
    }
}

fn join(first: Option<String>, second: Option<String>) -> Option<String> {
    first
        .into_iter()
        .chain(second)
        .reduce(|first, second| format!("{}. {second}", first.trim_end_matches('.')))
}

fn explain(item: &Item, payloads: &mut Payloads) -> Option<String> {
    match (item.entry.kind, item.outcome()) {
        (_, Some(Outcome::Error))
            if item.method() == Some(mcp::DISCOVER) && !item.failed_in_transport() =>
        {
            Some("Normal: the server speaks an earlier revision of MCP".into())
        }
        (_, Some(Outcome::Error | Outcome::ToolError)) => {
            let reply = sent_text(&item.reply()?, payloads)?;
            summary::of_failure(&Message::parse(Json::new(&reply))?)
        }
        (_, Some(_)) => sentence::of_call(item),
        (Kind::Raw, _) if item.is_broken_off_reply() => {
            Some("Longer than the client reads, and never finished".into())
        }
        (Kind::Raw, _) if item.went_wrong() => {
            Some("Not JSON-RPC: on stdout this can make a client disconnect. Log to stderr".into())
        }
        (Kind::Exit, _) if item.is_problem() => {
            crash::cause(item, payloads).map(|(_, line)| summary::of_text(line.trim()))
        }
        (Kind::StrayReply, _) => Some("A reply to no open request".into()),
        _ => None,
    }
}
