/**
 * Drives the real window as a user would. Everything waits for what it needs.
 *
 *     const machine = await Machine.create(test);
 *     const window = await openWindow(machine, { theme: "dark" });
 *     await window.click({ role: "button", name: /demo/ });
 *     await window.waitForText("timed out");
 *     await window.press("ArrowDown");
 *     await window.screenshot("demo");
 *
 * A target is `{ role, name? }`, `{ label }`, `{ text }` or `{ css }`, with an optional `within`
 * target, `containing` text and `nth` match. Strings match whole, as in Testing Library, except
 * for `containing`; regular expressions work too.
 */

import assert from "node:assert/strict";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { inspect } from "node:util";
import { TESTS } from "./machine.js";
import { aimAt, awaitAnswers, endAim, holdTimers, isTyping } from "./page.js";
import { until } from "./wait.js";
import { startDisplay, startSession } from "./webdriver.js";

/** Overrides each test's own choice, to look at every screen in one theme. */
export const THEME = process.env.MIDWIRE_TEST_THEME;
export const OUTPUT = join(TESTS, "output", THEME ?? "");
/** It names another machine while one is shown. */
const TITLE = "^Midwire(: .+)?$";
const SECOND_PRESS_MS = 250;
/** The page's timers that end a word of feedback are longer. */
const SHORT_TIMER_MS = 1000;
/** Enough for a screen, its data and what that leads to. Under steady traffic there is no end. */
const SETTLING_ROUNDS = 4;
const TESTING_LIBRARY = "node_modules/@testing-library/dom/dist/@testing-library/dom.umd.min.js";

/** WebDriver's code points for keys that type no character. */
const KEYS = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE006",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: "\uE00D",
  PageUp: "\uE00E",
  PageDown: "\uE00F",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  Delete: "\uE017",
  F1: "\uE031",
  F4: "\uE034",
  F5: "\uE035",
  F6: "\uE036",
  F8: "\uE038",
  F9: "\uE039",
};

/** Starts the app on a display of its own, and waits for nothing. It is closed with the machine. */
export async function launchWindow(machine, { theme = "light", app, args = [], env } = {}) {
  const display = await startDisplay(machine);
  const desktop = {
    DISPLAY: display,
    GTK_THEME: (THEME ?? theme) === "dark" ? "Adwaita:dark" : "Adwaita",
    LANG: "C.UTF-8",
    // Keeps GTK from looking for a session bus.
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    GSETTINGS_BACKEND: "memory",
    NO_AT_BRIDGE: "1",
  };
  const session = await startSession(machine, { app, args, env: { ...desktop, ...env } });
  const window = new Window(session, (program, words) =>
    machine.run(program, words, { env: { DISPLAY: display } }),
  );
  window.display = display;
  return window;
}

/** The app, once it shows a screen in which targets can be found. */
export async function openWindow(machine, { size, ...options } = {}) {
  const window = await launchWindow(machine, options);
  await window.waitForFirstScreen();
  if (size) await window.resize(...size);
  return window;
}

/** Runs in the page. */
function query(json) {
  const library = window.TestingLibraryDom;
  const revive = (_, value) => (value?.source ? new RegExp(value.source, value.flags) : value);
  const search = ({ within, containing, role, label, text, css, nth, ...options }) => {
    const found = (within ? search(within) : [document.body]).flatMap((root) => {
      if (role) return library.queryAllByRole(root, role, options);
      if (label) return library.queryAllByLabelText(root, label);
      return text ? library.queryAllByText(root, text) : [...root.querySelectorAll(css)];
    });
    const matches = found.filter(({ innerText = "" }) =>
      [containing]
        .flat()
        .every((it) => (it?.test ? it.test(innerText) : innerText.includes(it ?? ""))),
    );
    return nth === undefined ? matches : [matches.at(nth)].filter(Boolean);
  };
  return search(JSON.parse(json, revive));
}

const serialise = (target) =>
  JSON.stringify(target, (_, value) =>
    value instanceof RegExp ? { source: value.source, flags: value.flags } : value,
  );

export class Window {
  #hasQuit = false;

  constructor({ send, pid }, runOnDisplay) {
    this.pid = pid;
    this.send = send;
    this.runOnDisplay = runOnDisplay;
  }

  /** Targets can be found after this. */
  async waitForFirstScreen() {
    await until("the first screen", () => this.text());
    const script = await readFile(join(TESTS, TESTING_LIBRARY), "utf8");
    await this.send("POST", "/execute/sync", { script, args: [] });
    await this.settle();
  }

  /** Lets the page get and draw what it has asked for, as a user does before the next move. */
  settle() {
    return this.evaluate(awaitAnswers, SETTLING_ROUNDS);
  }

  /** Runs `action` before any new timer of the page that is longer than `ms`, however slow it is. */
  async beforeTimers(ms, action) {
    await this.evaluate(holdTimers, ms);
    await action();
    await this.evaluate(() => window.releaseTimers());
  }

  xdotool(...words) {
    return this.runOnDisplay("xdotool", words);
  }

  /** Calls `script` in the page. Arguments and the result are JSON or elements. */
  evaluate(script, ...args) {
    return this.send("POST", "/execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  /** What matches right now, without waiting. */
  all(target) {
    return this.evaluate(query, serialise(target));
  }

  /** A change can show before its command has written the last file, so this waits for that too. */
  async find(target) {
    const found = await this.until(inspect(target), async () => (await this.all(target))[0]);
    const mayBeStale = await this.evaluate(awaitAnswers, 1);
    return (mayBeStale && (await this.all(target))[0]) || found;
  }

  async waitUntilGone(target) {
    await this.until(`${inspect(target)} to go`, async () => !(await this.all(target)).length);
    await this.evaluate(awaitAnswers, 1);
  }

  /** The visible text of a target, or of the whole window. */
  async text(target) {
    if (!target) return this.evaluate(() => document.body.innerText);
    const read = async () => [await this.evaluate((it) => it.innerText, await this.find(target))];
    // A new render may replace the element before it is read.
    return (await until(`the text of ${inspect(target)}`, read))[0];
  }

  waitForText(text, within = { css: "body > *" }) {
    return this.find({ ...within, containing: [within.containing, text] });
  }

  /** Waits while the element is disabled, covered, moving or replaced by a new render. */
  click(target) {
    return this.until(`a click on ${inspect(target)}`, async () => {
      await this.settle();
      const [element] = await this.all(target);
      const surface = element && (await this.evaluate(aimAt, element));
      if (!surface) return false;
      await this.send("POST", `/element/${Object.values(surface)[0]}/click`, {});
      return !(await this.evaluate(endAim));
    });
  }

  /** Clicks a button that copies, and waits for the word that it shows for a moment. */
  copyBy(target) {
    return this.copyWith(() => this.click(target));
  }

  /** As `copyBy`, for a key or a menu. */
  copyWith(action) {
    return this.beforeTimers(SHORT_TIMER_MS, async () => {
      await action();
      await this.waitForText("Copied");
    });
  }

  async rightClick(target) {
    await this.find(target);
    await this.settle();
    const actions = [
      { type: "pointerMove", origin: await this.find(target), x: 0, y: 0 },
      { type: "pointerDown", button: 2 },
      { type: "pointerUp", button: 2 },
    ];
    await this.send("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  }

  /** With the pause of a slow hand, in which the page can change under the pointer. */
  async doubleClick(target) {
    const click = [
      { type: "pointerDown", button: 0 },
      { type: "pointerUp", button: 0 },
    ];
    const move = { type: "pointerMove", origin: await this.find(target), x: 0, y: 0 };
    const actions = [move, ...click, { type: "pause", duration: SECOND_PRESS_MS }, ...click];
    await this.beforeTimers(SECOND_PRESS_MS, () =>
      this.send("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] }),
    );
  }

  /** As `doubleClick`, for a key. */
  async pressTwice(key) {
    const press = ["keyDown", "keyUp"].map((type) => ({ type, value: KEYS[key] ?? key }));
    const actions = [...press, { type: "pause", duration: SECOND_PRESS_MS }, ...press];
    await this.beforeTimers(SECOND_PRESS_MS, () =>
      this.send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] }),
    );
  }

  /** Keeps a key down for long enough that the display repeats it. */
  async holdKey(key) {
    const focus = ["windowfocus", "--sync", await this.#xWindow(TITLE)];
    await this.xdotool(...focus, "keydown", key, "sleep", "1.2", "keyup", key);
  }

  /** Turns the mouse wheel up by five notches, over this point. */
  async wheelUp(x, y) {
    await this.xdotool("mousemove", `${x}`, `${y}`, "click", "--repeat", "5", "4");
  }

  /** Does what ends the app, whose last command then gets no answer, and waits for the end. */
  async quitBy(action) {
    action().catch(() => {});
    await until("the app to end", async () => {
      const stat = await readFile(`/proc/${this.pid}/stat`, "utf8").catch(() => ") Z");
      return stat.includes(") Z");
    });
    this.#hasQuit = true;
  }

  async type(target, text) {
    await this.settle();
    const [id] = Object.values(await this.find(target));
    await this.send("POST", `/element/${id}/value`, { text });
  }

  /** Presses each chord in turn, as in `press("ArrowDown", "Control+f", "?")`. */
  async press(...chords) {
    while (chords.length > 0) {
      await this.settle();
      // Text for a field goes in one run.
      const end = chords.findIndex((chord) => chord.length > 1);
      const letters = end < 0 ? chords.length : end;
      const count = letters > 1 && (await this.evaluate(isTyping)) ? letters : 1;
      await this.pressAtOnce(...chords.splice(0, count));
    }
  }

  /** As `press`, with no time for the page in between. */
  async pressAtOnce(...chords) {
    const actions = chords.flatMap((chord) => {
      const keys = chord.split(/\+(?=.)/).map((key) => KEYS[key] ?? key);
      return [
        ...keys.map((value) => ({ type: "keyDown", value })),
        ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
      ];
    });
    await this.send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  async resize(width, height) {
    await this.xdotool("windowsize", await this.#xWindow(TITLE), `${width}`, `${height}`);
    await this.until("the new size", () => this.evaluate((w) => innerWidth === w, width));
  }

  /** Answers the native file or folder dialog whose title matches the pattern `title`. */
  async chooseInDialog(title, path) {
    const dialog = await this.#xWindow(title);
    // The dialog opens on recent files, where it accepts no typed folder.
    await this.xdotool(
      "windowfocus",
      "--sync",
      dialog,
      "key",
      "--delay",
      "500",
      "alt+Home",
      "ctrl+l",
    );
    // A save dialog comes with a name filled in.
    await this.xdotool("key", "ctrl+a");
    // GTK completes what is typed, up to a lone subfolder. Ending on a deletion prevents that.
    await this.xdotool("type", "--delay", "30", `${path}#`);
    await this.xdotool("key", "BackSpace");
    // GTK ignores Enter until it has looked the path up.
    await this.until("the dialog to close", async () => {
      if (!(await this.#xWindows(title)).length) return true;
      await this.xdotool("key", "--delay", "500", "Return");
    });
  }

  /** Saves `tests/output/NAME.png` and returns its path. */
  async screenshot(name) {
    const path = join(OUTPUT, `${name}.png`);
    await mkdir(OUTPUT, { recursive: true });
    // Two frames, so that what is in the page has also been painted.
    await this.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    // WebDriver's own screenshot can wait for ever on a still page that is drawn without OpenGL.
    const [id] = await this.#xWindows(TITLE);
    await this.runOnDisplay("maim", ["--hidecursor", "--quality=1", `--window=${id}`, path]);
    return path;
  }

  /** Like `until`, but a failure also tells what the window showed. */
  async until(what, probe) {
    assert.ok(!this.#hasQuit, "The app has quit");
    try {
      // The action that quit the app would go on trying, and keep the test's process alive.
      return await until(what, () => this.#hasQuit || probe());
    } catch (error) {
      const picture = await this.screenshot(`failure-${Date.now()}`);
      const shown = await this.text();
      throw new Error(`${error.message}. The window (${picture}) shows:\n${shown}`, {
        cause: error.cause,
      });
    }
  }

  #xWindow(title) {
    return this.until(`a window titled ${title}`, async () => (await this.#xWindows(title))[0]);
  }

  async #xWindows(title) {
    const search = this.xdotool("search", "--onlyvisible", "--name", title);
    // xdotool reports "no match" as a failure.
    const { stdout } = await search.catch(() => ({ stdout: "" }));
    return stdout.split("\n").filter(Boolean);
  }
}
