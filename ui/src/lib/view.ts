import type { ClientSummary } from "../bindings/ClientSummary";
import type { Query } from "../bindings/Query";
import type { Sort } from "../bindings/Sort";
import type { Topic } from "../bindings/Topic";
import { type Range, type Span, spanOf } from "./range";

/** Whose traffic is shown: everyone's, a client's, or that of one of its servers or conversations. */
export interface Scope {
  client?: string;
  server?: string;
  conversation?: string;
}

export type Mode = "calls" | "summary" | "problems" | "messages";

/** What the user chose to look at. */
export interface View {
  scope: Scope;
  mode: Mode;
  filter: string;
  sort: Sort;
  range: Range;
  /** Each lies within the one before it, and the last is shown in place of the range. */
  zooms: readonly Span[];
}

export const DEFAULT_VIEW: View = {
  scope: {},
  mode: "calls",
  filter: "",
  sort: "time",
  range: "day",
  zooms: [],
};

export function shownRange({ range, zooms }: View): Range {
  return zooms.at(-1) ?? range;
}

export function zoomedOut({ zooms }: View): Partial<View> {
  return { zooms: zooms.slice(0, -1) };
}

export function queryFor(view: View, now: number): Query {
  return {
    ...view.scope,
    ...spanOf(shownRange(view), now),
    filter: view.filter.trim() === "" ? undefined : view.filter,
    view: view.mode === "messages" ? "messages" : "calls",
    sort: view.sort,
  };
}

export function showsRows({ mode }: View): boolean {
  return mode === "calls" || mode === "messages";
}

/** The rows as the list shows them. Only Calls folds them and heeds the chips. */
export function listQueryFor(view: View, topics: readonly Topic[], now: number): Query {
  const query = queryFor(view, now);
  return view.mode === "calls" ? { ...query, is_folded: true, topics: [...topics] } : query;
}

/**
 * The rows to export. `topics` is left out while all chips are on: any list of them is a filter,
 * and only an export without a filter has all that happened in its time.
 */
export function exportQueryFor(
  view: View,
  topics: readonly Topic[] | undefined,
  now: number,
): Query {
  return topics ? listQueryFor(view, topics, now) : queryFor(view, now);
}

/** The query without what came after a pause. */
export function endingAt(query: Query, pausedAt: number | null): Query {
  if (pausedAt === null) return query;
  return { ...query, until: Math.min(pausedAt, query.until ?? pausedAt) };
}

/** A part of what `outer` shows, such as one server of its conversation. */
export function within({ conversation }: Scope, scope: Scope): Scope {
  return conversation === undefined ? scope : { ...scope, conversation };
}

/** The scope before or after this one in the sidebar's order, going round through all traffic. */
export function stepScope(clients: readonly ClientSummary[], from: Scope, by: 1 | -1): Scope {
  const scopes: Scope[] = [{}];
  for (const { title, servers } of clients) {
    scopes.push({ client: title }, ...servers.map(({ name }) => ({ client: title, server: name })));
  }
  const index = scopes.findIndex(
    (scope) => scope.client === from.client && scope.server === from.server,
  );
  return scopes.at((index + by) % scopes.length) ?? {};
}
