import { expect, test } from "vitest";
import { splitAtMarks } from "./marks";

test.each([
  ["a.b a.b axb", ["a.b"], "[a.b] [a.b] axb"],
  ["abcde", ["bc", "cd"], "a[bcd]e"],
  ["🙂 Grüße", ["üß", ""], "🙂 Gr[üß]e"],
  ["", ["x"], ""],
])("%j with the marks %j", (text, marks, expected) => {
  const pieces = splitAtMarks(text, marks).map((piece) =>
    piece.isMarked ? `[${piece.text}]` : piece.text,
  );
  expect(pieces.join("")).toBe(expected);
});
