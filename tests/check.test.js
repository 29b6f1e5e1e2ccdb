import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { startHttpServer } from "./support/http-server.js";
import { connect, Machine, openWindow, SIDECAR, TESTS, wrapped } from "./support/index.js";

const SOURCE = await readFile(join(TESTS, "support/orders-server.js"), "utf8");
const FROZEN = join(TESTS, "fixtures/check-v1.jsonc");
const FILE = "checks/orders.jsonc";
const SERVER = ["--", "node", "server.mjs"];
const KEY = "plumtree-Quartz-88-harbor";
const REPLAY = { css: "[role=rowgroup] [role=row]", containing: ["status", "replay"] };

/** A folder on a machine, in which commands run. */
function projectAt(machine, name, key) {
  const folder = machine.path(name);
  const run = (program, ...args) =>
    machine.run(program, args, { cwd: folder, env: { ORDERS_API_KEY: key } });
  const read = (file) => readFile(join(folder, file), "utf8");
  return {
    machine,
    folder,
    run,
    read,
    /** Gives the exit status as `code`, whatever it is. */
    check: (...args) =>
      run(SIDECAR, "check", ...args).then(
        (output) => ({ code: 0, ...output }),
        (failure) => failure,
      ),
    async edit(file, from, to) {
      const text = await read(file);
      assert.notEqual(text.replace(from, to), text);
      await writeFile(join(folder, file), text.replace(from, to));
    },
    install: () => symlink(join(TESTS, "node_modules"), join(folder, "node_modules")),
  };
}

async function newProject(t) {
  const machine = await Machine.create(t);
  await machine.write("my shop/server.mjs", SOURCE);
  await machine.write("my shop/stock.txt", "12 apples");
  const project = projectAt(machine, "my shop", KEY);
  await project.install();
  await project.run("git", "init", "--quiet");
  return project;
}

/** As an editor that starts the server in the home folder, by its whole path. Gives the refs. */
async function record({ machine, folder }, use, { era, flags = [] } = {}) {
  const server = { command: "node", args: [join(folder, "server.mjs")] };
  const entry = wrapped(server, { client: "cursor", name: "orders" });
  const launch = { ...entry, args: [...flags, ...entry.args], env: { ORDERS_API_KEY: KEY } };
  const client = await connect(machine, launch, { era });
  await client.listTools();
  await client.listResources();
  await use((name, args = {}) => client.callTool({ name, arguments: args }), client);
  await client.close();
  const isCall = ({ method }) => ["tools/call", "resources/read"].includes(method);
  return (await machine.log()).filter(isCall).map(({ ref }) => ref);
}

function assertExit({ code, stdout, stderr }, expected, ...patterns) {
  assert.equal(code, expected, stdout + stderr);
  for (const pattern of patterns) assert.match(stdout + stderr, pattern);
}

const shop = (folder) => async (call, client) => {
  const placed = await call("place_order", { count: 2 });
  await call("get_order", { id: JSON.parse(placed.content[0].text).id });
  await call("read", { path: join(folder, "stock.txt") });
  await client.readResource({ uri: pathToFileURL(join(folder, "stock.txt")).href });
};

for (const era of ["legacy", "modern"]) {
  test(`a check passes in a clean clone, and fails there on a bug or a new argument (${era})`, async (t) => {
    const author = await newProject(t);
    const refs = await record(author, shop(author.folder), { era });
    const added = await author.check(FILE, "--add", ...refs);
    assertExit(added, 0, /Added 4 calls/, /really runs place_order, which may change something/);
    assert.equal(await author.read(FILE), await readFile(FROZEN, "utf8"));
    assertExit(await author.check(FILE, "--add", ...refs), 0, /has these calls already/);
    await author.run("git", "add", "server.mjs", "stock.txt", FILE);
    await author.run(
      "git",
      "-c",
      "user.name=A",
      "-c",
      "user.email=a@example.com",
      "commit",
      "-m",
      "A",
    );

    const machine = await Machine.create(t);
    await machine.run("git", ["clone", author.folder, "ci/büild"]);
    const clone = projectAt(machine, "ci/büild", "another-Key-77-entirely");
    await clone.install();
    assert.ok(!existsSync(machine.path(".midwire")));
    assertExit(await clone.check(FILE, ...SERVER), 0, /orders: 7 passed\./);

    // The author's checkout is still there, and has neither change.
    await clone.edit("stock.txt", "12", "13");
    await clone.edit("server.mjs", "count * PRICE", "count + PRICE");
    const bug = await clone.check(FILE, ...SERVER);
    assertExit(bug, 1, /^failed +call 1: place_order/m, /^- +"total": 500\n\+ +"total": 252$/m);
    assertExit(bug, 1, /^\+.*\{\{project\}\}\/stock.txt has 13 apples/m, /4 failed/);
    assertExit(await clone.check(FILE), 2, /name the server/);

    await clone.run("git", "checkout", ".");
    await clone.edit(
      "server.mjs",
      'takes(count, ["count"])',
      'takes({ ...count, key: {} }, ["count", "key"])',
    );
    const breaking = /breaking: place_order now requires key; 1 recorded call would fail/;
    assertExit(await clone.check(FILE, ...SERVER), 1, breaking);
  });
}

test("comments and free values survive --add and --update, and no secret is written", async (t) => {
  const project = await newProject(t);
  const [status, order] = await record(project, async (call) => {
    await call("status");
    await call("place_order", { count: 1 });
  });
  assertExit(await project.check(FILE, "--add", status), 0);
  const differs = await project.check(FILE, ...SERVER);
  assertExit(differs, 1, /^\+.*Process \d+ is up with <redacted>/m, /write \{\{any\}\}/);

  await project.edit(FILE, /"text": "Process \d+/, '// Any process\n"text": "Process {{any}}');
  assertExit(await project.check(FILE, "--add", order), 0);
  const saved = await project.read(FILE);
  assertExit(await project.check(FILE, "--update", ...SERVER), 0, /: 5 passed\./);
  assert.equal(await project.read(FILE), saved);

  await project.edit("server.mjs", "PRICE = 250", "PRICE = 300");
  assertExit(await project.check(FILE, "--update", ...SERVER), 0, /^updated +call 2/m);
  assert.equal(await project.read(FILE), saved.replace('"total": 250', '"total": 300'));
  assertExit(await project.check(FILE, ...SERVER), 0);
  assert.ok(saved.includes("// Any process") && !(saved + differs.stdout).includes(KEY));
});

test("a call whose arguments were redacted fails, and one that was not recorded is left out", async (t) => {
  const project = await newProject(t);
  const [secret] = await record(project, (call) => call("status", { token: KEY }));
  assertExit(await project.check(FILE, "--add", secret), 0, /status has <redacted> in its arg/);
  assert.ok(!(await project.read(FILE)).includes(KEY));
  assertExit(await project.check(FILE, "--update", ...SERVER), 1, /until you put a test value/);

  for (const [flag, reason] of [
    ["--redact-parameters", /arguments that were not recorded/],
    ["--record=calls", /no reply from the server that was recorded whole/],
  ]) {
    const refs = await record(project, (call) => call("place_order", { count: 1 }), {
      flags: [flag],
    });
    assertExit(await project.check("other.jsonc", "--add", refs.at(-1)), 1, reason);
    assert.ok(!existsSync(join(project.folder, "other.jsonc")));
  }
});

test("editors are judged, and a check of nothing fails", async (t) => {
  const project = await newProject(t);
  assertExit(await project.check(...SERVER), 0, /^passed +Claude Code/m, /^passed +Codex/m);
  assertExit(await project.check("--client", "kiro", ...SERVER), 1, /nothing was checked/);
  assertExit(await project.check("--client", "nonesuch", ...SERVER), 2, /one of .*cursor/);
  await project.machine.write("my shop/empty.jsonc", { version: 1 });
  assertExit(await project.check("empty.jsonc", ...SERVER), 1, /no calls and no lists/);
  assertExit(await project.check("missing.jsonc", ...SERVER), 1, /Cannot read missing/);
  await project.machine.write("my shop/large.jsonc", " ".repeat(2 ** 23 + 1));
  assertExit(await project.check("large.jsonc", ...SERVER), 1, /at most 8 MiB/);

  await project.edit("server.mjs", '{ type: "integer" }', '{ type: "array" }');
  assertExit(await project.check(FILE, "--update", ...SERVER), 0, /^updated +tools\/list/m);
  assertExit(await project.check(FILE, ...SERVER), 0);
  // Repair must not hide from a check what an editor refuses.
  await project.machine.midwire("options", "server", "--repair", "on");
  const refused = await project.check(FILE, "--client", "vscode", "--format", "json", ...SERVER);
  const cases = refused.stdout.trim().split("\n").map(JSON.parse);
  const { kind, name, status, messages } = cases.at(-1);
  assert.deepEqual([refused.code, kind, name, status], [1, "editor", "VS Code", "failed"]);
  assert.match(messages[0], /^place_order: /);
});

test("JUnit is valid XML whatever the server says, also with no home to write to", async (t) => {
  const project = await newProject(t);
  const last = String.raw`console.error("<a b='\"&]]>\x00\x1b[31m\uffff\uFFFE end"); process.exit(3)`;
  const home = join(project.folder, "stock.txt/home");
  const result = await project.check("--home", home, "--format", "junit", "--", "node", "-e", last);
  assertExit(result, 1);
  await project.machine.write("my shop/junit.xml", result.stdout);
  const read =
    "import xml.etree.ElementTree as x; print(x.parse('junit.xml').find('.//failure').text)";
  assert.match((await project.run("python3", "-c", read)).stdout, /<a b='"&\]\]>.* end/);
});

test("a replay of an import says that it runs its author's command", async (t) => {
  const author = await newProject(t);
  await record(author, (call) => call("place_order", { count: 1 }));
  const file = author.machine.path("export.json");
  await author.machine.midwire("export", "--raw", "--output", file);
  const teammate = await Machine.create(t);
  await teammate.midwire("import", file);
  const [{ ref }] = await teammate.log("--filter", "tool:place_order");
  const asked = await teammate.midwire("replay", ref).catch((failure) => failure);
  assertExit(asked, 1, /Command .*my shop\/server\.mjs.*may not be your copy.*midwire'? check/s);
});

test("the window saves a replay as a check, with what differed set free", async (t) => {
  const project = await newProject(t);
  const { machine } = project;
  const [ref] = await record(project, (call) => call("status"));
  await machine.run(SIDECAR, ["replay", ref], { env: { ORDERS_API_KEY: KEY } }).catch((differs) => {
    assertExit(differs, 1, /^differs/m);
  });
  const window = await openWindow(machine);
  const button = (name) => ({ role: "button", name });
  await window.click(REPLAY);
  await window.click({ css: ".replay-verdict" });
  await window.click(button("Mark as free in a check…"));
  await window.waitForText("differed in the replay", { role: "dialog" });
  await window.click({ css: '[aria-label="Free result.content[0].text"]' });
  await window.waitForText("Process {{any}} is up with <redacted>", { role: "dialog" });
  assert.doesNotMatch(await window.text({ role: "dialog" }), /read-only/);
  await window.click(button("Save…"));
  await window.chooseInDialog("^Save$", join(project.folder, "status.jsonc"));
  await window.waitForText("Saved 1 call", { role: "dialog" });
  await window.click(button("Done"));
  assertExit(await project.check("status.jsonc", ...SERVER), 0, /^passed +call 1: status/m);

  await window.rightClick(REPLAY);
  await window.click({ role: "menuitem", name: "Save as check…" });
  await window.click(button("Add to a check…"));
  await window.chooseInDialog("^Add to a check$", join(project.folder, "status.jsonc"));
  await window.waitForText("Saved 1 call", { role: "dialog" });
  assertExit(
    await project.check("status.jsonc", ...SERVER),
    1,
    /^passed +call 1.*^failed +call 2/ms,
  );
});

test("a remote server is checked at the URL that is given", async (t) => {
  const project = await newProject(t);
  const { url } = await startHttpServer(project.machine);
  assertExit(await project.check(FILE, "--update", "--url", url), 0, /^updated +tools\/list/m);
  assertExit(await project.check(FILE, "--url", url), 0, /^passed +tools\/list/m);
  assert.ok(!(await project.read(FILE)).includes(new URL(url).host));
  assertExit(await project.check(FILE, ...SERVER), 1, /^failed +tools\/list\n +breaking: /m);
});

test("a rule that names the server stops a call of its check", async (t) => {
  const project = await newProject(t);
  const [order] = await record(project, (call) => call("place_order", { count: 1 }));
  assertExit(await project.check(FILE, "--add", order), 0);
  await project.machine.write("my shop/orders.mjs", SOURCE);
  const run = () => project.check(FILE, "--", "node", "orders.mjs");
  assertExit(await run(), 0, /^passed +call 1: place_order/m);

  const when = "server:orders tool:place_order";
  const rules = [{ name: "Closed", when, action: "deny", reason: "No orders today" }];
  await project.machine.write(".midwire/rules.json", { version: 1, mode: "guardrails", rules });
  assertExit(await run(), 1, /^failed +call 1: place_order/m, /No orders today/);
});
