// Writes the generated part of docs/tools.md, cli.md and settings.md. With --check it only says which have drifted.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { flagOf, SETTINGS, variableOf } from "../src/base/settings/settings.ts";
import { COMMANDS } from "../src/cli/main.ts";
import { schemaOf } from "../src/pipeline/schema.ts";
import type { Tool } from "../src/pipeline/tool.ts";
import { TOOLSETS } from "../src/tools/catalog.ts";

const MARK = "<!-- The rest is written by `bun run docs`. -->";

const code = (text: unknown) => `\`${text}\``;
const prose = (text = "") => text.replace(/[\\<*]/g, "\\$&");
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

function toolSection(tool: Tool): string[] {
  const { properties = {}, required = [] } = schemaOf(tool);
  const rows = Object.entries(properties).map(([name, field]) => {
    const fallback = field.default ?? tool.input.shape[name].def.defaultValue;
    const shown = fallback === undefined ? "" : code(JSON.stringify(fallback));
    const type = field.enum?.map(code).join(", ") ?? field.type;
    return [code(name), type, required.includes(name) ? "required" : shown, prose(field.description)];
  });
  const parameters = rows.length ? [table(["Parameter", "Type", "Default", "Note"], rows)] : [];
  return [`### ${code(tool.name)}`, prose(tool.description), ...parameters];
}

function tools(): string[] {
  const seen = new Set<Tool>();
  return Object.entries(TOOLSETS).flatMap(([name, members]) => [
    `## The ${code(name)} toolset`,
    members.map((tool) => `[${code(tool.name)}](#${tool.name})`).join(", "),
    ...members.filter((tool) => !seen.has(tool) && seen.add(tool)).flatMap(toolSection),
  ]);
}

async function commands(): Promise<string[]> {
  const sections = Object.entries(COMMANDS).map(async ([name, load]) => {
    const { description, args } = await load();
    const rows = Object.entries(args).map(([flag, arg]) => {
      if (arg.type === "positional") return [code(flag.toUpperCase()), prose(arg.description)];
      if (arg.type !== "boolean") return [code(`--${flag} ${arg.valueHint ?? "VALUE"}`), prose(arg.description)];
      return arg.default
        ? [code(`--no-${flag}`), prose(arg.negativeDescription)]
        : [code(`--${flag}`), prose(arg.description)];
    });
    const body = rows.length ? [table(["Argument", "Meaning"], rows)] : [];
    return [`### ${code(`glovebox ${name}`)}`, `${prose(description)}.`, ...body];
  });
  return ["## Commands", ...(await Promise.all(sections)).flat()];
}

function settings(): string[] {
  const rows = Object.entries(SETTINGS).map(([name, { kind, fallback, help }]) => [
    code(variableOf(name)),
    code(`--${flagOf(name)}`),
    kind.isSwitch ? "a switch" : prose(kind.expected),
    fallback === undefined ? "" : code(fallback),
    prose(help),
  ]);
  return ["## Every setting", table(["Variable", "Flag", "Value", "Default", "Meaning"], rows)];
}

for (const [page, parts] of Object.entries({ tools: tools(), cli: await commands(), settings: settings() })) {
  const path = join(import.meta.dirname, `../docs/${page}.md`);
  const old = readFileSync(path, "utf8");
  const fresh = `${old.split(MARK)[0].trimEnd()}\n\n${[MARK, ...parts].join("\n\n")}\n`;
  if (fresh === old) continue;
  if (process.argv.includes("--check")) {
    console.error(`docs/${page}.md has drifted from the source: run \`bun run docs\`.`);
    process.exitCode = 1;
  } else writeFileSync(path, fresh);
}
