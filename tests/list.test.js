import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, Machine, openWindow, servers, wrapped } from "./support/index.js";

const ROWS = { css: "[role=rowgroup] [role=row]" };
const SELECTED = { css: "[role=row][aria-selected=true]" };
const row = (containing) => ({ ...ROWS, containing });
const button = (name) => ({ role: "button", name });
const LOGGING = wrapped(servers.logging(), { client: "editor", name: "notes" });

async function save(client, ...texts) {
  for (const text of texts) await client.callTool({ name: "save", arguments: { text } });
}

async function openOn(t, ...texts) {
  const machine = await Machine.create(t);
  const client = await connect(machine, LOGGING);
  await save(client, ...texts);
  const window = await openWindow(machine, { size: [1280, 800] });
  await window.find(row(texts.at(-1)));
  return { machine, client, window };
}

const waitForCount = (window, target, count) =>
  window.until(`${count} rows`, async () => (await window.all(target)).length === count);

async function clickWith(window, key, target) {
  const pause = { type: "pause" };
  const mouse = [
    { type: "pointerMove", origin: await window.find(target), x: 0, y: 0 },
    { type: "pointerDown", button: 0 },
    { type: "pointerUp", button: 0 },
  ];
  const value = { Shift: "\uE008", Control: "\uE009" }[key];
  const keys = [{ type: "keyDown", value }, pause, pause, { type: "keyUp", value }];
  const actions = [
    { type: "key", id: "keyboard", actions: keys },
    { type: "pointer", id: "mouse", actions: mouse },
  ];
  await window.send("POST", "/actions", { actions });
}

/** The clipboard's text, read by pasting it into the filter. */
async function paste(window) {
  await window.press("/", "Control+v");
  const read = () => window.evaluate(() => document.querySelector("[role=combobox]").value);
  const text = await window.until("the pasted text", read);
  await window.click(button("Clear the filter"));
  return text;
}

test("at 1280x800, 22 calls of a server that logs each request are on screen", async (t) => {
  const { machine, window } = await openOn(t, ...Array.from({ length: 40 }, (_, n) => `n${n}.`));
  const logged = await machine.log("--filter", "kind:stderr Processing");
  assert.equal(logged.length, 40, "the command line keeps a row for each line");

  const calls = await window.evaluate(() => {
    const top = document.querySelector(".traffic-header").getBoundingClientRect().bottom;
    const { bottom } = document.querySelector("[role=grid]").getBoundingClientRect();
    return [...document.querySelectorAll("[role=row][data-kind=call]")].filter((call) => {
      const box = call.getBoundingClientRect();
      return box.top >= top && box.bottom <= Math.min(bottom, innerHeight);
    }).length;
  });
  t.diagnostic(`${calls} calls are on screen`);
  assert.ok(calls >= 22, `only ${calls} calls are on screen`);
  assert.doesNotMatch(await window.text({ css: "[role=grid]" }), /tools\/call|Client/);
  await window.find(row(["save", /log lines?/, "may write"]));

  await window.click({ role: "radio", name: "Messages" });
  await window.find(row("Processing request"));
});

test("a block of stderr keeps its indentation, and the chips are remembered", async (t) => {
  const { window } = await openOn(t, "first");
  await window.find(row("Settings:\n  folder: notes"));
  await window.click(button("Protocol"));
  await window.waitUntilGone(row("initialize"));
  await window.click(button("Logs"));
  await waitForCount(window, ROWS, 2);

  await window.send("POST", "/refresh", {});
  await window.until("the list after a reload", async () => /2 rows/.test(await window.text()));
});

test("Clear and Pause hide traffic for a while, and lose none", async (t) => {
  const { client, window } = await openOn(t, "earlier");
  await window.click(button("Clear"));
  await window.waitForText("Nothing was deleted");
  await save(client, "later");
  await window.find(row("later"));
  assert.deepEqual(await window.all(row("earlier")), []);

  await window.click(button("Pause"));
  await window.waitForText("paused");
  await save(client, "meanwhile");
  await window.find({ role: "slider", name: /2 rows/ });
  assert.deepEqual(await window.all(row("meanwhile")), []);
  await window.press("Control+e");
  await window.find(row("meanwhile"));

  await window.click(button(/^Time range: Cleared at/));
  await window.click(button("Last hour"));
  await window.find(row("earlier"));
});

test("a restart is one divider, and the range follows the last one", async (t) => {
  const { machine, client, window } = await openOn(t, "old run");
  await window.press("h");
  await window.click(button("Since the last restart"));
  await window.find(row("old run"));
  await client.close();
  await save(await connect(machine, LOGGING), "new run");
  await window.find(row("new run"));
  await window.waitUntilGone(row("old run"));

  await window.press("h");
  await window.click(button("Last hour"));
  await window.find(row("old run"));
  await waitForCount(window, row("notes restarted"), 1);
  assert.deepEqual(await window.all(row(/exit/i)), []);
});

test("several rows are selected by mouse and keys, then copied or exported", async (t) => {
  const { machine, window } = await openOn(t, "alpha", "beta", "gamma", "delta");
  await window.click(row("alpha"));
  await clickWith(window, "Shift", row("gamma"));
  await waitForCount(window, SELECTED, 3);
  await clickWith(window, "Control", row("beta"));
  await window.waitForText("2 rows selected");
  await window.press("Control+ArrowDown", "Control+Space");
  await window.find({ ...SELECTED, containing: "delta" });
  await window.waitForText("3 rows selected");
  await window.press("Shift+ArrowUp");
  await window.waitForText("2 rows selected");

  await window.copyBy(button(/^Copy the selected rows/));
  const copied = await paste(window);
  assert.match(copied, /gamma.*delta/s);
  assert.doesNotMatch(copied, /alpha|beta/);

  await window.click(row("alpha"));
  await window.press("Shift+ArrowDown");
  await window.click(button(/^Export the selected rows/));
  await window.waitForText("2 selected rows", { role: "dialog" });
  await window.click(button("Export redacted"));
  await window.chooseInDialog("^Save$", machine.path("out.json"));
  await window.waitForText("Exported with");
  const exported = await machine.read("out.json");
  assert.match(exported, /alpha.*beta/s);
  assert.match(exported, /Processing request/);
  assert.doesNotMatch(exported, /gamma/);
});

test("with several rows selected, y and Y are theirs and not the open pane's", async (t) => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const { window } = await openOn(t, "alpha", `${token} beta`);
  await window.click(row("alpha"));
  await window.press("Shift+ArrowDown");
  await window.waitForText(token, { role: "region", name: "Request" });
  await window.press("Y");
  await window.waitForText("2 selected rows", { role: "dialog" });
  await window.press("Escape");
  await window.waitUntilGone({ role: "dialog" });
  await window.copyWith(() => window.press("y"));
  assert.match(await paste(window), /alpha.*<redacted> beta/s);
});

test("the list of keys has each action once", async (t) => {
  const { window } = await openOn(t, "alpha");
  await window.click(row("alpha"));
  await window.waitForText("Saved", { role: "region", name: "Response" });
  await window.press("?");
  assert.equal((await window.text({ role: "dialog" })).match(/Copy request/g).length, 1);
});

test("the whole session's stderr follows a running server", async (t) => {
  const { client, window } = await openOn(t, "alpha");
  await window.click(row("Settings:"));
  await window.click({ role: "radio", name: "Whole session" });
  const details = { role: "region", name: "Details" };
  await window.waitForText("Processing request", details);
  await save(client, "beta");
  await window.waitForText(/Processing request.*Processing request/s, details);
});

test("a held call is reached from the Summary", async (t) => {
  const { client, window } = await openOn(t, "alpha");
  await window.press("i");
  await window.find({ css: ".intercept-toggle [aria-pressed=true]" });
  await window.click({ role: "radio", name: "Summary" });
  const saving = save(client, "waiting");
  await window.click(button(/Show next$/));
  await window.find({ ...SELECTED, containing: "waiting" });
  await window.press("i");
  await saving;
});

test("a row's menu copies, narrows the list to its tool, edits and replays", async (t) => {
  const { window } = await openOn(t, "again");
  const choose = async (name) => {
    await window.rightClick(row("again"));
    await window.click({ role: "menuitem", name });
  };
  await window.copyWith(() => choose("Copy"));
  assert.match(await paste(window), /again.*Saved/s);
  await choose("Only this tool");
  await waitForCount(window, ROWS, 1);
  await choose("Edit and replay…");
  await window.waitForText("again", { role: "dialog" });
  await window.click({ ...button("Close"), within: { role: "dialog" } });
  await choose("Replay");
  await window.click({ ...button("Send"), within: { css: "[role$=dialog]" } });
  await window.find(row(["again", "replay"]));
});

test("the button for new rows covers no row", async (t) => {
  const texts = Array.from({ length: 40 }, (_, n) => `n${n}.`);
  const { client, window } = await openOn(t, ...texts);
  await window.click(row("n39."));
  await save(client, "unseen");
  const pill = await window.find(button("1 new row"));
  const overlap = (pill) =>
    pill.getBoundingClientRect().bottom -
    document.querySelector(".traffic-header").getBoundingClientRect().bottom;
  assert.ok((await window.evaluate(overlap, pill)) <= 0);
});

test("a hit in a 1.6 MB call is quoted in its row, and the details show it", async (t) => {
  const { client, window } = await openOn(t, "small");
  await save(client, `${"filler words\n".repeat(120_000)}the Pistachio stands last`);
  await window.press("/", ..."pistachio", "Enter");
  await window.click(row("the Pistachio stands last"));
  const isHitInView = () => {
    const pane = document.querySelector("[aria-label=Details]");
    const [box, hits] = [pane?.getBoundingClientRect(), pane?.querySelectorAll("*") ?? []];
    return [...hits].some((hit) => {
      const { top, bottom } = hit.getBoundingClientRect();
      return hit.textContent === "Pistachio" && top >= box.top && bottom <= box.bottom;
    });
  };
  await window.until("the hit to be in view", () => window.evaluate(isHitInView));
});
