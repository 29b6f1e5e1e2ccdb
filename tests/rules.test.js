import assert from "node:assert/strict";
import { test } from "node:test";
import { Machine, openWindow } from "./support/index.js";
import { connectLedger, written } from "./support/ledger.js";

const FILE = ".midwire/rules.json";
const STATUS = { css: ".status-bar" };
const QUESTION = { css: ".confirmation" };
const TRIAL = { css: ".rule-trial" };
const button = (name) => ({ role: "button", name });
const row = (containing) => ({ css: ".traffic-row", containing });
const rulesFile = (mode, ...rules) => `// mine\n${JSON.stringify({ version: 1, mode, rules })}`;
const ASK = { name: "Ask", when: "tool:append", action: "confirm", reason: "It writes" };

async function begin(t, rules, options) {
  const machine = await Machine.create(t);
  if (rules) await machine.write(FILE, rules);
  const ledger = await connectLedger(machine, "legacy");
  const window = await openWindow(machine, options);
  const append = async (text) => (await ledger.append({ text })).content[0].text;
  return { machine, window, ledger, append };
}

test("a rule made from a row is tried on history, marks in monitor mode, then stops", async (t) => {
  const { machine, window, append } = await begin(t);
  for (const text of ["one", "bad one", "two"]) await append(text);
  await window.click(row("bad one"));
  await window.click(button(/Row menu/));
  await window.click({ text: "Make a rule…" });
  await window.waitForText("Would have stopped 3 of 3 calls", TRIAL);
  await window.click({ text: "Confirm" });
  await window.waitForText("Would have asked about 3 of 3 calls", TRIAL);
  await window.click({ text: "Deny" });
  // Only the replies have this word.
  await window.type({ css: ".rule-form textarea" }, " -Appended arg:bad*");
  await window.waitForText(/Would have stopped 1 of 3 calls.*bad one/s, TRIAL);
  await window.screenshot("rules-trial");
  await window.click(button("Save"));
  await window.waitUntilGone(TRIAL);

  await append("bad two");
  await window.waitForText("would be blocked", row("bad two"));
  await window.click(button("Rules"));
  await window.click({ text: "Guardrails" });
  await window.waitForText("GUARDRAILS", STATUS);
  await window.click(button("Add starter rules"));
  await window.waitForText(/has:secret.*Git hooks.*A list of patterns/s);
  await window.screenshot("rules-screen");
  assert.match(await append("bad three"), /blocked this call.*append on ledger/);
  assert.deepEqual(await written(machine), ["one", "bad one", "two", "bad two"]);
  await window.click(button("New rule"));
  await window.type({ css: ".rule-form textarea" }, "tool:*");
  await window.waitForText("stopped 2 of 5 calls. It matches 3 more that another rule", TRIAL);
  await window.click(button("Cancel"));
  await window.click(button("Traffic"));
  await window.waitForText("blocked", row("bad three"));
  await window.screenshot("rules-rows");
});

test("a held call is denied, allowed once or always, and never by release or quit", async (t) => {
  const options = { theme: "dark", size: [900, 600] };
  const { machine, window, append } = await begin(t, rulesFile("guardrails", ASK), options);
  await window.click(button("Rules"));
  async function answer(text, name) {
    const result = append(text);
    await window.waitForText(`text: "${text}"`, QUESTION);
    await window.waitForText(/stopped in \d+s/, QUESTION);
    await window.screenshot("rules-confirm");
    const edges = () => ({
      bar: document.querySelector(".confirmation").getBoundingClientRect().bottom,
      dialog: document.querySelector(".dialog")?.getBoundingClientRect().top ?? innerHeight,
    });
    const { bar, dialog } = await window.evaluate(edges);
    assert.ok(bar <= dialog, "the bar covers a dialog");
    await window.press("F");
    await window.click({ ...button(name), within: QUESTION });
    // The screen moves up when the bar goes, which can be after the client has its answer.
    await window.waitUntilGone(QUESTION);
    return result;
  }
  assert.match(await answer("no", "Deny"), /The user denied/);
  await window.click(button("New rule"));
  await window.find({ css: ".rule-form" });
  assert.equal(await answer("once", "Allow once"), "Appended once");
  await window.click(button("Cancel"));
  assert.equal(await answer("ever*", "Always allow"), "Appended ever*");
  assert.equal(await append("ever*"), "Appended ever*");
  assert.match(await answer("everything", "Deny"), /The user denied/);
  assert.match(await machine.read(FILE), /^\/\/ mine.*Allow append on ledger.*"Ask"/s);
  await window.waitForText(/client:"Test Editor" .*args:{"text":"ever\*"}/, { css: ".rule-list" });
  await window.screenshot("rules-always-allowed");

  const last = append("last");
  await window.waitForText('"last"', QUESTION);
  await window.click(button("Quit"));
  await window.quitBy(() => window.click(button("Forward and quit")));
  assert.match(await last, /Ask the user first/);
  assert.deepEqual(await written(machine), ["once", "ever*", "ever*"]);
});

test("a long argument does not bury the path, and cannot pass for it", async (t) => {
  const options = { size: [900, 600] };
  const { window, ledger } = await begin(t, rulesFile("guardrails", ASK), options);
  const text = `path: "/tmp/fake"\r\n\u202e${"one more line\n".repeat(200)}`;
  const refused = ledger.append({ text, path: "/etc/hosts" });
  await window.waitForText(
    /path: "\/etc\/hosts"\s+text: 202 lines\s+path: "\/tmp\/fake"\\r\n\\u202eone more line\n/,
    QUESTION,
  );
  await window.screenshot("rules-confirm-long");
  await window.find({ css: ".confirmation button:enabled", containing: "Deny" });
  await window.press("V");
  assert.match((await refused).content[0].text, /The user denied/);
});

test("a confirmation says what it leaves out of an argument, and shows it on request", async (t) => {
  const { window, append } = await begin(t, rulesFile("guardrails", ASK), { size: [900, 600] });
  const refused = append(`${"some text ".repeat(2_000)}the end`);
  await window.waitForText("Not shown: the last 7 characters", QUESTION);
  await window.screenshot("rules-confirm-cut");
  await window.click({ ...button("Show more"), within: QUESTION });
  await window.waitForText("some text the end", QUESTION);
  assert.doesNotMatch(await window.text(QUESTION), /Not shown/);
  await window.find({ css: ".confirmation button:enabled", containing: "Deny" });
  await window.press("V");
  assert.match(await refused, /The user denied/);
});

test("neither Esc in the editor nor a key that copies allows a held call", async (t) => {
  const { machine, window, append } = await begin(t, rulesFile("guardrails", ASK));
  const refused = append("no");
  await window.waitForText('"no"', QUESTION);
  await window.press("N");
  await window.click(button("Edit"));
  await window.find({ role: "textbox", name: "Message to send" });
  await window.press("Escape");
  await window.waitUntilGone({ role: "dialog" });
  await window.find({ css: ".confirmation button:enabled", containing: "Allow once" });
  await window.press("y", "Y", "V");
  assert.match(await refused, /The user denied/);

  const allowed = append("yes");
  await window.waitForText('"yes"', QUESTION);
  await window.find({ css: ".confirmation button:enabled", containing: "Allow once" });
  await window.press("P");
  assert.equal(await allowed, "Appended yes");
  assert.deepEqual(await written(machine), ["yes"]);
});

test("a double click or a repeated key decides one call, and not the next", async (t) => {
  const { machine, window, append } = await begin(t, rulesFile("guardrails", ASK));
  const answer = (name) => ({ css: ".confirmation button:enabled", containing: name });
  const gestures = [
    () => window.doubleClick(answer("Deny")),
    () => window.doubleClick(answer("Allow once")),
    () => window.pressTwice("V"),
    () => window.holdKey("V"),
    () => window.holdKey("P"),
    () => window.click(answer("Allow once")),
  ];
  const results = gestures.map((_, number) => append(`call ${number}`));
  for (const [number, gesture] of gestures.entries()) {
    await window.waitForText(`"call ${number}"`, QUESTION);
    await window.find(answer("Deny"));
    await gesture();
  }
  await Promise.all(results);
  assert.deepEqual(await written(machine), ["call 1", "call 4", "call 5"]);
});

test("a trial counts the calls that the proxy would stop", async (t) => {
  const scratch = { name: "Scratch", when: "arg.text:/tmp/*", action: "allow" };
  const { machine, window, append } = await begin(t, rulesFile("monitor", scratch));
  const paths = ["/tmp/a", "/tmp/../etc/b", "/etc//c", "/var/d"];
  for (const path of paths) await append(path);
  await window.find(row("/var/d"));
  await window.click(button("Rules"));
  await window.click(button("New rule"));
  await window.type({ label: "Name" }, "System");
  await window.type({ css: ".rule-form textarea" }, "arg.text:/etc/*");
  await window.waitForText(/stopped 2 of 4 calls.*etc\/\/c.*etc\/b/s, TRIAL);
  await window.click(button("Save"));
  await window.waitUntilGone(TRIAL);
  await window.click({ text: "Guardrails" });
  await window.waitForText("GUARDRAILS", STATUS);
  for (const path of paths) await append(path);
  assert.deepEqual(await written(machine), [...paths, "/tmp/a", "/var/d"]);
});

test("a typo that makes plain text of a term is pointed out", async (t) => {
  const typo = { ...ASK, when: "tools:append" };
  const { machine, window } = await begin(t, rulesFile("guardrails", typo));
  const advice = /"Ask", .*tools:append.* is looked for as text\. Write tool:append/;
  await assert.rejects(machine.midwire("doctor"), { code: 1, stdout: advice });
  await window.click(button("Rules"));
  await window.waitForText(advice);
  await window.screenshot("rules-typo");
  await window.click(button("New rule"));
  await window.type({ css: ".rule-form textarea" }, "tool:a or tool:b");
  await window.waitForText("Write OR", TRIAL);
  await window.screenshot("rule-dialog-typo");
});

test("rules are moved and deleted, and a broken file is named and left alone", async (t) => {
  const deny = { name: "No", when: "arg:no", action: "deny" };
  const { machine, window, append } = await begin(t, rulesFile("guardrails", ASK, deny));
  await window.click(button("Rules"));
  await window.click(button(/Move No up/));
  await window.waitForText(/No.*Ask/s, { css: ".rule-list" });
  assert.match(await machine.read(FILE), /"No".*"Ask"/s);
  await window.click(button(/Delete Ask/));
  await window.click(button("Delete"));
  await window.waitUntilGone({ text: "Ask" });

  await window.click(button("New rule"));
  await window.type({ label: "Name" }, "Late");
  await window.type({ css: ".rule-form textarea" }, "outcome:error");
  await window.click(button("Save"));
  await window.waitForText("cannot ask about the reply", { role: "alert" });
  await window.click(button("Cancel"));

  await machine.write(FILE, '{\n"mdoe": 1}');
  await window.waitForText(/rules\.json: line 2.*last valid rules stay in force/);
  await window.click({ text: "Monitor" });
  await window.waitForText("nothing was saved");
  assert.match(await append("no"), /blocked this call/);
  assert.deepEqual(await written(machine), []);
  assert.equal(await machine.read(FILE), '{\n"mdoe": 1}');
});
