// Builds the one executable: bun build/compile.ts [entry point] [output file] [x64 or arm64]

import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PAGE_SCRIPTS } from "../src/guest/browser/page-scripts.ts";
import { DESK_SCRIPT } from "../src/viewer/desk/script.ts";
import { VIEWER_SCRIPTS } from "../src/viewer/page-scripts.ts";
import { packedModule } from "./pack.ts";
import { swapModules } from "./swap.ts";
import { targetFor } from "./target.ts";

const root = join(import.meta.dirname, "..");
const [entry = join(root, "src/main.ts"), outfile = join(root, "dist/glovebox"), arch = process.arch] =
  process.argv.slice(2);
const embedded = JSON.stringify(join(import.meta.dirname, "embedded-assets.ts"));
const target = targetFor(arch);
const packed = await packedModule(target);

const packedFiles: Bun.BunPlugin = {
  name: "packed-files",
  setup(build) {
    build.onResolve({ filter: /^glovebox:packed$/ }, ({ path }) => ({ path, namespace: "packed" }));
    build.onLoad({ filter: /./, namespace: "packed" }, () => ({ contents: packed, loader: "js" }));
  },
};

const loaders = swapModules({
  "src/base/assets.ts": () => `export * from ${embedded};`,
  "src/guest/browser/page-scripts.ts": () => `export const PAGE_SCRIPTS = ${JSON.stringify(PAGE_SCRIPTS)};`,
  "src/viewer/page-scripts.ts": () => `export const VIEWER_SCRIPTS = ${JSON.stringify(VIEWER_SCRIPTS)};`,
  "src/viewer/desk/script.ts": () => `export const DESK_SCRIPT = ${JSON.stringify(DESK_SCRIPT)};`,
  "node_modules/rregex/lib/esm.mjs": (source) =>
    source.replace(
      /const wasm_url = [\s\S]*?\n}\n/,
      'import wasmFile from "./rregex.wasm" with { type: "file" }; const wasmCode = await readFile(wasmFile);',
    ),
  // Of Kubernetes' client only the kubeconfig is used, which names these two but never calls them here.
  "node_modules/@kubernetes/client-node/dist/gen/index.js": () =>
    "export let createConfiguration, ServerConfiguration;",
  "node_modules/sharp/dist/sharp.mjs": () =>
    `import { loadAddon } from ${embedded}; export default loadAddon("sharp");`,
  "node_modules/onnxruntime-node/dist/binding.js": (source) =>
    source.replace(/require\(`\.\.\/bin\/.*?\.node`\)/, () => `require(${embedded}).loadAddon("onnxruntime")`),
});

// By rename, so that a running glovebox keeps its file and a failed build leaves the last good one.
const draft = `${outfile}.${process.pid}.tmp`;
try {
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    bytecode: true,
    minify: true,
    splitting: true,
    plugins: [packedFiles, loaders],
    // Clients start the server in any project folder, whose .env and bunfig.toml are not meant for it.
    compile: { ...target.runtime, outfile: draft, autoloadDotenv: false, autoloadBunfig: false, trim: true },
  });
  renameSync(draft, outfile);
} finally {
  rmSync(draft, { force: true });
}
