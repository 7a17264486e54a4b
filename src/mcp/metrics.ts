// Prometheus metrics of a server. They name tools and count instances, and hold nothing that an agent saw or typed.
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { dropped } from "../base/debug.ts";
import { Failure, messageOf } from "../base/errors.ts";
import { CALL_ENDED, type CallEnded } from "../pipeline/call-tool.ts";

const SECONDS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

export type Gauges = Record<string, { help: string; read(): number }>;

function makeRegistry(gauges: Gauges): Registry {
  const registry = new Registry();
  const registers = [registry];
  const calls = new Counter({
    name: "glovebox_tool_calls_total",
    help: "Tool calls, by their outcome: ok, or an error's code",
    labelNames: ["tool", "outcome"],
    registers,
  });
  const times = new Histogram({
    name: "glovebox_tool_call_seconds",
    help: "How long tool calls took",
    labelNames: ["tool"],
    buckets: SECONDS,
    registers,
  });
  subscribe(CALL_ENDED, (message) => {
    const { tool, outcome, ms } = message as CallEnded;
    calls.inc({ tool, outcome });
    times.observe({ tool }, ms / 1000);
  });
  for (const [name, { help, read }] of Object.entries(gauges)) {
    const gauge: Gauge = new Gauge({ name: `glovebox_${name}`, help, registers, collect: () => gauge.set(read()) });
  }
  return registry;
}

/** Serves `/metrics` on a port of its own, with no token. */
export async function serveMetrics(host: string, port: number, gauges: Gauges): Promise<Server> {
  const registry = makeRegistry(gauges);
  const server = createServer(async ({ url }, response) => {
    const text = url === "/metrics" && (await registry.metrics().catch(dropped("collecting the metrics")));
    if (text) response.writeHead(200, { "content-type": registry.contentType }).end(text);
    else response.writeHead(text === false ? 404 : 500).end();
  });
  await once(server.listen(port, host), "listening").catch((cause) => {
    throw new Failure(
      "backend",
      `cannot serve metrics on port ${port}: ${messageOf(cause)}`,
      "Choose another --metrics port.",
    );
  });
  return server;
}
