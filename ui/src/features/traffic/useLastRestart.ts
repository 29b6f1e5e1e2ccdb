import { useEffect } from "react";
import { useCommandQuery } from "../../api/useCommandQuery";
import { eventOf, SINCE_RESTART, spanOf } from "../../lib/range";
import type { View } from "../../lib/view";

/** Keeps the range "Since the last restart" at the latest start of the servers in scope. */
export function useLastRestart(
  { scope, range }: View,
  isPaused: boolean,
  onChange: (change: Partial<View>) => void,
): void {
  // A start during a pause would lie after every row, and empty the list.
  const enabled = eventOf(range) === "restart" && !isPaused;
  const since = useCommandQuery("last_start", scope, { enabled }).data ?? undefined;
  const isBehind = enabled && since !== spanOf(range, 0).since;
  useEffect(() => {
    if (isBehind) onChange({ range: { ...SINCE_RESTART, since }, zooms: [] });
  }, [isBehind, since, onChange]);
}
