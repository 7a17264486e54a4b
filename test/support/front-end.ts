import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BINARY, eventually, makeHome } from "./glovebox.ts";

/** A home whose host display is one that cannot exist, so that nothing looks for the desktop of whoever runs the tests. */
export const homeWithoutHost = (extra = {}) => makeHome({ GLOVEBOX_HOST_DISPLAY: ":59999", ...extra });

/** A terminal that writes each line typed into it to `typed` in its staging folder. */
export const RECORDER = "xterm -u8 -e sh -c 'cat > typed'";

export function typedInto({ files_dir }, text) {
  const path = join(files_dir, "typed");
  return eventually(() => existsSync(path) && readFileSync(path, "utf8").includes(text), `the app gets ${text}`);
}

/** A glovebox process whose streams the test handles itself. */
export function startRaw(env, args = []) {
  const child = spawn(BINARY, args, { env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => {});
  const messages = () =>
    output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const reply = (id) => eventually(() => messages().find((message) => message.id === id), `a reply to ${id}`);
  const ended = once(child, "close").then(([code, signal]) => code ?? signal);
  return { child, output, messages, send, reply, ended };
}

export const INITIALIZE = {
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "0" } },
};

/** `glovebox mcp --http` on a free port of loopback. */
export async function startHttp(env, args = []) {
  const raw = startRaw(env, ["mcp", "--http", "0", ...args]);
  const [, url, token = env.GLOVEBOX_TOKEN] = await eventually(() =>
    /^url: (\S+)\n(?:token: (\S+)\n)?/.exec(raw.output.stdout),
  );
  const close = () => {
    raw.child.kill("SIGTERM");
    return raw.ended;
  };
  return { ...raw, url, token, close };
}

/** A real MCP client on an HTTP server. */
export async function connectHttp({ url, token }) {
  const client = new Client({ name: "test", version: "0" });
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  });
  await client.connect(transport);
  const call = async (name, args = {}) =>
    JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  return { client, transport, call };
}
