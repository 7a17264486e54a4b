import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";

/**
 * A bundler plugin that rewrites modules, given by their paths in the repository. One that is gone, or that its rewrite
 * leaves as it was, fails the build: a library has moved something, and the executable would break later.
 */
export function swapModules(swaps: Record<string, (source: string) => string>): Bun.BunPlugin {
  return {
    name: "swap-modules",
    setup(build) {
      for (const [name, rewrite] of Object.entries(swaps)) {
        const path = realpathSync(join(import.meta.dirname, "..", name));
        const source = readFileSync(path, "utf8");
        const contents = rewrite(source);
        if (contents === source) throw new Error(`${name} has changed, and its swap in build/ must follow`);
        const filter = new RegExp(`^${path.replace(/[^\w/]/g, "\\$&")}$`);
        build.onLoad({ filter }, () => ({ contents, loader: "js" }));
      }
    },
  };
}
