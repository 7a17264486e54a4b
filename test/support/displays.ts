import { makeHome } from "./glovebox.ts";
import { startHost } from "./host.ts";

export const X_SERVERS = ["Xvfb", "Xephyr"];

/** A home and a server whose instances run on Xvfb, or on Xephyr in a host display of their own. */
export async function worldOn(xServer, settings = {}) {
  const host = xServer === "Xephyr" ? await startHost() : undefined;
  const home = makeHome({ ...host?.settings, ...settings });
  return { host, home, server: await home.serve(), close: () => home.close().then(() => host?.close()) };
}
