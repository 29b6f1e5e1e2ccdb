import { RotateCw } from "lucide-react";
import type { ReactElement } from "react";
import type { Row } from "../bindings/Row";
import type { Tone } from "../controls/Badge";
import { visible } from "../text/visible";
import { Marked } from "./Marked";
import { OUTCOMES } from "./OutcomeLabel";
import "./RowNote.css";

interface Props {
  row: Row;
  onJump: (ref: string) => void;
}

/** A rule's objection is no good news, even when the call went well. */
function toneOf({ outcome, ruled }: Row): Tone {
  if (outcome === "ok" && ruled && ruled.action !== "allow") return "warning";
  return outcome ? OUTCOMES[outcome].tone : "danger";
}

/** The retry flag with its link, and the outcome in words. */
export function RowNote({ row, onJump }: Props): ReactElement | null {
  const { retry, sentence } = row;
  if (!retry && !sentence) return null;
  return (
    <div className="row-note">
      {retry && (
        <span className="row-retry" data-tone="warning">
          <RotateCw aria-hidden />
          <span className="truncate">{retry.sentence}</span>
          <button
            type="button"
            onClick={(event) => {
              event.stopPropagation();
              onJump(retry.of);
            }}
          >
            Show first call
          </button>
        </span>
      )}
      {sentence && (
        <span className="row-sentence" data-tone={toneOf(row)} title={visible(sentence)}>
          <Marked text={sentence} marks={row.marks} />
        </span>
      )}
    </div>
  );
}
