import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { connect, Machine, openWindow, TESTS, until, wrapped } from "./support/index.js";
import { openAllTools } from "./support/servers-screen.js";

const script = (name, ...args) => ({ command: "node", args: [join(TESTS, name), ...args] });
const entryOf = (server) => wrapped(server, { client: "cursor", name: "ledger" });
const ledger = () => entryOf(script("support/ledger-server.js", "ledger.txt"));
const append = (text) => ({ name: "append", arguments: { text } });
const COUNT = { name: "count", arguments: {} };

/** Clients that a server can put questions to. */
const ASKED = {
  legacy: { Client: LegacyClient, Transport: LegacyTransport, elicit: ElicitRequestSchema },
  modern: {
    Client: ModernClient,
    Transport: ModernTransport,
    elicit: "elicitation/create",
    options: { versionNegotiation: { mode: "auto" } },
  },
};

/** Gives the exit status as `code`, whatever it is. */
function replay(machine, ...args) {
  return machine.midwire("replay", ...args).then(
    (output) => ({ code: 0, ...output }),
    (failure) => failure,
  );
}

const callsOf = (machine, tool) => machine.log("--filter", `tool:${tool}`);

/** Records these calls in a session that has ended, and gives their rows. */
async function record(machine, entry, calls, options) {
  const client = await connect(machine, entry, options);
  await client.listTools();
  for (const call of calls) await client.callTool(call);
  await client.close();
  return callsOf(machine, "*");
}

for (const era of ["legacy", "modern"]) {
  test(`a replay on a running server stays unseen by the client (${era})`, async (t) => {
    const machine = await Machine.create(t);
    const [old] = await record(machine, ledger(), [append("one")], { era });
    const client = await connect(machine, ledger(), { era });
    const errors = [];
    client.onerror = (error) => errors.push(error);
    await client.callTool(COUNT);
    const [count] = await callsOf(machine, "count");
    assert.equal((await replay(machine, count.ref)).code, 0, "read-only needs no question");

    const unasked = await replay(machine, old.ref);
    assert.equal(unasked.code, 1);
    assert.match(unasked.stderr, /--yes/);
    assert.equal(await machine.read("ledger.txt"), "one\n");

    assert.match((await replay(machine, old.ref, "--yes")).stdout, /^same +tools\/call append/);
    assert.equal((await callsOf(machine, "append"))[1].session, count.session);
    const changed = await replay(machine, count.ref);
    assert.equal(changed.code, 1);
    assert.match(changed.stdout, /^- +"text": "1",\n\+ +"text": "2",$/m);
    assert.equal((await client.callTool(COUNT)).content[0].text, "2");
    assert.deepEqual(errors, []);
  });

  test(`an ended session is replayed in one process, with its entry's env (${era})`, async (t) => {
    const machine = await Machine.create(t);
    const server = join(TESTS, "support/ledger-server.js");
    const entry = {
      ...entryOf({ command: "sh", args: ["-c", 'exec node "$0" "$LEDGER"', server] }),
      env: { LEDGER: "s3cret.txt" },
    };
    await machine.write(".cursor/mcp.json", { mcpServers: { ledger: entry } });
    const [{ session }] = await record(machine, entry, [append("one"), COUNT], { era });

    await machine.write("s3cret.txt", "");
    const first = await replay(machine, session, "--yes", "--json");
    assert.equal(first.code, 0, first.stderr);
    const lines = first.stdout.trim().split("\n").map(JSON.parse);
    assert.deepEqual(
      lines.map((line) => `${line.tool ?? line.method} ${line.result}`),
      ["tools/list same", "append same", "count same"],
    );
    assert.equal(await machine.read("s3cret.txt"), "one\n");
    const [, , again, last] = await callsOf(machine, "*");
    assert.equal(again.session, last.session);
    const log = await machine.read(`.midwire/sessions/${again.session}.jsonl`);
    assert.match(log, /"type":"exit".*"code":0/);
    assert.equal(log.includes('"initialize"'), era === "legacy");
    assert.doesNotMatch(log + first.stderr, /s3cret/);
    assert.equal((await replay(machine, session, "--yes")).code, 1, "the count has moved on");
  });

  test(`a server's question is not answered in the user's name (${era})`, async (t) => {
    const machine = await Machine.create(t);
    const { Client, Transport, options, elicit } = ASKED[era];
    const identity = { name: "Test Editor", version: "1" };
    const client = new Client(identity, { capabilities: { elicitation: {} }, ...options });
    machine.defer(() => client.close());
    let questions = 0;
    client.setRequestHandler(elicit, () => {
      questions += 1;
      return { action: "accept", content: {} };
    });
    const entry = entryOf(script("support/asking-server.js"));
    await client.connect(new Transport({ ...entry, env: machine.env, stderr: "ignore" }));
    await client.callTool({ name: "deploy", arguments: {} });
    await client.close();
    assert.equal(questions, 1);

    const rounds = await callsOf(machine, "deploy");
    const line = JSON.parse((await replay(machine, rounds.at(-1).ref, "--yes", "--json")).stdout);
    assert.equal(line.ref, rounds[0].ref);
    if (era === "modern") {
      assert.deepEqual([rounds.length, line.reply.result.resultType], [2, "input_required"]);
    } else {
      const { session } = (await callsOf(machine, "deploy")).at(-1);
      assert.match(await machine.read(`.midwire/sessions/${session}.jsonl`), /"action":"cancel"/);
    }
  });
}

test("a replay gets the variables of its entry's envFile, under those of env", async (t) => {
  const machine = await Machine.create(t);
  const server = join(TESTS, "support/ledger-server.js");
  const entry = entryOf({ command: "sh", args: ["-c", 'exec node "$0" "$NAME.$TYPE"', server] });
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the editor's own notation
  const configured = { ...entry, envFile: "${workspaceFolder}/.env", env: { TYPE: "txt" } };
  await machine.write(".cursor/mcp.json", { mcpServers: { ledger: configured } });
  await machine.write(".env", "NAME='a$b'\nTYPE=log\n");
  const [call] = await record(machine, { ...entry, env: { NAME: "first" } }, [append("one")]);
  await replay(machine, call.ref, "--yes");
  assert.equal(await machine.read("a$b.txt"), "one\n");
});

test("intercept holds nothing of a replay in a server that Midwire starts", async (t) => {
  const machine = await Machine.create(t);
  const [count] = await record(machine, ledger(), [COUNT]);
  await machine.midwire("intercept", "on");
  assert.equal((await replay(machine, count.ref)).code, 0);
  const outcomes = (await machine.log("--filter", "kind:call")).map((row) => row.outcome);
  assert.deepEqual([...new Set(outcomes)], ["ok"]);
});

test("a request that was edited on its way replays as it was sent", async (t) => {
  const machine = await Machine.create(t);
  const client = await connect(machine, ledger());
  await machine.midwire("intercept", "on", "--filter", "tool:append");
  const called = client.callTool(append("typed"));
  const held = await until("a hold", async () => (await callsOf(machine, "append"))[0]);
  const request = { jsonrpc: "2.0", id: held.id, method: "tools/call", params: append("edited") };
  await machine.midwire(
    "intercept",
    "forward",
    held.ref,
    "--edit",
    await machine.write("e", request),
  );
  await machine.midwire("intercept", "off");
  await called;
  await client.close();
  assert.equal((await replay(machine, held.ref, "--yes")).code, 0);
  assert.equal(await machine.read("ledger.txt"), "edited\nedited\n");
});

test("an imported command is shown and asked for, and a redacted call must be edited", async (t) => {
  const [author, machine] = [await Machine.create(t), await Machine.create(t)];
  await record(author, ledger(), [COUNT, append(`ghp_${"aB3dE6gH9".repeat(4)}`)]);
  await author.midwire("export", "-o", machine.path("trace.json"));
  await author.close();
  await machine.midwire("import", "trace.json");
  const [count, secret] = await callsOf(machine, "*");
  const namesake = { ...entryOf({ command: "other", args: [] }), env: { TOKEN: "mine" } };
  await machine.write(".cursor/mcp.json", { mcpServers: { ledger: namesake } });

  const unasked = await replay(machine, count.ref);
  assert.equal(unasked.code, 1);
  assert.match(unasked.stderr, /Command +node .*ledger-server\.js.*imported file.*--yes/s);
  assert.match(unasked.stderr, /no config entry/, "a name alone does not earn an entry's env");
  assert.match((await replay(machine, secret.ref, "--yes")).stderr, /redacted/);
  await machine.write("bad.json", "{\n oops");
  assert.match((await replay(machine, secret.ref, "--edit", "bad.json")).stderr, /line 2/);
  assert.equal((await replay(machine, secret.session, "--edit", "bad.json")).code, 2);
  assert.equal((await callsOf(machine, "*")).length, 2);

  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: append("mine") };
  await machine.write("edit.json", `\ufeff${JSON.stringify(request, null, 2)}\r\n`);
  await replay(machine, secret.ref, "--edit", "edit.json", "--yes");
  assert.equal(await machine.read("ledger.txt"), "mine\n");
  const [, copy] = await callsOf(machine, "append");
  assert.match((await replay(machine, copy.ref)).stderr, /imported file/);
});

test("a server that no longer starts is explained in its own words", async (t) => {
  const machine = await Machine.create(t);
  await machine.write("main.mjs", `import "${join(TESTS, "support/ledger-server.js")}";`);
  const entry = entryOf({ command: "node", args: ["main.mjs", "ledger.txt"] });
  const [count] = await record(machine, entry, [COUNT]);
  await machine.write("main.mjs", 'console.error("no database"); process.exit(3);');
  const { code, stderr } = await replay(machine, count.ref);
  assert.equal(code, 1);
  assert.match(stderr, /ended before it answered initialize.*no database/s);
});

const LINE_HEIGHT = 18;

for (const [era, theme, size] of [
  ["legacy", "light"],
  ["modern", "dark", [900, 600]],
]) {
  test(`the window replays, edits and calls (${era})`, async (t) => {
    const machine = await Machine.create(t);
    await record(machine, ledger(), [append("one")], { era });
    const window = await openWindow(machine, { theme, size });
    const comparison = { role: "region", name: "Replay compared with the original" };
    const confirm = () => window.click({ role: "button", name: "Start and send" });
    const editor = { role: "textbox", name: "Request to send" };

    await window.click({ role: "row", name: /append/ });
    await window.find({ role: "button", name: "Replay" });
    await window.press("r");
    await window.waitForText("ledger-server.js", { role: "dialog" });
    await window.screenshot(`replay-question-${theme}`);
    await confirm();
    await window.click({ role: "tab", name: "Diff" });
    await window.waitForText("Same reply", comparison);

    await window.press("m");
    await window.waitForText('"one"', editor);
    await window.click({ text: '"one"', within: editor });
    await window.press("End", "ArrowLeft", "x", "Control+s");
    await confirm();
    await window.waitForText("Appended one → onex", comparison);
    await window.screenshot(`replay-diff-${theme}`);
    const heights = await window.evaluate(() =>
      Array.from(document.querySelectorAll(".details .tabs-panel"), (panel) => panel.clientHeight),
    );
    assert.ok(heights.length === 2 && Math.min(...heights) >= 6 * LINE_HEIGHT, `${heights}`);
    await window.click({ role: "button", name: "Show side by side" });
    await window.waitForText("Appended one", { role: "region", name: "Original" });
    await window.waitForText("Appended onex", { role: "region", name: "Replay" });
    await window.screenshot(`replay-sides-${theme}`);
    await window.press("Escape");
    await window.waitUntilGone({ role: "dialog" });

    await openAllTools(window);
    await window.click({ role: "button", name: "append" });
    await window.click({ role: "button", name: "Call…" });
    await window.waitForText('"text": "onex"', { role: "textbox", name: "Arguments as JSON" });
    await window.type({ role: "textbox", name: "text" }, "y");
    await window.press("Control+s");
    await window.find({ role: "dialog", name: "Call on ledger?" });
    await window.press("Escape");
    await window.waitUntilGone({ role: "dialog" });
    await window.click({ role: "button", name: "Call", within: { css: ".call" } });
    await window.click({ role: "button", name: "Send" });
    await window.waitForText("Appended onexy", { role: "region", name: "Result" });
    await window.screenshot(`replay-result-${theme}`);
    assert.equal(await machine.read("ledger.txt"), "one\none\nonex\nonexy\n");
  });
}
