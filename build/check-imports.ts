// The rules of the source's shape: what may import what, which libraries a process may load, and no dropped errors.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { RUNTIMES } from "../src/runtimes/registry.ts";

const BELOW_API = ["instances", "runtimes", "perception", "vision", "data"];
/** What each folder may import, beside itself, `protocol` and `base`. */
const MAY_IMPORT: Record<string, string[]> = {
  "main.ts": ["cli", "supervisor", "guest", "data"],
  cli: ["mcp", "viewer", "tools", "flows", "pipeline", "api", ...BELOW_API],
  mcp: ["tools", "pipeline", "api", "viewer"],
  tools: ["flows", "pipeline", "api", "viewer", ...BELOW_API],
  flows: ["pipeline", "api", "data"],
  pipeline: ["api"],
  api: ["viewer", ...BELOW_API],
  viewer: ["instances", "runtimes"],
  instances: ["runtimes"],
  perception: [],
  vision: [],
  data: [],
  supervisor: ["runtimes", "perception"],
  runtimes: [],
  guest: ["injected"],
  injected: [],
  protocol: [],
  base: [],
};
const SMALL_ROLES = ["supervisor/main.ts", "guest/main.ts"];
const HEAVY = /^(@modelcontextprotocol\/|zod(?!\/mini$)|(sharp|onnxruntime-node|tesseract\.js)(\/|$))/;
const ISOLATION = `"(${Object.keys(RUNTIMES).join("|")})"`;
/** An isolation that is compared with a name, switched on, or looked up in a list of names. */
const COMPARES_ISOLATION = new RegExp(
  `isolation\\)? [!=]==? ${ISOLATION}|${ISOLATION} [!=]==? \\S*isolation|switch \\(\\S*isolation\\)|${ISOLATION}\\]\\.includes\\(\\S*isolation`,
  "i",
);
/** Only a driver's folder knows its protocol, and only the list of drivers imports it. */
const DRIVERS = [
  { protocol: "DevTools", folder: "guest/browser/cdp/", types: "devtools-protocol" },
  { protocol: "BiDi", folder: "guest/browser/bidi/", types: "webdriver-bidi-protocol" },
];
const DRIVER_LIST = "guest/browser/browser.ts";

/** A `catch` that never looks at its error. */
const DROPS_ERROR = /\bcatch \{|\.catch\(\s*(async )?\(\) =>|\.(on|once)\("error", \(\) => \{\}\)/;
const MAX_FILES_IN_FOLDER = 19;

const source = process.argv[2] ?? join(import.meta.dirname, "../src");
const transpiler = new Bun.Transpiler({ loader: "ts" });
const folderOf = (file: string) => file.split("/")[0];
const target = (file: string, path: string) => relative(source, join(source, dirname(file), path));

const modules = new Map(
  readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts"))
    .map((file) => {
      const text = readFileSync(join(source, file), "utf8");
      const loads = transpiler.scanImports(text).map(({ path }) => path);
      // The transpiler leaves out the imports of types, which load nothing but obey the direction too.
      const types = [...text.matchAll(/^(?:import|export) (?:type |\{[^;]*?\btype )[^;]*? from "(.+)";/gm)].map(
        ([, path]) => path,
      );
      return [file, { loads, types, text, code: transpiler.transformSync(text) }];
    }),
);

const faults: string[] = [];
for (const [file, { loads, types, text, code }] of modules) {
  const from = folderOf(file);
  if (!MAY_IMPORT[from]) faults.push(`${file}: ${from} has no place in the import rule`);
  if (/\bBun\.\w/.test(code) || loads.some((path) => /^bun(:|$)/.test(path))) faults.push(`${file} uses a Bun API`);
  if (from !== "runtimes" && COMPARES_ISOLATION.test(code))
    faults.push(`${file} compares an isolation's name: ask its runtime what it can do`);
  if (DROPS_ERROR.test(text)) faults.push(`${file} drops an error: log it with \`dropped\` or \`logDropped\``);
  const allowed = [from, "..", "base", ...(from === "base" ? [] : ["protocol"]), ...(MAY_IMPORT[from] ?? [])];
  for (const path of new Set([...loads, ...types])) {
    const to = path.startsWith(".") && folderOf(target(file, path));
    if (to && !allowed.includes(to)) faults.push(`${file} imports ${path}, but ${from} may not import ${to}`);
    for (const { protocol, folder, types } of DRIVERS) {
      const knows = path.startsWith(types) || (to && target(file, path).startsWith(folder) && file !== DRIVER_LIST);
      if (knows && !file.startsWith(folder))
        faults.push(`${file} imports ${path}, but only ${folder} may know ${protocol}`);
    }
    if (path.startsWith("@modelcontextprotocol/") && from !== "mcp") faults.push(`${file} imports the MCP SDK`);
  }
}

for (const [folder, files] of Map.groupBy(modules.keys(), dirname)) {
  if (files.length > MAX_FILES_IN_FOLDER) faults.push(`${folder} has ${files.length} modules: give it subfolders`);
}

const visited = new Set<string>();
function findCircles(file: string, route: string[]): void {
  if (route.includes(file)) faults.push(`${[...route.slice(route.indexOf(file)), file].join(" -> ")} is a circle`);
  if (visited.has(file)) return;
  visited.add(file);
  // In the text, so that the imports of types count too.
  for (const [, path] of modules.get(file)?.text.matchAll(/(?:from |import |import\()"(\.[^"]+)"/g) ?? [])
    findCircles(target(file, path), [...route, file]);
}
for (const file of modules.keys()) findCircles(file, []);

for (const role of SMALL_ROLES) {
  const routes = new Map([[role, role]]);
  for (const [file, route] of routes) {
    for (const path of modules.get(file)?.loads ?? []) {
      const next = target(file, path);
      if (HEAVY.test(path)) faults.push(`${route} loads ${path}`);
      if (path.startsWith(".") && !routes.has(next)) routes.set(next, `${route} -> ${next}`);
    }
  }
}

console.log(faults.length ? faults.join("\n") : `${modules.size} modules keep the import rule.`);
process.exitCode = faults.length ? 1 : 0;
