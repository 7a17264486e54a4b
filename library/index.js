// A client of the executable, which speaks MCP on its standard streams. It is JavaScript and imports no package, so
// that it runs as it is from any kind of install. `tsc` checks it by its comments.
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** @import { CallOptions, ConnectOptions, ErrorCode } from "./types.ts" */
/** @typedef {{ type: string, text: string, data: string, mimeType: string }} Content */
/** @typedef {{ tools: { name: string }[], content: Content[] }} Result The fields of any answer that are read here. */

const LAUNCHER = fileURLToPath(new URL("../build/launch.sh", import.meta.url));
/** @type {Record<number, ErrorCode>} */
const EXIT_CODES = { 2: "usage", 3: "not-found", 4: "refused" };

export class GloveboxError extends Error {
  /**
   * @param {{ code: ErrorCode, error: string, fix: string, [detail: string]: unknown }} fields
   * @param {Uint8Array} [image]
   */
  constructor({ code, error, fix, ok: _, ...details }, image) {
    super(error);
    this.name = "GloveboxError";
    this.code = code;
    this.fix = fix;
    this.details = details;
    // Not enumerable, so that an uncaught error does not print it.
    Object.defineProperty(this, "image", { value: image });
  }
}

/**
 * Why a server ended, from its exit status and what it last printed.
 * @param {number | string | null} status
 * @param {string} output
 */
function endOf(status, output) {
  const [, error, fix] = /^error: (.*)\n(.*)\n$(?![\s\S])/m.exec(output) ?? [];
  if (error && fix) return new GloveboxError({ code: EXIT_CODES[Number(status)] ?? "backend", error, fix });
  const ended = `the glovebox server has ended (${status})`;
  return new GloveboxError({ code: "backend", error: ended, fix: "Call connect() again.", output });
}

class Server {
  /** @type {Map<number, { resolve(result: Result): void, reject(cause: unknown): void }>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {GloveboxError | undefined} */
  #ended;
  #child;
  #exited;

  /**
   * @param {string} executable
   * @param {string[]} args
   * @param {ConnectOptions["env"]} env
   */
  constructor(executable, args, env) {
    const child = spawn(executable, args, { env });
    this.#child = child;
    let [partial, output] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-4000);
      process.stderr.write(text);
    });
    // A write to a server that has gone fails, and `close` then gives the reason.
    child.stdin.on("error", () => child.stdin.destroy());
    this.#exited = new Promise((resolve) => {
      child.on("close", (code, signal) => resolve(this.#end(endOf(code ?? signal, output))));
      child.on("error", (cause) => {
        const error = `glovebox could not be started: ${cause.message}`;
        resolve(this.#end(new GloveboxError({ code: "not-found", error, fix: "Correct `executable`, or reinstall." })));
      });
    });
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {CallOptions} [options]
   * @returns {Promise<Result>}
   */
  request(method, params, { signal } = {}) {
    const id = ++this.#lastId;
    const cancel = () => {
      this.notify("notifications/cancelled", { requestId: id });
      this.#pending.get(id)?.reject(signal?.reason);
    };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#ended) throw this.#ended;
      this.#send({ id, method, params });
      this.#pending.set(id, { resolve, reject });
      signal?.addEventListener("abort", cancel);
    }).finally(() => {
      this.#pending.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  /**
   * @param {string} method
   * @param {object} [params]
   */
  notify(method, params) {
    this.#send({ method, params });
  }

  async close() {
    this.#ended ??= new GloveboxError({
      code: "usage",
      error: "this connection is closed",
      fix: "Call connect() again.",
    });
    this.#child.stdin.end();
    await this.#exited;
  }

  /** @param {object} message */
  #send(message) {
    if (!this.#ended) this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** @param {{ id: number, result: Result, error?: { message: string } }} message */
  #receive({ id, result, error }) {
    const call = this.#pending.get(id);
    if (error) call?.reject(new GloveboxError({ code: "usage", error: error.message, fix: "Correct the call." }));
    else call?.resolve(result);
  }

  /** @param {GloveboxError} reason */
  #end(reason) {
    this.#ended ??= reason;
    for (const { reject } of this.#pending.values()) reject(this.#ended);
  }
}

/** @param {Result} result */
function unwrap({ content }) {
  const body = JSON.parse(content[0]?.text ?? "");
  const picture = content.find(({ type }) => type === "image");
  const image = picture && Buffer.from(picture.data, "base64");
  if (!body.ok) throw new GloveboxError(body, image);
  return picture ? { ...body, image, image_format: picture.mimeType.replace("image/", "") } : body;
}

/** @param {ConnectOptions} [options] */
export async function connect({ executable = LAUNCHER, env = process.env, ...given } = {}) {
  const settings = { ...given, tools: given.tools ?? ["all"], cleanup_on_exit: given.cleanup_on_exit ?? true };
  const flags = Object.entries(settings)
    .filter(([, value]) => value !== undefined && value !== null)
    // An empty flag would count as not given, and `allow: []` would then get the hosts of a variable or of config.json.
    .map(([name, value]) => `--${name}=${Array.isArray(value) && value.length === 0 ? "," : value}`);
  const server = new Server(executable, ["mcp", ...flags], env);
  const clientInfo = { name: "glovebox-library", version: "1" };
  await server.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  server.notify("notifications/initialized");
  const { tools } = await server.request("tools/list", {});
  /** @type {(name: string) => (args?: object, options?: CallOptions) => Promise<object>} */
  const method = (name) => async (args, options) =>
    unwrap(await server.request("tools/call", { name, arguments: args }, options));
  const close = () => server.close();
  return { ...Object.fromEntries(tools.map(({ name }) => [name, method(name)])), close, [Symbol.asyncDispose]: close };
}
