import type { Trap } from "../bindings/Trap";
import { visible } from "../text/visible";
import type { Scope } from "../traffic/view";

const TOOL_CALLS = "method:tools/call";
const EVERYTHING: Trap = {
  client: null,
  server: null,
  filter: null,
  stage: null,
  app: null,
  session: null,
};

/** A trap that the user keeps, whether or not it is on. */
export interface Breakpoint {
  filter: string;
  stage: "request" | "reply";
  server: string | null;
}

export function interceptTrap({ client, server }: Scope, toolCallsOnly: boolean): Trap {
  const trap = { ...EVERYTHING, client: client ?? null, server: server ?? null };
  return toolCallsOnly ? { ...trap, filter: TOOL_CALLS, stage: "both" } : trap;
}

/** Whether the Intercept toggle stands for it. Any other trap is a breakpoint. */
export function isIntercept({ filter, stage }: Trap): boolean {
  return filter === null || (filter === TOOL_CALLS && stage === "both");
}

export function trapOf(breakpoint: Breakpoint): Trap {
  return { ...EVERYTHING, ...breakpoint };
}

/** Whether two traps hold the same messages, whoever set them. */
export function holdsSame(a: Trap, b: Trap): boolean {
  const fields = ["client", "server", "filter", "stage", "session"] as const;
  return fields.every((field) => a[field] === b[field]);
}

/** "tool calls on github", "replies to tool:search on all servers". */
export function describe(trap: Trap): string {
  const all = trap.filter === null ? "all messages" : "tool calls";
  const what = isIntercept(trap) ? all : trap.filter;
  const where = trap.server ?? (trap.session ? "one server" : "all servers");
  const client = trap.client ? ` in ${trap.client}` : "";
  const stage = trap.stage === "reply" ? "replies to " : "";
  return visible(`${stage}${what} on ${where}${client}`);
}

/** For a trap in force, which need not be this window's. */
export function describeWithOrigin(trap: Trap): string {
  if (trap.app) return describe(trap);
  return `${describe(trap)} (${trap.session ? "--intercept" : "from a terminal"})`;
}

/** What was stored, less whatever is not a breakpoint. */
export function readBreakpoints(stored: string): Breakpoint[] {
  try {
    const list: unknown = JSON.parse(stored);
    return Array.isArray(list) ? list.filter(isBreakpoint) : [];
  } catch {
    return [];
  }
}

function isBreakpoint(it: Partial<Breakpoint> | null): it is Breakpoint {
  return (
    typeof it?.filter === "string" &&
    (it.stage === "request" || it.stage === "reply") &&
    (it.server === null || typeof it.server === "string")
  );
}
