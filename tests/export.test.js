import assert from "node:assert/strict";
import { readdir, stat } from "node:fs/promises";
import { test } from "node:test";
import { Machine, openWindow } from "./support/index.js";
import { connect, servers, wrapped } from "./support/mcp.js";

// In pieces, so that secret scanners pass it by.
const KEY = ["gh", "p_", "a1B2".repeat(9)].join("");

async function machineWithSecrets(t) {
  const machine = await Machine.create(t);
  const entry = wrapped(servers.everything(), { client: "vscode", name: "everything" });
  const client = await connect(machine, entry);
  const message = `Initech uses ${KEY} and DB_PASSWORD=correct-horse`;
  await client.callTool({ name: "echo", arguments: { message } });
  await client.callTool({ name: "echo", arguments: { message: "correct-horse" } });
  await client.close();
  return machine;
}

test("the command line redacts unless told not to, into owner-only files", async (t) => {
  const machine = await machineWithSecrets(t);
  await machine.midwire("export");
  await machine.midwire("export");
  const files = (await readdir(machine.home)).filter((name) => /^midwire-[\d-]+\.json$/.test(name));
  assert.equal(files.length, 2);
  assert.equal((await stat(machine.path(files[0]))).mode & 0o777, 0o600);
  assert.doesNotMatch(await machine.read(files[0]), /a1B2|correct-horse/);

  const { stdout } = await machine.midwire("export", "--raw", "-o", "-", "--filter", "Initech");
  assert.equal(JSON.parse(stdout).redacted, false);
  assert.ok(stdout.includes(KEY));
  const { stderr } = await machine.midwire("export", "-o", "-", "--filter", "Globex");
  assert.match(stderr, /It is empty/);
  await assert.rejects(machine.midwire("export", "-o", "no/such.json"), /Cannot write no\/such/);
});

for (const [theme, size] of [["light"], ["dark", [900, 600]]]) {
  test(`the ${theme} window previews, takes a term and saves through the native dialog`, async (t) => {
    const machine = await machineWithSecrets(t);
    const window = await openWindow(machine, { theme, size });
    await window.waitForText("echo");
    await window.press("s");
    await window.waitForText("GitHub token");
    await window.type({ label: "Term to redact" }, "initech");
    await window.click({ role: "button", name: "Add term" });
    await window.waitForText("Your own terms");
    assert.doesNotMatch(await window.text({ role: "dialog" }), /a1B2|correct-horse/);
    await window.screenshot(`export-${theme}`);

    await window.click({ role: "button", name: "Export redacted" });
    await window.chooseInDialog("^Save$", machine.path("out.json"));
    await window.waitForText("Exported with");
    const saved = await machine.read("out.json");
    assert.equal(JSON.parse(saved).sessions[0].name, "everything");
    assert.match(saved, /<redacted> uses <redacted> and DB_PASSWORD=<redacted>/);
    assert.doesNotMatch(saved, /a1B2|correct-horse|Initech/);

    await window.find({ css: "button:focus", containing: "Done" });
    await window.press("Escape");
    await window.waitUntilGone({ role: "dialog" });
    await window.click({ role: "row", containing: "Initech" });
    await window.click({ role: "button", name: "Copy as bug report" });
    await window.waitForText("Copied");
  });
}
