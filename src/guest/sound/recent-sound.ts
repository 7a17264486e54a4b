import { FRAME_BYTES, SAMPLE_RATE } from "../../protocol/sound/format.ts";
import { MAX_CAPTURED_BYTES } from "../../protocol/sound/pcm.ts";

/** A pause shorter than this is part of the sound, and is sent with it. */
const PAUSE_BYTES = (SAMPLE_RATE / 2) * FRAME_BYTES;

/** The newest part of a stream of PCM that has not been taken yet. It drops the oldest, and keeps no long silence. */
export class RecentSound {
  private received = 0;
  private silent = PAUSE_BYTES;
  /** The last bytes that were received. The stream may have been cut within a frame. */
  private kept: Buffer = Buffer.alloc(0);

  get isEmpty(): boolean {
    return this.kept.length < FRAME_BYTES;
  }

  add(chunk: Buffer): void {
    const last = chunk.findLastIndex((byte) => byte !== 0);
    const skips = last < 0 && this.silent >= PAUSE_BYTES && this.isEmpty;
    this.silent = last < 0 ? this.silent + chunk.length : chunk.length - 1 - last;
    this.received += chunk.length;
    const begun = this.received % FRAME_BYTES;
    this.kept = skips ? Buffer.alloc(begun) : Buffer.concat([this.kept, chunk]).subarray(-MAX_CAPTURED_BYTES - begun);
  }

  /** `end` counts the stream's whole frames, and `bytes` are the last of those. */
  take(): { end: number; bytes?: Uint8Array } {
    const whole = this.kept.length - (this.received % FRAME_BYTES);
    const bytes = whole > 0 ? this.kept.subarray(0, whole) : undefined;
    this.kept = this.kept.subarray(whole);
    return { end: Math.floor(this.received / FRAME_BYTES), bytes };
  }
}
