import type { ReactElement } from "react";
import type { DiffHunk } from "../bindings/DiffHunk";
import { type DiffLine, DiffLines } from "./DiffLines";

interface Props {
  label: string;
  hunks: readonly DiffHunk[];
}

/** The changes that Rust found, with a gap between one run of them and the next. */
export function HunkDiff({ label, hunks }: Props): ReactElement {
  const lines = hunks.flatMap(({ lines }): DiffLine[] => [
    { kind: "gap", text: "", number: null },
    ...lines.map(
      ({ kind, text, old_number, new_number }): DiffLine => ({
        kind: kind === "context" ? "same" : kind,
        text,
        number: new_number ?? old_number,
      }),
    ),
  ]);
  return <DiffLines label={label} lines={lines.slice(1)} />;
}
