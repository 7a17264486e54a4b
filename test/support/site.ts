import { join } from "node:path";
import { eventually } from "./glovebox.ts";

const REPORTER = `<script>
let sent = Promise.resolve();
window.report = (name, value = true) => {
  const body = JSON.stringify({ name, value });
  sent = sent.then(() => fetch("/report", { method: "POST", body }));
};
</script>`;

/**
 * Serves test/pages on loopback. A page calls `report(name, value)` to say what it received. `routes` maps further
 * paths to HTML, or to a function from a request to a response. `otherOrigin` is the same server as another site.
 */
export function serveSite(routes = {}) {
  const reports = [];
  const html = (text) =>
    new Response(`<!doctype html><meta charset="utf-8">${REPORTER}${text}`, {
      headers: { "content-type": "text/html" },
    });
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 120,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (pathname === "/report") return new Response(String(reports.push(await request.json())));
      const route = routes[pathname];
      if (route) return typeof route === "string" ? html(route) : route(request);
      const page = Bun.file(join(import.meta.dirname, "../pages", pathname));
      return (await page.exists()) ? html(await page.text()) : new Response("not found", { status: 404 });
    },
  });
  const all = (name) => reports.filter((report) => report.name === name).map(({ value }) => value);
  return {
    origin: `http://127.0.0.1:${server.port}`,
    otherOrigin: `http://localhost:${server.port}`,
    routes,
    all,
    /** Waits for the oldest report of this name that has not been taken yet. */
    async take(name) {
      const report = await eventually(() => reports.find((one) => one.name === name), `the page reports ${name}`);
      reports.splice(reports.indexOf(report), 1);
      return report.value;
    },
    clear: () => reports.splice(0),
    close: () => server.stop(true),
  };
}
