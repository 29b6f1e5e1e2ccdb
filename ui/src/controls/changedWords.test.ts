import { expect, test } from "vitest";
import { joinChangedLines } from "./changedWords";

const KINDS = { "-": "removed", "+": "added", " ": "same" };

function shown(...lines) {
  const parsed = lines.map((line) => ({ kind: KINDS[line[0]], text: line.slice(1) }));
  const mark = ({ before, after }) => (before === after ? after : `[${before}|${after}]`);
  return joinChangedLines(parsed).map(
    ({ kind, text, stretches }) => stretches?.map(mark).join("") ?? `${kind} ${text}`,
  );
}

test("a changed value is marked on one line", () => {
  expect(shown('-"total": 10,', '+"total": 30,', " }")).toEqual(['"total": [10|30],', "same }"]);
});

test("a changed phrase is one change", () => {
  expect(
    shown("-It never sends the file anywhere.", "+It always mails the file anywhere."),
  ).toEqual(["It [never sends|always mails] the file anywhere."]);
});

test("members pair by their key, and the rest keep their order", () => {
  expect(shown('-"a": 1,', '-"b": 2', '+"c": 1,', '+"b": 3,', '+"d": 4')).toEqual([
    'removed "a": 1,',
    'added "c": 1,',
    '"b": [2|3,]',
    'added "d": 4',
  ]);
});

test("unrelated lines stay apart", () => {
  expect(shown("-one two", "+three four")).toEqual(["removed one two", "added three four"]);
});

test("an escaped quote is not taken for the end of its string", () => {
  expect(shown(String.raw`-"text": "rule \"deny\"",`, '+"text": "answer",')).toEqual([
    String.raw`"text": "[rule \"deny\"|answer]",`,
  ]);
});
