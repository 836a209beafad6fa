// A server of revision 2026-07-28. Its one tool ignores its arguments, and says how many calls have reached it.

const { McpServer } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");

let calls = 0;
serveStdio(() => {
  const server = new McpServer({ name: "stateless", version: "1" });
  server.registerTool("count", {}, () => ({ content: [{ type: "text", text: String(++calls) }] }));
  return server;
});
