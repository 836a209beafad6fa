export const Doberman = async ({ client, directory }) => {
  let servers = [];
  const parents = new Map();
  // By part: what the model is told of a tool's error.
  const errors = new Map();
  const warn = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  const about = ({ tool, sessionID, callID }, input) => ({
    cwd: directory,
    session_id: sessionID,
    parent_id: parents.get(sessionID),
    servers,
    tool_name: tool,
    tool_use_id: callID,
    tool_input: input,
  });
  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    event: async ({ event }) => {
      const session = event.type.startsWith("session.") ? event.properties?.info : undefined;
      if (session?.parentID) parents.set(session.id, session.parentID);
    },
    "tool.execute.before": async (call, { args }) => {
      const { deny, warning } = await forward({ ...about(call, args), hook_event_name: "before" });
      if (warning) warn(warning);
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async (call, result) => {
      // An MCP tool's result is a list of blocks.
      const blocks = (result.content ?? []).map((block) => [block.resource ?? block, "text"]);
      const places = [[result, "output"], ...blocks].filter(([holder, key]) => typeof holder[key] === "string");
      const failed = ![undefined, 0].includes(result.metadata?.exit) || result.isError === true;
      const texts = await screen({ ...about(call, call.args), failed }, places.map(([holder, key]) => holder[key]), warn);
      if (texts) places.forEach(([holder, key], place) => (holder[key] = texts[place]));
    },
    // No `after` follows a tool's error, so that is screened on its way to the model.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        if (part.type !== "tool" || part.state.status !== "error" || part.state.error.startsWith("Doberman ")) continue;
        if (!errors.has(part.id)) {
          errors.set(part.id, screen({ ...about(part, part.state.input), failed: true }, [part.state.error], warn));
        }
        part.state.error = (await errors.get(part.id))?.[0] ?? part.state.error;
      }
    },
    dispose: () => forward({ cwd: directory, hook_event_name: "end" }),
  };
};
