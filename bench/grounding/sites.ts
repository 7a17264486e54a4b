import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { npmPackages } from "../../test/support/outside.ts";

/** Serves AdminLTE 3.2 under /admin-lte/ and TiddlyWiki's own wiki under /wiki/, on loopback. */
export function serveSites() {
  const modules = npmPackages("grounding-sites-1", ["admin-lte@3.2.0", "tiddlywiki@5.4.1"]);
  if (!existsSync(join(modules, "wiki/index.html"))) {
    const render = ["--output", "wiki", "--render", "$:/core/save/all", "index.html", "text/plain"];
    execFileSync("node", ["tiddlywiki/tiddlywiki.js", "tiddlywiki/editions/tw5.com", ...render], { cwd: modules });
  }
  // The package leaves its plugins folder to a build step, which copies by this list.
  const plugins = createRequire(import.meta.url)(join(modules, "admin-lte/build/npm/Plugins.js"));
  const copies = (path) =>
    plugins
      .filter(({ to }) => path.startsWith(`/admin-lte/${to}`))
      .flatMap(({ from, to }) =>
        ["..", "admin-lte"].map((base) => join(modules, base, from, path.slice(`/admin-lte/${to}`.length))),
      );
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const path = decodeURIComponent(new URL(request.url).pathname);
      // demo.js only opens an alert that says not to use it.
      const file = [join(modules, path), ...copies(path)].find((one) => existsSync(one) && !one.endsWith("/demo.js"));
      return file ? new Response(Bun.file(file)) : new Response(null, { status: 404 });
    },
  });
  return { origin: `http://127.0.0.1:${server.port}`, close: () => server.stop(true) };
}
