import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Settings } from "../base/settings.ts";
import { chooseTools } from "../tools/catalog.ts";
import { Session } from "../tools/session.ts";
import { createServer } from "./server.ts";

/** Serves MCP on the standard streams until the client goes away. */
export async function serveStdio(settings: Settings): Promise<void> {
  const session = new Session(settings, chooseTools(settings));
  const server = createServer(session);
  const { promise: over, resolve: end } = Promise.withResolvers<unknown>();
  process.stdin.on("end", end).on("close", end);
  process.stdout.on("error", end);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, end);
  server.onclose = () => end(undefined);
  await server.connect(new StdioServerTransport());
  await over;
  await server.close();
  await session.close();
}
