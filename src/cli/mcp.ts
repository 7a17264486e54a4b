import { defineCommand } from "./command.ts";

export const mcp = defineCommand({
  description: "Serve MCP on stdio (the default)",
  args: {},
  run: async (_, settings) => (await import("../mcp/stdio.ts")).serveStdio(settings),
});
