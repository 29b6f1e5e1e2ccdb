// Times and spans arrive in microseconds.

import type { Peer } from "../../bindings/Peer";

const COUNT = new Intl.NumberFormat("en-US");
const DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric" });

function pad(value: number, digits = 2): string {
  return String(value).padStart(digits, "0");
}

export function nowMicros(): number {
  return Date.now() * 1000;
}

export function formatCount(count: number): string {
  return COUNT.format(count);
}

/** "1 server", "1,204 messages". */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(micros: number): string {
  const ms = Math.max(0, micros) / 1000;
  if (ms < 9.95) return `${ms.toFixed(1)}ms`;
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 99_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${pad(seconds % 60)}s`;
  return `${Math.floor(minutes / 60)}h ${pad(minutes % 60)}m`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 999_950) return `${(bytes / 1e3).toFixed(1)} kB`;
  if (bytes < 999_950_000) return `${(bytes / 1e6).toFixed(1)} MB`;
  return `${(bytes / 1e9).toFixed(1)} GB`;
}

/** Tokens are always an estimate. */
export function formatTokens(tokens: number): string {
  if (tokens < 10_000) return `~${formatCount(tokens)}`;
  return tokens < 999_500 ? `~${Math.round(tokens / 1e3)}k` : `~${(tokens / 1e6).toFixed(1)}M`;
}

export interface Moment {
  /** "Mar 4", or null for today. */
  day: string | null;
  /** "14:02:11" */
  clock: string;
  /** ".412" */
  fraction: string;
}

/** A point in local time, in parts. */
export function momentOf(micros: number, now: number = nowMicros()): Moment {
  const date = new Date(micros / 1000);
  const isToday = date.toDateString() === new Date(now / 1000).toDateString();
  return {
    day: isToday || Number.isNaN(date.getTime()) ? null : DAY.format(date),
    clock: `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}`,
    fraction: `.${pad(date.getMilliseconds(), 3)}`,
  };
}

/** The time of day, after the date unless that is today's. */
export function formatMoment(micros: number): string {
  const { day, clock } = momentOf(micros);
  return day === null ? clock : `${day}, ${clock}`;
}

/** `formatMoment` without the seconds. */
export function formatMinute(micros: number): string {
  return formatMoment(micros).slice(0, -":00".length);
}

/** `formatMoment` with the milliseconds. */
export function formatTime(micros: number): string {
  return formatMoment(micros) + momentOf(micros).fraction;
}

export function peerName(peer: Peer): string {
  return peer.version === null ? peer.name : `${peer.name} ${peer.version}`;
}
