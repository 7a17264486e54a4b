import { Failure, quote } from "../../base/errors.ts";
import { loadSettings, type Settings } from "../../base/settings/settings.ts";
import { connectTo } from "../../instances/connect.ts";
import { reattach } from "../../instances/reattach.ts";
import { openOnDesktop } from "../../viewer/open.ts";
import { ViewServer } from "../../viewer/server.ts";
import { PixelReader } from "../../vision/read.ts";
import { defineCommand, log, STOP_SIGNALS } from "../command.ts";
import { instanceNumber } from "./instances.ts";

const CONTROLS = "controls every instance, so keep it from the agent";

/** Prints the link, opens it where `desktop` is given, and waits for Ctrl+C. */
async function offer(url: string, what: string, desktop: Settings | undefined, lost?: Promise<Failure>): Promise<void> {
  const stopped = Promise.withResolvers<Failure | undefined>();
  for (const signal of STOP_SIGNALS) process.once(signal, () => stopped.resolve(undefined));
  lost?.then(stopped.resolve, stopped.reject);
  console.log(url);
  log.info(`This link ${what}. It works until you press Ctrl+C.`);
  const tidy = desktop && (await openOnDesktop(url, desktop));
  const failure = await stopped.promise.finally(tidy);
  if (failure) throw failure;
}

export const view = defineCommand({
  description: "Watch the instances in a browser, and take control of one",
  args: {
    instance: { type: "positional", required: false, description: "The instance to show first" },
    "watch-only": { type: "boolean", description: "Print a link that shows one instance and has no controls" },
    scene: { type: "boolean", description: "Show the instance as a laptop on a desk" },
    port: { type: "string", default: "0", description: "The port on 127.0.0.1; 0 is any free one" },
    "all-interfaces": { type: "boolean", description: "Listen on every address, in a container that publishes --port" },
    ssh: { type: "string", valueHint: "USER@HOST", description: "Show that machine's instances, through a tunnel" },
    open: { type: "boolean", default: true, description: "Open the link", negativeDescription: "Only print the link" },
  },
  async run(args, settings, flags) {
    if (!/^\d{1,5}$/.test(args.port) || Number(args.port) > 65_535)
      throw new Failure("usage", `${quote(args.port)} is not a port`, "Give --port a number from 0 to 65535.");
    const watchOnly = args["watch-only"];
    if (args.ssh !== undefined) {
      if (args["all-interfaces"])
        throw new Failure("usage", "a view over ssh listens on loopback alone", "Drop --all-interfaces.");
      const number = args.instance === undefined ? [] : [String(await instanceNumber(args.instance, settings))];
      const words = [...number, ...(watchOnly ? ["--watch-only"] : []), ...(args.scene ? ["--scene"] : [])];
      const { viewOverSsh } = await import("../remote/ssh-view.ts");
      await using remote = await viewOverSsh(args.ssh, words, Number(args.port), flags);
      // The flags are the other machine's.
      const desktop = args.open ? loadSettings() : undefined;
      return await offer(remote.url, watchOnly ? "shows one instance" : CONTROLS, desktop, remote.lost);
    }
    await reattach(settings.folders);
    const named = args.instance !== undefined || watchOnly;
    const connected = named ? await connectTo(settings, await instanceNumber(args.instance, settings)) : undefined;
    connected?.link.close();
    const hello = connected?.hello;

    await using pixels = new PixelReader(settings);
    const address = args["all-interfaces"] ? "0.0.0.0" : undefined;
    const server = await ViewServer.start(settings.folders.runtime, pixels.serve, Number(args.port), address);
    const scene = args.scene ? "?scene" : "";
    const url =
      hello && watchOnly
        ? server.watchUrl(hello.run) + scene
        : server.controlUrl() + scene + (hello ? `#${hello.instance}` : "");
    await offer(url, watchOnly ? `shows instance ${hello?.instance}` : CONTROLS, args.open ? settings : undefined);
    server.close();
  },
});
