/** The server that the official conformance suite asks for, in both eras, on the official SDK. */

import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import {
  createMcpHandler,
  inputRequired,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serve } from "./http-server.js";

const base64 = (bytes) => Buffer.from(bytes, "latin1").toString("base64");
const text = (text) => ({ type: "text", text });
const say = (words) => ({ content: [text(words)] });
const object = (properties) => ({ type: "object", properties });
const STRING = { type: "string" };
const IMAGE = { type: "image", mimeType: "image/png", data: base64("\x89PNG\r\n\x1a\n") };
const AUDIO = { type: "audio", mimeType: "audio/wav", data: base64("RIFF\x04\0\0\0WAVE") };
const note = (uri) => ({ uri, mimeType: "text/plain", text: `The text of ${uri}` });
const embedded = (uri) => ({ type: "resource", resource: note(uri) });
const user = (content) => ({ role: "user", content });
const sample = (prompt) => ({ messages: [user(text(prompt))], maxTokens: 100 });
const form = (message, properties) => ({ message, requestedSchema: object(properties) });

const OPTIONS = ["option1", "option2", "option3"];
const TITLED = ["value1", "value2"].map((value) => ({ const: value, title: value.toUpperCase() }));
const ENUMS = {
  untitledSingle: { ...STRING, enum: OPTIONS },
  titledSingle: { ...STRING, oneOf: TITLED },
  legacyEnum: { ...STRING, enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
  untitledMulti: { type: "array", items: { ...STRING, enum: OPTIONS } },
  titledMulti: { type: "array", items: { anyOf: TITLED } },
};
const DEFAULTS = {
  name: { ...STRING, default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { ...STRING, enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
};

const ask = async (call, method, params) =>
  say(JSON.stringify(await call.send({ method, params })));
const elicit = (call, ...question) => ask(call, "elicitation/create", form(...question));
/** The modern era's way to ask: the client calls again, with the answers. */
const needs = (inputRequests) => (call) =>
  Object.keys(inputRequests).every((key) => call.inputResponses?.[key])
    ? say(JSON.stringify(call.inputResponses))
    : inputRequired({ inputRequests });

const TOOLS = {
  test_simple_text: () => say("Plain words"),
  test_image_content: () => ({ content: [IMAGE] }),
  test_audio_content: () => ({ content: [AUDIO] }),
  test_embedded_resource: () => ({ content: [embedded("test://embedded-resource")] }),
  test_multiple_content_types: () => ({ content: [text("Three"), IMAGE, embedded("test://x")] }),
  test_error_handling: () => ({ ...say("It failed, as asked"), isError: true }),
  async test_tool_with_logging({ notify }) {
    for (const data of ["Begun", "Halfway", "Done"]) {
      await notify({ method: "notifications/message", params: { level: "info", data } });
    }
    return say("Logged");
  },
  async test_tool_with_progress({ notify, _meta }) {
    for (const progress of [0, 50, 100]) {
      const params = { progressToken: _meta.progressToken, progress, total: 100 };
      await notify({ method: "notifications/progress", params });
    }
    return say("Reported");
  },
  test_sampling: (call, { prompt }) => ask(call, "sampling/createMessage", sample(prompt)),
  test_elicitation: (call, { message }) =>
    elicit(call, message, { username: STRING, email: STRING }),
  test_elicitation_sep1034_defaults: (call) => elicit(call, "Defaults", DEFAULTS),
  test_elicitation_sep1330_enums: (call) => elicit(call, "Choices", ENUMS),
  test_input_required_result_elicitation: needs({
    user_name: inputRequired.elicit(form("Who?", { name: STRING })),
  }),
  test_input_required_result_sampling: needs({
    capital_question: inputRequired.createMessage(sample("Name a capital")),
  }),
  test_input_required_result_list_roots: needs({ client_roots: inputRequired.listRoots() }),
};
const PROMPTS = {
  test_simple_prompt: () => text("A prompt"),
  test_prompt_with_arguments: ({ arg1, arg2 }) => text(`${arg1} and ${arg2}`),
  test_prompt_with_embedded_resource: ({ resourceUri }) => embedded(resourceUri),
  test_prompt_with_image: () => IMAGE,
};
const BINARY = { uri: "test://static-binary", mimeType: IMAGE.mimeType, blob: IMAGE.data };
const listed = (names, more) => names.map((name) => ({ name, description: name, ...more?.(name) }));

const HANDLERS = {
  "tools/list": () => ({ tools: listed(Object.keys(TOOLS), () => ({ inputSchema: object({}) })) }),
  "tools/call": ({ params }, { mcpReq }) => TOOLS[params.name](mcpReq, params.arguments),
  "prompts/list": () => ({ prompts: listed(Object.keys(PROMPTS)) }),
  "prompts/get": ({ params }) => ({ messages: [user(PROMPTS[params.name](params.arguments))] }),
  "resources/list": () => ({
    resources: listed(["test://static-text", BINARY.uri], (uri) => ({ uri })),
  }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": ({ params: { uri } }) => ({
    contents: [uri === BINARY.uri ? BINARY : note(uri)],
  }),
  "resources/subscribe": () => ({}),
  "resources/unsubscribe": () => ({}),
  "completion/complete": () => ({ completion: { values: [] } }),
};

function fixture() {
  const resources = { subscribe: true };
  const capabilities = { tools: {}, prompts: {}, resources, logging: {}, completions: {} };
  const server = new Server({ name: "fixture", version: "1.0.0" }, { capabilities });
  for (const [method, handler] of Object.entries(HANDLERS)) {
    server.setRequestHandler(method, handler);
  }
  return server;
}

function withSessions() {
  const sessions = new Map();
  return async (request) => {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await fixture().connect(transport);
    return transport.handleRequest(request);
  };
}

const isLocal = (address) => /^(http:\/\/)?(127\.0\.0\.1|localhost)(:\d+)?$/.test(address);

/** Resolves to its URL. */
export async function startConformanceServer(machine, era) {
  const handle =
    era === "modern" ? createMcpHandler(fixture, { legacy: "reject" }).fetch : withSessions();
  const { origin } = await serve(machine, async (request, response) => {
    const { method, url, headers } = request;
    if (!isLocal(headers.host) || !isLocal(headers.origin ?? headers.host)) {
      return response.writeHead(403).end();
    }
    try {
      const body = (await readText(request)) || undefined;
      const answer = await handle(new Request(origin + url, { method, headers, body }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
      await pipeline(answer.body ? Readable.fromWeb(answer.body) : [], response);
    } catch {
      response.destroy();
    }
  });
  return `${origin}/mcp`;
}
