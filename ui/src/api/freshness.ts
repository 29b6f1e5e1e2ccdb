// The bridge from events to invalidation.
import type { Event } from "../bindings/Event";
import { throttle } from "../lib/throttle";
import { type Command, onEvent, type ResponseOf } from "../platform/backend";
import { invalidate } from "./commandQuery";

/** An event from Rust, or the user's return from a window where they may have edited a file. */
type Trigger = Event["type"] | "focus";

interface Freshness<Answer> {
  /** Asks again after each of these. */
  on?: readonly Trigger[];
  /** Asks again after any other event too, at most once in this time. */
  throttleMs?: number;
  /** Whether nothing can change this answer any more. */
  isFinal?: (answer: Answer) => boolean;
}

/** When each command's answer goes stale. Those not listed here wait for a `reload`. */
const FRESHNESS: { [Name in Command]?: Freshness<ResponseOf<Name>> } = {
  activity: { throttleMs: 1000 },
  // The user may have edited a shell's start-up file.
  command_path: { on: ["focus"] },
  // Some file systems report no changes.
  config_news: { on: ["configs", "focus"] },
  connections: { on: ["connections"] },
  // Not on traffic: each checkup starts the login shell. A fix to a profile brings no event.
  doctor: { on: ["configs", "rules", "focus"] },
  drift: { on: ["focus"], throttleMs: 500 },
  // Each answer reads the recorded calls of what changed.
  drift_changes: { throttleMs: 3000 },
  gateway_list: { throttleMs: 500 },
  held: { throttleMs: 100 },
  // Each answer looks at every log's size.
  history: { on: ["focus"], throttleMs: 1000 },
  intercept_state: { on: ["intercept", "configs", "rules"] },
  last_start: { throttleMs: 500 },
  outline: { throttleMs: 100, isFinal: (outline) => outline.is_settled },
  overview: { throttleMs: 250 },
  problems: { throttleMs: 500 },
  // It fails until both calls are read from their logs.
  replay_comparison: { throttleMs: 0, isFinal: () => true },
  rules: { on: ["rules", "focus"], throttleMs: 3000 },
  server_offers: { throttleMs: 1000 },
  server_options: { on: ["intercept", "focus"] },
  server_sessions: { throttleMs: 500 },
  servers: { on: ["focus"], throttleMs: 500 },
  setup_entry_status: { throttleMs: 250 },
  setup_scan: { on: ["configs", "focus"] },
  // A call that needs a sign-in shows as traffic, and `midwire login` runs in another window.
  sign_ins: { on: ["focus"], throttleMs: 1000 },
  stderr: { throttleMs: 1000, isFinal: (stderr) => !stderr.can_grow },
  summary: { throttleMs: 1000 },
  tools: { throttleMs: 500 },
  tools_in_other_editors: { throttleMs: 2000 },
  try_rule: { throttleMs: 1000, isFinal: (trial) => !trial.is_partial },
};

/** Keeps the answers in use fresh, for as long as the window is open. */
export function keepAnswersFresh(): void {
  const listeners = (Object.keys(FRESHNESS) as Command[]).map(listenerFor);
  function announce(trigger: Trigger): void {
    for (const listener of listeners) listener(trigger);
  }
  onEvent((event) => announce(event.type));
  window.addEventListener("focus", () => announce("focus"));
}

function listenerFor<Name extends Command>(command: Name): (trigger: Trigger) => void {
  const { on = [], throttleMs, isFinal }: Freshness<ResponseOf<Name>> = FRESHNESS[command] ?? {};
  const refresh = (): void => void invalidate(command, isFinal);
  const throttled = throttleMs === undefined ? undefined : throttle(refresh, throttleMs);
  return (trigger) => {
    if (on.includes(trigger)) refresh();
    else if (trigger !== "focus") throttled?.run();
  };
}
