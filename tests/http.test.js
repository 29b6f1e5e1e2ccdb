import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { createConnection, createServer } from "node:net";
import { test } from "node:test";
import { ENVELOPE, HELLO, startBridge } from "./support/bridge.js";
import { serve, startHttpServer } from "./support/http-server.js";
import { connect, Machine, SIDECAR, until } from "./support/index.js";

const ANSWERS = { "elicitation/create": { action: "accept", content: { name: "Ada" } } };
const FOR_EVER = 600_000;

const echo = (message, more) => ({ name: "echo", arguments: { message, ...more } });
const slow = (ms) => ({ name: "slow", arguments: { ms } });
const textOf = (result) => result.content[0].text;
const sent = (server, method) => server.requests.filter(({ body }) => body?.method === method);
const calls = (server, tool) =>
  sent(server, "tools/call").filter((it) => it.body.params.name === tool);

for (const [era, clientEra] of [
  ["legacy", "legacy"],
  ["legacy", "modern"],
  ["sse", "legacy"],
  ["sse", "modern"],
  ["modern", "modern"],
]) {
  test(`a ${clientEra} client works with a ${era} server`, async (t) => {
    const machine = await Machine.create(t);
    const server = await startHttpServer(machine, { era });
    const entry = { command: SIDECAR, args: ["--url", server.url] };
    const client = await connect(machine, entry, { era: clientEra, answers: ANSWERS });
    const call = (params, options) =>
      clientEra === "modern"
        ? client.callTool(params, options)
        : client.callTool(params, undefined, options);

    assert.equal((await client.listTools()).tools.length, 3);
    assert.equal(textOf(await call(echo("Grüße\n", { region: "Zürich" }))), "Grüße\n");
    assert.equal(textOf(await call({ name: "ask", arguments: {} })), "Hello, Ada");
    // It ends only because its progress arrives while it runs.
    assert.equal(textOf(await call(slow(FOR_EVER), { onprogress: server.hurry })), "Done");

    const stop = new AbortController();
    await assert.rejects(
      call(slow(FOR_EVER), { signal: stop.signal, onprogress: () => stop.abort() }),
    );
    const { headers } = calls(server, "echo")[0];
    if (era === "modern") {
      await until("the hang-up", () => calls(server, "slow")[1].response.destroyed);
      assert.deepEqual(sent(server, "notifications/cancelled"), []);
      assert.deepEqual(
        ["protocol-version", "method", "name", "param-region"].map((it) => headers[`mcp-${it}`]),
        [
          "2026-07-28",
          "tools/call",
          "echo",
          `=?base64?${Buffer.from("Zürich").toString("base64")}?=`,
        ],
      );
      assert.equal(sent(server, "tools/list").length, 1);
    } else {
      await until("the cancellation", () => sent(server, "notifications/cancelled").length === 1);
      const [[id, transport]] = server.sessions;
      const unasked = new Promise((resolve) => {
        client.fallbackNotificationHandler = async ({ method }) => resolve(method);
      });
      await transport.send({ jsonrpc: "2.0", method: "notifications/unasked" });
      assert.equal(await unasked, "notifications/unasked");
      assert.equal(headers["mcp-protocol-version"], "2025-11-25");
      if (era === "legacy") assert.equal(headers["mcp-session-id"], id);
    }

    await client.close();
    if (era === "legacy")
      await until("DELETE to end the session", () => server.sessions.size === 0);
    const outcomes = (await machine.log("--filter", "tool:slow")).map((row) => row.outcome);
    assert.deepEqual(outcomes, ["ok", "cancelled"]);
  });
}

test("a cut stream is resumed, an expired session renewed, and no call is resent", async (t) => {
  const machine = await Machine.create(t);
  const server = await startHttpServer(machine);
  const bridge = startBridge(machine, ["--url", server.url]);
  await bridge.greet();

  const reply = bridge.ask("tools/call", { ...slow(FOR_EVER), _meta: { progressToken: 1 } });
  await until("progress", () => bridge.heard.length === 2);
  const { response } = calls(server, "slow")[0];
  await once(response.destroy(), "close");
  server.hurry();
  await reply;
  const story = bridge.heard.slice(1).map((it) => it.params?.progress ?? textOf(it.result));
  assert.deepEqual(story, [1, 2, "Done"]);
  assert.ok(server.requests.some(({ headers }) => headers["last-event-id"]));

  server.sessions.clear();
  assert.match(
    (await bridge.ask("tools/call", echo("lost"))).error.message,
    /expired.*did not run/,
  );
  assert.equal(textOf((await bridge.ask("tools/call", echo("anew"))).result), "anew");
  await bridge.end();
  assert.equal(bridge.heard.length, 6, "the second handshake is not the client's");
  assert.equal(sent(server, "notifications/initialized").length, 2);
  assert.equal(sent(server, "tools/call").length, 3);
});

test("each failure is an error that names its cause, and shows no credential", async (t) => {
  const machine = await Machine.create(t);
  let fault;
  const server = await startHttpServer(machine, {
    guard: (request, response) =>
      request.body?.method === "tools/call" && Boolean(fault?.(response, request)),
  });
  const elsewhere = await startHttpServer(machine);
  const url = `${server.url.replace("//", "//ada:url-quince@")}?key=query-quince`;
  const headers = ["--header", "X-Key: flag-quince", "--header-env", "X-Other=OTHER"];
  const bridge = startBridge(machine, ["--url", url, ...headers], { OTHER: "env-quince" });
  await bridge.greet();

  const basic = btoa("ada:url-quince");
  const answer = (status, type, body) => (response) =>
    response.writeHead(status, { "content-type": type }).end(body);
  const redirect = (status) => (response) =>
    response.writeHead(status, { location: `${elsewhere.url}?key=query-quince` }).end();
  const faults = [
    [
      /HTTP 500.*Out of tea/,
      answer(
        500,
        "text/plain",
        `Out of tea: flag-quince env-quince query-quince url-quince ${basic}`,
      ),
    ],
    [
      /not speak MCP.*web page "Guest Wi-Fi"/,
      answer(200, "text/html", "<html><title>Guest Wi-Fi</title></html>"),
    ],
    [/not speak MCP.*healthy/, answer(200, "application/json", '{"status":"healthy"}')],
    [/HTTP 429.*quota/, answer(429, "application/json", '{"error":{"code":"quota"}}')],
    [
      /^No\.$/,
      answer(
        400,
        "application/json",
        '{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":"No."}}',
      ),
    ],
    [/closed the stream.*may have run/, answer(200, "text/event-stream", "data: alive\n\n")],
    [/connection broke.*may have run/, (response) => response.destroy()],
    [/HTTP 307.*redirect/, redirect(307)],
    [/HTTP 302.*redirect/, redirect(302)],
  ];
  for (const [cause, respond] of faults) {
    fault = respond;
    assert.match((await bridge.ask("tools/call", echo("no"))).error.message, cause);
  }
  fault = undefined;
  server.close();
  await until("a refusal", async () =>
    /refused.*Nothing was sent/.test((await bridge.ask("ping")).error.message),
  );
  await once(server.http.listen(server.port, "127.0.0.1"), "listening");
  assert.equal(textOf((await bridge.ask("tools/call", echo("alive"))).result), "alive");
  await bridge.end();

  assert.ok(bridge.heard.every((it) => it.jsonrpc && it.id));
  assert.equal(calls(server, "echo").length, faults.length + 1);
  assert.deepEqual(elsewhere.requests, []);
  const got = calls(server, "echo")[0].headers;
  assert.deepEqual(
    [got["x-key"], got["x-other"], got.authorization],
    ["flag-quince", "env-quince", `Basic ${basic}`],
  );
  const kept = [bridge.stderr, ...Object.values(await machine.files())].join("\n");
  assert.match(kept, /Out of tea/);
  for (const secret of ["quince", basic, got["mcp-session-id"]])
    assert.ok(!kept.includes(secret), secret);
});

test("the system's certificates and proxy are used", async (t) => {
  const machine = await Machine.create(t);
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test";
  const certify = (name, more) =>
    machine.run(
      "openssl",
      `${request} -keyout ${name}.key -out ${name}.pem ${more}`.trim().split(" "),
    );
  await certify("other", "");
  await certify(
    "own",
    "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE",
  );
  const tls = { key: await machine.read("own.key"), cert: await machine.read("own.pem") };
  const secure = await startHttpServer(machine, { tls });
  const plain = await startHttpServer(machine);
  const greet = (url, env) => startBridge(machine, ["--url", url], env).greet();

  const untrusted = await greet(secure.url, { SSL_CERT_FILE: machine.path("other.pem") });
  assert.match(untrusted.error.message, /certificate.*Nothing was sent/);
  assert.deepEqual(secure.requests, []);
  assert.ok((await greet(secure.url, { SSL_CERT_FILE: machine.path("own.pem") })).result);
  const bare = { SSL_CERT_FILE: await machine.write("none.pem", "") };
  assert.ok((await greet(plain.url, bare)).result);
  const withoutRoots = startBridge(machine, ["--url", secure.url], bare);
  await until("the cause", () => /No CA certificates.*Nothing was sent/.test(withoutRoots.stderr));

  const proxied = new Set();
  const proxy = await serve(machine, (incoming, response) => {
    const { method, url, headers } = incoming;
    proxied.add(url);
    const onward = httpRequest(plain.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  // The same server, under the one name for this machine that is not exempt as loopback.
  const distant = `http://0.0.0.0:${plain.port}/mcp`;
  for (const url of [distant, plain.url])
    assert.ok((await greet(url, { HTTP_PROXY: proxy.origin })).result);
  assert.deepEqual([...proxied], [distant]);
});

test("a SOCKS proxy is used", async (t) => {
  const machine = await Machine.create(t);
  const server = await startHttpServer(machine);
  const ports = [];
  // It accepts the greeting and the request of RFC 1928, and always connects to the server.
  const proxy = createServer((socket) => {
    // The bridge may be ended while a connection is still being set up.
    socket.on("error", () => socket.destroy());
    const connect = (request) => {
      ports.push(request.readUInt16BE(request.length - 2));
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      const onward = createConnection(server.port, "127.0.0.1").on("error", () => socket.destroy());
      socket.pipe(onward).pipe(socket);
    };
    socket.once("data", () => socket.once("data", connect).write(Buffer.from([5, 0])));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  machine.defer(() => proxy.close());

  const env = { ALL_PROXY: `socks5://127.0.0.1:${proxy.address().port}` };
  // The same server, under the one name for this machine that is not exempt as loopback.
  const bridge = startBridge(machine, ["--url", `http://0.0.0.0:${server.port}/mcp`], env);
  assert.ok((await bridge.greet()).result);
  assert.equal(ports[0], server.port);
});

test("piped requests are answered after the end of input", async (t) => {
  const machine = await Machine.create(t);
  const pipe = async (era, ...messages) => {
    const bridge = startBridge(machine, ["--url", (await startHttpServer(machine, { era })).url]);
    await bridge.end(messages.map((it) => JSON.stringify({ jsonrpc: "2.0", ...it })).join("\r\n"));
    return bridge.heard.map((it) => it.error ?? it.result.content?.[0].text ?? it.id);
  };
  const call = (params) => ({ id: 2, method: "tools/call", params });
  const handshake = [
    { id: 1, method: "initialize", params: HELLO },
    { method: "notifications/initialized" },
  ];
  for (const era of ["legacy", "sse"])
    assert.deepEqual(await pipe(era, ...handshake, call(slow(50))), [1, "Done"]);
  // The server insists on the header for `region`, and this client has listed no tools.
  assert.deepEqual(
    await pipe("modern", call({ ...echo("hi", { region: "eu" }), _meta: ENVELOPE })),
    ["hi"],
  );
});
