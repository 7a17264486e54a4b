import { stripVTControlCharacters, styleText } from "node:util";
import { renderUsage } from "citty";
import { VERSION } from "../base/version.ts";
import { type Catalog, type Command, SETTING_FLAGS } from "./command.ts";

const forStdout = (text: string) => (process.stdout.isTTY ? text : stripVTControlCharacters(text));

export const summaryOf = ({ description }: Command): string => description.replace(/\. .*| \(.*?\)|\.$/gs, "");

function section(title: string, rows: [name: string, text: string][]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  const cut = (text: string) => (text.length > 92 ? `${text.slice(0, 92).replace(/,? \S*$/, "")}…` : text);
  const lines = rows.map(([name, text]) => `  ${styleText("cyan", name.padEnd(width))}  ${cut(text)}`);
  return [styleText("bold", title), ...lines].join("\n");
}

export function overview({ own, tools }: Catalog): string {
  const rows = (commands: Record<string, Command>) =>
    Object.entries(commands).map(([name, command]): [string, string] => [name, summaryOf(command)]);
  const settings = Object.entries(SETTING_FLAGS).map(([flag, { description = "" }]): [string, string] => [
    `--${flag}`,
    description,
  ]);
  const parts = [
    `glovebox ${VERSION}: a private Linux desktop for an AI agent, over MCP`,
    "Usage: glovebox COMMAND [ARGUMENTS]. See `glovebox COMMAND --help` for each.",
    section("Commands", rows(own)),
    section("Tools (--json prints the result that an MCP client gets)", rows(tools)),
    section("Settings (also as GLOVEBOX_* variables and in config.json)", settings),
  ];
  return forStdout(parts.join("\n\n"));
}

export async function commandHelp(name: string, { description, args, positionals = [] }: Command): Promise<string> {
  const usage = await renderUsage({ meta: { name, description }, args }, { meta: { name: "glovebox" } });
  const bare = positionals.map((flag) => `<${flag.toUpperCase()}>`).join(" ");
  return forStdout(usage.replace("[OPTIONS] ", `[OPTIONS] ${bare}`));
}
