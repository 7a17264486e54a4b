// How an instance's sound is asked for and handed on.
import * as z from "zod/mini";
import { bytes, count } from "../shapes.ts";
import { FRAME_BYTES, FRAMES_PER_MS } from "./format.ts";

/** The most that the guest keeps, and so the most that one reply puts ahead of others on its stream. */
export const MAX_CAPTURED_BYTES = 500 * FRAMES_PER_MS * FRAME_BYTES;
/** The most that the supervisor keeps for a listener that has fallen behind. */
export const MAX_BACKLOG_MS = 2000;
/** A call for sound answers after this long without any. Whoever has not called again within a few of these has gone. */
export const SOUND_WAIT_MS = 200;
export const LISTENER_GONE_MS = 2000;

/** What has played since the last call. Frames are counted from the start of each `capture`, silent ones included. */
export const captured = z.object({
  capture: count,
  /** How many frames have been captured. `bytes` are the last of those. */
  end: count,
  bytes: z.optional(bytes.check(z.refine(({ length }) => length % FRAME_BYTES === 0 && length <= MAX_CAPTURED_BYTES))),
});
export type Captured = z.infer<typeof captured>;

export interface ListenRequest {
  /** Nothing comes of the time in which a person has control. */
  watchOnly: boolean;
  /** Older sound than this is dropped. */
  backlogMs: number;
}

/** An unbroken stretch of sound, which began `at` a time of the supervisor's `Date.now()`. Without `bytes`, silence. */
export interface Heard {
  at?: number;
  bytes?: Uint8Array;
}

export const durationMs = ({ length }: Uint8Array): number => length / FRAME_BYTES / FRAMES_PER_MS;
