import { until } from "../base/deadline.ts";
import { logDropped } from "../base/debug.ts";
import type { Session } from "../pipeline/session.ts";
import { LineTransport } from "./line-transport.ts";
import { createServer } from "./server.ts";

/** For a script that pipes its requests in and closes at once. Work that takes longer is cancelled. */
const LAST_REPLIES_MS = 1000;

/** Serves MCP on the standard streams until the client goes away, or `stopped` resolves. */
export async function serveStdio(session: Session, stopped: Promise<unknown>): Promise<void> {
  const server = createServer(session);
  const transport = new LineTransport(process.stdin, process.stdout);
  const { promise: gone, resolve: end } = Promise.withResolvers<unknown>();
  const drain = () => end(until(() => transport.pending.size === 0, { ms: LAST_REPLIES_MS, every: 5 }));
  const fail = (cause: unknown) => end(logDropped("talking to the client", cause));
  process.stdin.on("end", drain).on("close", drain).on("error", fail);
  process.stdout.on("error", fail);
  await server.connect(transport);
  await Promise.race([gone, stopped]);
  await server.close();
  await session.close();
}
