import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connect, Machine, openWindow, SIDECAR, TESTS, wrapped } from "./support/index.js";
import { pythonWithSdk } from "./support/python.js";
import { openServer, openServers } from "./support/servers-screen.js";

const PYTHON = pythonWithSdk();
const SOURCE = await readFile(join(TESTS, "support/shop-server.py"), "utf8");
/** One more than JavaScript can count to. */
const BIG = "9007199254740993";
const RESULT = { css: ".call-result" };
const DIALOG = { css: "[role=dialog]" };
const JSON_VIEW = { css: "[aria-label='Arguments as JSON']" };
const button = (name, within) => ({ role: "button", name, within });
const field = (path) => ({ css: `.form-editor [aria-label='${path}']` });

/** A machine with a copy of the server, and the command that starts it. */
async function author(t) {
  const machine = await Machine.create(t);
  const shop = { command: PYTHON, args: [await machine.write("shop.py", SOURCE)] };
  return { machine, shop };
}

async function choose(window, name) {
  await window.click({ css: ".call-offers button", containing: name });
  await window.find({ css: "[aria-label=Request] h2", containing: name });
}

async function send(window, expected) {
  await window.click({ css: "[aria-label=Request] header [data-variant=primary]" });
  await window.waitForText(expected, RESULT);
}

async function connectTo(window, name) {
  await openServer(window, name);
  await window.click(button("Connect"));
}

async function argumentsShown(window) {
  return (await window.text(JSON_VIEW)).replace(/\s/g, "");
}

test("an author calls a tool, breaks the server, fixes it and replays, while an editor stays connected", async (t) => {
  const { machine, shop } = await author(t);
  const entry = wrapped(shop, { client: "cursor", name: "shop" });
  await machine.write(".cursor/mcp.json", { mcpServers: { shop: entry } });
  const editor = await connect(machine, entry);
  const total = () => editor.callTool({ name: "total", arguments: { price: 5, count: 3 } });
  const window = await openWindow(machine);

  await connectTo(window, "shop");
  await window.waitForText("Shared with the editor");
  await choose(window, "total");
  await window.type(field("price"), BIG);
  await window.type(field("count"), "2");
  await window.waitForText('"count": 2', JSON_VIEW);
  await send(window, "Total: 9007199254740995");
  await window.screenshot("call-result");

  await machine.write("shop.py", SOURCE.replace("price + count", "price * * count"));
  await window.click(button("Restart and replay", RESULT));
  await window.waitForText("SyntaxError", DIALOG);
  await window.screenshot("call-broken");
  const refusal = await total();
  assert.equal(refusal.isError, true);
  assert.match(refusal.content[0].text, /SyntaxError/);
  await window.press("Escape");
  await window.waitUntilGone(DIALOG);

  await machine.write("shop.py", SOURCE.replace("price + count", "price * count"));
  await window.click(button("Restart and replay", RESULT));
  await window.waitForText("Total: 18014398509481986", RESULT);
  assert.equal((await total()).content[0].text, "Total: 15");
  const sessions = new Set((await machine.log()).map(({ session }) => session));
  assert.equal(sessions.size, 1, "the editor's connection is the one that it began with");

  await window.click(button("Show in Traffic"));
  await window.waitForText("Total: 18014398509481986", { css: ".details" });
  await window.press("8");
  await window.until("the form as it was left", async () =>
    (await argumentsShown(window)).includes(BIG),
  );
});

test("a typed command's resources, templates, prompts, progress and questions fit a small window", async (t) => {
  const { machine } = await author(t);
  const window = await openWindow(machine, { theme: "dark", size: [900, 600] });
  await window.find(DIALOG);
  await window.press("Escape");
  await window.waitUntilGone(DIALOG);
  await openServers(window);
  await window.click(button("Connect…"));
  await window.type({ label: "Command or URL" }, `'${PYTHON}' later.py`);
  await window.screenshot("call-connect");
  await window.press("Enter");
  await window.waitForText("No such file", { css: ".call-error" });
  await window.screenshot("call-failed");
  await machine.write("later.py", SOURCE);
  await window.click(button("Connect again"));

  await choose(window, "shop://hours");
  await send(window, "Open from nine");
  await choose(window, "shop://orders/{number}");
  await window.type(field("number"), "17");
  await send(window, "Order 17 is packed");
  await choose(window, "apology");
  await window.type(field("customer"), "Ann");
  await send(window, "Write an apology to Ann");

  await choose(window, "count_stock");
  await send(window, "1 of 4 First shelf");
  await window.screenshot("call-progress");
  await window.click(button("Cancel", RESULT));
  await window.waitForText("cancelled", { css: ".call-result > header" });

  await choose(window, "discount");
  await window.press("Control+s");
  await window.waitForText("Which coupon do you have?", { css: ".call-question" });
  await window.type(field("code"), "SPRING");
  await window.screenshot("call-question");
  await window.click(button("Answer"));
  await window.waitForText("Coupon SPRING is good", RESULT);

  await machine.write("later.py", SOURCE.replace("Open from nine", "Open from ten"));
  await choose(window, "shop://hours");
  await send(window, "Open from nine");
  await window.click(button("Restart and replay", RESULT));
  await window.waitForText("Open from ten", RESULT);
});

test("a write is asked about once, and its arguments are remembered without the secret", async (t) => {
  const { machine, shop } = await author(t);
  const entry = wrapped(shop, { client: "cursor", name: "shop" });
  await machine.write(".cursor/mcp.json", { mcpServers: { shop: entry } });
  const window = await openWindow(machine, { size: [900, 600] });
  await connectTo(window, "shop");
  await choose(window, "ship");
  await window.type(field("order"), BIG);
  await window.type(field("to.city"), "Oslo");
  await window.click({ role: "option", name: "fast" });
  await window.click(button("Add to labels"));
  await window.type(field("labels.0"), "fragile");
  await window.type(field("api_key"), "k3Jx9qTz7LmW2vRb8NcY");
  await window.press("Control+s");
  await window.click({ role: "checkbox", name: /ask again/ });
  await window.click(button("Send", DIALOG));
  await window.waitForText(`Order ${BIG} goes fast to Oslo with ['fragile']`, RESULT);
  await window.screenshot("call-form");
  await window.click({ role: "option", name: "true" });
  await send(window, "insured: True");

  await window.click(button("Disconnect"));
  await window.waitForText("No server is connected");
  await connectTo(window, "shop");
  await choose(window, "ship");
  await window.waitForText("Oslo", JSON_VIEW);
  assert.equal(
    await argumentsShown(window),
    `{"order":${BIG},"to":{"city":"Oslo"},"speed":"fast","labels":["fragile"],"insured":true}`,
  );
  await window.press("Control+s");
  await window.waitForText("which may change something", DIALOG);
  await window.press("Escape");
  await window.waitUntilGone(DIALOG);

  await window.click(JSON_VIEW);
  await window.press("Control+a", "Backspace");
  await window.waitForText("The JSON is not valid");
  await window.press(...'{"order":1.50}');
  const order = await window.find(field("order"));
  await window.until("the form to follow the JSON", () =>
    window.evaluate((input) => input.value === "1.50", order),
  );
  assert.equal((await machine.log("--filter", "tool:ship")).length, 2);
});

test("a server with private logging shows its result, and no arguments are remembered", async (t) => {
  const { machine, shop } = await author(t);
  const { args } = wrapped(shop, { client: "cursor", name: "shop" });
  const entry = { command: SIDECAR, args: ["--record", "calls", ...args] };
  await machine.write(".cursor/mcp.json", { mcpServers: { shop: entry } });
  const window = await openWindow(machine);
  await connectTo(window, "shop");
  await window.type(field("price"), "41");
  await send(window, "Total: 42");

  await window.click(button("Disconnect"));
  await window.waitForText("No server is connected");
  await connectTo(window, "shop");
  await window.find(field("price"));
  assert.equal(await argumentsShown(window), "{}");
});
