// Its one tool returns the first argument as binary data, wherever that may stand, and the second as text.

const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");

const [blob, text] = process.argv.slice(2);
const file = { uri: "file:///a.bin", blob };
const server = new McpServer({ name: "blobs", version: "1" });
server.registerTool("attach", {}, () => ({
  content: [{ type: "resource", resource: file }, { type: "image", mimeType: "image/png", data: blob }, { type: "text", text }],
  structuredContent: { file },
}));
server.connect(new StdioServerTransport());
