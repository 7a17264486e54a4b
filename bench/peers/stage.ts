import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { makeHome, PATH } from "../../test/support/glovebox.ts";
import { startHost } from "../../test/support/host.ts";
import { check, processesOf } from "../measure.ts";

export const [WIDTH, HEIGHT] = [1440, 900];

// Instances and daemons outlive whoever started them, so an interrupted run has to close them.
const open = new Set();
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => Promise.allSettled([...open].map((stage) => stage.close())).then(() => process.exit(1)));

/** A home for one contender and, unless it brings its own, an Xvfb with openbox. `close` ends all that ran there. */
export async function openStage(contender) {
  const home = makeHome();
  const host = contender.ownDisplay ? undefined : await startHost({ size: `${WIDTH}x${HEIGHT}` });
  const { folder } = home;
  const { argv, env: settings } = contender.server(folder);
  const env = { ...(host ? { ...host.env, HOME: folder, TMPDIR: folder, PATH } : home.env), ...settings };
  const clients = [];
  const processes = () => processesOf(folder, ...(host ? [host.env.HOME] : []));

  /** Starts a server, and returns when it has answered `initialize`. */
  async function connect() {
    const client = new Client({ name: "bench", version: "0" });
    clients.push(client);
    const [command, ...args] = argv;
    await client.connect(new StdioClientTransport({ command, args, env, cwd: folder, stderr: "ignore" }));
    return client;
  }

  const stage = {
    connect,
    processes,
    /** The calls and replies that a model would have written and read. */
    exchanged: [],
    /** Another stage of the same contender, on which nothing has run. */
    afresh: () => openStage(contender),
    async drive() {
      const client = await connect();
      /** A reply is what a model would be given: its text, and its image. */
      const call = async (name, args = {}) => {
        const { content, isError } = await client.callTool({ name, arguments: args });
        const text = content.map((item) => item.text ?? "").join("");
        check(!isError, `${name} succeeds: ${text}`);
        stage.exchanged.push(name, JSON.stringify(args), text);
        const image = content.find((item) => item.type === "image");
        return { text, image: image && Buffer.from(image.data, "base64") };
      };
      return contender.driver(call, { folder, env });
    },
    async close() {
      await Promise.all(clients.map((client) => client.close()));
      // agent-browser's daemon, and the browser that computer-use-mcp was given, outlive their servers.
      for (const pid of host ? processesOf(folder) : []) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {}
      }
      await Promise.all([host?.close(), home.close()]);
      open.delete(stage);
    },
  };
  open.add(stage);
  return stage;
}
