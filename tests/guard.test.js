import assert from "node:assert/strict";
import { test } from "node:test";
import { Machine, until } from "./support/index.js";
import { connectLedger, written } from "./support/ledger.js";

const WRITE = { text: "pay", delayMs: 600_000 };
const writes = (machine, count) =>
  until(`${count} writes`, async () => (await written(machine)).length === count);

/** The client gives up once the write has happened, however long the machine takes for it. */
async function writeAndGiveUp(machine, append, count) {
  const patience = new AbortController();
  const failed = assert.rejects(append(WRITE, { signal: patience.signal }));
  await writes(machine, count);
  patience.abort("Request timed out");
  await failed;
}

async function guarded(t, era) {
  const machine = await Machine.create(t);
  const { stderr } = await machine.midwire("intercept", "guard", "on", "ledger");
  assert.match(stderr, /no server called ledger is running/);
  return { machine, ...(await connectLedger(machine, era)) };
}

async function assertRefused(machine, retry) {
  const result = await retry;
  assert.equal(result.isError, true);
  assert.match(result.content[0].text, /Check whether the first call took effect/);
  assert.deepEqual(await written(machine), ["pay"]);
}

for (const era of ["legacy", "modern"]) {
  test(`${era}: a timed-out write and its retry are one write, and a third try passes`, async (t) => {
    const { machine, append } = await guarded(t, era);
    await assert.rejects(append(WRITE, { timeout: 300 }), /timed out/);
    await writes(machine, 1);
    await assertRefused(machine, append(WRITE));

    const [first, retry] = await machine.log("--filter", "tool:append kind:call");
    assert.deepEqual(
      [first.outcome, retry.outcome, retry.retry_of],
      ["timed_out", "blocked", first.ref],
    );
    await writeAndGiveUp(machine, append, 2);
  });

  test(`${era}: the guard remembers when the editor restarts the server`, async (t) => {
    const { machine, client, append } = await guarded(t, era);
    await writeAndGiveUp(machine, append, 1);
    await client.close();
    await assertRefused(machine, (await connectLedger(machine, era)).append(WRITE));
  });

  test(`${era}: the guard remembers when Midwire restarts the server`, async (t) => {
    const { machine, append } = await guarded(t, era);
    await writeAndGiveUp(machine, append, 1);
    await machine.midwire("restart", "ledger");
    await assertRefused(machine, append(WRITE));
  });
}

test("once the guard is switched off, a retry writes again", async (t) => {
  const { machine, append } = await guarded(t, "legacy");
  await writeAndGiveUp(machine, append, 1);
  await machine.midwire("intercept", "guard", "off", "ledger");
  await writeAndGiveUp(machine, append, 2);
  assert.deepEqual(await written(machine), ["pay", "pay"]);
});
