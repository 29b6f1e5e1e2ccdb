//! A server's lists, put together from their pages when they are asked for.

use std::borrow::Cow;
use std::cmp::Reverse;

use midwire_capture::Cause;
use midwire_protocol::{Json, ReplyKind, mcp};

use crate::index::{CallEntry, Index, Intervention, Item, ItemId, Session, Slot};
use crate::payloads::{Payloads, edited_text};

fn is_mocked(session: &Session, call: &CallEntry) -> bool {
    let reply = call.reply.and_then(|reply| session.interventions.of(reply));
    reply.and_then(Intervention::made_for) == Some(Cause::Mock)
}

/// One of the lists that a server answers in pages.
#[derive(Clone, Copy)]
pub struct List {
    method: &'static str,
    /// The member of the result that has the items.
    member: &'static str,
    /// Read what was sent in place of a page, if something was.
    is_as_sent: bool,
}

impl List {
    pub const TOOLS: Self = Self::new(mcp::TOOLS_LIST, "tools");
    pub const SENT_TOOLS: Self = Self { is_as_sent: true, ..Self::TOOLS };
    pub const RESOURCES: Self = Self::new("resources/list", "resources");
    pub const TEMPLATES: Self = Self::new("resources/templates/list", "resourceTemplates");
    pub const PROMPTS: Self = Self::new("prompts/list", "prompts");

    pub const fn new(method: &'static str, member: &'static str) -> Self {
        Self { method, member, is_as_sent: false }
    }

    /// The items of the list whose last page `request` asked for, if every page was recorded whole.
    pub fn ending_with<T>(
        self,
        request: Item,
        payloads: &mut Payloads,
        parse: fn(Json) -> Option<T>,
    ) -> Option<Vec<T>> {
        let last = self.page(request, payloads, parse)?;
        if last.next.as_deref().is_some_and(|next| !next.is_empty()) {
            return None;
        }
        let calls = &request.session.calls;
        let before = calls.partition_point(|call| call.request < request.id.entry);
        let mut earlier = (self.requests(request.session, &calls[..before]))
            .filter_map(|entry| self.page(request.sibling(entry), payloads, parse));

        let (mut cursor, mut pages) = (last.cursor, vec![last.items]);
        while let Some(wanted) = cursor {
            // Servers use an empty cursor both as a real one and to mean none.
            match earlier.find(|page| page.next.as_ref() == Some(&wanted)) {
                Some(page) => {
                    cursor = page.cursor;
                    pages.push(page.items);
                }
                None if wanted.is_empty() => break,
                None => return None,
            }
        }
        Some(pages.into_iter().rev().flatten().collect())
    }

    /// The requests for a page of it that got a result in any of these sessions, newest first.
    pub fn answered(self, index: &Index, slots: impl IntoIterator<Item = Slot>) -> Vec<Item<'_>> {
        let mut requests = Vec::new();
        for slot in slots {
            let session = index.session(slot);
            let entries = self.requests(session, &session.calls);
            requests.extend(entries.map(|entry| index.item(ItemId { slot, entry })));
        }
        requests.sort_unstable_by_key(|request| Reverse((request.entry.time, request.id)));
        requests
    }

    fn requests(self, session: &Session, calls: &[CallEntry]) -> impl Iterator<Item = u32> {
        let has_page = move |call: &&CallEntry| {
            call.tool.is_none()
                && !is_mocked(session, call)
                && matches!(call.state.reply, Some((_, ReplyKind::Result)))
                && session.methods.name(call.method) == self.method
        };
        calls.iter().rev().filter(has_page).map(|call| call.request)
    }

    fn page<T>(
        self,
        request: Item,
        payloads: &mut Payloads,
        parse: fn(Json) -> Option<T>,
    ) -> Option<Page<T>> {
        let asked = payloads.read(&request).ok()?;
        let reply = request.reply()?;
        let sent = if self.is_as_sent { edited_text(&reply, payloads).ok()? } else { None };
        let answered = match sent {
            Some(sent) => sent,
            None => payloads.read(&reply).ok().filter(|reply| !reply.is_cut)?.text,
        };
        let [items, next] = Json::new(&answered).get("result")?.fields([self.member, "nextCursor"]);
        let items = items.filter(|items| items.is_array())?.items();
        Some(Page {
            cursor: string(
                Json::new(&asked.text).get("params").and_then(|params| params.get("cursor")),
            ),
            next: string(next),
            items: items.into_iter().filter_map(parse).collect(),
        })
    }
}

struct Page<T> {
    cursor: Option<String>,
    next: Option<String>,
    items: Vec<T>,
}

pub fn string(json: Option<Json>) -> Option<String> {
    json?.as_str().map(Cow::into_owned)
}
