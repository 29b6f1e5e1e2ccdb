import { visible } from "../text/visible";

/** A path as people write it, with `~` for their home folder. */
export function shortPath(path: string, userHome: string): string {
  const rest = path.slice(userHome.length);
  return visible(path.startsWith(userHome) && /^([/\\]|$)/.test(rest) ? `~${rest}` : path);
}

/** A command for reading: quotes show where an argument with spaces begins and ends. */
export function commandLine(words: readonly string[]): string {
  return visible(words.map((word) => (/^\S+$/.test(word) ? word : `"${word}"`)).join(" "));
}
