/** Writes session logs of tool calls that average 500 bytes a message. */

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

const TOOLS = ["read_file", "search_issues", "create_issue", "run_query", "list_directory"];
const WORDS = "session token expires before the request handler returns an empty page".split(" ");
const HISTORY = 20 * 3600e6;

const prose = (seed, words) =>
  Array.from({ length: words }, (_, at) => WORDS[(seed * 7 + at * at) % WORDS.length]).join(" ");

function* records(session, calls, start, span) {
  const msg = (t, dir, body) => ({ type: "msg", t, dir, msg: { jsonrpc: "2.0", ...body } });
  yield { type: "start", t: start, v: 1, client: "cursor", name: `server-${session % 8}` };
  for (let id = 0; id < calls; id++) {
    const t = start + Math.floor((span * id) / calls);
    const name = TOOLS[id % TOOLS.length];
    const input = { path: `/home/me/project/src/${session}/${id}.ts`, query: prose(id, 8) };
    yield msg(t, "c2s", { id, method: "tools/call", params: { name, arguments: input } });
    const text = `${prose(id, 45)}\n${id % 1000 === 7 ? "Needle" : "other"}\n${prose(id + 1, 45)}`;
    const result = { content: [{ type: "text", text }], ...(id % 100 === 3 && { isError: true }) };
    yield msg(t + 200 + (id % 997), "s2c", { id, result });
  }
  yield { type: "exit", t: start + span, code: 0 };
}

/** Returns the logs' folder. */
export async function generate(home, { sessions, messages }) {
  const folder = join(home, "sessions");
  await mkdir(folder, { recursive: true });
  const span = Math.floor(HISTORY / sessions);
  const origin = Date.now() * 1000 - HISTORY;
  for (let session = 0; session < sessions; session++) {
    const log = records(session, messages / sessions / 2, origin + session * span, span);
    const text = Array.from(log, (record) => `${JSON.stringify(record)}\n`).join("");
    await writeFile(join(folder, `s${`${session}`.padStart(5, "0")}.jsonl`), text);
  }
  return folder;
}
