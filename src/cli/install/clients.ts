import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { decodeText } from "../../base/encoding.ts";
import { Failure, messageOf, quote } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { configHome } from "../../base/settings/folders.ts";
import { editJson, editToml, isRecord, type Table } from "./config-edits.ts";

const MAX_BYTES = 64 * 1024 * 1024;

/** How a client starts glovebox. */
export interface ServerEntry {
  command: string;
  args: string[];
  env: Record<string, string>;
}

interface Client {
  /** Its settings for this user, in every project. */
  path(): string;
  /** The key under which it lists servers. */
  key: string;
  fields?: Table;
}

const stdio = { type: "stdio" };

export const CLIENTS: Record<string, Client> = {
  "claude-code": {
    path: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
    key: "mcpServers",
    fields: stdio,
  },
  "claude-desktop": { path: () => join(configHome(), "Claude/claude_desktop_config.json"), key: "mcpServers" },
  cursor: { path: () => join(homedir(), ".cursor/mcp.json"), key: "mcpServers" },
  codex: { path: () => join(process.env.CODEX_HOME || join(homedir(), ".codex"), "config.toml"), key: "mcp_servers" },
  vscode: { path: () => join(configHome(), "Code/User/mcp.json"), key: "servers", fields: stdio },
  gemini: { path: () => join(homedir(), ".gemini/settings.json"), key: "mcpServers" },
};

export function clientNamed(written: string): string {
  const squeeze = (name: string) => name.toLowerCase().replace(/[^a-z]|cli$/g, "");
  const name = Object.keys(CLIENTS).find((known) => squeeze(known) === squeeze(written));
  if (name) return name;
  throw new Failure("usage", `there is no client ${quote(written)}`, `Use ${Object.keys(CLIENTS).join(", ")}.`);
}

/** What the person added to an earlier entry stays: its other keys, its variables, and its flags if it ran this program. */
function merged(old: unknown, { command, args, env }: ServerEntry, fields: Table = {}): Table {
  const earlier = isRecord(old) ? old : {};
  if (earlier.url || earlier.httpUrl) throw new Error('its server "glovebox" is a remote one');
  const ours = [basename(command), "glovebox"].includes(basename(String(earlier.command)));
  const variables = { ...(isRecord(earlier.env) && earlier.env), ...env };
  return {
    ...earlier,
    ...fields,
    command,
    args: ours && args.length === 0 ? (earlier.args ?? []) : args,
    ...(Object.keys(variables).length && { env: variables }),
  };
}

/** Works out a client's new file, and changes nothing until `write` is called. */
export function planRegistration(name: string, entry: ServerEntry) {
  const { key, fields, ...client } = CLIENTS[name] as Client;
  const path = client.path();
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && (!stats.isFile() || stats.size > MAX_BYTES)) throw new Error("it is not a file of at most 64 MB");
    const before = stats ? decodeText(readFileSync(path)) : "";
    const edit = path.endsWith(".toml") ? editToml : editJson;
    const after = edit(before, [key, "glovebox"], (old) => merged(old, entry, fields));
    // Through a link, so that a file that lives among somebody's dotfiles stays there.
    const write = () => replaceFile(existsSync(path) ? realpathSync(path) : path, after, stats && stats.mode & 0o777);
    return { name, path, changed: after !== before, write };
  } catch (cause) {
    const fix = "Correct the file and run this again, or copy the entry from mcp-config.json by hand.";
    throw new Failure("usage", `${path} was left untouched: ${messageOf(cause)}`, fix);
  }
}
