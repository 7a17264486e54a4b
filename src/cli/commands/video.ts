import { existsSync } from "node:fs";
import { extname, resolve } from "node:path";
import { Failure, quote } from "../../base/errors.ts";
import { findProgram } from "../../base/system/programs.ts";
import { connectTo } from "../../instances/connect.ts";
import { PixelReader } from "../../vision/read.ts";
import { defineCommand, log, requireWritable, STOP_SIGNALS } from "../command.ts";
import { installAdvice } from "../install/packages.ts";
import { instanceNumber } from "./instances.ts";

const LONGEST_SECONDS = 86_400;

function readSeconds(written: string): number {
  const seconds = /^\d+(\.\d+)?$/.test(written) ? Number(written) : 0;
  if (seconds > 0 && seconds <= LONGEST_SECONDS) return seconds;
  throw new Failure("usage", `--seconds is ${quote(written)}`, `Give a number above 0, up to ${LONGEST_SECONDS}.`);
}

/** Instances' numbers are used again, and an earlier video must not be lost to that. */
function unusedName(instance: number): string {
  for (let copy = 1; ; copy++) {
    const name = `glovebox-video-${instance}${copy > 1 ? `-${copy}` : ""}.webm`;
    if (!existsSync(name)) return name;
  }
}

export const video = defineCommand({
  description: "Record an instance's screen, pointer and actions as a video, until Ctrl+C",
  args: {
    instance: { type: "positional", required: false, description: "The instance's number" },
    out: { type: "string", valueHint: "FILE", description: "A .webm file. Default: glovebox-video-N.webm" },
    seconds: { type: "string", description: "Stop after this long" },
  },
  async run(args, settings) {
    const stop = new AbortController();
    for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort());
    const seconds = args.seconds === undefined ? undefined : readSeconds(args.seconds);
    if (args.out !== undefined && extname(args.out).toLowerCase() !== ".webm")
      throw new Failure(
        "usage",
        `--out is ${quote(args.out)}, but the video is WebM`,
        "Give it a name that ends in .webm.",
      );
    const ffmpeg = findProgram("ffmpeg");
    if (!ffmpeg)
      throw new Failure(
        "not-found",
        "a video needs ffmpeg, which is not installed",
        installAdvice(["ffmpeg"], settings),
      );
    const instance = await instanceNumber(args.instance, settings);
    const path = requireWritable(resolve(args.out ?? unusedName(instance)));
    using connected = await connectTo(settings, instance);

    await using pixels = new PixelReader(settings);
    connected.link.serve({ readPixels: pixels.serve });

    const onStart = () => log.info(`Recording instance ${instance}${seconds ? ` for ${seconds} s` : " until Ctrl+C"}.`);
    const { recordVideo } = await import("../../viewer/video/record.ts");
    const recorded = await recordVideo(connected, { ffmpeg, path, seconds, stop: stop.signal, onStart });
    log.success(
      `Recorded ${recorded.seconds.toFixed(1)} s${recorded.instanceEnded ? ", until the instance ended" : ""}.`,
    );
    console.log(path);
  },
});
