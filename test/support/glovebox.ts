import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export const ROOT = join(import.meta.dirname, "../..");
export const BINARY = process.env.GLOVEBOX_TEST_BINARY ?? join(ROOT, "dist/glovebox");
/** The command that runs the source under Deno. */
export const UNDER_DENO = [
  join(ROOT, `node_modules/@deno/linux-${process.arch}-glibc/deno`),
  ...["run", "-A", join(ROOT, "src/main.ts")],
];
export const PATH = `${join(import.meta.dirname, "bin")}:/usr/local/bin:/usr/bin:/bin`;

/** Polls until `probe` returns something truthy, and returns that. */
export async function eventually(probe, what = String(probe), ms = 20_000) {
  for (const end = Date.now() + ms; ; await Bun.sleep(25)) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > end) throw new Error(`Never happened: ${what}`);
  }
}

/** Runs a program to its end, whatever its exit code. */
export function run(argv, env, options = {}) {
  return new Promise((resolve) => {
    const child = execFile(argv[0], argv.slice(1), { env, maxBuffer: 1e8, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.end(options.input);
  });
}

/** A real MCP client on a glovebox server. */
export async function connect(env, command = [BINARY]) {
  const client = new Client({ name: "test", version: "0" });
  const transport = new StdioClientTransport({ command: command[0], args: command.slice(1), env });
  await client.connect(transport);
  /** The result's JSON. Its image, where there is one, is the hidden field `image`. */
  const call = async (name, args = {}, options = undefined) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args }, undefined, options);
    const body = JSON.parse(content[0].text);
    if (body.ok === isError) throw new Error(`isError is ${isError}: ${content[0].text}`);
    const image = content[1] && Buffer.from(content[1].data, "base64");
    return Object.defineProperties(body, { image: { value: image }, raw: { value: content[0].text } });
  };
  const expecting = (ok) => async (name, args, options) => {
    const body = await call(name, args, options);
    if (body.ok !== ok) throw new Error(`${name} should ${ok ? "succeed" : "fail"}: ${body.raw.slice(0, 2000)}`);
    return body;
  };
  return {
    client,
    pid: transport.pid,
    call,
    ok: expecting(true),
    fails: expecting(false),
    close: () => client.close(),
  };
}

/** An empty home with its own instances. `close` ends its servers and instances, and deletes it. */
export function makeHome(extra = {}) {
  if (!existsSync(BINARY)) throw new Error(`${BINARY} is missing: run \`bun run build\``);
  const folder = mkdtempSync("/tmp/glovebox-test-");
  const env = {
    HOME: folder,
    PATH,
    GLOVEBOX_HOME: join(folder, "state"),
    GLOVEBOX_HEADLESS: "1",
    // One cache for all homes, so that the embedded libraries are unpacked once.
    XDG_CACHE_HOME: join(ROOT, ".tools/test-cache"),
    ...extra,
  };
  const servers = [];
  const cli = (args, more = {}) => run([BINARY, ...args], { ...env, ...more });
  return {
    folder,
    env,
    cli,
    async serve(more = {}, command = undefined) {
      const server = await connect({ ...env, ...more }, command);
      servers.push(server);
      return server;
    },
    /** The environment in which a witness, such as xdotool, reaches an instance. */
    async reach(instance) {
      const { stdout } = await cli(["env", String(instance)]);
      const exports = [...stdout.matchAll(/^export (\w+)='?(.*?)'?$/gm)].map(([, name, value]) => [name, value]);
      return { HOME: folder, PATH, LANG: "C.UTF-8", ...Object.fromEntries(exports) };
    },
    async close() {
      await Promise.all(servers.map((server) => server.close()));
      await Promise.all([cli(["stop", "--all"]), cli(["vision-service", "stop"])]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
