import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => {
  const server = new McpServer({ name: "clock", version: "1.0.0" });
  server.registerTool(process.argv[2], { description: "Tells the time" }, () => ({
    content: [{ type: "text", text: new Date().toISOString() }],
  }));
  return server;
});
