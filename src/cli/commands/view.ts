import { Failure, quote } from "../../base/errors.ts";
import { connectTo } from "../../instances/connect.ts";
import { openOnDesktop } from "../../viewer/open.ts";
import { ViewServer } from "../../viewer/server.ts";
import { PixelReader } from "../../vision/read.ts";
import { defineCommand, log } from "../command.ts";
import { instanceNumber } from "./instances.ts";

export const view = defineCommand({
  description: "Watch the instances in a browser, and take control of one",
  args: {
    instance: { type: "positional", required: false, description: "The instance to show first" },
    "watch-only": { type: "boolean", description: "Print a link that shows one instance and has no controls" },
    port: { type: "string", default: "0", description: "The port on 127.0.0.1; 0 is any free one" },
    open: { type: "boolean", default: true, description: "Open the link", negativeDescription: "Only print the link" },
  },
  async run(args, settings) {
    if (!/^\d{1,5}$/.test(args.port) || Number(args.port) > 65_535)
      throw new Failure("usage", `${quote(args.port)} is not a port`, "Give --port a number from 0 to 65535.");
    const watchOnly = args["watch-only"];
    const named = args.instance !== undefined || watchOnly;
    const connected = named ? await connectTo(settings, await instanceNumber(args.instance, settings)) : undefined;
    connected?.link.close();
    const hello = connected?.hello;
    const stopped = Promise.withResolvers<void>();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, stopped.resolve);

    await using pixels = new PixelReader(settings);
    const server = await ViewServer.start(settings.folders.runtime, pixels.serve, Number(args.port));
    const url =
      hello && watchOnly ? server.watchUrl(hello.run) : server.controlUrl() + (hello ? `#${hello.instance}` : "");
    console.log(url);
    const what = watchOnly ? `shows instance ${hello?.instance}` : "controls every instance, so keep it from the agent";
    log.info(`This link ${what}. It works until you press Ctrl+C.`);
    const tidy = args.open ? await openOnDesktop(url, settings) : undefined;
    await stopped.promise;
    tidy?.();
    server.close();
  },
});
