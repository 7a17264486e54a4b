import { z } from "zod";
import { diagnose } from "../../api/diagnosis.ts";
import { Failure } from "../../base/errors.ts";
import { requireUntaken } from "../../instances/access.ts";
import { DEFAULT_SIZE, parseSize, splitCommand } from "../../instances/command.ts";
import { requireLastRunInReach, stopInstance } from "../../instances/connect.ts";
import { defineTool, instance } from "../../pipeline/tool.ts";
import { listEntries } from "../../protocol/registry.ts";
import { PERSON } from "../../protocol/supervisor.ts";
import { allowlistWarnings } from "../../runtimes/access.ts";

export const status = defineTool({
  name: "status",
  description: "The version, running instances, installed programs and vision mode. Starts nothing.",
  kind: "look",
  input: {},
  async run(_, call) {
    call.warnings.push(...call.settings.warnings);
    return diagnose(call.settings, call.session.instances);
  },
});

export const launchApp = defineTool({
  name: "launch_app",
  description:
    "Start an app (no shell) on a new private display, or with instance beside the apps of a running one. Returns when its window is up. A name keeps the browser profile, logins included, for later launches.",
  kind: "manage",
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
  async run({ command, name, size, wayland }, call) {
    const shown = command.slice(0, 2000).toWellFormed();
    if (call.number === undefined) {
      const { hello, app, width, height, warnings } = await call.session.instances.launch(
        { command, name, wayland, ...size },
        call.signal,
      );
      call.subject = { instance: hello.instance, display: hello.display };
      call.warnings.push(...warnings);
      return {
        name,
        command: shown,
        files_dir: hello.files_dir,
        width,
        height,
        window: app?.window,
        pid: app?.pid,
        warnings: [],
      };
    }
    const { hello } = await call.connect();
    call.warnings.push(...allowlistWarnings(call.settings));
    await call.ask("hold", {});
    const [{ window, pid }, actual] = [
      await call.ask("launch", { argv: splitCommand(command), wayland }),
      await call.ask("size", {}),
    ];
    if ((name && name !== hello.name) || `${size.width}x${size.height}` !== DEFAULT_SIZE) {
      call.warnings.push("`name` and `size` are for a new instance, and were ignored.");
    }
    // The caller has this window in the result, and need not hear of it again.
    (await call.told()).cursor = (await call.ask("happenings", {})).cursor;
    return { name: hello.name, command: shown, files_dir: hello.files_dir, ...actual, window, pid, warnings: [] };
  },
});

export const listInstances = defineTool({
  name: "list_instances",
  description: "The running instances, those of other processes too.",
  kind: "look",
  input: {},
  async run(_, call) {
    const instances = await call.session.instances.list();
    return { count: instances.length, instances };
  },
});

export const closeInstance = defineTool({
  name: "close_instance",
  description: "End an instance and its apps. Its files and a named profile stay. Instance 1 is the person's.",
  kind: "manage",
  input: { instance: z.int() },
  async run({ instance }, call) {
    if (instance === PERSON)
      throw new Failure("refused", "instance 1 is the person's", "They can close it with `glovebox stop 1`.");
    if (listEntries(call.settings.folders.runtime).some((entry) => entry.instance === instance))
      requireLastRunInReach(call.settings, instance);
    await requireUntaken(call.settings, instance);
    const hello = await stopInstance(call.settings, instance);
    call.subject.display = hello?.display ?? null;
    return { detail: `closed instance ${instance}` };
  },
});
