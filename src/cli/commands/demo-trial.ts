// What `demo` and `check` share: a form on loopback, and an MCP client on a server whose instances may reach it.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { dropped } from "../../base/debug.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { startsFirefox } from "../../base/system/browsers.ts";
import { selfCommand, selfEnvironment } from "../../base/system/programs.ts";
import { startClient } from "../../mcp/client.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { type Flags, variablesFor } from "../command.ts";
import page from "./demo-page.html" with { type: "text" };

export const SEND_BUTTON = "Send sample";

/** A trial needs nothing but its own page. Firefox has no such flags. */
const OFFLINE = `--disable-background-networking --disable-component-update '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'`;

/** The arguments of `launch_app`. */
export const trialLaunch = (browser: string) => ({
  command: startsFirefox(browser) ? browser : `${browser} ${OFFLINE}`,
  size: "1200x720",
});

/** Serves the page under a path that other users of the machine cannot guess. `received` is what its form sends. */
async function servePage() {
  const base = `/${randomBytes(6).toString("hex")}/`;
  const { promise: received, resolve: receive } = Promise.withResolvers<string>();
  const server = createServer(async (request, response) => {
    if (request.url === `${base}intake`) receive(await text(request).catch(dropped("reading the form", "{}")));
    else if (request.url !== base) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/html" }).end(page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  const host = `localhost:${typeof address === "object" && address?.port}`;
  return { host, url: `http://${host}${base}`, received, [Symbol.dispose]: () => void server.close() };
}

/** The server has this command's settings, then `variables`. Its instances end with it. */
export async function startBrowserTrial(settings: Settings, flags: Flags, variables: Record<string, string>) {
  await using opened = new AsyncDisposableStack();
  const site = opened.use(await servePage());
  const env = selfEnvironment({
    ...variablesFor(flags, settings),
    GLOVEBOX_CLEANUP_ON_EXIT: "1",
    GLOVEBOX_ROOT: undefined,
    // Warm pods would outlast the trial.
    GLOVEBOX_KUBERNETES_POOL: "0",
    GLOVEBOX_ALLOW: runtimeOf(settings).limitsNetwork ? site.host : undefined,
    ...variables,
  });
  const client = opened.use(await startClient(selfCommand("mcp"), env));
  const kept = opened.move();
  return { site, client, [Symbol.asyncDispose]: () => kept.disposeAsync() };
}
