import type { ConfigFile } from "../../bindings/ConfigFile";
import type { ConfigServer } from "../../bindings/ConfigServer";
import type { Editor } from "../../bindings/Editor";
import type { ServerChoice } from "../../bindings/ServerChoice";

/** The boxes that the user has changed, by `serverKey`. They outlive a new scan. */
export type Ticks = Readonly<Record<string, boolean>>;

export function serverKey(file: { path: string }, server: ConfigServer): string {
  return JSON.stringify([file.path, server.name]);
}

export function canWrap(file: ConfigFile, server: ConfigServer): boolean {
  return server.state === "unwrapped" && !file.error;
}

/** A wrap that would break elsewhere starts unticked. So does HTTP, which may need a new sign-in. */
export function isTicked(ticks: Ticks, file: ConfigFile, server: ConfigServer): boolean {
  const isUsual = !server.risk && !server.origin;
  return canWrap(file, server) && (ticks[serverKey(file, server)] ?? isUsual);
}

/** Its servers, if it has any, are hidden by an error. */
export function isUnread({ error, servers }: ConfigFile): boolean {
  return (
    error !== null &&
    servers.length === 0 &&
    !["missing", "empty", "read_only"].includes(error.kind)
  );
}

/** Unticks every server but these, which keep their usual tick. */
export function untickOthers(files: readonly ConfigFile[], kept: readonly ServerChoice[]): Ticks {
  const isKept = (file: ConfigFile, { name }: ConfigServer): boolean =>
    kept.some(({ path, servers }) => path === file.path && servers.includes(name));
  return Object.fromEntries(
    files.flatMap((file) =>
      file.servers
        .filter((server) => !isKept(file, server))
        .map((server) => [serverKey(file, server), false]),
    ),
  );
}

/** The servers that `accept` takes, in the files that have any. */
export function choose(
  files: readonly ConfigFile[],
  accept: (file: ConfigFile, server: ConfigServer) => boolean,
): ServerChoice[] {
  return files
    .map((file) => ({
      path: file.path,
      servers: file.servers.filter((server) => accept(file, server)).map(({ name }) => name),
    }))
    .filter(({ servers }) => servers.length > 0);
}

export function serverCount(files: readonly { servers: readonly unknown[] }[]): number {
  return files.reduce((total, { servers }) => total + servers.length, 0);
}

export function byEditor<File extends { editor: Editor }>(
  files: readonly File[],
): { editor: Editor; files: File[] }[] {
  const editors = new Map(files.map(({ editor }) => [editor.id, editor]));
  return [...editors.values()].map((editor) => ({
    editor,
    files: files.filter((file) => file.editor.id === editor.id),
  }));
}
