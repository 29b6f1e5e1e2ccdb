import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connect, Machine, openWindow, servers, TESTS, wrapped } from "./support/index.js";
import { workday } from "./support/workday.js";

const EVERYTHING = wrapped(servers.everything(), { client: "editor", name: "everything" });
const RESPONSE = { role: "region", name: "Response" };
const REQUEST = { role: "region", name: "Request" };
const TIMELINE = { role: "region", name: "Timeline" };

const open = (window, containing) => window.click({ role: "row", containing, nth: -1 });
const tab = (window, name) => window.click({ role: "tab", name, nth: -1 });

test("results are rendered, folded, searched and compared in the smallest window", async (t) => {
  const machine = await Machine.create(t);
  const client = await connect(machine, EVERYTHING);
  const call = (name, args = {}) => client.callTool({ name, arguments: args });
  const window = await openWindow(machine, { size: [900, 600] });
  await call("get-tiny-image");
  await open(window, "get-tiny-image");
  await window.until("the image", () =>
    window.evaluate(() => document.querySelector(".result-heading img")?.naturalWidth > 0),
  );
  const copy = await window.find({ role: "button", name: "Copy response" });
  assert.ok(await window.evaluate((it) => it.getBoundingClientRect().right <= innerWidth, copy));
  await window.screenshot("details-image");
  await window.press("Escape");

  await call("get-resource-links", { count: 2 });
  await open(window, "get-resource-links");
  await window.waitForText("demo://resource/", RESPONSE);
  assert.deepEqual(await window.all({ css: "a", within: RESPONSE }), []);
  await window.press("c", "Escape");

  await call("get-structured-content", { location: "Chicago" });
  await open(window, "get-structured-content");
  await window.waitForText(/Text · JSON[\s\S]*"temperature": /, RESPONSE);
  await window.press("c");
  await window.waitForText(/-\s+"count": 2[\s\S]*\+\s+"location": "Chicago"/, { role: "dialog" });
  await window.screenshot("details-compare");
  await window.press("Escape");

  await tab(window, "JSON");
  await window.click({ role: "button", name: "Row menu" });
  await window.click({ role: "menuitem", name: "Fold the JSON" });
  await window.waitForText(/"structuredContent": \{\s*…\s*\}/, RESPONSE);
  await window.press("Control+f");
  await window.type({ label: "Text to find" }, "HUMIDITY");
  await window.waitForText("1 of 2");
  await window.press("Enter");
  await window.waitForText("2 of 2");
  await window.waitForText(/"humidity": \d/, RESPONSE);
  await window.screenshot("details-find");

  await window.press("Escape", "Escape", "/", ..."chicago");
  await window.waitUntilGone({ role: "row", containing: "get-resource-links" });
  await open(window, "get-structured-content");
  await window.waitForText("Chicago", { css: ".details .filter-match" });
});

test("progress arrives live, and a timeout's cancellation stays with its call", async (t) => {
  const machine = await Machine.create(t);
  const client = await connect(machine, EVERYTHING);
  const window = await openWindow(machine, { theme: "dark" });
  const giveUp = new AbortController();
  const request = {
    name: "trigger-long-running-operation",
    arguments: { duration: 600, steps: 1200 },
  };
  const options = { onprogress() {}, signal: giveUp.signal, timeout: 600_000 };
  const running = client.callTool(request, undefined, options);

  await open(window, "trigger-long-running-operation");
  await window.waitForText(/Waiting for the reply[\s\S]*\d of 1200/, RESPONSE);
  await tab(window, "Timeline");
  await window.waitForText("3 of 1200", TIMELINE);
  giveUp.abort("timed out");
  await assert.rejects(running);
  await tab(window, "Cancellation");
  await window.waitForText('"reason": "timed out"', { role: "region", name: "Cancellation" });
  await window.press("x");
  await window.click({ css: "li button", containing: "1 of 1200", within: TIMELINE });
  await window.waitForText('"progress": 1,', { role: "region", name: "Progress" });
  await window.screenshot("details-progress-dark");
});

test("a task is followed to its result", async (t) => {
  const machine = await Machine.create(t);
  const client = await connect(machine, EVERYTHING);
  const request = { name: "simulate-research-query", arguments: { topic: "otters" } };
  const stream = client.experimental.tasks.callToolStream(request, undefined, { task: {} });
  for await (const { error } of stream) assert.ifError(error);

  const window = await openWindow(machine, { theme: "dark" });
  await open(window, "simulate-research-query");
  await tab(window, "Timeline");
  await window.waitForText(/working[\s\S]*completed/, TIMELINE);
  await tab(window, "Result");
  await window.click({ role: "button", name: "Show the result" });
  await window.waitForText("otters", RESPONSE);
  await window.screenshot("details-task-dark");
});

for (const [mode, asked] of [
  ["legacy", /Server asks\s+elicitation\/create[\s\S]*Client answers\s+action: accept/],
  ["auto", /Input required\s+elicitation\/create[\s\S]*accept/],
]) {
  test(`a question to the user and stderr are shown with their call (${mode})`, async (t) => {
    const machine = await Machine.create(t);
    const server = { command: "node", args: [join(TESTS, "support/asking-server.js")] };
    const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
    const client = new Client({ name: "Test Editor", version: "1.2.3" }, options);
    client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
    machine.defer(() => client.close());
    const entry = wrapped(server, { client: "editor", name: "asking" });
    await client.connect(
      new StdioClientTransport({ ...entry, env: machine.env, stderr: "ignore" }),
    );
    await client.callTool({ name: "deploy", arguments: {} });

    const window = await openWindow(machine, { size: [900, 600] });
    await open(window, "deploy");
    await window.waitForText("Deployed", RESPONSE);
    await tab(window, "Timeline");
    await window.waitForText(asked, TIMELINE);
    await window.waitForText("checking the target", TIMELINE);
    await window.screenshot(`details-asking-${mode}`);
  });
}

/** A finished session with one call for each result, given as JSON text. */
function record(machine, results, input = "{}") {
  const t = Date.now() * 1000;
  const line = (dir, msg) => `{"type":"msg","t":${t},"dir":"${dir}","msg":${msg}}\n`;
  const calls = Object.entries(results).flatMap(([name, result], id) => [
    line(
      "c2s",
      `{"id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${input}}}`,
    ),
    line("s2c", `{"id":${id},"result":${result}}`),
  ]);
  const start = JSON.stringify({ type: "start", t, v: 1, name: "made", command: "made" });
  return machine.write(".midwire/sessions/made.jsonl", `${start}\n${calls.join("")}`);
}

test("sound, exact numbers and deep nesting", async (t) => {
  const machine = await Machine.create(t);
  // A WAV header for a tenth of a second at 8 kHz, and that much silence.
  const header = Buffer.from(
    "UklGRkQDAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YSADAAA=",
    "base64",
  );
  const data = Buffer.concat([header, Buffer.alloc(800, 128)]).toString("base64");
  await record(machine, {
    sound: JSON.stringify({ content: [{ type: "audio", mimeType: "audio/wav", data }] }),
    exact: '{"structuredContent":{"z":9007199254740993,"1":1.0}}',
    deep: `${"[".repeat(600)}${"]".repeat(600)}`,
  });
  const window = await openWindow(machine);
  await open(window, "sound");
  const play = { role: "button", name: "Play", within: RESPONSE };
  await window.find(play);
  assert.deepEqual(await window.all({ css: "audio" }), []);
  await window.screenshot("details-sound");
  await window.click(play);
  const player = await window.find({ css: 'audio[src^="data:audio/wav;base64,"]' });
  await window.until("the sound to end", () => window.evaluate((it) => it.ended, player));
  await window.screenshot("details-sound-played");
  await open(window, "exact");
  await window.waitForText(/"z": 9007199254740993,\s+"1": 1\.0/, RESPONSE);
  await open(window, "deep");
  await window.waitForText("Nested too deeply", RESPONSE);
});

test("20 MB open and are searched to their end", async (t) => {
  const machine = await Machine.create(t);
  const rows = Array.from({ length: 400_000 }, (_, id) => ({
    id,
    name: "a row of the table",
    ok: true,
  }));
  const text = `${"A line of a long file, much like all of the others.\n".repeat(380_000)}needle`;
  await record(machine, {
    table: JSON.stringify({ rows, last: "needle" }),
    prose: JSON.stringify({ content: [{ type: "text", text }] }),
  });
  const window = await openWindow(machine);
  await window.evaluate(() => {
    let last = performance.now();
    setInterval(() => {
      globalThis.stall = Math.max(globalThis.stall ?? 0, performance.now() - last);
      last = performance.now();
    }, 10);
  });
  // The figures are reported, never asserted.
  async function measure(what, act, shown) {
    const started = await window.evaluate(() => {
      globalThis.stall = 0;
      return performance.now();
    });
    await act();
    await window.waitForText(shown, { css: "[aria-label=Response]" });
    const [now, stall] = await window.evaluate(() => [performance.now(), globalThis.stall]);
    t.diagnostic(`${what}: ${Math.round(now - started)} ms, longest stall ${Math.round(stall)} ms`);
  }

  await measure("JSON", () => open(window, "table"), '"id": 0');
  await measure("text", () => open(window, "prose"), "A line of a long file");
  await window.press("Control+f");
  await measure("find", () => window.type({ label: "Text to find" }, "needle"), "needle");
  await window.press("Escape");
  await measure("pretty", () => tab(window, "JSON"), '"result": {');
  const raw = { role: "button", name: /^Raw/, within: RESPONSE };
  await measure("raw", () => window.click(raw), '"result":{');
});

test("arguments come first and read as text, and a repeat of the result is folded", async (t) => {
  const machine = await Machine.create(t);
  const input = String.raw`{"z":9007199254740993,"1":"first\n  \"second\""}`;
  const result = String.raw`{"content":[{"type":"text","text":"{\"total\":10}"}],"structuredContent":{"total":10}}`;
  await record(machine, { write: result }, input);
  const window = await openWindow(machine, { size: [900, 600] });
  await open(window, "write");
  await window.waitForText(/"z": 9007199254740993,\s+"1":.*\n\s+first\n\s+"second"/, REQUEST);
  assert.doesNotMatch(await window.text(REQUEST), /tools\/call/);
  await window.waitForText(/same as the text\s+\{\s*…\s*\}/, RESPONSE);
  await window.click({ css: ".cm-foldPlaceholder", within: RESPONSE });
  await window.waitForText(/"total": 10[\s\S]*"total": 10/, RESPONSE);
  await window.click({ role: "tab", name: "JSON", within: REQUEST });
  await window.waitForText('"method": "tools/call"', REQUEST);
});

test("the pane remembers where it docks, and is maximised until it closes", async (t) => {
  const machine = await Machine.create(t);
  await record(machine, { one: '{"n":1}', two: '{"n":2}' });
  const window = await openWindow(machine);
  const box = () =>
    window.evaluate(() => document.querySelector(".details").getBoundingClientRect().toJSON());
  await open(window, "two");
  await window.waitForText('"n": 2', RESPONSE);
  const below = await box();
  await window.click({ role: "button", name: "Dock the details to the right" });
  const right = await box();
  assert.ok(right.left > below.left && right.top < below.top);
  await window.press("z", "k");
  await window.waitForText('"n": 1', RESPONSE);
  const { left, top } = await box();
  assert.deepEqual([left, top], [below.left, right.top]);

  // Another view and back makes the layout anew.
  await window.press("Escape");
  await window.click({ text: "Problems" });
  await window.click({ text: "Calls" });
  await open(window, "two");
  assert.deepEqual(await box(), right);
  await window.press("z", "Shift+ArrowUp");
  await window.waitForText("2 rows selected");
  assert.deepEqual(await box(), right);
});

test("a filter's hit deep in a 1.6 MB call is scrolled to and marked", async (t) => {
  const machine = await Machine.create(t);
  const result = (filler) => {
    const text = `${filler.repeat(30_000)}needle${filler.repeat(10_000)}`;
    return JSON.stringify({ content: [{ type: "text", text }] });
  };
  const filler = "One line of a long file, like the rest.";
  await record(machine, { lines: result(`${filler}\n`), blob: result(`${filler} `), other: "{}" });
  const window = await openWindow(machine);
  await window.find({ role: "row", containing: "other" });
  await window.press("/", ..."needle");
  await window.waitUntilGone({ role: "row", containing: "other" });
  for (const name of ["lines", "blob"]) {
    await open(window, name);
    await window.waitForText(name, { css: ".details h2" });
    await window.until(`the hit in ${name} to be in view`, () =>
      window.evaluate(() => {
        const mark = document.querySelector(".details .filter-match");
        const box = mark?.getClientRects()[0];
        return mark && document.elementFromPoint(box.x + 2, box.y + box.height / 2) === mark;
      }),
    );
  }
});

test("a crash quotes its cause, and a call, a block and an exit show their stderr", async (t) => {
  const machine = await Machine.create(t);
  await workday(machine, { calls: 12 });
  const window = await openWindow(machine);
  const details = { role: "region", name: "Details" };
  await open(window, /Exited with code 1[\s\S]*AttributeError/);
  await window.waitForText("AttributeError", { css: ".details .filter-match" });
  await window.waitForText(/orders is running[\s\S]*\n {4}gateway\.refund/, details);
  assert.doesNotMatch(await window.text(details), /0 B|Record\b|day-2/);

  await open(window, "no response");
  await tab(window, /^Stderr/);
  await window.waitForText("Traceback", RESPONSE);
  assert.doesNotMatch(await window.text(RESPONSE), /is running/);
  await window.click({ text: "Whole session" });
  await window.waitForText("orders is running", RESPONSE);

  await open(window, "is running on stdio");
  await window.waitForText("is running on stdio", { role: "region", name: "Stderr" });
});

test("a selection that races through rows shows the one where it stops", async (t) => {
  const machine = await Machine.create(t);
  const client = await connect(machine, EVERYTHING);
  for (let n = 1; n <= 9; n += 1) {
    await client.callTool({ name: "echo", arguments: { message: `row-${n}` } });
  }
  const window = await openWindow(machine);
  await open(window, "row-9");
  await window.pressAtOnce(..."kkkkkk");
  await window.waitForText("Echo: row-3", RESPONSE);
});
