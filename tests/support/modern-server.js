import { fromJsonSchema, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

// Refuses `initialize`, and uses what only the modern era has.
const say = (text) => ({ content: [{ type: "text", text }] });
const NOTE = "note://today";

serveStdio(
  () => {
    const capabilities = { logging: {}, resources: { subscribe: true } };
    const server = new McpServer({ name: "modern", version: "1.0.0" }, { capabilities });
    server.registerResource("note", NOTE, {}, () => ({ contents: [{ uri: NOTE, text: "Hi" }] }));
    server.registerTool("ask", {}, ({ mcpReq }) => {
      if (mcpReq.inputResponses) return say(JSON.stringify(mcpReq.inputResponses));
      const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
      const messages = [{ role: "user", content: { type: "text", text: "Say something" } }];
      const inputRequests = {
        who: inputRequired.elicit({ message: "Who?", requestedSchema }),
        words: inputRequired.createMessage({ messages, maxTokens: 9 }),
        where: inputRequired.listRoots(),
      };
      return inputRequired({ inputRequests });
    });
    const outputSchema = fromJsonSchema({ type: "array", items: { type: "number" } });
    server.registerTool("primes", { outputSchema }, () => ({
      ...say("2, 3"),
      structuredContent: [2, 3],
    }));
    server.registerTool("change", {}, async ({ mcpReq }) => {
      server.registerTool("added", {}, () => say("New"));
      await server.server.sendResourceUpdated({ uri: NOTE });
      await mcpReq.log("error", "Changed");
      return say("Done");
    });
    return server;
  },
  { legacy: "reject" },
);
