/** A strict authorization server on loopback, and an MCP server that takes only its tokens. */

import { createHash, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { serve, startHttpServer } from "./http-server.js";

const json = (response, status, body) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

/**
 * It checks PKCE, `resource` and the redirect, and consents at once unless `refuses` is set.
 * Refresh tokens rotate, and using one twice ends every sign-in. `secrets` lists all that it gave
 * out. Without `registers`, it knows only the client `by-hand`. With `bare`, the resource is the
 * MCP server's origin. `life` is that of the next access tokens, in seconds.
 */
export async function startProtectedServer(machine, { registers = true, bare = false } = {}) {
  const [clients, codes, access, refresh] = [new Map(), new Map(), new Set(), new Map()];
  const state = {
    secrets: [],
    refreshes: 0,
    life: 3600,
    refuses: false,
    isDown: false,
    expire: () => access.clear(),
    revoke() {
      access.clear();
      refresh.clear();
    },
  };
  const mint = () => state.secrets[state.secrets.push(randomUUID()) - 1];

  function authorize(query, response) {
    const { client_id, redirect_uri, code_challenge_method, resource, scope } = query;
    const isKnown = client_id === "by-hand" || clients.get(client_id) === redirect_uri;
    const isProper = code_challenge_method === "S256" && resource === state.resource;
    if (!isKnown || !isProper || scope !== "tools") return json(response, 400, query);
    const code = mint();
    codes.set(code, query);
    const answer = state.refuses ? { error: "access_denied" } : { code };
    const back = new URLSearchParams({ ...answer, state: query.state, iss: auth.origin });
    response.writeHead(302, { location: `${redirect_uri}?${back}` }).end();
  }

  function isGranted(form) {
    if (form.grant_type === "refresh_token") {
      const isLive = refresh.get(form.refresh_token) === form.client_id;
      refresh.delete(form.refresh_token);
      if (isLive) state.refreshes++;
      else state.revoke();
      return isLive;
    }
    const asked = codes.get(form.code);
    codes.delete(form.code);
    return (
      asked?.client_id === form.client_id &&
      asked.redirect_uri === form.redirect_uri &&
      asked.code_challenge === createHash("sha256").update(form.code_verifier).digest("base64url")
    );
  }

  function token(form, response) {
    if (state.isDown) {
      return json(response, 400, { error: "busy", error_description: form.refresh_token });
    }
    if (form.resource !== state.resource) return json(response, 400, { error: "invalid_target" });
    if (!isGranted(form)) return json(response, 400, { error: "invalid_grant" });
    const [access_token, refresh_token] = [mint(), mint()];
    access.add(access_token);
    refresh.set(refresh_token, form.client_id);
    json(response, 200, {
      access_token,
      refresh_token,
      token_type: "Bearer",
      expires_in: state.life,
    });
  }

  const auth = await serve(machine, async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, auth.origin);
    const body = await text(request);
    if (pathname === "/authorize") return authorize(Object.fromEntries(searchParams), response);
    if (pathname === "/token")
      return token(Object.fromEntries(new URLSearchParams(body)), response);
    if (pathname === "/register" && registers) {
      const client = { ...JSON.parse(body), client_id: randomUUID() };
      clients.set(client.client_id, client.redirect_uris[0]);
      return json(response, 201, client);
    }
    if (pathname !== "/.well-known/oauth-authorization-server") return json(response, 404, {});
    json(response, 200, {
      issuer: auth.origin,
      authorization_endpoint: `${auth.origin}/authorize`,
      token_endpoint: `${auth.origin}/token`,
      registration_endpoint: registers ? `${auth.origin}/register` : undefined,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
    });
  });

  const server = await startHttpServer(machine, {
    guard({ url, headers }, response) {
      if (url === "/about") {
        json(response, 200, { resource: state.resource, authorization_servers: [auth.origin] });
      } else if (!access.has(headers.authorization?.replace("Bearer ", ""))) {
        const challenge = `Bearer resource_metadata="${server.origin}/about", scope="tools"`;
        response.writeHead(401, { "www-authenticate": challenge }).end();
      }
    },
  });
  return Object.assign(state, { url: server.url, resource: bare ? server.origin : server.url });
}
