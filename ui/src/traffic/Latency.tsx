import { type ReactNode, useEffect, useState } from "react";
import type { Row } from "../bindings/Row";
import { formatDuration, nowMicros } from "../text/format";

/** How long a call took, or has been waiting. */
export function Latency({ row }: { row: Row }): ReactNode {
  if (row.outcome === "pending") return <Elapsed since={row.time} />;
  return row.latency === null ? null : formatDuration(row.latency);
}

/** Counts up. The timer lives only while a pending call is in view. */
function Elapsed({ since }: { since: number }): ReactNode {
  const [now, setNow] = useState(nowMicros);
  const showsTenths = now - since < 100_000_000;
  useEffect(() => {
    const timer = setInterval(() => setNow(nowMicros()), showsTenths ? 100 : 1000);
    return () => clearInterval(timer);
  }, [showsTenths]);
  return formatDuration(now - since);
}
