import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { configure, GATEWAY } from "./support/gateway.js";
import { Machine, openWindow, servers, TESTS } from "./support/index.js";

// A new network namespace keeps the editors from calling home. Containers may forbid it.
const OFFLINE = [["--net"], ["--net", "--map-current-user"]].find(
  (flags) => spawnSync("unshare", [...flags, "true"]).status === 0,
);
const skip = !OFFLINE && "this machine does not allow `unshare --net`";

const GEMINI = join(TESTS, "node_modules/.bin/gemini");
const OPENCODE = join(TESTS, `node_modules/opencode-linux-${process.arch}/bin/opencode`);
const TRIPLE = `${process.arch === "x64" ? "x86_64" : "aarch64"}-unknown-linux-musl`;
const CODEX = join(TESTS, `node_modules/codex-linux-${process.arch}/vendor/${TRIPLE}/bin/codex`);

async function listServers(machine, program) {
  const { stdout, stderr } = await machine.run("unshare", [...OFFLINE, program, "mcp", "list"]);
  return stdout + stderr;
}

async function calls(machine) {
  const rows = (await machine.log()).filter((row) => row.kind === "call" && row.from === "client");
  return new Set(rows.map((row) => `${row.client} ${row.server} ${row.method} ${row.outcome}`));
}

test("Gemini CLI connects through the sidecar and shows under its own name", {
  skip,
}, async (t) => {
  const machine = await Machine.create(t);
  await machine.write(".gemini/settings.json", {
    security: { folderTrust: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    mcpServers: { everything: servers.everything() },
  });
  await machine.midwire("wrap", "--yes");

  assert.match(await listServers(machine, GEMINI), /everything.*Connected/);

  const seen = await calls(machine);
  assert.ok(seen.has("gemini-cli everything initialize ok"), [...seen].join("\n"));
  assert.ok(seen.has("gemini-cli everything ping ok"), [...seen].join("\n"));
  const window = await openWindow(machine);
  // The name that `gemini mcp list` gives itself. A chat session says `gemini-cli-mcp-client`.
  await window.waitForText(/mcp-test-client\s+0\.0\.1/, { role: "navigation" });
});

test("OpenCode connects through the sidecar and shows under its own name", { skip }, async (t) => {
  const machine = await Machine.create(t);
  const { command, args } = servers.everything();
  await machine.write(".config/opencode/opencode.json", {
    autoupdate: false,
    mcp: { everything: { type: "local", command: [command, ...args], timeout: 60_000 } },
  });
  await machine.midwire("wrap", "--yes");

  assert.match(await listServers(machine, OPENCODE), /everything.*connected/);

  const seen = await calls(machine);
  assert.ok(seen.has("opencode everything initialize ok"), [...seen].join("\n"));
  assert.ok(seen.has("opencode everything tools/list ok"), [...seen].join("\n"));
  const window = await openWindow(machine);
  await window.waitForText(/opencode\s+1\.19\.5/i, { role: "navigation" });
});

test("Codex lists its servers, wrapped and behind the gateway", { skip }, async (t) => {
  const machine = await Machine.create(t);
  const text = "# Mine\r\n[mcp_servers.git]\r\ncommand = 'uvx'\r\nargs = ['mcp-git']\r\n";
  await machine.write(".codex/config.toml", text);

  await machine.midwire("wrap", "--yes");
  const wrapped = /git +\S+bin\/midwire +--client codex --name git -- uvx mcp-git/;
  assert.match(await listServers(machine, CODEX), wrapped);
  await machine.midwire("gateway", "register", "codex", "--yes");
  assert.match(await listServers(machine, CODEX), /midwire +\S+bin\/midwire +gateway --config/);

  await machine.midwire("gateway", "unregister", "codex", "--yes");
  await machine.midwire("unwrap", "--yes");
  assert.equal(await machine.read(".codex/config.toml"), text);
});

test("Gemini CLI and OpenCode connect to the gateway", { skip }, async (t) => {
  const machine = await Machine.create(t);
  await configure(machine, { everything: servers.everything() });
  await machine.write(".gemini/settings.json", {
    security: { folderTrust: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    mcpServers: { midwire: GATEWAY },
  });
  const { command, args } = servers.everything();
  await machine.write(".config/opencode/opencode.json", {
    autoupdate: false,
    experimental: { mcp_timeout: 60_000 },
    mcp: { everything: { type: "local", command: [command, ...args] } },
  });
  await machine.midwire("gateway", "register", "opencode", "--yes");

  assert.match(await listServers(machine, GEMINI), /midwire.*Connected/);
  assert.match(await listServers(machine, OPENCODE), /midwire.*connected/);
  const seen = await calls(machine);
  assert.ok(seen.has("opencode everything tools/list ok"), [...seen].join("\n"));
});
