import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { EditError } from "../../bindings/EditError";
import type { Match } from "../payload/matches";

const LINE = Decoration.line({ class: "error-line" });
const PLACE = Decoration.mark({ class: "error-place" });
const setMark = StateEffect.define<DecorationSet>();

/** Shows where an error is, until the text changes. */
export const ERROR_MARK = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (mark, { docChanged, effects }) =>
    effects.find((effect) => effect.is(setMark))?.value ?? (docChanged ? Decoration.none : mark),
  provide: (field) => EditorView.decorations.from(field),
});

/** Marks the place and puts the cursor there. */
export function markError(view: EditorView, error: EditError): void {
  const { from, to } = placeOf(view.state.doc, error);
  const line = LINE.range(view.state.doc.lineAt(from).from);
  const mark = Decoration.set(from < to ? [line, PLACE.range(from, to)] : line);
  const effects = [setMark.of(mark), EditorView.scrollIntoView(from, { y: "center" })];
  view.dispatch({ selection: { anchor: from }, effects });
  view.focus();
}

/** The character that is wrong. Rust counts characters, and CodeMirror counts UTF-16 units. */
export function placeOf(doc: Text, error: Pick<EditError, "line" | "column">): Match {
  const line = doc.line(Math.min(error.line, doc.lines));
  let from = line.from;
  let column = 1;
  for (const character of line.text) {
    if (column++ === error.column) return { from, to: from + character.length };
    from += character.length;
  }
  return { from, to: from };
}
