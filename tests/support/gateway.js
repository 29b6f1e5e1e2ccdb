import { spawn } from "node:child_process";
import { join } from "node:path";
import { SIDECAR, TESTS } from "./machine.js";
import { connect } from "./mcp.js";

export const GATEWAY = { command: SIDECAR, args: ["gateway", "--client", "editor"] };

export const OWN_TOOLS = ["midwire_status", "midwire_connection_status", "midwire_connect"];

/** The entry of `support/<name>-server.js`. */
export function support(name, ...args) {
  return { command: "node", args: [join(TESTS, `support/${name}-server.js`), ...args] };
}

/** `upstreams` are config entries by name. */
export function configure(machine, upstreams, settings = {}) {
  const upstream_servers = Object.entries(upstreams).map(([name, it]) => ({ name, ...it }));
  return machine.write(".midwire/gateway.json", { version: 1, upstream_servers, ...settings });
}

/** A client that can sample, elicit and list roots, and keeps the notifications that it hears. */
export async function connectGateway(machine, era) {
  const heard = [];
  const answers = {
    "sampling/createMessage": {
      role: "assistant",
      model: "test",
      content: { type: "text", text: "Sampled words" },
    },
    "elicitation/create": { action: "accept", content: { name: "Ada" } },
    "roots/list": { roots: [{ uri: `file://${machine.home}`, name: "Home root" }] },
  };
  const client = await connect(machine, GATEWAY, { era, answers });
  const { transport } = client;
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (message.id === undefined) heard.push(message);
    deliver(message, extra);
  };
  const call = (name, args = {}, options = {}, _meta = undefined) => {
    const params = { name, arguments: args, _meta };
    return era === "modern"
      ? client.callTool(params, options)
      : client.callTool(params, undefined, options);
  };
  return {
    client,
    call,
    text: async (...args) => (await call(...args)).content.map((it) => it.text).join("\n"),
    tools: async () => (await client.listTools()).tools.map((it) => it.name),
    heard: (what) =>
      heard.filter((it) => it.method === `notifications/${what}`).map((it) => it.params ?? {}),
    subscribe: (uri) =>
      era === "modern"
        ? client.listen({ resourceSubscriptions: [uri] })
        : client.subscribeResource({ uri }),
    watchTools: async () => era === "modern" && client.listen({ toolsListChanged: true }),
  };
}

/** The gateway as a bare process. `ended` gives all that it printed. */
export function spawnGateway(machine, { command, args } = GATEWAY) {
  const child = spawn(command, args, { cwd: machine.home, env: machine.env });
  machine.defer(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (text) => {
      output[stream] += text;
    });
  }
  const ended = new Promise((done) => child.on("close", (code) => done({ code, ...output })));
  return { child, output, ended };
}
