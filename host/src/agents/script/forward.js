
/** Hands an event to `doberman hook`. Whatever goes wrong ends in a refusal. */
function forward(event) {
  return new Promise((resolve) => {
    const refuse = (cause) => resolve({ deny: `Doberman refused this call: its hook failed (${cause}). Run \`doberman doctor\`.` });
    try {
      const payload = JSON.stringify(event);
      const hook = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"], timeout: 660_000, windowsHide: true });
      const printed = [];
      hook.on("error", (error) => refuse(error.code ?? error.name));
      hook.on("close", (code, signal) => {
        try {
          code === 0 ? resolve(JSON.parse(Buffer.concat(printed).toString())) : refuse(signal ?? `exit code ${code}`);
        } catch {
          refuse("no answer");
        }
      });
      hook.stdout.on("data", (chunk) => printed.push(chunk));
      hook.stdin.on("error", () => {});
      hook.stdin.end(payload);
    } catch (error) {
      refuse(error.code ?? error.name);
    }
  });
}

/** Forwards a call's end. Returns what the model gets in place of `texts`, if anything. */
async function screen(event, texts, warn) {
  const { deny, note, output, warning } = await forward({ ...event, hook_event_name: "after", tool_response: texts });
  if (warning) warn(warning);
  if (deny) return texts.map((_, place) => (place === 0 ? deny : ""));
  if (note) return (output ?? texts).map((text, place) => (place === 0 ? `${note}\n\n${text}` : text));
}
