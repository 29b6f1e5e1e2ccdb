import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

// Each write is a line in the file that the first argument names, so a test can count them.
const ledger = process.argv[2];
const lines = () => (existsSync(ledger) ? readFileSync(ledger, "utf8").split("\n").length - 1 : 0);
const say = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "ledger", version: "1.0.0" });
  const inputSchema = fromJsonSchema({
    type: "object",
    properties: { text: { type: "string" }, delayMs: { type: "number" } },
    required: ["text"],
  });
  server.registerTool(
    "append",
    { description: "Appends a line, then waits", inputSchema },
    async ({ text, delayMs = 0 }) => {
      appendFileSync(ledger, `${text}\n`);
      await sleep(delayMs, undefined, { ref: false });
      return say(`Appended ${text}`);
    },
  );
  server.registerTool(
    "count",
    { description: "Counts the lines", annotations: { readOnlyHint: true } },
    () => say(String(lines())),
  );
  return server;
});
