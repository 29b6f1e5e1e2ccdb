import { formatMoment, momentOf } from "./text/format";

const MINUTE = 60_000_000;
export const HOUR = 60 * MINUTE;

/** A stretch of time. Both ends belong to it, and one that is left out is open. */
export interface Span {
  since?: number;
  until?: number;
}

export const PRESETS = {
  quarter: { label: "Last 15 minutes", length: 15 * MINUTE },
  hour: { label: "Last hour", length: HOUR },
  day: { label: "Last 24 hours", length: 24 * HOUR },
  week: { label: "Last 7 days", length: 7 * 24 * HOUR },
  all: { label: "All history", length: undefined },
} as const;

export type Preset = keyof typeof PRESETS;

/** From the moment at which the user cleared the list, or from the last restart if there was one. */
export interface SinceEvent extends Span {
  event: "clear" | "restart";
}

export type Range = Preset | Span | SinceEvent;

export const SINCE_RESTART: SinceEvent = { event: "restart" };

export function eventOf(range: Range): SinceEvent["event"] | undefined {
  return typeof range !== "string" && "event" in range ? range.event : undefined;
}

/** A preset's start advances once a minute, so that Rust is mostly asked the same query. */
export function spanOf(range: Range, now: number): Span {
  if (typeof range !== "string") return { since: range.since, until: range.until };
  const { length } = PRESETS[range];
  return length === undefined ? {} : { since: now - (now % MINUTE) - length };
}

export function rangeLabel(range: Range): string {
  if (typeof range === "string") return PRESETS[range].label;
  if (eventOf(range) === "restart") return "Since the last restart";
  const { since, until } = range;
  if (since === undefined) {
    return until === undefined ? PRESETS.all.label : `Until ${formatMoment(until)}`;
  }
  if (eventOf(range) === "clear") return `Cleared at ${formatMoment(since)}`;
  if (until === undefined) return `Since ${formatMoment(since)}`;
  const isOneDay = momentOf(since, until).day === null;
  return `${formatMoment(since)} – ${isOneDay ? momentOf(until).clock : formatMoment(until)}`;
}

/** "2026-03-04 14:02:11", in local time. */
export function writeTime(micros: number): string {
  return `${writeDate(new Date(micros / 1000))} ${momentOf(micros).clock}`;
}

function writeDate(date: Date): string {
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

/**
 * The whole day, minute or second that a local time names. Without a date it is today's. Null
 * when it is no time.
 */
export function readTime(text: string, now: number): Required<Span> | null {
  const found = /^(\d{4}-\d\d-\d\d)?[ T]*(?:(\d\d?):(\d\d)(?::(\d\d))?)?$/.exec(text.trim());
  if (!found?.[1] && !found?.[2]) return null;
  const [, day = writeDate(new Date(now / 1000)), hour, minute, second] = found;
  const at = (h: string, m: string, s: string): Date =>
    new Date(`${day}T${(hour ?? h).padStart(2, "0")}:${minute ?? m}:${second ?? s}`);
  const first = at("00", "00", "00");
  // Engines take February 30 for a day in March.
  if (writeDate(first) !== day) return null;
  return { since: first.getTime() * 1000, until: at("23", "59", "59").getTime() * 1000 + 999_999 };
}

/** The span between two typed times, of which either may be empty, or what is wrong with them. */
export function readSpan(from: string, to: string, now: number): Span | { mistake: string } {
  const unreadable = [from, to].find((text) => text.trim() !== "" && !readTime(text, now));
  if (unreadable !== undefined) {
    return { mistake: `“${unreadable}” is not a time. Write it as ${writeTime(now)}.` };
  }
  const [since, until] = [readTime(from, now)?.since, readTime(to, now)?.until];
  if (since !== undefined && until !== undefined && since > until) {
    return { mistake: "“From” must be earlier than “To”." };
  }
  return { since, until };
}
