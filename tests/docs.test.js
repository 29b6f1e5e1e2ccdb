import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { TESTS } from "./support/index.js";

const DOCS = join(TESTS, "../docs");
const PAGES = ["../README.md", ...readdirSync(DOCS, { recursive: true })]
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(DOCS, name));

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  const headings = readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm);
  return Array.from(headings, ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link and picture of the manual leads somewhere", () => {
  const links = PAGES.flatMap((page) =>
    Array.from(
      readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
      ([, path, anchor]) => ({
        page,
        target: path ? join(dirname(page), path) : page,
        anchor,
      }),
    ),
  );
  const works = ({ target, anchor }) =>
    existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
  assert.ok(links.length > 100);
  assert.deepEqual(
    links.filter((link) => !works(link)),
    [],
  );
});
