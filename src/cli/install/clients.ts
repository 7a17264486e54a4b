import { homedir } from "node:os";
import { join } from "node:path";
import { Failure, quote } from "../../base/errors.ts";
import { configHome } from "../../base/settings/folders.ts";
import type { Table } from "./config-edits.ts";

export interface Client {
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
  // GEMINI_CLI_HOME stands for the home folder, not for `.gemini` in it.
  gemini: { path: () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini/settings.json"), key: "mcpServers" },
};

export function clientNamed(written: string): [name: string, client: Client] {
  const squeeze = (name: string) => name.toLowerCase().replace(/[^a-z]|cli$/g, "");
  const found = Object.entries(CLIENTS).find(([name]) => squeeze(name) === squeeze(written));
  if (found) return found;
  throw new Failure("usage", `there is no client ${quote(written)}`, `Use ${Object.keys(CLIENTS).join(", ")}.`);
}
