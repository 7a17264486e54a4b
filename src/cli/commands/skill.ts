import text from "../../../skills/glovebox/SKILL.md" with { type: "text" };
import { defineCommand } from "../command.ts";

export const skill = defineCommand({
  description: "Print the skill file that teaches a coding agent these commands",
  args: {},
  run: async () => void process.stdout.write(text),
});
