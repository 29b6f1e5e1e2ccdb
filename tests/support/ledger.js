import { join } from "node:path";
import { TESTS } from "./machine.js";
import { connect, wrapped } from "./mcp.js";

/** The wrapped ledger server. `flags` are more options for the proxy. */
export function ledgerEntry(machine, ...flags) {
  const args = [join(TESTS, "support/ledger-server.js"), machine.path("ledger.txt")];
  const entry = wrapped({ command: "node", args }, { client: "editor", name: "ledger" });
  return { ...entry, args: [...flags, ...entry.args] };
}

/** A client of that era, whose `append` takes the SDK's request options. */
export async function connectLedger(machine, era, ...flags) {
  const client = await connect(machine, ledgerEntry(machine, ...flags), { era });
  const append = (args, options) => {
    const call = { name: "append", arguments: args };
    return era === "modern"
      ? client.callTool(call, options)
      : client.callTool(call, undefined, options);
  };
  return { client, append };
}

/** The texts that the server has really written. */
export async function written(machine) {
  const text = await machine.read("ledger.txt").catch(() => "");
  return text.split("\n").filter(Boolean);
}
