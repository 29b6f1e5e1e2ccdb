import { expect, test } from "vitest";
import { rawDocument } from "./document";
import { foldAt, foldToOutline } from "./folding";

const doc = rawDocument(JSON.stringify({ result: { list: [{ a: "{" }], empty: {} } }, null, 2));
const folded = ({ from, to }) => `${doc.sliceString(0, from)}…${doc.sliceString(to)}`;

test("a fold runs from a bracket to its partner", () => {
  expect(folded(foldAt(doc, 1))).toBe("{…}");
  expect(foldAt(doc, 5)).toBeNull();
});

test("the outline keeps the members of the result in view", () => {
  const [fold, ...others] = foldToOutline(doc);
  expect(folded(fold.value).replace(/\s/g, "")).toBe('{"result":{"list":[…],"empty":{}}}');
  expect(others).toEqual([]);
});

test("a message that was cut has nothing to fold", () => {
  expect(foldAt(rawDocument('{\n  "a": "x'), 1)).toBeNull();
});
