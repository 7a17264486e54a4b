import { z } from "zod";
import { DEFAULT_SIZE, parseSize, splitCommand } from "../../instances/command.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { instance } from "../parameters.ts";

export const status = defineTool({
  name: "status",
  description: "The version, running instances, installed programs and vision mode. Starts nothing.",
  readOnly: true,
  input: {},
  run: (_, api) => api.instances.status(),
});

export const launchApp = defineTool({
  name: "launch_app",
  description:
    "Start an app (no shell) on a new private display, or with instance beside the apps of a running one. Returns when its window is up. A name keeps the browser profile, logins included, for later launches.",
  input: {
    command: z.string(),
    name: z
      .string()
      .trim()
      .max(100)
      .regex(/^[^\p{Cc}\p{Cs}]*$/u, "holds a control character")
      .normalize()
      .default(""),
    size: z
      .string()
      .default(DEFAULT_SIZE)
      .transform((size) => parseSize(size || DEFAULT_SIZE)),
    wayland: z.boolean().default(false).describe("For a Wayland-only app"),
    instance,
  },
  check: ({ command }) => void splitCommand(command),
  run: (args, api) => api.instances.launch(args),
});

export const listInstances = defineTool({
  name: "list_instances",
  description: "The running instances, those of other processes too.",
  readOnly: true,
  input: {},
  run: (_, api) => api.instances.list(),
});

export const closeInstance = defineTool({
  name: "close_instance",
  description: "End an instance and its apps. Its files and a named profile stay. Instance 1 is the person's.",
  input: { instance: z.int() },
  unbatchable: true,
  run: ({ instance }, api) => api.instances.close(instance),
});
