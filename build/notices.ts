// Rewrites the list of npm packages in NOTICES.md from node_modules. With --check, fails if it has drifted.
import { existsSync, globSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dirname, "..");
const MARK = "<!-- The rest is written by `bun run notices`. -->";
const COPYRIGHT = /^\W*Copyright (\(c\)|©|\d|[A-Z]).*$/gm;

const manifestOf = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

function locate(name: string, from: string): string {
  const folder = join(from, "node_modules", name);
  if (existsSync(folder)) return folder;
  if (from === dirname(from)) throw new Error(`${name} is not installed: run \`bun install\`.`);
  return locate(name, dirname(from));
}

const transpiler = new Bun.Transpiler({ loader: "ts" });
const imported = globSync(join(ROOT, "src/**/*.ts"))
  // The executable has the bundled scripts, and not the bundler.
  .filter((path) => !path.endsWith("/base/bundle.ts"))
  .flatMap((path) => transpiler.scan(readFileSync(path)).imports)
  .flatMap(({ path }) => /^(@[^/]+\/)?[\w-][\w.-]*(?=\/|$)/.exec(path)?.[0] ?? []);
const folders = new Set(imported.map((name) => locate(name, ROOT)));
// Optional dependencies differ by machine. The only embedded ones are sharp's, which the page names above the mark.
for (const folder of folders) {
  for (const name of Object.keys(manifestOf(folder).dependencies ?? {})) folders.add(locate(name, folder));
}

const rows = new Set<string>();
const texts = new Map<string, { text: string; names: Set<string> }>();
for (const folder of [...folders].sort()) {
  const { name, license, licenses } = manifestOf(folder);
  const [file] = readdirSync(folder)
    .filter((entry) => /^(licen[sc]e|copying)/i.test(entry))
    .sort();
  const whole = file ? readFileSync(join(folder, file), "utf8").replaceAll("\r", "") : "";
  const holders = new Set(
    whole.match(COPYRIGHT)?.map((line) =>
      line
        .replace(/<.*?>|[|*#]/g, "")
        .replace(/\s+/g, " ")
        .trim(),
    ),
  );
  rows.add(`| ${name} | ${license ?? licenses?.[0]?.type ?? "see its text"} | ${[...holders].join("; ")} |`);
  const text = whole
    .replace(COPYRIGHT, "")
    .replace(/^\W*(The )?(MIT|ISC) Licen[sc]e.*$/gim, "")
    .replace(/\n\s*\n/g, "\n\n")
    .trim();
  const key = text.toLowerCase().replace(/[^a-z]/g, "");
  if (text && !texts.has(key)) texts.set(key, { text, names: new Set() });
  texts.get(key)?.names.add(name);
}

const path = join(ROOT, "NOTICES.md");
const old = readFileSync(path, "utf8");
const fresh = `${[
  old.split(MARK)[0] + MARK,
  ["| Package | Licence | Copyright |", "|---|---|---|", ...[...rows].sort()].join("\n"),
  "## Licence texts",
  ...[...texts.values()].map(({ text, names }) => `For ${[...names].sort().join(", ")}:\n\n~~~~\n${text}\n~~~~`),
].join("\n\n")}\n`;
if (!process.argv.includes("--check")) writeFileSync(path, fresh);
else if (fresh !== old) {
  console.error("NOTICES.md has drifted from the dependencies: run `bun run notices`.");
  process.exitCode = 1;
}
