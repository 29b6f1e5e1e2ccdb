import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Machine, openWindow, TESTS } from "./support/index.js";
import { furnish, tour } from "./support/tour.js";

/** Runs in the page. The themes differ in colour alone, so dark needs only the rule about it. */
async function audit() {
  const found = [];
  const backgrounds = new Set();
  for (const [theme, other, runOnly] of [
    ["dark", "light", ["color-contrast"]],
    ["light", "dark"],
  ]) {
    // The build turns `light-dark()` into these two switches, which follow the system's theme.
    document.documentElement.style.cssText = `color-scheme: ${theme};
      --lightningcss-${theme}: initial; --lightningcss-${other}: ;`;
    backgrounds.add(getComputedStyle(document.body).backgroundColor);
    const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"] });
    for (const { id, nodes } of violations) {
      found.push(...nodes.map((it) => `${theme}: ${id} at ${it.target}: ${it.failureSummary}`));
    }
  }
  return backgrounds.size === 2 ? found : ["the theme did not change"];
}

test("axe finds nothing on any screen or main dialog, in light or dark", async (t) => {
  const machine = await Machine.create(t);
  const furnished = await furnish(machine, (what) => what);
  const window = await openWindow(machine);
  const script = await readFile(join(TESTS, "node_modules/axe-core/axe.min.js"), "utf8");
  await window.send("POST", "/execute/sync", { script, args: [] });

  const violations = [];
  await tour(window, furnished, async (stop) => {
    violations.push(...(await window.evaluate(audit)).map((it) => `${stop}, ${it}`));
  });
  assert.equal(violations.join("\n"), "");
});
