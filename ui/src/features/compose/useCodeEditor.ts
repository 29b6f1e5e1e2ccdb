import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import { JSON_SYNTAX, VISIBLE_CHARACTERS } from "../payload/CodeView";
import { prettyDocument, rawDocument } from "../payload/document";
import { ERROR_MARK } from "./errorMark";

const EDITING: Extension = [
  JSON_SYNTAX,
  VISIBLE_CHARACTERS,
  ERROR_MARK,
  EditorView.lineWrapping,
  lineNumbers(),
  history(),
  bracketMatching(),
  indentOnInput(),
  search({ top: true, literal: true }),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
];

/** Puts an editor with the laid-out `initialText` into `host`. */
export function useCodeEditor(
  host: RefObject<HTMLElement | null>,
  label: string,
  initialText: string,
  onChange: (doc: Text) => void,
): EditorView | undefined {
  const [view, setView] = useState<EditorView>();
  const changed = useEffectEvent(onChange);

  const open = useEffectEvent(async (signal: AbortSignal) => {
    const doc = (await prettyDocument(initialText, signal)) ?? rawDocument(initialText);
    if (signal.aborted || !host.current) return;
    const view = new EditorView({
      parent: host.current,
      doc,
      extensions: [
        EDITING,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc)),
      ],
    });
    signal.addEventListener("abort", () => view.destroy());
    setView(view);
  });
  useEffect(() => {
    const life = new AbortController();
    void open(life.signal);
    return () => life.abort();
  }, []);

  return view;
}
