import { codeFolding, foldEffect, foldGutter, foldService } from "@codemirror/language";
import type { Extension, StateEffect, Text } from "@codemirror/state";
import type { Match } from "./matches";

/** Opening these many members one by one is no help, and folding them takes long. */
const MOST_FOLDS = 5_000;

const knownFolds = new WeakMap<Text, Map<number, Match | null>>();

/** Folds laid-out JSON by its indentation, which needs no parse and so works at any size. */
export const FOLDING: Extension = [
  codeFolding(),
  foldGutter({ openText: "▾", closedText: "▸" }),
  foldService.of(({ doc }, start) => {
    const known = knownFolds.get(doc) ?? new Map<number, Match | null>();
    knownFolds.set(doc, known);
    if (!known.has(start)) known.set(start, foldAt(doc, doc.lineAt(start).number));
    return known.get(start) ?? null;
  }),
];

/** What stands between the bracket that ends a line and the one that closes it. */
export function foldAt(doc: Text, number: number): Match | null {
  const line = doc.line(number);
  if (!opens(line.text) || number === doc.lines) return null;
  const indent = indentOf(line.text);
  let start = line.to + 1;
  for (const text of doc.iterLines(number + 1)) {
    if (text[indent] !== " ") {
      return /[\]}]/.test(text.charAt(indent)) ? { from: line.to, to: start + indent } : null;
    }
    start += text.length + 1;
  }
  return null;
}

/** Folds the members of a message's `params` or `result`, which leaves its outline in view. */
export function foldToOutline(doc: Text): StateEffect<Match>[] {
  const effects: StateEffect<Match>[] = [];
  let number = 0;
  for (const text of doc.iterLines()) {
    number++;
    const fold = opens(text) && indentOf(text) === 4 && foldAt(doc, number);
    if (fold && effects.push(foldEffect.of(fold)) === MOST_FOLDS) break;
  }
  return effects;
}

function opens(line: string): boolean {
  return line.endsWith("{") || line.endsWith("[");
}

function indentOf(line: string): number {
  return line.search(/[^ ]/);
}
