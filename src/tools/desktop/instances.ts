import { z } from "zod";
import { Failure } from "../../base/errors.ts";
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

const profileName = z
  .string()
  .trim()
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "holds a control character")
  .normalize();

export const launchApp = defineTool({
  name: "launch_app",
  description:
    "Start an app (no shell) on a new private display, or with instance beside the apps of a running one. Returns when its window is up. A name keeps the browser profile, logins included, for later launches.",
  input: {
    command: z.string(),
    name: profileName.default(""),
    from: z
      .union([profileName, z.int()])
      .meta({ type: "string" })
      .transform((from) => (/^\d{1,9}$/.test(String(from)) ? Number(from) : from || undefined))
      .optional()
      .describe("Name or instance to copy logins from"),
    size: z
      .string()
      .default(DEFAULT_SIZE)
      .transform((size) => parseSize(size || DEFAULT_SIZE)),
    wayland: z.boolean().default(false).describe("For a Wayland-only app"),
    workspace: z.int().min(0).optional(),
    instance,
  },
  check({ command, name, from }) {
    splitCommand(command);
    if (name && from !== undefined)
      throw new Failure("usage", "a fork keeps nothing, so it takes no `name`", "Give `from` or `name`, not both.");
  },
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
