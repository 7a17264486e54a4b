import { within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { connectToService, greet, serviceState, socketPath } from "../../vision/service/api.ts";
import { defineCommand, STOP_SIGNALS } from "../command.ts";

const ANSWER_MS = 10_000;

const print = (line: string) => process.stdout.write(`${line}\n`);

async function serve(settings: Settings): Promise<number> {
  const { VisionService } = await import("../../vision/service/service.ts");
  const service = await VisionService.start(settings);
  if (!service) {
    print(`The vision service is running already, on ${socketPath(settings)}.`);
    return 0;
  }
  for (const signal of STOP_SIGNALS) process.once(signal, () => service.stop(`it got ${signal}`));
  print(`The vision service is listening on ${service.path}.`);
  print(`The vision service has stopped: ${await service.run(settings.vision_idle_min * 60_000)}.`);
  return 0;
}

async function status(path: string): Promise<boolean> {
  const state = await serviceState(path, ANSWER_MS);
  if (state) {
    const { pid, version, loaded, device, loads, parses, pending, idle_seconds } = state;
    print(`The vision service is running on ${path}.`);
    const facts = {
      pid,
      version,
      loaded: loaded.join(", ") || "nothing",
      ...(device && { device }),
      loads,
      parses,
      pending,
    };
    for (const [name, value] of Object.entries(facts)) print(`  ${name}: ${value}`);
    print(`  idle: ${Math.round(idle_seconds)} s`);
  }
  return state !== undefined;
}

async function stop(path: string): Promise<boolean> {
  const link = await connectToService(path);
  if (!link) return false;
  try {
    const { pid } = await greet(link, ANSWER_MS);
    link.call("stop", {}).catch(dropped("stopping the vision service"));
    await within(ANSWER_MS, link.closed, () => {
      throw new Failure("backend", "the vision service did not stop", `Run \`kill ${pid}\`.`);
    });
    print(`Stopped the vision service (pid ${pid}).`);
    return true;
  } finally {
    link.close();
  }
}

export const visionService = defineCommand({
  description: "Run, ask about or stop the shared vision process",
  args: {
    action: {
      type: "positional",
      default: "serve",
      valueHint: "serve|status|stop",
      description: "serve, status or stop",
    },
  },
  async run({ action }, settings) {
    if (action === "serve") return serve(settings);
    if (action !== "status" && action !== "stop")
      throw new Failure("usage", `there is no action ${quote(action)}`, "Use serve, status or stop.");
    const path = socketPath(settings);
    if (await { status, stop }[action](path)) return 0;
    print(`No vision service is running on ${path}. The next parse starts one.`);
    return 1;
  },
});
