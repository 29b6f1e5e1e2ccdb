import type { ServerTools } from "../../bindings/ServerTools";
import { formatTokens, plural } from "../../lib/text/format";

/** How many tools there are, and what their definitions cost in each request to the model. */
export function totals(servers: readonly ServerTools[]): string {
  if (servers.every(({ listed_at }) => listed_at === null)) return "No tool list was recorded";
  const sum = (figure: (server: ServerTools) => number): number =>
    servers.reduce((total, server) => total + figure(server), 0);
  const listed = plural(
    sum(({ tools }) => tools.filter(({ definition }) => definition).length),
    "tool",
  );
  const loaded = formatTokens(sum((server) => server.definition_tokens));
  const upFront = sum((server) => server.deferral?.name_tokens ?? server.definition_tokens);
  const all = servers.some(({ deferral }) => deferral)
    ? `${listed} (${formatTokens(upFront)} tokens up front, ${loaded} if loaded)`
    : `${listed} (${loaded} tokens)`;

  const unused = sum((server) => server.unused);
  // A deferred definition that is never used is never loaded.
  const wasted = sum((server) => (server.deferral ? 0 : server.unused_tokens));
  const cost = wasted > 0 ? ` (${formatTokens(wasted)})` : "";
  return unused === 0 ? all : `${all} · ${unused} never used${cost}`;
}
