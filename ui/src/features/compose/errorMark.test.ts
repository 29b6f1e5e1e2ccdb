import { Text } from "@codemirror/state";
import { expect, test } from "vitest";
import { placeOf } from "./errorMark";

const doc = Text.of(["{", '"🦦": 🦦,', ""]);

test("a column counts characters, however wide", () => {
  expect(placeOf(doc, { line: 2, column: 6 })).toEqual({ from: 8, to: 10 });
});

test("a place past the end is the end", () => {
  expect(placeOf(doc, { line: 1, column: 5 })).toEqual({ from: 1, to: 1 });
  expect(placeOf(doc, { line: 9, column: 1 })).toEqual({ from: doc.length, to: doc.length });
});
