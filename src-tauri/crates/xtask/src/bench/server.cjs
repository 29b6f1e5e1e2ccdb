// The least that a Node server does for a call: parse the line, build the reply, write it.
const lines = require("node:readline").createInterface({ input: process.stdin });

lines.on("line", (line) => {
  const { id, params } = JSON.parse(line);
  const text = params.arguments.text.repeat(params.arguments.times);
  const reply = { jsonrpc: "2.0", id, result: { content: [{ type: "text", text }] } };
  process.stdout.write(`${JSON.stringify(reply)}\n`);
});
