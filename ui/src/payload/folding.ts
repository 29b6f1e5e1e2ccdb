import { codeFolding, foldEffect, foldGutter, foldService } from "@codemirror/language";
import type { Extension, StateEffect, Text } from "@codemirror/state";
import type { Match } from "./matches";

/** Opening these many members one by one is no help, and folding them takes long. */
const MOST_FOLDS = 5_000;
const NEARBY_LINES = 20;

const knownFolds = new WeakMap<Text, Map<number, Match | null>>();

/** Folds laid-out JSON by its indentation, which needs no parse and so works at any size. */
export const FOLDING: Extension = [
  codeFolding(),
  foldGutter({ openText: "▾", closedText: "▸" }),
  foldService.of(({ doc }, start) => foldAt(doc, doc.lineAt(start).number)),
];

/** What stands between the bracket that ends a line and the one that closes it. */
export function foldAt(doc: Text, number: number): Match | null {
  if (!opens(doc.line(number).text)) return null;
  const known = knownFolds.get(doc) ?? new Map<number, Match | null>();
  knownFolds.set(doc, known);
  if (!known.has(number)) known.set(number, findFold(doc, number));
  return known.get(number) ?? null;
}

function findFold(doc: Text, number: number): Match | null {
  const line = doc.line(number);
  const indent = indentOf(line.text);
  // The first members are in view too. Stepping over their folds reads a huge value only once.
  let next = number + 1;
  while (
    next < Math.min(number + NEARBY_LINES, doc.lines) &&
    indentOf(doc.line(next).text) === indent + 2
  ) {
    const inner = foldAt(doc, next);
    next = (inner ? doc.lineAt(inner.to).number : next) + 1;
  }
  if (next > doc.lines) return null;

  let start = doc.line(next).from;
  for (const text of doc.iterLines(next)) {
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
