import { Logs } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Row } from "../../bindings/Row";
import type { RowEffect } from "../../bindings/RowEffect";
import type { Side } from "../../bindings/Side";
import { Badge } from "../../controls/Badge";
import { plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { ModelNoteBadge } from "../model/ModelNoteBadge";
import { splitAtFolders } from "../row/folders";
import { Marked } from "../row/Marked";
import { RowNote } from "../row/RowNote";
import { RowTitle } from "../row/RowTitle";
import { blockLines, hasNote } from "./rowHeight";

const DIRECTIONS: Record<Side, { sign: string; words: string }> = {
  client: { sign: "→", words: "client to server" },
  server: { sign: "←", words: "server to client" },
};

const EFFECTS: Record<RowEffect, string> = {
  write: "write",
  may_write: "may write",
  destructive: "destructive",
};

interface Props {
  row: Row;
  showsDirection: boolean;
  onJump: (ref: string) => void;
}

/** What was said. It has as many lines as `heightOf` counts. */
export function MessageCell({ row, showsDirection, onJump }: Props): ReactElement {
  const isNoted = hasNote(row);
  // When a note takes the second line, the excerpt stands for the summary.
  const summary = (isNoted && row.excerpt) || row.summary;
  const direction = showsDirection && row.from && DIRECTIONS[row.from];
  return (
    <>
      {blockLines(row).length > 0 ? (
        <StderrBlock row={row} />
      ) : (
        <div className="row-line">
          {direction && (
            <span
              className="row-direction"
              role="img"
              aria-label={direction.words}
              title={direction.words}
            >
              {direction.sign}
            </span>
          )}
          <RowTitle row={row} />
          <span className="row-summary truncate">
            {summary !== row.sentence && <RowSummary text={summary} row={row} />}
          </span>
          {row.stderr && (
            <span className="row-aside row-log" title={visible(row.stderr.first.join(" "))}>
              <Logs aria-hidden />
              <span>{plural(row.stderr.count, "log line")}</span>
            </span>
          )}
          {row.for_model && <ModelNoteBadge {...row.for_model} />}
          {row.effect && !row.is_reply && (
            <Badge tone={row.effect === "destructive" ? "warning" : "neutral"}>
              {EFFECTS[row.effect]}
            </Badge>
          )}
        </div>
      )}
      {isNoted && <RowNote row={row} onJump={onJump} />}
      {!isNoted && row.excerpt && (
        <div className="row-note">
          <span className="row-excerpt truncate">
            <Marked text={row.excerpt} marks={row.marks} />
          </span>
        </div>
      )}
    </>
  );
}

/** A path's folders always show if the filter may have found them, or the user has to decide. */
function RowSummary({ text, row }: { text: string; row: Row }): ReactNode {
  if (row.marks.length > 0 || row.hold) return <Marked text={text} marks={row.marks} />;
  return splitAtFolders(text).map((part) =>
    part.isFolders ? (
      <span key={part.start} className="row-folders" title={visible(part.text)}>
        <span>{visible(part.text)}</span>
      </span>
    ) : (
      visible(part.text)
    ),
  );
}

function StderrBlock({ row }: { row: Row }): ReactElement {
  const lines = blockLines(row);
  const hidden = (row.stderr?.count ?? 0) - lines.length;
  return (
    <div className="row-block">
      <RowTitle row={row} />
      <div>
        {lines.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines may be equal, and never change places
          <div key={index} className="row-line">
            <span className="row-stderr truncate">
              <Marked text={line} marks={row.marks} />
            </span>
            {hidden > 0 && index === lines.length - 1 && (
              <span className="row-aside">{plural(hidden, "more line")}</span>
            )}
          </div>
        ))}
      </div>
    </div>
  );
}
