import type { ClientSummary } from "../bindings/ClientSummary";
import type { Query } from "../bindings/Query";

const MINUTE = 60_000_000;
const DAY = 24 * 60 * MINUTE;

/** Whose traffic is shown: everyone's, a client's, or that of one of its servers. */
export interface Scope {
  client?: string;
  server?: string;
}

export type Range = "day" | "all";

/** What the user chose to look at. */
export interface View {
  scope: Scope;
  range: Range;
}

export const DEFAULT_VIEW: View = { scope: {}, range: "day" };

/** Where a range starts. It advances once a minute, so that Rust is mostly asked the same query. */
export function rangeStart(range: Range, now: number): number | undefined {
  return range === "all" ? undefined : now - (now % MINUTE) - DAY;
}

export function queryFor({ scope, range }: View, now: number): Query {
  return { ...scope, since: rangeStart(range, now) };
}

/** The scope before or after this one in the sidebar's order, going round through all traffic. */
export function stepScope(clients: readonly ClientSummary[], from: Scope, by: 1 | -1): Scope {
  const scopes: Scope[] = [{}];
  for (const { title, servers } of clients) {
    scopes.push({ client: title }, ...servers.map(({ name }) => ({ client: title, server: name })));
  }
  const index = scopes.findIndex((it) => it.client === from.client && it.server === from.server);
  return scopes.at((index + by) % scopes.length) ?? {};
}
