import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

// Answers a call just after it was cancelled. An SDK's server would withhold that reply.
const ledger = process.argv[2];
const texts = new Map();
const answer = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const { protocolVersion } = params;
    const serverInfo = { name: "late", version: "1.0.0" };
    answer(id, { protocolVersion, serverInfo, capabilities: { tools: {} } });
  } else if (method === "tools/list") {
    answer(id, { tools: [{ name: "append", inputSchema: { type: "object" } }] });
  } else if (method === "tools/call") {
    texts.set(id, params.arguments.text);
    appendFileSync(ledger, `${params.arguments.text}\n`);
  } else if (method === "notifications/cancelled") {
    const text = `Appended ${texts.get(params.requestId)}`;
    answer(params.requestId, { content: [{ type: "text", text }] });
  }
}
