import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { Failure, quote } from "../../base/errors.ts";
import { InstanceTokens, type TokenGrant } from "../../instances/tokens/grant.ts";
import { keepUp } from "../../instances/upkeep.ts";
import { Session } from "../../pipeline/session.ts";
import { listEntries } from "../../protocol/registry.ts";
import { chooseTools } from "../../tools/catalog.ts";
import { defineCommand, log, STOP_SIGNALS } from "../command.ts";

const SHORTEST_TOKEN = 16;
const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

function wholeNumber(flag: string, written: string, least: number, most: number): number {
  if (/^\d{1,6}$/.test(written) && Number(written) >= least && Number(written) <= most) return Number(written);
  throw new Failure("usage", `--${flag} is ${quote(written)}`, `Give a number from ${least} to ${most}.`);
}

/** Taken out of the environment, so that no process that this one starts inherits it. */
function takeToken(host: string): string | undefined {
  const token = process.env.GLOVEBOX_TOKEN?.trim();
  delete process.env.GLOVEBOX_TOKEN;
  if (!token) return undefined;
  const fix = "Unset it to have one made, or use the output of `openssl rand -hex 24`.";
  if (/[^!-~]/.test(token))
    throw new Failure("usage", "GLOVEBOX_TOKEN holds a space or a character outside ASCII", fix);
  if (token.length < SHORTEST_TOKEN && !isLoopback(host))
    throw new Failure(
      "usage",
      `GLOVEBOX_TOKEN needs ${SHORTEST_TOKEN} characters on an address other than loopback`,
      fix,
    );
  return token;
}

export const mcp = defineCommand({
  description: "Serve MCP, on stdio unless --http is given (the default command)",
  args: {
    instance: { type: "string", valueHint: "N", description: "See only this instance" },
    http: { type: "string", valueHint: "PORT", description: "Serve streamable HTTP at /mcp; 0 takes a free port" },
    host: { type: "string", valueHint: "ADDRESS", description: "The address for --http, in place of 127.0.0.1" },
    "server-name": { type: "string", valueHint: "NAMES", description: "More host names under which --http is reached" },
    metrics: { type: "string", valueHint: "PORT", description: "With --http, serve Prometheus metrics at /metrics" },
    doctor: { type: "boolean", description: "Check the data toolset's set-up, and exit" },
    "print-config": { type: "boolean", description: "Print the data toolset's settings as JSON, and exit" },
  },
  async run(args, settings) {
    const { doctor = false, "print-config": printConfig = false } = args;
    if (doctor || printConfig) return (await import("./data-checks.ts")).checkData(doctor, printConfig, settings);
    const tools = chooseTools(settings);
    const only = args.instance === undefined ? undefined : wholeNumber("instance", args.instance, 1, 999_999);
    const newSession = (grant?: TokenGrant) => new Session(settings, tools, { only, grant });
    const stopped = new Promise((resolve) => {
      for (const signal of STOP_SIGNALS) process.on(signal, resolve);
    });
    if (args.http === undefined && (args.host ?? args["server-name"] ?? args.metrics) !== undefined)
      throw new Failure("usage", "--host, --server-name and --metrics go with --http", "Add --http PORT.");
    keepUp(settings, log.warn);
    if (args.http === undefined) {
      return (await import("../../mcp/stdio.ts")).serveStdio(newSession(), stopped);
    }
    const port = wholeNumber("http", args.http, 0, 65_535);
    const host = args.host?.trim().replace(/^\[|\]$/g, "") || "127.0.0.1";
    const given = takeToken(host);
    const token = given ?? randomBytes(24).toString("base64url");
    const more = [...(isLoopback(host) ? [] : [hostname()]), ...(args["server-name"]?.split(/[\s,]+/) ?? [])];
    const names = ["localhost", host, ...more].filter(Boolean).map((name) => name.toLowerCase());
    const options = { host, port, token, names, instanceTokens: new InstanceTokens(settings.folders, only) };
    const frontEnd = new (await import("../../mcp/http.ts")).HttpFrontEnd(options, newSession);
    if (args.metrics !== undefined) {
      const { serveMetrics } = await import("../../mcp/metrics.ts");
      await serveMetrics(host, wholeNumber("metrics", args.metrics, 1, 65_535), {
        instances: {
          help: "Instances on this machine's list",
          read: () => listEntries(settings.folders.runtime).length,
        },
        instances_limit: { help: "The most instances that may run", read: () => settings.max_instances },
        sessions: { help: "Open MCP sessions", read: () => frontEnd.sessions },
        resident_memory_bytes: {
          help: "This process's memory, without its supervisors'",
          read: process.memoryUsage.rss,
        },
      });
    }
    console.log(`url: ${await frontEnd.listen()}${given ? "" : `\ntoken: ${token}`}`);
    if (!isLoopback(host))
      log.warn("This is plain HTTP: put TLS or a tunnel in front, or the token can be read on the way.");
    await stopped;
    await frontEnd.close();
  },
});
