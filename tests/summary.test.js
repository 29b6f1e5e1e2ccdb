import assert from "node:assert/strict";
import { chmod, mkdir, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { connect, Machine, openWindow, SIDECAR, servers, until, wrapped } from "./support/index.js";

const SUMMARY = { role: "region", name: "Summary" };
const problem = (name) => ({ role: "article", name });

test("a rule and the log agree on what is a write, and on the session", async (t) => {
  const machine = await Machine.create(t);
  const folder = machine.path("project");
  await mkdir(folder);
  const entry = wrapped(servers.filesystem(folder), { client: "cursor", name: "files" });
  const client = await connect(machine, entry);
  await client.listTools();
  const [{ session }] = await machine.log();
  const rules = [
    { name: "destroys", when: `session:${session} is:destructive`, action: "deny" },
    { name: "writes", when: "is:write", action: "alert" },
    { name: "loaded", when: "tool:list_allowed*", action: "alert" },
    { name: "elsewhere", when: "session:other", action: "deny" },
  ];
  await machine.write(
    ".midwire/rules.json",
    JSON.stringify({ version: 1, mode: "monitor", rules }),
  );
  const call = (name, path, more) => client.callTool({ name, arguments: { path, ...more } });
  const rulesOf = async (filter) =>
    (await machine.log("--filter", filter)).map((row) => [row.tool, row.effect, row.rules]);

  await until("the rules to apply", async () => {
    await call("list_allowed_directories");
    return (await machine.log("--filter", "tool:list_allowed*")).at(-1).rules.length > 0;
  });
  await call("list_directory", folder);
  await call("create_directory", `${folder}/new`);
  await call("write_file", `${folder}/a.txt`, { content: "a" });
  const write = ["write_file", "destructive", ["destroys", "writes"]];
  assert.deepEqual(await rulesOf("is:write"), [["create_directory", "write", ["writes"]], write]);
  assert.deepEqual(await rulesOf(`session:${session} is:destructive`), [write]);
  assert.deepEqual(await rulesOf("tool:*directory -is:write"), [["list_directory", null, []]]);
});

test("each figure of the Summary leads to its calls, whatever the chips say", async (t) => {
  const machine = await Machine.create(t);
  await machine.midwire("demo");
  const window = await openWindow(machine);
  async function follow(figure, row) {
    await window.click({ role: "button", name: "Tools", pressed: true });
    await window.click({ role: "radio", name: "Summary" });
    await window.click({ ...figure, within: SUMMARY });
    await window.find({ role: "radio", name: "Calls", checked: true });
    await window.find({ css: "[role=rowgroup] [role=row]", ...row });
  }
  const selected = { css: "[role=row][aria-selected=true]" };
  await follow({ css: "[aria-label^=Slowest] button" }, { ...selected, containing: "gave up on" });
  await window.press("Escape");
  await window.waitUntilGone(selected);
  await follow({ css: "[aria-label^=Largest] button" }, selected);
  await follow({ css: '[title^="Show the writes to"]' }, { containing: "write" });
  await window.click({ role: "button", name: "Clear the filter" });
  await window.press("1");
  await follow(
    { css: '[title="Show the failed calls of read_file"]' },
    { containing: "read_file" },
  );
  await window.find({ role: "slider", name: /: 1 row, 1 problem$/ });
});

test("a dismissed problem leaves the counts, and comes back by Undo or by happening again", async (t) => {
  const machine = await Machine.create(t);
  const entry = wrapped({ command: "node", args: ["gone.js"] }, { client: "c", name: "broken" });
  await assert.rejects(connect(machine, entry));
  const window = await openWindow(machine);
  const count = (number) => ({
    role: "button",
    name: new RegExp(`^Show ${number} problems? of broken`),
  });
  await window.click(count(2));
  const dismiss = { role: "button", name: "Dismiss", within: problem("Server crashed") };
  await window.click(dismiss);
  await window.find(count(1));
  await window.find({ css: ".problem-row:focus" });
  assert.equal((await machine.log("--filter", "is:problem")).length, 1);
  await window.click({ role: "button", name: "Undo" });
  await window.find(count(2));

  await window.click({ role: "button", name: "Dismiss all" });
  await window.waitForText("All are dismissed");
  await window.click({ role: "button", name: "Pause" });
  await assert.rejects(connect(machine, entry));
  // The count leads to what it counts, so it ends the pause.
  await window.click(count(2));
  await window.click({ role: "button", name: "Show all stderr" });
  await window.waitForText("MODULE_NOT_FOUND");
});

test("Could not start advises the full path only where it would help", async (t) => {
  const machine = await Machine.create(t);
  await mkdir(machine.path("scripts"));
  const script = machine.path("scripts/orphan");
  await writeFile(script, "#!/no/such/interpreter\n");
  await chmod(script, 0o755);
  const cases = [
    ["bare", "no-such-server", "Give its full path"],
    ["full", machine.path("scripts/gone"), "Install it there"],
    ["script", script, "its interpreter is missing"],
    ["listed", "orphan", "its interpreter is missing"],
  ];
  const env = { PATH: `${machine.path("scripts")}:${machine.env.PATH}` };
  for (const [name, command] of cases) {
    const entry = wrapped({ command, args: [] }, { client: "c", name });
    await assert.rejects(connect(machine, { ...entry, env }));
  }
  const agent = await connect(machine, {
    command: SIDECAR,
    args: ["mcp"],
  });
  const { content } = await agent.callTool({ name: "list_problems", arguments: {} });
  const failed = JSON.parse(content[1].text).problems.filter(
    ({ kind }) => kind === "could_not_start",
  );
  for (const [name, , advice] of cases) {
    const found = failed.find(({ server }) => server === name);
    assert.ok(found.advice.includes(advice), found.advice);
    assert.match(found.latest[0].text, /\(os error 2\)$/);
  }
});
