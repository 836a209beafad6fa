// The reference servers list everything at once, so this one, on the same SDK, lists a tool to a page.
// Its tool `wait` ends only when it is cancelled, and `cancelled` says how often that was.

const { Server } = require("@modelcontextprotocol/sdk/server/index.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { CallToolRequestSchema, ListToolsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const names = ["wait", "cancelled", "third"];
let cancelled = 0;
const server = new Server({ name: "paged", version: "1" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const page = Number(params?.cursor ?? 0);
  const nextCursor = page + 1 < names.length ? String(page + 1) : undefined;
  return { tools: [{ name: names[page], inputSchema: { type: "object" } }], nextCursor };
});

server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
  if (params.name === "wait") {
    const aborted = new Promise((resolve) => signal.addEventListener("abort", () => resolve(++cancelled)));
    const progress = { progressToken: params._meta.progressToken, progress: 0 };
    await sendNotification({ method: "notifications/progress", params: progress });
    await aborted;
  }
  return { content: [{ type: "text", text: String(cancelled) }] };
});

server.connect(new StdioServerTransport());
