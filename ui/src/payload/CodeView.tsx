import { standardKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type ReactElement, useLayoutEffect, useRef } from "react";
import { characterName, HIDDEN_CHARACTERS } from "../text/visible";
import "./CodeView.css";

const JSON_SYNTAX: Extension = [
  json(),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--syntax-key)" },
      { tag: tags.string, color: "var(--syntax-string)" },
      { tag: tags.number, color: "var(--syntax-number)" },
      { tag: [tags.bool, tags.null], color: "var(--syntax-keyword)" },
      { tag: tags.punctuation, color: "var(--text-faint)" },
    ]),
  ),
];

const VIEWER: Extension = [
  EditorState.readOnly.of(true),
  EditorView.lineWrapping,
  // Also at the end of the text these keys stay here, or they would go on to move the list.
  keymap.of(standardKeymap.map((binding) => ({ ...binding, preventDefault: true }))),
  highlightSpecialChars({
    specialChars: HIDDEN_CHARACTERS,
    render(codePoint) {
      const mark = document.createElement("span");
      mark.className = "hidden-character";
      mark.title = "An invisible character";
      mark.textContent = characterName(codePoint);
      return mark;
    },
  }),
];

interface Props {
  label: string;
  text: Text;
  isJson: boolean;
}

/** Read-only text of any size: CodeMirror draws only what is in view, also within a long line. */
export function CodeView({ label, text, isJson }: Props): ReactElement {
  const host = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!host.current) return;
    const name = EditorView.contentAttributes.of({ "aria-label": label });
    const view = new EditorView({
      parent: host.current,
      doc: text,
      extensions: [VIEWER, name, isJson ? JSON_SYNTAX : []],
    });
    return () => view.destroy();
  }, [label, text, isJson]);

  return <div ref={host} className="code-view" />;
}
