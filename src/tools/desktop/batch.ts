import { z } from "zod";
import { prepareBatch, runBatch } from "../../pipeline/batch.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting } from "../parameters.ts";

const MAX_STEPS = 50;

export const batch = defineTool({
  name: "batch",
  description:
    'Run up to 50 tool calls in order on one instance, with no other input between. All are checked first; stops at the first failure. Example: [{"tool":"fill","args":{"label":"User","value":"ana"}},{"tool":"click_element","args":{"text":"Log in"}}]',
  input: {
    steps: z
      .array(z.strictObject({ tool: z.string(), args: z.looseObject({}).default({}) }))
      .min(1)
      .max(MAX_STEPS),
    ...acting,
  },
  unbatchable: true,
  prepare: ({ steps }, api, context) => prepareBatch(steps, api, context),
  run: (args, _, context) => runBatch(args, context),
});
