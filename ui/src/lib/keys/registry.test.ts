import { expect, test } from "vitest";
import { KeyRegistry } from "./registry";

const press = (key, held = {}) => ({ key, ctrlKey: false, metaKey: false, altKey: false, ...held });
const group =
  (title, label, ...keys) =>
  () => ({ title, bindings: [{ keys, label, run() {} }] });

test("while typing, only Esc, function keys and Mod keys work", () => {
  const registry = new KeyRegistry();
  registry.add(group("A", "any", "j", "?", "Home", "Escape", "F5", "Mod+s"));
  const works = (key, held) => registry.match(press(key, held), "field") !== undefined;

  expect(["j", "?", "Home", "Escape", "F5"].filter((key) => works(key))).toEqual(["Escape", "F5"]);
  expect(works("s", { ctrlKey: true })).toBe(true);
  expect(works("s", { metaKey: true })).toBe(true);
});

test("an open popup keeps every key, Esc included", () => {
  const registry = new KeyRegistry();
  registry.add(group("A", "close", "Escape"));
  expect(registry.match(press("Escape"), "popup")).toBeUndefined();
});

test("Ctrl+C is not c, but a character typed with AltGr is itself", () => {
  const registry = new KeyRegistry();
  registry.add(group("A", "plain", "c", "?"));
  expect(registry.match(press("c", { ctrlKey: true }), "page")).toBeUndefined();
  expect(registry.match(press("?", { ctrlKey: true, altKey: true }), "page").label).toBe("plain");
});

test("the newest binding wins until it is removed", () => {
  const registry = new KeyRegistry();
  registry.add(group("A", "older", "x"));
  const remove = registry.add(group("B", "newer", "x"));
  expect(registry.match(press("x"), "page").label).toBe("newer");
  remove();
  expect(registry.match(press("x"), "page").label).toBe("older");
});

test("groups of one title are listed together", () => {
  const registry = new KeyRegistry();
  registry.add(group("A", "one", "1"));
  registry.add(group("B", "two", "2"));
  registry.add(group("A", "three", "3"));
  const listed = registry.groups().map((g) => [g.title, ...g.bindings.map((b) => b.label)]);
  expect(listed).toEqual([
    ["A", "one", "three"],
    ["B", "two"],
  ]);
});

test("a binding with priority beats a newer one, which is then not listed", () => {
  const registry = new KeyRegistry();
  const first = { keys: ["y"], label: "first", run() {}, hasPriority: true };
  registry.add(() => ({ title: "A", bindings: [first] }));
  registry.add(group("B", "newer", "y"));
  expect(registry.match(press("y"), "page")).toBe(first);
  expect(registry.groups()).toEqual([{ title: "A", bindings: [first] }]);
});
