import assert from "node:assert/strict";
import { test } from "node:test";
import { Machine, SIDECAR, until } from "./support/index.js";
import { connectLedger, written } from "./support/ledger.js";

async function held(machine) {
  const { stdout } = await machine.midwire("intercept", "list", "--json");
  return stdout.split("\n").filter(Boolean).map(JSON.parse);
}

const nextHold = (machine, half = "request") =>
  until(`a held ${half}`, async () => (await held(machine)).find((row) => row.held === half));

async function editOf(machine, ref, from, to) {
  const { stdout } = await machine.midwire("intercept", "show", ref);
  return JSON.stringify(JSON.parse(stdout), null, 2).replace(from, to);
}

for (const era of ["legacy", "modern"]) {
  test(`${era}: an edited request reaches the server, and an edited reply the client`, async (t) => {
    const machine = await Machine.create(t);
    const { append } = await connectLedger(machine, era);
    await machine.midwire("intercept", "on", "--name", "ledger", "--client", "editor");
    const result = append({ text: "draft" });

    const { ref } = await nextHold(machine);
    const broken = await machine.write("broken.json", '{\n  "id": }');
    await assert.rejects(machine.midwire("intercept", "forward", ref, "--edit", broken), {
      code: 1,
      stderr: /still held.*line 2/,
    });
    const request = await editOf(machine, ref, "draft", "finál");
    const file = await machine.write("edit.json", `\ufeff${request.replaceAll("\n", "\r\n")}`);
    await machine.midwire("intercept", "forward", ref, "--edit", file);

    await nextHold(machine, "reply");
    await machine.write("reply.json", await editOf(machine, ref, "Appended", "Noted"));
    const piped = '"$0" intercept forward "$1" --edit - < reply.json';
    await machine.run("sh", ["-c", piped, SIDECAR, ref]);

    assert.equal((await result).content[0].text, "Noted finál");
    assert.deepEqual(await written(machine), ["finál"]);
    const [row] = await machine.log("--filter", "is:modified");
    assert.deepEqual([row.ref, row.outcome], [ref, "ok"]);
  });

  test(`${era}: a breakpoint holds only its calls, and a dropped one never arrives`, async (t) => {
    const machine = await Machine.create(t);
    await machine.midwire("intercept", "on", "--filter", "tool:append", "--on", "request");
    const { client, append } = await connectLedger(machine, era);

    const refused = assert.rejects(append({ text: "refused" }), /dropped/);
    const { ref } = await nextHold(machine);
    assert.equal((await client.callTool({ name: "count", arguments: {} })).content[0].text, "0");
    await assert.rejects(machine.midwire("intercept", "answer", ref), { stderr: /no result/ });
    await machine.midwire("intercept", "drop", ref, "--error");
    await refused;

    const patience = new AbortController();
    const dropped = assert.rejects(append({ text: "dropped" }, { signal: patience.signal }));
    await machine.midwire("intercept", "drop", (await nextHold(machine)).ref);
    patience.abort();
    await dropped;

    const kept = append({ text: "kept" });
    await nextHold(machine);
    await machine.midwire("intercept", "off");
    await kept;
    assert.deepEqual(await written(machine), ["kept"]);
    const outcomes = (await machine.log("--filter", "tool:append kind:call")).map(
      (it) => it.outcome,
    );
    assert.deepEqual(outcomes, ["dropped", "dropped", "ok"]);
  });

  test(`${era}: --intercept holds the first message`, async (t) => {
    const machine = await Machine.create(t);
    const connecting = connectLedger(machine, era, "--intercept");
    const { method } = await nextHold(machine);
    assert.equal(method, era === "modern" ? "server/discover" : "initialize");

    // A modern client probes with one process and works with another, each with its own switch.
    let isDone = false;
    const result = connecting.then(({ append }) => append({ text: "through" }));
    const done = result.finally(() => {
      isDone = true;
    });
    const release = async () => (await machine.midwire("intercept", "off")) && isDone;
    await Promise.all([done, until("the call to pass", release)]);
    assert.deepEqual(await written(machine), ["through"]);
  });

  test(`${era}: the server restarts under a live client`, async (t) => {
    const machine = await Machine.create(t);
    const { append } = await connectLedger(machine, era);
    const interrupted = assert.rejects(append({ text: "slow", delayMs: 600_000 }), /restarted/);
    await until("the write", async () => (await written(machine)).length === 1);

    await machine.midwire("restart", "ledger");
    await interrupted;
    assert.equal((await append({ text: "after" })).content[0].text, "Appended after");
    assert.deepEqual(await machine.log("--filter", "is:problem"), []);
  });
}

test("two controllers on one hold give one action and one refusal", async (t) => {
  const machine = await Machine.create(t);
  const { append } = await connectLedger(machine, "legacy");
  await machine.midwire("intercept", "on", "--filter", "tool:append");
  const result = append({ text: "once" });
  const { ref } = await nextHold(machine);

  const tries = [1, 2].map(() => machine.midwire("intercept", "forward", ref));
  const refusals = (await Promise.allSettled(tries)).filter((it) => it.status === "rejected");
  assert.equal(refusals.length, 1);
  assert.match(refusals[0].reason.stderr, /not held|no longer held/);
  await result;
  assert.deepEqual(await written(machine), ["once"]);
});

test("with nothing running, the list is empty and mistakes are named", async (t) => {
  const machine = await Machine.create(t);
  assert.equal((await machine.midwire("intercept", "list")).stdout, "");
  await assert.rejects(machine.midwire("intercept", "on", "--filter", "(a"), { code: 2 });
  await assert.rejects(machine.midwire("intercept", "drop", "x:1"), { stderr: /x:1 is not held/ });
  await assert.rejects(machine.midwire("restart", "db"), { code: 1, stderr: /db is not running/ });
});
