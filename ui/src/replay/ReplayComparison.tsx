import type { ReactElement } from "react";
import type { Likeness } from "../bindings/Likeness";
import type { Row } from "../bindings/Row";
import { Badge, type Tone } from "../controls/Badge";
import { JsonDiffView } from "../controls/JsonDiffView";
import { formatTime } from "../text/format";
import { visible } from "../text/visible";
import { Latency } from "../traffic/Latency";
import { OutcomeLabel } from "../traffic/OutcomeLabel";
import { useQuery } from "../useQuery";
import "./replay.css";

const VERDICTS: Record<Likeness, { words: string; tone: Tone }> = {
  same: { words: "Same reply", tone: "success" },
  different: { words: "Reply differs", tone: "warning" },
  no_original: { words: "No recorded reply to compare with", tone: "neutral" },
  no_reply: { words: "No reply to compare", tone: "neutral" },
};

/** A replay beside the call that it repeats. */
export function ReplayComparison({ row }: { row: Row }): ReactElement {
  return <Comparison key={`${row.ref} ${row.outcome}`} row={row} />;
}

function Comparison({ row }: { row: Row }): ReactElement {
  const { data, error } = useQuery(
    "replay_comparison",
    { ref: row.ref },
    (_, known) => known === undefined,
  );
  if (!data) {
    return (
      <p className="replay-comparison muted">{error ? visible(error.message) : "Comparing…"}</p>
    );
  }
  const { words, tone } = VERDICTS[data.likeness];
  return (
    <section className="replay-comparison" aria-label="Replay compared with the original">
      <header>
        <Badge tone={tone} title="Ids, key order and _meta aside">
          {words}
        </Badge>
        <Attempt label="− Original" row={data.original} />
        <Attempt label="+ Replay" row={row} />
      </header>
      {data.likeness === "different" && <JsonDiffView label="Reply changes" diff={data.reply} />}
      {data.request.hunks.length > 0 && (
        <details>
          <summary>The request was edited</summary>
          <JsonDiffView label="Request changes" diff={data.request} />
        </details>
      )}
    </section>
  );
}

function Attempt({ label, row }: { label: string; row: Row }): ReactElement {
  return (
    <span className="replay-attempt">
      <span className="muted">
        {label}, {formatTime(row.time)}
      </span>
      {row.outcome && <OutcomeLabel outcome={row.outcome} />}
      <Latency row={row} />
    </span>
  );
}
