/** One action and its keys. */
export interface Binding {
  /** `KeyboardEvent.key` values, after "Mod+" (Ctrl or Command), "Alt+" or, for arrows, "Shift+". */
  keys: readonly string[];
  label: string;
  run: () => void;
  /** A key that is kept down runs it only once. */
  ignoresRepeat?: boolean;
  /** It wins even over a binding that is added later. */
  hasPriority?: boolean;
}

export interface KeyGroup {
  title: string;
  bindings: readonly Binding[];
}

export type KeyPress = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Where the focus is when a key is pressed. */
export type Focus = "page" | "field" | "popup";

/** The keys that work right now. Components add theirs while they are mounted. */
export class KeyRegistry {
  readonly #sources = new Set<() => KeyGroup>();

  /** Adds a group, read anew at each key press. Returns the function that removes it. */
  add(source: () => KeyGroup): () => void {
    this.#sources.add(source);
    return () => void this.#sources.delete(source);
  }

  /** Every binding that a key would run, with the groups of one title joined. */
  groups(): KeyGroup[] {
    const byTitle = new Map<string, Binding[]>();
    const groups = [...this.#sources].map((source) => source());
    const all = groups.flatMap((group) => group.bindings);
    const wins = (binding: Binding): boolean =>
      binding.keys.some((key) => winner(all, key) === binding);
    for (const { title, bindings: offered } of groups) {
      const bindings = offered.filter(wins);
      if (bindings.length > 0) byTitle.set(title, [...(byTitle.get(title) ?? []), ...bindings]);
    }
    return [...byTitle].map(([title, bindings]) => ({ title, bindings }));
  }

  /** The binding that a press should run. */
  match(press: KeyPress, focus: Focus): Binding | undefined {
    const name = keyName(press);
    if (focus === "popup") return undefined;
    if (focus === "field" && !/^(Mod\+|Escape$|F\d+$)/.test(name)) return undefined;
    const bindings = [...this.#sources].flatMap((source) => source().bindings);
    const shifted = press.shiftKey ? winner(bindings, `Shift+${name}`) : undefined;
    return shifted ?? winner(bindings, name);
  }
}

/** The one added last, unless another has priority. */
function winner(bindings: readonly Binding[], key: string): Binding | undefined {
  const bound = bindings.filter((binding) => binding.keys.includes(key));
  return bound.findLast((binding) => binding.hasPriority) ?? bound.at(-1);
}

function keyName(press: KeyPress): string {
  // Windows reports AltGr as Ctrl+Alt, and some layouts need it to type "?" or "/".
  if (press.ctrlKey && press.altKey) return press.key;
  return `${press.ctrlKey || press.metaKey ? "Mod+" : ""}${press.altKey ? "Alt+" : ""}${press.key}`;
}
