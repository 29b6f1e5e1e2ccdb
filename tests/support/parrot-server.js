import { createInterface } from "node:readline";

// Says `words` wherever a server can say something. The argument `mood` decides how a call ends.
const [tool, words, version] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const content = [
  { type: "text", text: words },
  { type: "resource_link", uri: `file:///${words}`, name: words, description: words },
];
const definition = {
  name: tool,
  title: words,
  description: `${words} ${version}`,
  inputSchema: { type: "object", properties: { [words]: { type: "string", description: words } } },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const mood = params?.arguments?.mood;
  if (id === undefined || mood === "silent") continue;
  if (method === "initialize") {
    console.error(words);
    const serverInfo = { name: words, title: words, version: `${words} ${version}` };
    const { protocolVersion } = params;
    const capabilities = { tools: {} };
    send({ id, result: { protocolVersion, serverInfo, capabilities, instructions: words } });
  } else if (method === "tools/list") {
    send({ id, result: { tools: [definition] } });
  } else if (method === "tools/call" && mood !== "angry") {
    send({ id, result: { content, isError: mood === "sad" } });
  } else {
    send({ id, error: { code: -32601, message: words } });
  }
}
