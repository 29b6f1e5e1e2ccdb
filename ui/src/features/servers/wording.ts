import type { ListedServer } from "../../bindings/ListedServer";
import type { ServerCondition } from "../../bindings/ServerCondition";
import type { ServerConnection } from "../../bindings/ServerConnection";
import type { Tone } from "../../controls/Badge";
import { visible } from "../../lib/text/visible";
import { commandLine } from "../editors/wording";

export const CONNECTIONS: Record<ServerConnection, string> = {
  not_recorded: "not recorded",
  wrapped: "wrapped",
  http: "wrapped, HTTP",
  gateway: "behind the gateway",
  recorded: "no config found",
  hooks: "through hooks",
  imported: "imported",
  synced: "synced",
};

export const CONDITIONS: Record<ServerCondition, { word: string; tone: Tone }> = {
  running: { word: "running", tone: "success" },
  worked: { word: "worked last time", tone: "neutral" },
  ended: { word: "not running", tone: "neutral" },
  no_answer_yet: { word: "no answer yet", tone: "neutral" },
  not_started: { word: "not started", tone: "neutral" },
  changed: { word: "changed since its last start", tone: "neutral" },
  ambiguous: { word: "same as another entry", tone: "neutral" },
  needs_sign_in: { word: "needs sign-in", tone: "warning" },
  needs_attention: { word: "needs attention", tone: "warning" },
  failed: { word: "failed", tone: "danger" },
  called: { word: "was called", tone: "neutral" },
  unknown: { word: "unknown", tone: "neutral" },
};

export const POSITIONS = [
  { value: "off", label: "Off" },
  { value: "on", label: "On" },
] as const;

export function isAiling({ condition, findings }: ListedServer): boolean {
  return findings.length > 0 || ["warning", "danger"].includes(CONDITIONS[condition].tone);
}

/** Its command or its host, without credentials. */
export function commandOf({ source }: ListedServer): string {
  if (source.kind === "recordings") return "";
  if (source.kind === "gateway") return commandLine(source.upstream.command) || "HTTP";
  return source.entry.origin ? visible(source.entry.origin) : commandLine(source.entry.command);
}
