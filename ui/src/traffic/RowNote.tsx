import { RotateCw } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "react-aria-components";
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
          {/* It acts on the way down, as its row does, and leaves the focus where it is. */}
          <Button preventFocusOnPress onPressStart={() => onJump(retry.of)}>
            Show first call
          </Button>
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
