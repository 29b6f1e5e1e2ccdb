import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { keepForwarding, Load } from "./support/faults/load.js";
import { assertRecorded } from "./support/faults/logs.js";
import { kill, nameOf, processesIn, usage } from "./support/faults/processes.js";
import { seeded } from "./support/faults/seeded.js";
import { openWindow, SIDECAR, until } from "./support/index.js";

const STATUS = { css: ".status-bar" };
const MODES = { passthrough: {}, intercept: { holds: 40 }, gateway: { gateway: true } };
const CROWD = 200;

function noneLeft(what, processes) {
  return until(`the processes of ${what} to end`, () => {
    assert.deepEqual(processes().map(nameOf), []);
    return true;
  });
}

async function killOne(load, victim, { replies, delayMs }) {
  const pid = await load.pid(victim);
  await load.flows(replies);
  await sleep(delayMs);
  kill(pid);
  if (load.isGateway && victim === "server") {
    await until("a new server", async () => (await load.pid("server")) !== pid);
    await load.quit();
  }
  await noneLeft(load.name, () => load.processes());
}

seeded("whichever end is killed, what was delivered is recorded", async (machine, random) => {
  await machine.midwire("intercept", "on", "--filter", "tool:held");
  const stopForwarding = keepForwarding(machine, () => sleep(50));
  const [loads, kills] = [[], []];
  for (const [mode, options] of Object.entries(MODES)) {
    for (const victim of ["proxy", "server", "client"]) {
      const habits = { seed: random.below(2 ** 32), stubborn: random.oneIn(2), pauseMs: 2 };
      const load = await Load.start(machine, `${mode}-${victim}`, { ...options, ...habits });
      // With no replies to wait for, the kill lands in the start or the handshake.
      const moment = { replies: random.pick([0, 1, 20, 100]), delayMs: random.below(100) };
      loads.push(load);
      kills.push(killOne(load, victim, moment));
    }
  }
  await Promise.all(kills);
  await stopForwarding();

  let delivered = 0;
  for (const load of loads) delivered += await assertRecorded(machine, load);
  assert.ok(delivered > 0);
  assert.deepEqual(await machine.log("--filter", "outcome:pending OR outcome:held"), []);
  return loads.length;
});

seeded("a killed app stops no traffic, and what it held goes on", async (machine, random) => {
  const pace = () => ({ seed: random.below(2 ** 32), lanes: 2, pauseMs: 20 });
  const loads = [
    await Load.start(machine, "proxy", pace()),
    await Load.start(machine, "gateway", { ...pace(), gateway: true }),
  ];
  const window = await openWindow(machine);
  await window.waitForText("2 servers connected", STATUS);
  if (!random.oneIn(3)) {
    await window.press("i");
    await window.waitForText(random.pick([/INTERCEPT/, /\b[1-9] held/]), STATUS);
  }
  await sleep(random.below(200));
  kill(window.pid);

  for (const load of loads) {
    await load.flows();
    await load.quit();
    await noneLeft(load.name, () => load.processes());
    await assertRecorded(machine, load);
  }
  const isOfApp = (pid) => nameOf(pid) !== "WebKitWebDriver";
  await noneLeft("the app", () => processesIn(machine.home).filter(isOfApp));
  return 1;
});

seeded(`the app follows ${CROWD} proxies at once, and lets go of them`, async (machine, random) => {
  const folder = machine.path("crowd");
  await machine.write("crowd/answer.sed", 's/"method".*/"result":{}}/');
  const start = (name) => {
    const args = ["--name", name, "--", "sed", "--unbuffered", "--file=answer.sed"];
    const options = { cwd: folder, env: machine.env, stdio: ["pipe", "pipe", "inherit"] };
    return spawn(SIDECAR, args, options);
  };
  const call = (proxy, id) => {
    proxy.stdin.write(`{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"t"}}\n`);
    return once(proxy.stdout, "data");
  };
  machine.defer(() => processesIn(folder).map((pid) => kill(pid)));
  await call(start("first"), 0);
  const window = await openWindow(machine);
  await window.waitForText("1 server connected", STATUS);
  const before = usage(window.pid);

  const crowd = Array.from({ length: CROWD }, (_, number) => start(`server-${number}`));
  await Promise.all(crowd.map((proxy) => call(proxy, 1)));
  await window.waitForText(`${CROWD + 1} servers connected`, STATUS);
  await window.press("i");
  await window.waitForText("INTERCEPT", STATUS);
  const replies = crowd.map((proxy) => call(proxy, 2));
  await window.waitForText(`${CROWD} held`, STATUS);
  await window.press("X");
  await Promise.all(replies);
  await window.waitForText(`${4 * CROWD + 2} messages`, STATUS);

  const killed = crowd.filter(() => random.oneIn(2));
  for (const proxy of crowd) killed.includes(proxy) ? kill(proxy.pid) : proxy.stdin.end();
  await window.waitForText(/\b1 server connected/, STATUS);
  await until("all but the first proxy, its watchdog and its server to end", () => {
    return processesIn(folder).length === 3;
  });
  await until("the app to let go", () => {
    const after = usage(window.pid);
    for (const what of ["handles", "threads"]) {
      assert.ok(after[what] < before[what] + CROWD / 10, `${after[what]} ${what}`);
    }
    return true;
  });
  assert.equal((await machine.log("--filter", "outcome:ok")).length, 2 * CROWD + 1);
  return killed.length;
});
