import type { ToolSummary } from "../../bindings/ToolSummary";
import { formatCount, formatDuration, formatTokens } from "../../lib/text/format";

export interface Column {
  label: string;
  /** What the figure means. */
  hint: string;
  value: (tool: ToolSummary) => number | null;
  format: (value: number) => string;
}

function formatRate(rate: number): string {
  return rate > 0 && rate < 0.01 ? "<1%" : `${Math.round(rate * 100)}%`;
}

export const COLUMNS: readonly Column[] = [
  {
    label: "Calls",
    hint: "Calls in all history",
    value: ({ usage }) => usage.calls,
    format: formatCount,
  },
  {
    label: "Errors",
    hint: "Share that failed, timed out or were never answered, among the calls that ran",
    value: ({ usage }) => usage.error_rate,
    format: formatRate,
  },
  {
    label: "Median",
    hint: "Half of the calls took at most this long",
    value: ({ usage }) => usage.median,
    format: formatDuration,
  },
  {
    label: "p95",
    hint: "95% of the calls took at most this long",
    value: ({ usage }) => usage.p95,
    format: formatDuration,
  },
  {
    label: "Definition",
    hint: "Estimated tokens of its name, description and input schema, as the model gets them",
    value: ({ definition }) => definition?.tokens || null,
    format: formatTokens,
  },
  {
    label: "Results",
    hint: "Estimated tokens of all its replies together",
    value: ({ usage }) => usage.result_tokens || null,
    format: formatTokens,
  },
];
