import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { appendFile, mkdir, readdir, rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Api } from "./support/api.js";
import { connect, Machine, SIDECAR, servers, wrapped } from "./support/index.js";

const SILENCE = { status: 0, stdout: "", stderr: "" };
const DENY = { name: "No rm", when: "arg.command:rm*", action: "deny", reason: "It deletes" };
const ASK = { name: "Ask", when: "tool:*", action: "confirm" };

async function begin(t, mode, ...rules) {
  const machine = await Machine.create(t);
  await mkdir(machine.path(".midwire"));
  if (mode) await machine.write(".midwire/rules.json", { version: 1, mode, rules });
  return machine;
}

/** `feed` gets the stdin of the program, which has the machine's environment and `env`. */
async function run(machine, [program, ...args], feed, env) {
  const child = spawn(program, args, { cwd: machine.home, env: { ...machine.env, ...env } });
  machine.defer(() => child.kill("SIGKILL"));
  // A hook need not read all that it is given.
  child.stdin.on("error", () => {});
  feed(child.stdin);
  const results = [once(child, "exit"), text(child.stdout), text(child.stderr)];
  const [[status], stdout, stderr] = await Promise.all(results);
  return { status, stdout, stderr };
}

const giving = (input) => (stdin) =>
  stdin.end(typeof input === "string" ? input : JSON.stringify(input));

const hook = (machine, client, event, input, env) =>
  run(machine, [SIDECAR, "hook", client, event], giving(input), env);

/** The inputs of one call in Claude Code, and the hooks that take them. */
function claude(machine, id, tool_name, tool_input, more) {
  const common = { session_id: "talk", transcript_path: "/t.jsonl", cwd: machine.home };
  const call = { ...common, permission_mode: "default", tool_name, tool_input, tool_use_id: id };
  const input = { ...call, hook_event_name: "PreToolUse", ...more };
  const end = (tool_response) => ({ ...input, hook_event_name: "PostToolUse", tool_response });
  return {
    input,
    before: (env) => hook(machine, "claude-code", "before", input, env),
    after: (response, env) => hook(machine, "claude-code", "after", end(response), env),
    stop: () => hook(machine, "claude-code", "stop", { ...common, hook_event_name: "Stop" }),
  };
}

const bash = (machine, id, command) => claude(machine, id, "Bash", { command });
const output = (stdout) => ({ stdout, stderr: "", interrupted: false });

const mcp = (machine, id, name, tool, args, source = "user") =>
  claude(machine, id, `mcp__${name}__${tool}`, args, { mcp_server: { name, source } });

/** Copilot CLI gives a call no id, and joins the names of its server and its tool. */
function copilot(machine, toolName, toolArgs) {
  const input = { sessionId: "talk", timestamp: 1, cwd: machine.home, toolName, toolArgs };
  const toolResult = { resultType: "success", textResultForLlm: "done" };
  return {
    before: () => hook(machine, "copilot-cli", "before", input),
    after: () => hook(machine, "copilot-cli", "after", { ...input, toolResult }),
  };
}

function reasonOf({ status, stdout, stderr }) {
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  const { permissionDecision, permissionDecisionReason } = JSON.parse(stdout).hookSpecificOutput;
  assert.equal(permissionDecision, "deny");
  return permissionDecisionReason;
}

const calls = (machine) => machine.log("--filter", "method:tools/call");
const summary = async (machine) =>
  (await calls(machine)).map(({ server, tool, outcome }) => `${server} ${tool} ${outcome}`);

/** The request and the reply of each call, as JSON text. */
async function recorded(machine) {
  const texts = new Map();
  for (const log of Object.values(await machine.files(".midwire/sessions"))) {
    for (const { msg } of log.split("\n").filter(Boolean).map(JSON.parse)) {
      if (msg) texts.set(msg.id, (texts.get(msg.id) ?? "") + JSON.stringify(msg));
    }
  }
  return (await calls(machine)).map(({ id }) => texts.get(id));
}

test("50 hooks of one conversation run in parallel and lose nothing", async (t) => {
  const machine = await begin(t);
  const all = Array.from({ length: 50 }, (_, n) => bash(machine, `call-${n}`, `echo ask${n}.`));
  const ends = all.map(async (call, n) => [
    await call.before(),
    await call.after(output(`answer${n}.`)),
  ]);
  for (const end of (await Promise.all(ends)).flat()) assert.deepEqual(end, SILENCE);

  assert.deepEqual(await summary(machine), Array(50).fill("built-in Bash ok"));
  for (const row of await calls(machine)) assert.equal(row.conversation, "talk");
  for (const call of await recorded(machine)) assert.match(call, /ask(\d+)\..*answer\1\./);
  assert.equal((await readdir(machine.path(".midwire/sessions"))).length, 1);
});

test("a hook that was killed while it wrote the notes costs no open call its row", async (t) => {
  const machine = await begin(t);
  const call = bash(machine, "1", "ls");
  await call.before();
  const folder = machine.path(".midwire/state/hooks");
  const notes = (await readdir(folder)).find((name) => /^claude-code-.*\.json$/.test(name));
  await appendFile(`${folder}/${notes}`, "]}");
  await call.after(output("a"));
  assert.deepEqual(await summary(machine), ["built-in Bash ok"]);
});

test("equal calls without ids each get an end, and an end needs no beginning", async (t) => {
  const machine = await begin(t);
  const same = copilot(machine, "bash", { command: "date" });
  await Promise.all([1, 2, 3].map(same.before));
  await Promise.all([1, 2, 3].map(same.after));
  await copilot(machine, "view", { path: "/a" }).after();
  const expected = [...Array(3).fill("built-in bash ran"), "built-in view ok"];
  assert.deepEqual(await summary(machine), expected);
});

test("a command is ok only with exit status 0, also in a private log", async (t) => {
  const machine = await begin(t);
  for (const record of ["full", "calls"]) {
    await machine.midwire("hooks", "logging", "built-in", "--record", record);
    const passing = bash(machine, `passing-${record}`, "true");
    await passing.after(output(""));
    const { input } = bash(machine, `failing-${record}`, "false");
    await hook(machine, "claude-code", "failure", { ...input, error: "Exit code 3\nno" });
    await hook(machine, "codex", "after", { ...input, tool_response: "no" });
    await claude(machine, `watch-${record}`, "Monitor", { command: "make" }).after({ taskId: "a" });
  }
  const ends = (await calls(machine)).map((call) => `${call.outcome} ${call.exit_status}`);
  const expected = ["ok 0", "ran 3", "ran null", "ran null"];
  assert.deepEqual(ends, [...expected, ...expected]);
});

test("a call whose end never comes is not running after its turn", async (t) => {
  const machine = await begin(t);
  const call = bash(machine, "lost", "true");
  await call.before();
  assert.deepEqual(await summary(machine), ["built-in Bash pending"]);
  assert.deepEqual(await call.stop(), SILENCE);
  assert.deepEqual(await summary(machine), ["built-in Bash unreported"]);
});

test("rules mark in monitor mode, and deny as guardrails", async (t) => {
  const machine = await begin(t, "monitor", DENY);
  assert.deepEqual(await bash(machine, "1", "rm -rf a").before(), SILENCE);
  assert.equal((await machine.filesWith(["No rm"], ".midwire/sessions")).length, 1);

  const writes = { name: "Writes", when: "is:write", action: "deny" };
  await machine.write(".midwire/rules.json", { mode: "guardrails", rules: [DENY, writes] });
  const denied = bash(machine, "2", "rm -rf b");
  assert.match(reasonOf(await denied.before()), /rule "No rm": It deletes/);
  await denied.after(output("an end that some agents report all the same"));
  assert.deepEqual(await claude(machine, "3", "Read", { file_path: "/a" }).before(), SILENCE);
  assert.deepEqual(await summary(machine), [
    "built-in Bash pending",
    "built-in Bash blocked",
    "built-in Read pending",
  ]);
});

test("a call that cannot be judged is denied, but only with guardrails on", async (t) => {
  const machine = await begin(t, "guardrails");
  const { input } = bash(machine, "1", "ls");
  const twice = JSON.stringify(input).replace('"command":', '"command":"rm a","command":');
  const huge = { ...input, tool_input: { command: "x".repeat(33 << 20) } };
  const before = (given) => hook(machine, "claude-code", "before", given);
  assert.match(reasonOf(await before(twice)), /cannot be checked.*same key twice/);
  assert.match(reasonOf(await before(huge)), /cannot be checked.*longer than 32 MiB/);
  await machine.write(".midwire/rules.json", { mode: "monitor" });
  assert.deepEqual(await before(twice), SILENCE);

  await rm(machine.path(".midwire/state"), { recursive: true });
  await machine.write(".midwire/rules.json", "{");
  assert.match(reasonOf(await before(input)), /rules cannot be read/);
  assert.deepEqual(await before({ news: 1 }), SILENCE);
});

test("a confirmation is a hold that is allowed or denied, and never edited", async (t) => {
  const machine = await begin(t, "guardrails", ASK);
  assert.match(reasonOf(await bash(machine, "alone", "ls").before()), /has not confirmed/);

  const api = new Api(machine);
  await api.call("held");
  async function held(id) {
    const call = bash(machine, id, "ls");
    const ended = call.before();
    const [{ ref }] = await api.held(1);
    return {
      call,
      ended,
      decide: (verdict) => api.call("decide", { ref, is_reply: false, verdict }),
    };
  }
  const allowed = await held("allowed");
  await assert.rejects(allowed.decide({ action: "edit", text: "{}" }), /cannot be edited/);
  await allowed.decide({ action: "forward" });
  assert.deepEqual(await allowed.ended, SILENCE);
  await allowed.call.after(output("files"));

  for (const action of ["refuse", "drop"]) {
    await api.held(0);
    const denied = await held(action);
    await denied.decide({ action });
    assert.match(reasonOf(await denied.ended), /The user denied/);
  }
  const outcomes = (await calls(machine)).map(({ outcome }) => outcome);
  assert.deepEqual(outcomes, ["blocked", "ok", "blocked", "blocked"]);
});

test("breakpoints and a server's options leave a hook's calls alone", async (t) => {
  const machine = await begin(t);
  await machine.midwire("intercept", "on");
  await machine.midwire("options", "built-in", "--hide", "Bash");
  assert.deepEqual(await bash(machine, "1", "ls").before(), SILENCE);
});

test("a wrapped server's calls are its proxy's, also after a crash", async (t) => {
  const machine = await begin(t, "guardrails", { ...ASK, action: "deny" });
  const entry = wrapped(servers.clock(), { client: "claude-code", name: "clock" });
  entry.args.unshift("--redact-parameters");
  await machine.write(".claude.json", { mcpServers: { clock: entry } });
  const call = (id, source) => mcp(machine, id, "clock", "now", { city: "Basel" }, source);

  // The agent may have started before the wrap, so the hook judges, as privately as a proxy would.
  assert.match(reasonOf(await call("doubt").before()), /blocked/);
  const client = await connect(machine, entry);
  assert.deepEqual(await call("live").before(), SILENCE);
  await call("live").after([{ type: "text", text: "noon in Basel" }]);
  assert.match(reasonOf(await call("namesake", "plugin").before()), /blocked/);
  await client.close();
  assert.deepEqual(await call("crashed").before(), SILENCE);

  assert.deepEqual(await summary(machine), ["clock now blocked", "clock now blocked"]);
  assert.deepEqual(await machine.filesWith(["Basel"], ".midwire"), []);
});

test("the gateway and --listen are proxies, and other servers are the hook's", async (t) => {
  const machine = await begin(t);
  // Nothing is sent to this address.
  const args = ["--url", "http://127.0.0.1:1/mcp", "--listen", "127.0.0.1:0"];
  const listener = spawn(SIDECAR, args, { env: machine.env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(listener, "exit");
  machine.defer(() => listener.kill() && exited);
  const [line] = await once(createInterface(listener.stderr), "line");
  const mcpServers = {
    midwire: { command: SIDECAR, args: ["gateway", "--config", "/g.json"] },
    "midwire-traffic": { command: SIDECAR, args: ["mcp"] },
    web: { type: "http", url: line.match(/listening on (\S+)/)[1] },
    "web-notes": { command: "notes", args: [] },
  };
  await machine.write(".copilot/mcp-config.json", { mcpServers });

  for (const name of ["midwire-a__b", "web-get", "web-notes-add", "midwire-traffic-search"]) {
    const call = copilot(machine, name, { name });
    assert.deepEqual([await call.before(), await call.after()], [SILENCE, SILENCE]);
  }
  assert.deepEqual(await summary(machine), ["web-notes add ok", "midwire-traffic search ok"]);
  const results = (await recorded(machine)).map((call) => call.includes("done"));
  assert.deepEqual(results, [true, false]);
});

test("private logging hides arguments, their echoes and results", async (t) => {
  const machine = await begin(t, "guardrails", DENY);
  await machine.midwire("hooks", "logging", "built-in", "--redact-parameters");
  await machine.midwire("hooks", "logging", "*", "--record", "calls");
  const shell = bash(machine, "1", "Zanzibar");
  await shell.before();
  await shell.after(output("Zanzibar: not found"));
  assert.match(reasonOf(await bash(machine, "2", "rm Zanzibar").before()), /No rm/);
  const plugin = mcp(machine, "3", "maps", "find", { what: "kept" }, "plugin");
  await plugin.before();
  await plugin.after([{ type: "text", text: "Zanzibar" }]);
  assert.match((await recorded(machine)).join(), /not found.*kept/);

  await machine.write(".midwire/settings.json", { hook_logging: { "*": { recrod: "calls" } } });
  await bash(machine, "4", "Zanzibar").before();
  assert.equal((await calls(machine)).length, 4);
  assert.deepEqual(await machine.filesWith(["Zanzibar"], ".midwire"), []);
});

test("a credential in a hook's environment is redacted wherever it is repeated", async (t) => {
  const machine = await begin(t);
  const call = bash(machine, "1", "./show");
  await call.after(output("it is plum7otter"), { SHOP_API_KEY: "plum7otter" });
  await machine.midwire("export", "--output", machine.path("export.json"));
  assert.match(await machine.read("export.json"), /it is <redacted>/);
});

test("bad usage and unknown input end in silence, also with guardrails on", async (t) => {
  const machine = await begin(t, "guardrails", { ...ASK, action: "deny" });
  const { input } = bash(machine, "1", "ls");
  for (const args of [[], ["vim", "before"], ["claude-code", "soon"], ["--new"], ["--home"]]) {
    assert.deepEqual(await run(machine, [SIDECAR, "hook", ...args], giving(input)), SILENCE);
  }
  for (const given of ["", "\0\xff", "[]", "{", { private: "Zanzibar" }]) {
    assert.deepEqual(await hook(machine, "claude-code", "before", given), SILENCE);
  }
  for (const shell of ['exec "$0" hook codex before <&-', 'yes | "$0" hook codex before']) {
    const { status, stdout } = await run(machine, ["sh", "-c", shell, SIDECAR], giving(""));
    assert.deepEqual({ status, stdout }, { status: 0, stdout: "" });
  }
  assert.match(await machine.read(".midwire/state/hooks/claude-code.unrecognised"), /it has no/);
  assert.deepEqual(await machine.filesWith(["Zanzibar"], ".midwire"), []);

  const leavingOpen = (stdin) => stdin.write(JSON.stringify(input));
  const command = [SIDECAR, "--home", machine.path(".midwire"), "hook", "claude-code", "before"];
  assert.match(reasonOf(await run(machine, command, leavingOpen)), /blocked/);
});

test("a typo for `midwire hooks` is a usage error", async (t) => {
  const machine = await begin(t);
  const { status, stderr } = await run(machine, [SIDECAR, "hook", "install"], giving(""));
  assert.equal(status, 2);
  assert.match(stderr, /'hooks'/);
});

test("a home that is gone stays gone", async (t) => {
  const machine = await Machine.create(t);
  const call = bash(machine, "1", "ls");
  const ends = [await call.before(), await call.after(output("a")), await call.stop()];
  assert.deepEqual(ends, [SILENCE, SILENCE, SILENCE]);
  assert.equal(existsSync(machine.path(".midwire")), false);
});

test("rules hold where nothing can be written", async (t) => {
  const rules = [DENY, { ...ASK, when: "arg.command:git*" }];
  const [full, unwritable] = [await begin(t, "guardrails", ...rules), await begin(t)];
  await unwritable.write(".midwire/rules.json", { mode: "guardrails", rules });
  // Permissions would not stop root.
  for (const name of ["sessions", "state", "run"]) await unwritable.write(`.midwire/${name}`, "");

  for (const [machine, limit] of [
    [full, "trap '' XFSZ; ulimit -f 0"],
    [unwritable, ":"],
  ]) {
    const command = ["sh", "-c", `${limit}; exec "$0" hook claude-code before`, SIDECAR];
    const before = (words) => run(machine, command, giving(bash(machine, "1", words).input));
    assert.deepEqual(await before("ls"), SILENCE);
    assert.match(reasonOf(await before("rm a")), /No rm/);
    assert.match(reasonOf(await before("git push")), /has not confirmed/);
  }
});
