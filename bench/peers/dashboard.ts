import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../test/support/glovebox.ts";
import { serveSites } from "../grounding/sites.ts";

export const SLOW_MS = 300;
const CONTROLS = readFileSync(join(import.meta.dirname, "controls.html"), "utf8");
const PATH = "/admin-lte/index.html";

/** Serves AdminLTE's first dashboard, with controls.html in its header, on loopback. */
export function serveDashboard() {
  const sites = serveSites();
  const links = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname === "/link") return void server.upgrade(request, { data: links[searchParams.get("link")] });
      if (pathname === "/slow") return Bun.sleep(SLOW_MS).then(() => new Response(searchParams.get("text")));
      const response = await fetch(sites.origin + pathname);
      if (pathname !== PATH) return response;
      const html = (await response.text()).replace('<div class="content-header">', (tag) => tag + CONTROLS);
      return new Response(html, { headers: { "content-type": "text/html" } });
    },
    websocket: {
      sendPings: false,
      idleTimeout: 0,
      open: (socket) => void Object.assign(socket.data, { socket }),
      message: (socket, text) => socket.data.answer(JSON.parse(text)),
    },
  });
  return {
    /** Has `navigate` load the dashboard. The result calls one of that page's `commands`. */
    async load(navigate) {
      const link = {};
      await navigate(`http://127.0.0.1:${server.port}${PATH}?link=${links.push(link) - 1}`);
      await eventually(() => link.socket, "the dashboard loads", 60_000);
      return (name, argument) =>
        new Promise((resolve, reject) => {
          link.answer = resolve;
          setTimeout(reject, 20_000, new Error(`The page did not answer ${name}`)).unref();
          link.socket.send(JSON.stringify([name, argument]));
        });
    },
    close: () => Promise.all([server.stop(true), sites.close()]),
  };
}
