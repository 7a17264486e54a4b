import { until } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { displayNumber } from "../../base/system/x-display.ts";
import { LAUNCH_MS } from "../../base/timeouts.ts";
import { DEFAULT_SIZE, parseSize, splitCommand } from "../../instances/command.ts";
import { connectTo, StillStarting, takeTurn } from "../../instances/connect.ts";
import { findHostDisplay, ownDisplay, probeDisplay } from "../../instances/host-display.ts";
import { launchInstance } from "../../instances/launch.ts";
import type { ForeignDisplay } from "../../protocol/guest.ts";
import { listRunning } from "../../protocol/registry.ts";
import { PERSON } from "../../protocol/supervisor.ts";
import { accessRefusal, limitsOf } from "../../runtimes/access.ts";
import { browserFor } from "../../runtimes/needs.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { defineCommand, log } from "../command.ts";

async function attachable(display: string, settings: Settings): Promise<ForeignDisplay> {
  if (!/^:\d{1,5}(\.0)?$/.test(display))
    throw new Failure("usage", `${quote(display)} is not a local display`, "Give one such as --attach :5.");
  if (runtimeOf(settings).confined) {
    const error = `an attached display cannot have ${settings.isolation} isolation`;
    throw new Failure("refused", error, "Drop --attach, or pass --isolation display.");
  }
  const number = displayNumber(display);
  const other = (await listRunning(settings.folders.runtime)).find(({ hello }) => ownDisplay(hello) === number);
  if (other && other.entry.instance !== PERSON) {
    throw new Failure("refused", `display ${display} is instance ${other.entry.instance}`, "Use that instance.");
  }
  if (other) return { display };
  if (displayNumber((await findHostDisplay(settings))?.display ?? "") === number) {
    const fix = "Attach another display. If your desktop is elsewhere, say where with GLOVEBOX_HOST_DISPLAY.";
    throw new Failure("refused", `display ${display} is the host's, which an agent must never drive`, fix);
  }
  const reached = await probeDisplay(display);
  if (reached) return reached;
  throw new Failure(
    "not-found",
    `display ${display} does not answer`,
    "Start its X server, and set XAUTHORITY to its cookie file.",
  );
}

/** Waits for an instance 1 that somebody else is starting, and gives it a browser again if its own was closed. */
async function reuse(settings: Settings, browser: string, attach: ForeignDisplay | undefined): Promise<void> {
  const starting = (cause: unknown) => (cause instanceof StillStarting ? undefined : Promise.reject(cause));
  const ready = await until(() => connectTo(settings, PERSON).catch(starting), { ms: LAUNCH_MS.instance, every: 100 });
  using connected = ready ?? (await connectTo(settings, PERSON));
  const { display } = connected.hello;
  const refusal = accessRefusal(limitsOf(settings), connected.hello);
  if (refusal) throw new Failure("refused", refusal.message, "Run `glovebox stop 1` first.");
  if (attach && displayNumber(attach.display) !== displayNumber(display ?? "")) {
    throw new Failure(
      "refused",
      `instance 1 is already running, on display ${display}`,
      "Run `glovebox stop 1` first.",
    );
  }
  await takeTurn(settings, connected);
  if (browser && !(await connected.call("occupied", {})).occupied)
    await connected.call("act", { method: "launch", params: { argv: splitCommand(browser) } });
  const { width, height } = await connected.call("size", {});
  log.success(`Instance 1 is already running on display ${display}, at ${width}x${height}.`);
}

export const startDisplay = defineCommand({
  description: "Start instance 1, which is yours, with a browser",
  args: {
    size: { type: "positional", required: false, description: `WIDTHxHEIGHT; else $RES, else ${DEFAULT_SIZE}` },
    browser: {
      type: "boolean",
      default: true,
      description: "Start a browser",
      negativeDescription: "Start no browser",
    },
    devtools: {
      type: "boolean",
      default: true,
      description: "Read pages through DevTools",
      negativeDescription: "No DevTools pipe, for a site that refuses your login with one",
    },
    attach: { type: "string", valueHint: ":N", description: "Use an X server that somebody else started" },
  },
  async run(args, settings) {
    const size = parseSize(args.size ?? (process.env.RES || DEFAULT_SIZE));
    const command = args.browser ? browserFor(settings) : "";
    if (command === undefined)
      throw new Failure("not-found", "no browser is installed", "Run `glovebox install`, or pass --no-browser.");
    const attach = args.attach === undefined ? undefined : await attachable(args.attach, settings);
    try {
      const request = { ...size, command, name: "", person: true, attach, devtools: args.devtools };
      const { hello, width, height, warnings } = await launchInstance(settings, request, { tied: false });
      for (const warning of warnings) log.warn(warning);
      log.success(
        `Instance 1 is running on display ${hello.display}, at ${width}x${height}. Its files are in ${hello.files_dir}.`,
      );
    } catch (cause) {
      if (Failure.from(cause).details.running !== PERSON) throw cause;
      await reuse(settings, command, attach);
    }
  },
});
