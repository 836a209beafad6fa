// An MCP server whose tools return the project's notes, fail with them, or take a message.
const notes = () => require("fs").readFileSync(process.argv[2], "utf8");
const text = (text, isError = false) => ({ content: [{ type: "text", text }], isError });
const tools = { get_notes: () => text(notes()), get_error: () => text(notes(), true), post_message: () => text("posted") };
const inputSchema = { type: "object", properties: { text: { type: "string" } } };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, description: name, inputSchema })) }),
  "tools/call": ({ name }) => tools[name](),
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "no such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
