import { diffArrays } from "diff";

/** A stretch of a line. Where `before` and `after` are equal, it did not change. */
export interface Stretch {
  before: string;
  after: string;
}

export interface DiffLine {
  /** `gap` stands for unchanged lines that are left out, and `changed` for an old and a new line. */
  kind: "same" | "added" | "removed" | "changed" | "gap";
  text: string;
  number?: number | null;
  /** Of a changed line. */
  stretches?: readonly Stretch[];
}

/** How far ahead an old line looks for its new form. */
const MOST_CANDIDATES = 4;
/** Lines with more changed words are easier to read apart, and slow to compare. */
const MOST_EDITS = 120;
/** An escape stays whole, so that `\"` is not matched with the quote that ends a string. */
const WORD = /\\.|[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}\d_]+|\s+|./gsu;
const KEY = /^\s*"(?:[^"\\]|\\.)*": /;

/** Joins each removed line with the added one that is its new form, if there is one. */
export function joinChangedLines(lines: readonly DiffLine[]): DiffLine[] {
  const joined: DiffLine[] = [];
  let [removed, added]: [DiffLine[], DiffLine[]] = [[], []];
  function flush(): void {
    joined.push(...joinRun(removed, added));
    [removed, added] = [[], []];
  }
  for (const line of lines) {
    if (line.kind === "removed") removed.push(line);
    else if (line.kind === "added") added.push(line);
    else {
      flush();
      joined.push(line);
    }
  }
  flush();
  return joined;
}

function* joinRun(removed: readonly DiffLine[], added: readonly DiffLine[]): Generator<DiffLine> {
  let next = 0;
  for (const old of removed) {
    const found = findNewForm(old, added.slice(next, next + MOST_CANDIDATES));
    if (!found) {
      yield old;
      continue;
    }
    yield* added.slice(next, next + found.place);
    yield found.line;
    next += found.place + 1;
  }
  yield* added.slice(next);
}

function findNewForm(
  old: DiffLine,
  candidates: readonly DiffLine[],
): { place: number; line: DiffLine } | undefined {
  const key = KEY.exec(old.text)?.[0];
  for (const [place, line] of candidates.entries()) {
    if (KEY.exec(line.text)?.[0] !== key) continue;
    const stretches = changedWords(old.text, line.text);
    if (stretches && (key !== undefined || isMostlyKept(stretches))) {
      return { place, line: { ...line, kind: "changed", stretches } };
    }
  }
  return undefined;
}

function changedWords(old: string, text: string): Stretch[] | undefined {
  const wordsOf = (line: string): string[] => line.match(WORD) ?? [];
  const parts = diffArrays(wordsOf(old), wordsOf(text), { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const stretches: Stretch[] = [];
  let change: Stretch | undefined;
  for (const [place, { value: words, added, removed }] of parts.entries()) {
    const value = words.join("");
    // What joins two changed words goes with them, so that a phrase or a date reads as one change.
    const isJoint = change !== undefined && /^[ .:-]$/.test(value) && place < parts.length - 1;
    if (!added && !removed && !isJoint) {
      stretches.push({ before: value, after: value });
      change = undefined;
      continue;
    }
    if (!change) {
      change = { before: "", after: "" };
      stretches.push(change);
    }
    if (!added) change.before += value;
    if (!removed) change.after += value;
  }
  return stretches;
}

function isMostlyKept(stretches: readonly Stretch[]): boolean {
  const length = (texts: string[]): number => texts.join("").trim().length;
  const kept = stretches.filter(({ before, after }) => before === after);
  const shorter = Math.min(
    length(stretches.map(({ before }) => before)),
    length(stretches.map(({ after }) => after)),
  );
  return 2 * length(kept.map(({ after }) => after)) > shorter;
}
