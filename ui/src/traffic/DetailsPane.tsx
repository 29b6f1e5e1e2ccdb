import { Info, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Details } from "../bindings/Details";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/Notice";
import { useKeys } from "../keys/useKeys";
import { formatTime } from "../text/format";
import { visible } from "../text/visible";
import { useQuery } from "../useQuery";
import { Exchange } from "./Exchange";
import { Latency } from "./Latency";
import { OutcomeLabel } from "./OutcomeLabel";
import { RowNote } from "./RowNote";
import { RowTitle } from "./RowTitle";
import { SessionDialog } from "./SessionDialog";
import "./DetailsPane.css";

interface Props {
  rowRef: string;
  onJump: (ref: string) => void;
  onClose: () => void;
}

/** Everything about the selected row. */
export function DetailsPane({ rowRef, onJump, onClose }: Props): ReactElement {
  const query = useQuery("details", { ref: rowRef }, (_, details) => mayChange(rowRef, details));
  const details = query.error ? undefined : query.data;
  const row = details?.row;
  const [showsSession, setShowsSession] = useState(false);

  useKeys("Details", [
    { keys: ["Escape"], label: "Close the details", run: onClose },
    { keys: ["e"], label: "Show the session and its command", run: () => setShowsSession(true) },
    {
      keys: ["o"],
      label: "Show a retry's first call",
      run: () => row?.retry && onJump(row.retry.of),
    },
  ]);

  return (
    <section className="details screen" aria-label="Details">
      <header>
        <div className="details-line">
          {row && (
            <>
              <h2 className="data">
                <RowTitle row={row} />
                {row.id !== null && <span className="muted truncate">#{visible(row.id)}</span>}
              </h2>
              {row.outcome && <OutcomeLabel outcome={row.outcome} />}
              <span className="data muted">
                <Latency row={row} />
              </span>
            </>
          )}
          <span className="details-origin truncate">
            {row && visible(`${row.client_title} · ${row.server} · ${formatTime(row.time)}`)}
          </span>
          <Button variant="quiet" icon={Info} disabled={!row} onClick={() => setShowsSession(true)}>
            Session
          </Button>
          <Button variant="quiet" icon={X} title="Close the details" onClick={onClose} />
        </div>
        {row && <RowNote row={row} onJump={onJump} />}
      </header>
      {query.error && <ErrorNotice error={query.error} onRetry={query.reload} />}
      {details && <Exchange details={details} />}
      {details && showsSession && (
        <SessionDialog session={details.session} onClose={() => setShowsSession(false)} />
      )}
    </section>
  );
}

/** Payloads can be large, so they are fetched again only while a reply may still come. */
function mayChange(rowRef: string, details: Details | undefined): boolean {
  if (details?.row.ref !== rowRef) return true;
  return details.row.kind === "call" && details.response === null && details.session.is_live;
}
