// A server of revision 2026-07-28. Its tools ignore their arguments: `count` says how many calls have reached it,
// and `interview` has two questions of its own, the first with no state.

const { McpServer, inputRequired } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");

let calls = 0;
serveStdio(() => {
  const server = new McpServer({ name: "stateless", version: "1" });
  server.registerTool("count", {}, () => ({ content: [{ type: "text", text: String(++calls) }] }));
  server.registerTool("interview", {}, ({ mcpReq: { inputResponses } }) => {
    const ask = (message) => inputRequired.elicit({ message, requestedSchema: { type: "object", properties: {} } });
    if (inputResponses?.second) return { content: [{ type: "text", text: "done" }] };
    if (inputResponses?.first) return inputRequired({ inputRequests: { second: ask("Second?") }, requestState: "2" });
    return inputRequired({ inputRequests: { first: ask("First?") } });
  });
  return server;
});
