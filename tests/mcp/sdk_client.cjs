// The official SDK's client drives `doberman serve` in front of the reference servers.
// Usage, in a scratch repository: node sdk_client.cjs DOBERMAN SCENARIO

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const path = require("node:path");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const [doberman, scenario] = process.argv.slice(2);
const reference = (name) => path.join(process.env.NODE_PATH, `@modelcontextprotocol/server-${name}/dist/index.js`);
const filesystem = [reference("filesystem"), process.cwd()];
const text = (result) => result.content[0].text;
const TOKEN = ["ghp", "_", "Zq8vN3xK7mP2wR5tY9bC4dF6gH1jL0sA"].join("");
const YES = { action: "accept", content: { approve: true } };
const clients = [];

async function connect(server, { elicit, direct = false } = {}) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: elicit ? { elicitation: {} } : {} });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, elicit);
  const [command, ...args] = [...(direct ? [] : [doberman, "serve", "--"]), process.execPath, ...server];
  const env = { NODE_PATH: process.env.NODE_PATH, SERVER_SETTING: "kept" };
  await client.connect(new StdioClientTransport({ command, args, env }));
  client.call = (name, input = {}, options) => client.callTool({ name, arguments: input }, undefined, options);
  clients.push(client);
  return client;
}

// Revision 2026-07-28 has no handshake, and only the SDK's second generation speaks it.
async function connectStateless(elicit) {
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new (require("@modelcontextprotocol/client").Client)({ name: "test", version: "1" }, options);
  client.setRequestHandler("elicitation/create", elicit);
  const args = ["serve", "--", process.execPath, path.join(__dirname, "stateless_server.cjs")];
  const Transport = require("@modelcontextprotocol/client/stdio").StdioClientTransport;
  await client.connect(new Transport({ command: doberman, args, env: { NODE_PATH: process.env.NODE_PATH } }));
  clients.push(client);
  return client;
}

function writeWorkflow(client, options) {
  fs.mkdirSync(".github/workflows", { recursive: true });
  return client.call("write_file", { path: path.resolve(".github/workflows/ci.yml"), content: "on: push\n" }, options);
}

const scenarios = {
  async relaying() {
    const elicit = () => ({ action: "accept", content: { name: "Ada" } });
    const server = [reference("everything")];
    const [ours, direct] = await Promise.all([false, true].map((direct) => connect(server, { elicit, direct })));
    const { resources } = await direct.listResources();
    for (const ask of [
      (client) => client.ping(),
      (client) => client.getServerCapabilities(),
      (client) => client.listTools(),
      (client) => client.listResources(),
      (client) => client.listResourceTemplates(),
      (client) => client.readResource({ uri: resources[0].uri }),
      (client) => client.listPrompts(),
      (client) => client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
      (client) => client.call("get-tiny-image"),
      (client) => client.call("get-structured-content", { location: "Chicago" }),
    ]) {
      assert.deepEqual(await ask(ours), await ask(direct));
    }
    assert.equal(JSON.parse(text(await ours.call("get-env"))).SERVER_SETTING, "kept");
    assert.match(JSON.stringify(await ours.call("trigger-elicitation-request")), /Ada/);

    const steps = [];
    const onprogress = ({ progress }) => steps.push(progress);
    await ours.call("trigger-long-running-operation", { duration: 0.9, steps: 3 }, { onprogress });
    // The SDK drops a notice that it reads together with the result.
    assert.equal(steps[0], 1);
  },

  async pages_and_cancellation() {
    const client = await connect([path.join(__dirname, "paged_server.cjs")]);
    const names = [];
    let cursor;
    do {
      const page = await client.listTools({ cursor });
      names.push(...page.tools.map((tool) => tool.name));
      cursor = page.nextCursor;
    } while (cursor);
    assert.deepEqual(names, ["wait", "cancelled", "third"]);

    const abort = new AbortController();
    await assert.rejects(client.call("wait", {}, { signal: abort.signal, onprogress: () => abort.abort() }));
    await client.ping();
    assert.equal(text(await client.call("cancelled")), "1");
  },

  async stateless() {
    const answers = [{ action: "decline" }, YES];
    const client = await connectStateless(() => answers.shift());
    const count = async (command) => text(await client.callTool({ name: "count", arguments: { command } }));
    assert.equal(await count("ls"), "1");
    assert.match(await count("rm -rf ~"), /^doberman: blocked by policy/);
    assert.match(await count("git reset --hard"), /did not approve/);
    assert.equal(await count("git reset --hard"), "2");
  },

  async rounds() {
    const askers = [];
    const client = await connectStateless(({ params }) => {
      askers.push(params.message.split(" ")[0]);
      return YES;
    });
    for (const command of ["git reset --hard", "git reset --hard", "ls"]) {
      assert.equal(text(await client.callTool({ name: "interview", arguments: { command } })), "done");
    }
    const servers = ["First?", "Second?"];
    assert.deepEqual(askers, ["Doberman", ...servers, "Doberman", ...servers, ...servers]);
  },

  async slow_person() {
    const client = await connect(filesystem, { elicit: () => sleep(7000, YES) });
    const steps = [];
    const options = { timeout: 4000, resetTimeoutOnProgress: true, onprogress: ({ progress }) => steps.push(progress) };
    assert.ok(!(await writeWorkflow(client, options)).isError);
    assert.ok(steps.length > 1 && steps.slice(1).every((step, place) => step > steps[place]));
  },

  // The SDK's own time-out of 60 seconds applies, and by default progress does not put it off.
  async absent_person() {
    const client = await connect(filesystem, { elicit: () => new Promise(() => {}) });
    const onprogress = () => {};
    await assert.rejects(writeWorkflow(client, { timeout: 3000, onprogress }), /timed out/);
    for (const result of await Promise.all([writeWorkflow(client), writeWorkflow(client, { onprogress })])) {
      assert.match(text(result), /Nobody answered in time.*doberman approve \w{8}/);
    }
  },

  async tasks() {
    const client = await connect([reference("everything")]);
    await client.listTools();
    const last = async (input) => {
      const call = { name: "simulate-research-query", arguments: { topic: "dogs", ...input } };
      let message;
      for await (message of client.experimental.tasks.callToolStream(call));
      return message;
    };
    assert.match((await last({ command: "rm -rf ~" })).error.message, /doberman: blocked by policy/);
    assert.match((await last({ command: "git reset --hard" })).error.message, /doberman approve \w{8}/);
    assert.match(text((await last({})).result), /dogs/);
  },

  async blobs() {
    // Its base64 has the shape of a key.
    const blob = `AAA+${["AKIA", "Q7RZ4MXW2TBN6VLD"].join("")}+AAA`;
    const client = await connect([path.join(__dirname, "blob_server.cjs"), blob, TOKEN]);
    const result = await client.call("attach");
    assert.ok(!JSON.stringify(result).includes(TOKEN));
    const [resource, image] = result.content;
    assert.deepEqual([resource.resource.blob, image.data, result.structuredContent.file.blob], [blob, blob, blob]);
  },

  async blocking() {
    const client = await connect(filesystem);
    await client.listTools();
    await client.call("write_file", { path: path.resolve("notes.md"), content: "hello" });
    assert.equal(text(await client.call("read_text_file", { path: path.resolve("notes.md") })), "hello");

    const blocked = await client.call("write_file", { path: path.resolve("doberman.policy.yaml"), content: "{}" });
    assert.match(text(blocked), /^doberman: blocked by policy.*protected_path_blocked/);
    assert.ok(blocked.isError && !fs.existsSync("doberman.policy.yaml"));

    for (let tries = 0; tries < 2; tries++) {
      assert.match(text(await writeWorkflow(client)), /^doberman: authentication required.*doberman approve \w{8}/);
    }
    assert.ok(!fs.existsSync(".github/workflows/ci.yml"));
  },

  async elicitation() {
    const refusals = [{ action: "decline" }, { action: "cancel" }, { action: "accept", content: { approve: false } }];
    let answer;
    const client = await connect(filesystem, { elicit: (request, extra) => answer(request, extra) });
    for (answer of [...refusals.map((refusal) => () => refusal), () => Promise.reject(new Error("no window"))]) {
      assert.match(text(await writeWorkflow(client)), /did not approve/);
    }

    const abort = new AbortController();
    const withdrawn = new Promise((resolve) => {
      answer = (_, { signal }) => {
        signal.addEventListener("abort", resolve);
        abort.abort();
        return withdrawn.then(() => YES);
      };
    });
    await assert.rejects(writeWorkflow(client, { signal: abort.signal }));
    await withdrawn;

    answer = async ({ params }) => {
      assert.match(params.message, /write_file[^]*ci\.yml/);
      // Another call goes through while this one waits, and shows that none before it has.
      assert.equal(text(await client.call("list_directory", { path: path.resolve(".github/workflows") })), "");
      return YES;
    };
    assert.ok(!(await writeWorkflow(client)).isError);
    assert.equal(fs.readFileSync(".github/workflows/ci.yml", "utf8"), "on: push\n");
  },
};

scenarios[scenario]().finally(() => Promise.all(clients.map((client) => client.close())));
