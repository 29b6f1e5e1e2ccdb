import type { ReactElement } from "react";
import type { Row } from "../../bindings/Row";
import { formatDuration } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { useNow } from "../../lib/useNow";
import { useIntercept } from "./InterceptProvider";

const NEARLY_OVER = 0.75;

const seconds = (micros: number): string => `${Math.max(0, Math.round(micros / 1e6))}s`;

/** How long a held call's sender has waited, against the time after which it gives up. */
export function ClientWait({ row }: { row: Row }): ReactElement | null {
  const timeout = useIntercept().held.find((held) => held.row.ref === row.ref)?.client_timeout;
  const waited = useNow() - row.time;
  if (row.kind !== "call") return null;

  const share = timeout ? Math.min(1, Math.max(0, waited / timeout.after)) : 0;
  const sender = visible(row.from === "server" ? row.server : row.client_title);
  const limit = timeout?.was_seen ? "last gave up after" : "usually gives up after";
  return (
    <span className="client-wait" data-tone={share < NEARLY_OVER ? "neutral" : "danger"}>
      {timeout && (
        <span className="client-wait-bar" aria-hidden>
          <span style={{ width: `${share * 100}%` }} />
        </span>
      )}
      <span>
        {sender} has waited {seconds(waited)}
        {timeout &&
          `, and ${limit} ${timeout.after < 10e6 ? formatDuration(timeout.after) : seconds(timeout.after)}`}
      </span>
    </span>
  );
}
