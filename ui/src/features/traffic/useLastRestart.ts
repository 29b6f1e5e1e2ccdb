import { useEffect } from "react";
import { useCommandQuery } from "../../api/useCommandQuery";
import { eventOf, SINCE_RESTART, spanOf } from "../../lib/range";
import type { View } from "../../lib/view";

/** Keeps the range "Since the last restart" at the latest start of the servers in scope. */
export function useLastRestart(
  { scope, range }: View,
  pausedAt: number | null,
  onChange: (change: Partial<View>) => void,
): void {
  const enabled = eventOf(range) === "restart";
  const since = useCommandQuery("last_start", scope, { enabled }).data ?? undefined;
  const shown = spanOf(range, 0).since;
  // A start during a pause would lie after every row, and empty the list.
  const mustWait = shown !== undefined && (since ?? 0) > (pausedAt ?? Infinity);
  const isBehind = enabled && since !== shown && !mustWait;
  useEffect(() => {
    if (isBehind) onChange({ range: { ...SINCE_RESTART, since }, zooms: [] });
  }, [isBehind, since, onChange]);
}
