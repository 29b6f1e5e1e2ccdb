import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { connect, Machine, openWindow, servers, wrapped } from "./support/index.js";

const ECHO = wrapped(servers.everything(), { client: "editor", name: "everything" });
const echo = (client, message) => client.callTool({ name: "echo", arguments: { message } });

async function openPastWizard(machine, options) {
  const window = await openWindow(machine, options);
  await window.click({ role: "button", name: "Close", within: { role: "dialog" } });
  return window;
}

test("an app that starts after the editor opens on its traffic, and follows it", async (t) => {
  const machine = await Machine.create(t);
  const client = await connect(machine, ECHO);
  await echo(client, "before the app");

  const window = await openWindow(machine);
  await window.waitForText("before the app");
  assert.deepEqual(await window.all({ role: "dialog" }), []);
  await echo(client, "after the app");
  await window.waitForText("after the app");
});

test("an app that starts first sees an editor that passes on none of its XDG folders", async (t) => {
  const machine = await Machine.create(t);
  const env = { XDG_DATA_HOME: machine.path("data"), XDG_STATE_HOME: machine.path("state") };
  const window = await openPastWizard(machine, { env });

  await echo(await connect(machine, ECHO), "found all the same");
  await window.waitForText("found all the same");
});

for (const way of ["--home", "MIDWIRE_HOME"]) {
  test(`the app reads the folder that ${way} names`, async (t) => {
    const machine = await Machine.create(t);
    const home = machine.path("elsewhere");
    await echo(await connect(machine, { ...ECHO, args: ["--home", home, ...ECHO.args] }), "moved");

    const options = way === "--home" ? { args: [way, home] } : { env: { [way]: home } };
    await (await openWindow(machine, options)).waitForText("moved");
    assert.ok(!existsSync(machine.path(".midwire")));
  });
}

for (const era of ["legacy", "modern"]) {
  test(`a ${era} client is shown by the name and version in its own messages`, async (t) => {
    const machine = await Machine.create(t);
    const entry = wrapped(servers.clock(), { client: "editor", name: "clock" });
    const client = await connect(machine, entry, { era, name: "Quill", version: "7.8.9" });
    await client.callTool({ name: "now", arguments: {} });

    const rows = await machine.log();
    assert.equal(
      rows.some((row) => row.method === "initialize"),
      era === "legacy",
    );
    assert.equal(rows.find((row) => row.tool === "now").outcome, "ok");
    const window = await openWindow(machine);
    await window.waitForText(/Quill\s+7\.8\.9/, { role: "navigation" });
  });
}

test("markup in traffic stays text", async (t) => {
  const machine = await Machine.create(t);
  await echo(await connect(machine, ECHO), "<b id=made>x</b>");

  const window = await openWindow(machine);
  await window.click({ role: "row", containing: "<b id=made>" });
  await window.waitForText("Echo: <b id=made>x</b>");
  assert.deepEqual(await window.all({ css: "#made" }), []);
});
