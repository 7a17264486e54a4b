// ffmpeg times raw sound by counting its samples. So the track must be unbroken, and silence fills every gap.
import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import type { Connected } from "../../instances/connect.ts";
import { FRAME_BYTES, FRAMES_PER_MS } from "../../protocol/sound/format.ts";
import { type Heard, MAX_BACKLOG_MS, SOUND_WAIT_MS } from "../../protocol/sound/pcm.ts";

/** A stretch that is nearer than this to the track's end is joined to it, since a cut can be heard. */
const TOLERANCE_FRAMES = 60 * FRAMES_PER_MS;
/** How long sound may take to arrive, before its time is filled with silence. */
const LATE_MS = 400;
/** The sink takes its samples this long before the time at which it tells apps that they play. */
const SINK_AHEAD_MS = 50;
const SILENCE = new Uint8Array(1000 * FRAMES_PER_MS * FRAME_BYTES);

/** Lays stretches of sound on the video's time line. Times are milliseconds from its start. */
export class Soundtrack {
  private frames = 0;

  /** `write` resolves once the bytes have been taken, so that they never pile up. */
  constructor(private readonly write: (bytes: Uint8Array) => Promise<void>) {}

  async add(atMs: number, bytes: Uint8Array, endMs: number): Promise<void> {
    const behind = this.frames - Math.round(atMs * FRAMES_PER_MS);
    if (behind < -TOLERANCE_FRAMES) await this.fillUpTo(Math.min(atMs, endMs));
    const skipped = behind > TOLERANCE_FRAMES ? behind : 0;
    const room = Math.max(0, Math.round(endMs * FRAMES_PER_MS) - this.frames);
    await this.append(bytes.subarray(skipped * FRAME_BYTES, (skipped + room) * FRAME_BYTES));
  }

  async fillUpTo(ms: number): Promise<void> {
    for (const end = Math.round(ms * FRAMES_PER_MS); this.frames < end; )
      await this.append(SILENCE.subarray(0, (end - this.frames) * FRAME_BYTES));
  }

  private async append(bytes: Uint8Array): Promise<void> {
    this.frames += bytes.length / FRAME_BYTES;
    if (bytes.length) await this.write(bytes);
  }
}

export interface Timeline {
  elapsed(): number;
  /** Infinite until it is known. */
  endMs(): number;
}

/** Fills the track up to the video's end, through a restart or the end of the instance. */
export async function recordSound({ link }: Connected, track: Soundtrack, { elapsed, endMs }: Timeline): Promise<void> {
  const request = { watchOnly: true, backlogMs: MAX_BACKLOG_MS };
  for (let heardUpTo = 0; heardUpTo < endMs(); ) {
    const askedAt = elapsed();
    const { at = 0, bytes } = await link.call("listen", request).catch((cause): Promise<Heard> => {
      logDropped("listening for a video", cause);
      return sleep(SOUND_WAIT_MS).then(() => ({}));
    });
    heardUpTo = bytes ? at + SINK_AHEAD_MS - Date.now() + elapsed() : askedAt - LATE_MS + SOUND_WAIT_MS;
    await (bytes ? track.add(heardUpTo, bytes, endMs()) : track.fillUpTo(Math.min(heardUpTo, endMs())));
  }
  await track.fillUpTo(endMs());
}
