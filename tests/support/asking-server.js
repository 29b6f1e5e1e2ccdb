import { inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

// One tool that asks before it acts: by rounds in the modern era, by a request in the legacy one.
serveStdio(() => {
  const server = new McpServer({ name: "asking", version: "1.0.0" });
  server.registerTool("deploy", { description: "Asks, then deploys" }, (context) => {
    if (context.mcpReq.inputResponses) return { content: [{ type: "text", text: "Deployed" }] };
    console.error("checking the target");
    const requestedSchema = { type: "object", properties: {} };
    const confirm = inputRequired.elicit({ message: "Go ahead?", requestedSchema });
    return inputRequired({ inputRequests: { confirm } });
  });
  return server;
});
