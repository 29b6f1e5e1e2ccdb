//! One row in full: its messages, its result as a person reads it, what happened while it ran,
//! and how it differs from another.

mod built_in;
mod chain;
mod diff;
mod diff_layout;
mod http;
mod model;
mod render;
mod stderr;
mod step;
mod timeline;
mod view;

use midwire_capture::now;
use midwire_protocol::{Json, RETRY_WINDOW};

pub use self::built_in::{hunks_of, other_arguments};
use self::chain::CallChain;
pub use self::diff::{JsonDiff, diff_json};
pub use self::view::*;
use crate::crash;
use crate::payloads::{Payloads, edited_text};
use crate::view::{Details, Payload};
use crate::{Failure, Recordings, rows};

/// A row with its request and its reply.
pub fn messages(recordings: &Recordings, reference: &str) -> Result<Details, Failure> {
    recordings.read(|index| {
        let item = index.require(reference)?;
        rows::details(&item, &mut Payloads::new(recordings.home()))
    })
}

pub fn outline(recordings: &Recordings, reference: &str) -> Result<Outline, Failure> {
    recordings.read(|index| {
        let item = index.require(reference)?;
        let mut payloads = Payloads::new(recordings.home());
        let request = item.row_item();
        let chain = item.call().map(|_| CallChain::around(request, &mut payloads));
        let response = item.reply().map(|reply| reply.reference());
        let result = chain.as_ref().and_then(|chain| Some(chain.result?.reference()));
        let cancellation = item.call().and_then(|call| call.cancellation);
        let retry = item.retried_by();
        let is_recent = now().saturating_sub(request.entry.time) <= RETRY_WINDOW;
        let may_be_retried = retry.is_none() && is_recent && item.is_retry_candidate();
        let retry_may_change = retry.is_some_and(|retry| {
            retry.session.is_live && retry.call().is_some_and(|call| call.state.reply.is_none())
        });
        // A hook's log may grow at any time.
        let may_get_result = item.session.is_from_hooks() && response.is_none();
        let stderr = stderr::of_row(item);
        Ok(Outline {
            row: rows::row(&item, &mut payloads),
            request: request.reference(),
            cancellation: cancellation.map(|entry| item.sibling(entry).reference()),
            final_result: result.filter(|result| Some(result) != response.as_ref()),
            response,
            is_response_dropped: item.held_part().is_none()
                && (item.reply().and_then(|reply| reply.intervention())).is_some_and(
                    |intervention| intervention.handling.hold.is_some() && !intervention.was_sent(),
                ),
            retried_by: retry.map(|retry| retry.reference()),
            retry_outcome: retry.and_then(|retry| retry.outcome()),
            retry_latency: retry.and_then(|retry| retry.call()?.state.latency()),
            timeline: (chain.as_ref().map(|chain| timeline::of(chain, &mut payloads)))
                .unwrap_or_default(),
            stderr_lines: stderr.len(),
            http: http::of(&item, &mut payloads),
            session: rows::session_facts(item.session),
            is_settled: !recordings.is_loading()
                && !may_be_retried
                && !retry_may_change
                && !stderr::may_grow(&stderr)
                && item.held_part().is_none()
                && !may_get_result
                && (!item.session.is_live || chain.as_ref().is_none_or(timeline::is_complete)),
        })
    })
}

/// The one message, line or record that `reference` names.
pub fn payload(recordings: &Recordings, reference: &str) -> Result<Payload, Failure> {
    recordings.read(|index| Payloads::new(recordings.home()).read(&index.require(reference)?))
}

/// What a message says without its envelope: a request's arguments, or the parts of a reply.
pub fn rendered(recordings: &Recordings, reference: &str) -> Result<Vec<Block>, Failure> {
    recordings.read(|index| {
        let item = index.require(reference)?;
        let payload = Payloads::new(recordings.home()).read(&item)?;
        let message = Json::new(&payload.text);
        Ok(built_in::of_message(&item, message).unwrap_or_else(|| render::blocks(message)))
    })
}

/// The same for what was sent in place of a message that was edited or replaced.
pub fn rendered_edit(recordings: &Recordings, reference: &str) -> Result<Vec<Block>, Failure> {
    let sent = recordings.read(|index| {
        edited_text(&index.require(reference)?, &mut Payloads::new(recordings.home()))
    })?;
    Ok(sent.map(|sent| render::blocks(Json::new(&sent))).unwrap_or_default())
}

/// A tool call's result as its editor gives it to the model.
pub fn model_view(recordings: &Recordings, reference: &str) -> Result<ModelView, Failure> {
    recordings
        .read(|index| model::of(index.require(reference)?, &mut Payloads::new(recordings.home())))
}

/// The stderr that belongs to a row, or all that its session wrote.
pub fn stderr(recordings: &Recordings, request: &StderrRequest) -> Result<StderrText, Failure> {
    recordings.read(|index| {
        let item = index.require(&request.reference)?;
        let lines =
            if request.is_whole_session { stderr::of_session(item) } else { stderr::of_row(item) };
        let payloads = &mut Payloads::new(recordings.home());
        let cause = (item.is_revived_crash() || item.session.has_failed())
            .then(|| crash::cause(&item, payloads))
            .flatten();
        let (text, is_complete) = stderr::text(&lines, payloads)?;
        Ok(StderrText {
            text,
            is_whole_session: request.is_whole_session,
            can_grow: request.is_whole_session && item.session.is_live && is_complete,
            cause: cause.map(|(_, line)| line),
        })
    })
}

pub fn compare(recordings: &Recordings, request: &CompareRequest) -> Result<Comparison, Failure> {
    // The diff may take a while, so it runs after the index is released.
    let (old, new) = (messages(recordings, &request.old)?, messages(recordings, &request.new)?);
    let diff = |old, new| diff_json(&without_id(old), &without_id(new));
    Ok(Comparison {
        request: diff(Some(&old.request), Some(&new.request)),
        response: diff(old.response.as_ref(), new.response.as_ref()),
        old: old.row,
        new: new.row,
    })
}

/// Ids always differ, and would hide that two calls are the same.
pub fn without_id(payload: Option<&Payload>) -> String {
    let text = payload.map_or("", |payload| &payload.text);
    let mut members = Vec::new();
    let is_object = Json::new(text).for_each_member(|key, value| {
        if key != "id" {
            members.push(format!("{}:{}", serde_json::Value::from(key), value.text()));
        }
    });
    if is_object { format!("{{{}}}", members.join(",")) } else { text.into() }
}
