import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, connectGateway, OWN_TOOLS, support } from "./support/gateway.js";
import { Machine, servers, until } from "./support/index.js";
import { written } from "./support/ledger.js";

for (const era of ["legacy", "modern"]) {
  /** Each era has its own way to ask for logs. Gives the `_meta` for a call. */
  const askForLogs = async (client, level) =>
    era === "modern"
      ? { "io.modelcontextprotocol/logLevel": level }
      : client.setLoggingLevel(level);

  test(`${era}: the reference servers work through one gateway`, async (t) => {
    const machine = await Machine.create(t);
    await configure(machine, {
      all: servers.everything(),
      files: servers.filesystem(machine.home),
      memory: servers.memory(machine.path("memory.jsonl")),
    });
    const { client, call, text, tools, heard, subscribe, watchTools } = await connectGateway(
      machine,
      era,
    );
    // Before any upstream is ready.
    const document = "demo://resource/static/document/architecture.md";
    await subscribe(document);
    await watchTools();

    await t.test("tools", async () => {
      const names = await tools();
      for (const name of ["all__echo", "files__write_file", "memory__read_graph"]) {
        assert.ok(names.includes(name), name);
      }
      await call("files__write_file", { path: machine.path("é.txt"), content: "héllo" });
      assert.equal(await machine.read("é.txt"), "héllo");
      const entities = [{ name: "Ada", entityType: "person", observations: [] }];
      await call("memory__create_entities", { entities });
      assert.deepEqual((await call("memory__read_graph")).structuredContent.entities, entities);
      await assert.rejects(call("nobody__echo"), /No server .* offers nobody__echo/);
    });

    await t.test("prompts and completion", async () => {
      const name = "all__completable-prompt";
      assert.ok((await client.listPrompts()).prompts.some((it) => it.name === name));
      const { completion } = await client.complete({
        ref: { type: "ref/prompt", name },
        argument: { name: "department", value: "Eng" },
      });
      assert.deepEqual(completion.values, ["Engineering"]);
      const prompt = await client.getPrompt({ name, arguments: { department: "X", name: "Ada" } });
      assert.match(prompt.messages[0].content.text, /promote Ada/);
    });

    await t.test("resources, templates and subscriptions", async () => {
      assert.ok((await client.listResources()).resources.some((it) => it.uri === document));
      const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
      const { completion } = await client.complete({
        ref: { type: "ref/resource", uri: uriTemplate },
        argument: { name: "resourceId", value: "7" },
      });
      const uri = uriTemplate.replace("{resourceId}", completion.values[0]);
      assert.match((await client.readResource({ uri })).contents[0].text, /Resource 7/);
      await call("all__toggle-subscriber-updates");
      await until("an update", () => heard("resources/updated").some((it) => it.uri === document));
    });

    await t.test("sampling, elicitation and roots, all at once", async () => {
      await until("the tools that need them", async () =>
        (await tools()).includes("all__get-roots-list"),
      );
      const [sampled, elicited, roots] = await Promise.all([
        text("all__trigger-sampling-request", { prompt: "Hi" }),
        text("all__trigger-elicitation-request"),
        text("all__get-roots-list"),
      ]);
      assert.match(sampled, /Sampled words/);
      assert.match(elicited, /Ada/);
      assert.match(roots, /Home root/);
    });

    await t.test("progress and logging", async () => {
      const onprogress = () => {};
      await call(
        "all__trigger-long-running-operation",
        { duration: 0.3, steps: 3 },
        { onprogress },
      );
      assert.deepEqual(
        heard("progress").map((it) => it.progress),
        [1, 2, 3],
      );
      await call("all__toggle-simulated-logging", {}, {}, await askForLogs(client, "debug"));
      await until("a log message", () => heard("message").some((it) => /level/.test(it.data)));
    });

    await t.test("traffic stands under each upstream's name", async () => {
      const rows = await machine.log("--filter", "method:tools/call outcome:ok");
      const seen = rows.map((it) => `${it.client} ${it.server} ${it.tool}`);
      for (const row of ["all get-roots-list", "files write_file", "memory read_graph"]) {
        assert.ok(seen.includes(`editor ${row}`), row);
      }
    });
  });

  test(`${era}: a modern-only upstream asks, logs and announces changes`, async (t) => {
    const machine = await Machine.create(t);
    await configure(machine, { new: support("modern") });
    const { client, call, text, tools, heard, subscribe, watchTools } = await connectGateway(
      machine,
      era,
    );
    assert.deepEqual(await tools(), ["new__ask", "new__primes", "new__change", ...OWN_TOOLS]);
    const { who, words, where } = JSON.parse(await text("new__ask"));
    assert.deepEqual(
      [who.content.name, words.content.text, where.roots[0].name],
      ["Ada", "Sampled words", "Home root"],
    );
    const primes = await call("new__primes");
    assert.equal(primes.content[0].text, "2, 3");
    assert.deepEqual(primes.structuredContent, era === "modern" ? [2, 3] : undefined);

    await watchTools();
    await subscribe("note://today");
    assert.equal((await client.readResource({ uri: "note://today" })).contents[0].text, "Hi");
    await call("new__change", {}, {}, await askForLogs(client, "info"));
    for (const news of ["tools/list_changed", "resources/updated", "message"]) {
      await until(news, () => heard(news).length > 0);
    }
    assert.equal(await text("new__added"), "New");

    await t.test("and goes on after a restart", async () => {
      await machine.midwire("restart", "new");
      await until("the new process's tools", async () => !(await tools()).includes("new__added"));
      await call("new__change");
      await until("an update from it", () => heard("resources/updated").length === 2);
    });
  });

  test(`${era}: intercept, replay, restart and rules work on an upstream`, async (t) => {
    const machine = await Machine.create(t);
    const ledger = support("ledger", machine.path("ledger.txt"));
    await configure(machine, { ledger }, { record: "full" });
    await machine.write(".midwire/rules.json", {
      version: 1,
      mode: "guardrails",
      rules: [{ name: "no", when: "tool:append arg:bad", action: "deny", reason: "Not that" }],
    });
    const { text, tools } = await connectGateway(machine, era);
    await tools();
    assert.match(await text("ledger__append", { text: "bad" }), /Not that/);

    await machine.midwire("intercept", "on", "--filter", "tool:append", "--on", "request");
    const result = text("ledger__append", { text: "draft" });
    const { ref } = await until("a hold", async () =>
      JSON.parse((await machine.midwire("intercept", "list", "--json")).stdout),
    );
    const { stdout } = await machine.midwire("intercept", "show", ref);
    const edit = await machine.write("edit.json", stdout.replace("draft", "final"));
    await machine.midwire("intercept", "forward", ref, "--edit", edit);
    assert.equal(await result, "Appended final");
    await machine.midwire("intercept", "off");

    await machine.midwire("replay", ref, "--yes");
    await machine.midwire("restart", "ledger");
    assert.equal(await text("ledger__append", { text: "after" }), "Appended after");
    assert.deepEqual(await written(machine), ["final", "final", "after"]);
  });
}
