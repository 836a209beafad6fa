// The project's copy of this file and the user's may both be loaded, and must not both ask.
const approved = (globalThis[Symbol.for("doberman.approved")] ??= new WeakSet());

export default function (pi) {
  const session = (context) => ({ cwd: context.cwd, session_id: context.sessionManager.getSessionId() });
  const about = ({ toolName, toolCallId, input }, context) => ({
    ...session(context),
    tool_name: toolName,
    tool_use_id: toolCallId,
    tool_input: input,
    can_ask: context.hasUI,
  });
  pi.on("tool_call", async (call, context) => {
    const { deny, ask, warning } = await forward({ ...about(call, context), hook_event_name: "before" });
    if (warning) context.ui.notify(warning, "warning");
    if (deny) return { block: true, reason: deny };
    if (!ask || approved.has(call.input)) return;
    if (!(await context.ui.confirm(`Run this ${call.toolName} call?`, ask))) {
      return { block: true, reason: "Doberman asked the user, who declined this call." };
    }
    approved.add(call.input);
  });
  pi.on("tool_result", async (call, context) => {
    const blocks = call.content.filter((block) => block.type === "text");
    const warn = (warning) => context.ui.notify(warning, "warning");
    const texts = await screen({ ...about(call, context), failed: call.isError }, blocks.map((block) => block.text), warn);
    if (texts) return { content: call.content.map((block) => (block.type === "text" ? { ...block, text: texts.shift() } : block)) };
  });
  pi.on("session_shutdown", async (_, context) => void (await forward({ ...session(context), hook_event_name: "end" })));
}
