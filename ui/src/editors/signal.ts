import type { ConfigServer } from "../bindings/ConfigServer";
import type { Overview } from "../bindings/Overview";

/** What the recordings say of a wrapped entry. */
export type Signal =
  | { kind: "none" }
  | { kind: "started" }
  | { kind: "failed"; cause: string }
  | { kind: "heard"; isRunning: boolean };

/** Looks at the sessions of `server` that started at or after `since`, in microseconds. */
export function signalOf(overview: Overview | undefined, server: ConfigServer, since = 0): Signal {
  // Several clients may read one config, so its traffic can stand under any of them.
  const [newest] = (overview?.clients ?? [])
    .flatMap((client) => client.servers)
    .filter((seen) => seen.name === server.traffic_name && seen.last_started >= since)
    .filter((seen) => seen.configs.includes(server.traffic_client))
    .sort((a, b) => b.last_started - a.last_started);
  if (!newest) return { kind: "none" };
  const isRunning = newest.state === "connected";
  if (newest.failure !== null && !isRunning) return { kind: "failed", cause: newest.failure };
  const wasHeard = newest.last_heard !== null && newest.last_heard >= since;
  return wasHeard ? { kind: "heard", isRunning } : { kind: "started" };
}
