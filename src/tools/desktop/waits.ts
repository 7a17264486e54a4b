import { z } from "zod";
import { defineTool } from "../../pipeline/tool.ts";
import { instance, observe } from "../parameters.ts";

export const waitMs = defineTool({
  name: "wait_ms",
  description: "Sleep for up to 10000 ms. Prefer wait_for_text, or observe on the action.",
  readOnly: true,
  input: { ms: z.number() },
  run: (args, api) => api.waits.sleep(args),
});

export const waitForStable = defineTool({
  name: "wait_for_stable",
  description:
    "Wait until at most threshold of the pixels change over interval_ms. A time-out (30000 at most) is not an error.",
  readOnly: true,
  input: {
    timeout_ms: z.number().default(5000),
    interval_ms: z.number().default(300),
    threshold: z.number().min(0).max(1).default(0.002),
    instance,
    observe,
  },
  run: (args, api) => api.waits.forStable(args),
});

export const waitForText = defineTool({
  name: "wait_for_text",
  description:
    "Wait until text is on the screen, ignoring case, or with appear=false until it has gone. A time-out (50000 at most) is not an error.",
  readOnly: true,
  input: {
    text: z.string().trim().min(1).max(1000),
    appear: z.boolean().default(true),
    timeout_ms: z.number().default(10_000),
    instance,
    observe,
  },
  run: (args, api) => api.waits.forText(args),
});
