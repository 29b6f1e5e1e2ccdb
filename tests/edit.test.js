import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, Machine, openWindow, servers, wrapped } from "./support/index.js";

const DIALOG = { role: "dialog" };
const TEXT = { label: "Message to send" };
const REQUEST = { role: "region", name: "Request" };
const RESPONSE = { role: "region", name: "Response" };
/** `tee` writes to its output first. That is the file, so a reply never comes before the copy. */
const TEE = 'tee /dev/fd/3 3>&1 >received | "$@"';

/** A window, and a client whose `echo` calls are held. `tee` keeps the bytes that the server got. */
async function intercepted(t, options) {
  const machine = await Machine.create(t);
  const { command, args } = servers.everything();
  const server = { command: "sh", args: ["-c", TEE, "sh", command, ...args] };
  const client = await connect(machine, wrapped(server, { client: "editor", name: "everything" }));
  await client.listTools();
  const window = await openWindow(machine, options);
  const trap = { filter: "tool:echo", stage: options.stage };
  await window.evaluate(
    (request) => __TAURI_INTERNALS__.invoke("rpc", { command: "intercept_on", request }),
    trap,
  );

  /** Calls `echo`, and opens the editor on what is held. */
  async function editEcho(message, signal) {
    const reply = client.callTool({ name: "echo", arguments: { message } }, undefined, { signal });
    reply.catch(() => {});
    await window.click({ css: "button", containing: "Show next" });
    await window.waitForText(message, REQUEST);
    await window.press("m");
    await window.waitForText(message, TEXT);
    return { reply: async () => (await reply).content[0].text };
  }
  return { machine, window, editEcho };
}

/** Finds `old` with the editor's own Find, closes that with Esc, and types over the match. */
async function replace(window, old, text) {
  await window.press("Control+Home", "Control+f");
  await window.find({ css: ".cm-search input:focus" });
  await window.press(...old, "Enter", "Escape");
  await window.waitUntilGone({ css: ".cm-search" });
  await window.press(...text);
  await window.waitForText(text, TEXT);
}

test("a held request is edited, refused, overridden, forwarded and outlived", async (t) => {
  const options = { size: [900, 600], stage: "request" };
  const { machine, window, editEcho } = await intercepted(t, options);

  await t.test("the edit reaches the server, with a big number intact", async () => {
    const { reply } = await editEcho("first");
    // Outside the editor, these letters forward, drop, quit and switch intercept.
    await replace(window, "first", 'fdqi","big":9007199254740993,"z":"');
    await window.press("Control+s");
    assert.equal(await reply(), "Echo: fdqi");
    assert.match(await machine.read("received"), /\{"message":"fdqi","big":9007199254740993,/);
  });

  await t.test("the details show the diff, and which text was delivered", async () => {
    await window.waitUntilGone(DIALOG);
    await window.waitForText('"message": "fdqi"', REQUEST);
    await window.click({ role: "tab", name: "Changes" });
    await window.waitForText(
      /"message": "first → fdqi"[\s\S]*\+\s+"big": 9007199254740993/,
      REQUEST,
    );
    await window.waitForText(/held for .+, then edited/, { role: "region", name: "Details" });
    await window.screenshot("edit-diff");
    await window.press("w");
    await window.waitForText(/never delivered[\s\S]*"first"/, REQUEST);
    await window.press("w");
    await window.waitForText('"message": "fdqi"', REQUEST);
  });

  await t.test(
    "a replay shows its arguments and its result, with the diff a tab away",
    async () => {
      await window.press("r");
      await window.find({ role: "tab", name: "Diff" });
      await window.waitForText('"message": "fdqi"', REQUEST);
      await window.waitForText("Echo: fdqi", RESPONSE);
      await window.screenshot("edit-replay");
      await window.click({ role: "button", name: "Same reply" });
      await window.waitForText("Same reply", { role: "region", name: /Replay compared/ });
      await window.click({ role: "tab", name: "Result" });
    },
  );

  await t.test("errors are refused at their place, and Esc forwards the original", async () => {
    const { reply } = await editEcho("second");
    await replace(window, '"second"', "?");
    await window.press("Control+s");
    await window.waitForText(/Line \d+, column 18: this is not JSON/, DIALOG);
    assert.equal(await window.text({ css: ".error-place" }), "?");
    await window.screenshot("edit-refused");
    await window.press("Control+z");
    await window.waitForText('"second"', TEXT);
    await replace(window, "2.0", "1.5");
    await window.press("Control+s");
    await window.waitForText('"jsonrpc" has to be "2.0"', DIALOG);
    await window.waitForText("1.5", { css: ".error-line" });
    await window.press("Escape");
    assert.equal(await reply(), "Echo: second");
    await window.waitUntilGone(DIALOG);
  });

  await t.test("the editor can be left with the message still held", async () => {
    const { reply } = await editEcho("kept");
    await window.click({ role: "button", name: "Keep it held" });
    await window.waitUntilGone(DIALOG);
    assert.doesNotMatch(await machine.read("received"), /kept/);
    await window.find({ css: ".row-actions button:enabled", containing: "Forward" });
    await window.press("f");
    assert.equal(await reply(), "Echo: kept");
  });

  await t.test("a schema warning is overridden", async () => {
    const { reply } = await editEcho("third");
    await replace(window, '"third"', "4242");
    await window.press("Control+s");
    await window.waitForText(/breaks the tool's schema:[\s\S]*message/, DIALOG);
    assert.doesNotMatch(await machine.read("received"), /4242/);
    await window.click({ role: "button", name: "Send anyway" });
    assert.match(await reply(), /validation/i);
    assert.match(await machine.read("received"), /"message":4242/);
    await window.waitUntilGone(DIALOG);
  });

  await t.test("the text outlives its hold, also when the filter then hides the row", async () => {
    await window.press("/", ..."tool:none");
    await window.waitUntilGone({ role: "row", containing: "third" });
    const giveUp = new AbortController();
    await editEcho("fourth", giveUp.signal);
    await replace(window, "fourth", "precious");
    giveUp.abort();
    await window.waitForText(/no longer held[\s\S]*precious/, DIALOG);
    await window.waitUntilGone({ css: "[role=row]", containing: "fourth" });
    await window.screenshot("edit-ended");
    await window.waitForText("precious", TEXT);
    await window.press("Control+s", "Escape");
    await window.waitUntilGone(DIALOG);
    assert.doesNotMatch(await machine.read("received"), /fourth|precious/);
  });
});

test("an edited reply reaches the client", async (t) => {
  const { window, editEcho } = await intercepted(t, { theme: "dark", stage: "reply" });
  const { reply } = await editEcho("true-words");
  await replace(window, "true-words", "other-words");
  await window.press("Control+f");
  await window.find({ css: ".cm-search input:focus" });
  await window.press(..."words");
  await window.find({ css: ".cm-searchMatch" });
  await window.screenshot("edit-find-dark");
  await window.press("Control+s");
  assert.equal(await reply(), "Echo: other-words");
  await window.waitForText("Echo: other-words", RESPONSE);
  await window.click({ role: "tab", name: "Changes", within: RESPONSE });
  await window.waitForText(/Echo: true(-words)? → other/, RESPONSE);
  await window.screenshot("edit-reply-dark");
});
