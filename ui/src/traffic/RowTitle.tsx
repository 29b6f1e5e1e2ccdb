import { ArrowLeft, ArrowRight, Dot, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import type { Row } from "../bindings/Row";
import type { RowKind } from "../bindings/RowKind";
import type { Side } from "../bindings/Side";
import { Badge } from "../controls/Badge";
import { visible } from "../text/visible";
import "./RowTitle.css";

const DIRECTIONS: Record<Side, { icon: LucideIcon; words: string }> = {
  client: { icon: ArrowRight, words: "client to server" },
  server: { icon: ArrowLeft, words: "server to client" },
};

/** What stands in place of a method. */
const KIND_WORDS: Partial<Record<RowKind, string>> = {
  reply: "unpaired reply",
  raw: "not JSON-RPC",
  stderr: "stderr",
};

/** Which way a row went, and what it is. */
export function RowTitle({ row }: { row: Row }): ReactElement {
  const direction = row.from && DIRECTIONS[row.from];
  const word = row.event ?? KIND_WORDS[row.kind];
  return (
    <>
      {direction ? (
        <span
          className="row-direction"
          role="img"
          aria-label={direction.words}
          title={direction.words}
        >
          <direction.icon aria-hidden />
        </span>
      ) : (
        <Dot className="row-direction" aria-hidden />
      )}
      {word && <Badge tone={row.is_problem ? "danger" : "neutral"}>{word}</Badge>}
      {row.method !== null && (
        <span className="row-name truncate">
          <span className="row-method">{visible(row.method)}</span>
          {row.tool !== null && <strong> {visible(row.tool)}</strong>}
        </span>
      )}
    </>
  );
}
