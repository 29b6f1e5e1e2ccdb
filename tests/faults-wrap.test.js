import assert from "node:assert/strict";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { smallDisk } from "./support/faults/disk.js";
import { IS_LONG_RUN, seeded } from "./support/faults/seeded.js";
import { SIDECAR } from "./support/index.js";

const PADDING = "x".repeat(9000);
/** A config of each format. Each is long enough for a write to stop in its middle. */
const CONFIGS = {
  ".cursor/mcp.json": `\ufeff{ // ${PADDING}\r\n "mcpServers": {"a": {"command": "cat"}}}\r\n`,
  ".codex/config.toml": `# ${PADDING}\n[mcp_servers.b]\ncommand = "cat"\nargs = ['-u']\n`,
  ".config/goose/config.yaml": `# ${PADDING}\nextensions:\n  c:\n    type: stdio\n    cmd: cat\n    args: []\n`,
};
const ORIGINALS = Object.values(CONFIGS);
/** The disk changes only in these, so a kill at any other moment equals one before the next. */
const CHANGES = "/^(write|fsync|fchmod|(mkdir|rename|unlink)(at2?)?)$";

/** A user whose home is `home` for Midwire, and `outside` for the test. */
function userAt(machine, home, outside, launcher = () => []) {
  const run = (...words) => {
    const [program, ...args] = [...launcher(), ...words];
    return machine.run(program, args, { env: { HOME: home } });
  };
  return {
    run,
    midwire: (...args) => run(SIDECAR, ...args, "--yes"),
    configs: () =>
      Promise.all(Object.keys(CONFIGS).map((it) => readFile(join(outside, it), "utf8"))),
    async staged() {
      return (await readdir(outside, { recursive: true })).filter((it) =>
        /(^|\/)\.midwire-/.test(it),
      );
    },
    async reset() {
      for (const name of await readdir(outside)) await rm(join(outside, name), { recursive: true });
      for (const [file, text] of Object.entries(CONFIGS)) {
        await mkdir(join(outside, file, ".."), { recursive: true });
        await writeFile(join(outside, file), text);
      }
    },
  };
}

async function wrappedTexts(user) {
  await user.reset();
  await user.midwire("wrap");
  const texts = await user.configs();
  for (const text of texts) assert.match(text, /bin\/midwire/);
  return texts;
}

async function assertWhole(user, wrapped, fault) {
  const configs = await user.configs();
  for (const [number, text] of configs.entries()) {
    const isWhole = text === ORIGINALS[number] || text === wrapped[number];
    assert.ok(isWhole, `${Object.keys(CONFIGS)[number]} is neither old nor new after ${fault}`);
  }
  if (configs.some((text) => wrapped.includes(text))) {
    await user.run("sh", "-c", '"$HOME/.midwire/bin/midwire" --version');
  }
}

async function assertRestored(user, fault) {
  const isRestored = (await user.configs()).every((text, number) => text === ORIGINALS[number]);
  assert.ok(isRestored, `The configs were not restored after ${fault}`);
}

async function assertNothingStaged(user, fault) {
  assert.deepEqual(await user.staged(), [], `Files are left after ${fault}`);
}

/** Each call that changes the disk, as strace names it for a kill. */
async function moments(user, command) {
  const { stderr } = await user.run("strace", "-e", `trace=${CHANGES}`, SIDECAR, command, "--yes");
  const counts = {};
  return [...stderr.matchAll(/^(\w+)\((.*)/gm)].flatMap(([, call, args]) => {
    counts[call] = (counts[call] ?? 0) + 1;
    const isOutput = call === "write" && /^[12],/.test(args);
    return isOutput ? [] : [`${call}:signal=KILL:when=${counts[call]}`];
  });
}

for (const command of ["wrap", "unwrap"]) {
  async function killAtEachMoment(machine, random) {
    await mkdir(machine.path("user"));
    const user = userAt(machine, machine.path("user"), machine.path("user"));
    const prepare = () => (command === "wrap" ? user.reset() : wrappedTexts(user));
    const wrapped = await wrappedTexts(user);
    if (command === "wrap") await user.reset();
    const all = await moments(user, command);
    const chosen = IS_LONG_RUN ? all : [random.pick(all)];

    for (const moment of chosen) {
      const fault = `${command} with ${moment}`;
      await prepare();
      const killed = user.run("strace", "-e", `inject=${moment}`, SIDECAR, command, "--yes");
      await assert.rejects(killed, { signal: "SIGKILL" }, `${fault} was not killed`);
      await assertWhole(user, wrapped, fault);
      await user.midwire("unwrap");
      await assertRestored(user, fault);
      // What was half written goes with the next attempt, or with Midwire.
      await user.midwire(random.pick(["wrap", "uninstall"]));
      await assertNothingStaged(user, fault);
    }
    return chosen.length;
  }
  seeded(`a killed ${command} leaves each config whole`, killAtEachMoment, { rounds: 1 });
}

seeded("on a full disk, wrap and unwrap leave each config whole", async (machine, random) => {
  const disk = await smallDisk(machine);
  const user = userAt(machine, disk.folder, disk.outside, () => disk.launcher);
  const wrapped = await wrappedTexts(user);
  for (const command of ["unwrap", "wrap"]) {
    const room = random.below(8000);
    const fault = `${command} with ${room} bytes on ${disk.kind}`;
    await disk.fill(room);
    const refusal = { code: 1, stdout: /Cannot write .*(no storage space|file too large)/ };
    await assert.rejects(user.midwire(command), refusal, fault);
    await disk.free();
    await assertWhole(user, wrapped, fault);
    await user.midwire("unwrap");
    await assertRestored(user, fault);
    await assertNothingStaged(user, fault);
  }
  return 2;
});
