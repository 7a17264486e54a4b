import { type ChildProcess, spawn } from "node:child_process";
import { Writable } from "node:stream";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Size } from "../../protocol/desktop.ts";
import { CHANNELS, SAMPLE_RATE } from "../../protocol/sound/format.ts";

/** A frame's time is counted in these. */
export const TICKS_PER_SECOND = 25;

/** Three bytes for each pixel: red, green and blue. */
export interface RgbFrame extends Size {
  data: Uint8Array;
}

/** The simplest container that gives each frame a time of its own. Its frames here are PPM, and so state their size. */
function ivfHeader({ width, height }: Size): Buffer {
  const header = Buffer.alloc(32);
  header.write("DKIF");
  header.writeUInt16LE(header.length, 6);
  header.writeUInt16LE(width, 12);
  header.writeUInt16LE(height, 14);
  header.writeUInt32LE(TICKS_PER_SECOND, 16);
  header.writeUInt32LE(1, 20);
  return header;
}

const NO_PROBING = ["-probesize", "32", "-analyzeduration", "0"];
/** Its queue holds 10 s, so that sound never waits for the next frame of a still screen. */
const SOUND_INPUT = [
  ...[...NO_PROBING, "-thread_queue_size", "512"],
  ...["-f", "s16le", "-ar", `${SAMPLE_RATE}`, "-ac", `${CHANNELS}`, "-i", "pipe:3"],
];

function ffmpegArguments(path: string, { width, height }: Size, sound: boolean): string[] {
  const size = `${width + (width % 2)}:${height + (height % 2)}`;
  // After a resize, a larger screen is shrunk to fit, and a smaller one gets a border.
  const fit = `scale=w='min(iw,${width})':h='min(ih,${height})':force_original_aspect_ratio=decrease,pad=${size}:-1:-1`;
  return [
    ...["-loglevel", "error", "-y", ...NO_PROBING, "-fpsprobesize", "0"],
    ...["-threads", "1", "-f", "ivf", "-c:v", "ppm", "-i", "pipe:0"],
    ...(sound ? [...SOUND_INPUT, "-c:a", "libopus", "-b:a", "128k"] : []),
    ...["-vf", fit, "-pix_fmt", "yuv420p"],
    ...["-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "8", "-lag-in-frames", "0", "-g", "60"],
    ...["-b:v", "8M", "-crf", "8", "-qmin", "2", "-qmax", "24"],
    // Each half second reaches the file at once, so that it plays even if ffmpeg is killed.
    ...["-cluster_time_limit", "400", "-flush_packets", "1", "-f", "webm", `file:${path}`],
  ];
}

/** An ffmpeg that writes one WebM file, whose size is that of the first frame. */
export class Encoder {
  private readonly child: ChildProcess;
  private readonly pictures: Writable;
  private readonly sound: Writable | undefined;
  /** Resolves when ffmpeg has ended: to why, unless it ended well. */
  private readonly exited: Promise<string | undefined>;

  constructor(ffmpeg: string, path: string, size: Size, sound: boolean) {
    // In a session of its own, it outlives a Ctrl+C or a kill, and finishes the file when its input ends.
    this.child = spawn(ffmpeg, ffmpegArguments(path, size, sound), {
      detached: true,
      stdio: ["pipe", "ignore", "pipe", sound ? "pipe" : "ignore"],
    });
    const [pictures, , , samples] = this.child.stdio;
    if (!pictures) throw new Error("ffmpeg has no pipes");
    [this.pictures, this.sound] = [pictures, samples instanceof Writable ? samples : undefined];
    let output = "";
    this.child.stderr?.on("data", (bytes) => {
      output = (output + bytes).slice(-1000);
    });
    this.exited = new Promise((resolve) => {
      this.child.once("error", ({ message }) => resolve(message));
      this.child.once("close", (code, signal) =>
        resolve(code === 0 ? undefined : output.trim() || `${signal ?? code}`),
      );
    });
    for (const pipe of [this.pictures, this.sound]) pipe?.on("error", dropped("writing to ffmpeg"));
    this.pictures.write(ivfHeader(size));
  }

  /** Resolves once ffmpeg has taken the frame, so that frames never pile up. Ticks must rise. */
  async write({ width, height, data }: RgbFrame, tick: number): Promise<void> {
    const [head, ppm] = [Buffer.alloc(12), Buffer.from(`P6\n${width} ${height}\n255\n`)];
    head.writeUInt32LE(ppm.length + data.length);
    head.writeUInt32LE(tick, 4);
    this.pictures.write(Buffer.concat([head, ppm]));
    await this.send(this.pictures, data);
  }

  /** The next samples of the soundtrack. This too resolves once ffmpeg has taken them. */
  async writeSound(bytes: Uint8Array): Promise<void> {
    if (this.sound) await this.send(this.sound, bytes);
  }

  /** ffmpeg reads its inputs in step, so each must end as soon as it is whole. */
  endSound(): void {
    this.sound?.end();
  }

  async finish(): Promise<void> {
    this.pictures.end();
    const why = await this.exited;
    if (why !== undefined) throw this.failure(why);
  }

  private async send(pipe: Writable, bytes: Uint8Array): Promise<void> {
    const failed = await new Promise((resolve) => pipe.write(bytes, resolve));
    if (failed) throw this.failure((await this.exited) ?? "it ended early");
  }

  private failure(why: string): Failure {
    const fix = `Check that the disk has room, and that \`ffmpeg -encoders\` lists libvpx${this.sound ? " and libopus" : ""}.`;
    return new Failure("backend", `ffmpeg failed: ${why}`, fix);
  }
}
