import { abortable, sleep, within } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import { FRAME_BYTES, FRAMES_PER_MS } from "../../protocol/sound/format.ts";
import {
  type Captured,
  durationMs,
  type Heard,
  LISTENER_GONE_MS,
  type ListenRequest,
  MAX_BACKLOG_MS,
  SOUND_WAIT_MS,
} from "../../protocol/sound/pcm.ts";
import type { Control } from "../control.ts";

/** The least time between two calls to the guest. */
const PACE_MS = 40;
/** How much slower than this machine's the guest's clock may run. */
const DRIFT = 0.002;
/** Pieces that are further apart than this are not of one stretch. */
const SEAM_MS = 50;

interface Piece {
  serial: number;
  at: number;
  bytes: Uint8Array;
  /** A person had control while it may have played. */
  isPersons: boolean;
}

/** Fetches the sound from the guest once for all listeners, and only while there is one. A slow one misses some. */
export class SoundRelay {
  private pieces: Piece[] = [];
  private serial = 0;
  private askedAt = 0;
  private running = false;
  private news = Promise.withResolvers<Failure | undefined>();
  /** When the guest's capture began, by `Date.now()`. */
  private origin = { capture: -1, at: 0, foundAt: 0 };
  private personUntil = 0;

  constructor(
    private readonly fetch: () => Promise<Captured>,
    private readonly control: Pick<Control, "holder" | "listeners">,
  ) {
    control.listeners.add(() => {
      this.personUntil = Date.now();
    });
  }

  /** Makes the function with which one connection asks for what it has not heard yet. */
  listener(): (request: ListenRequest, signal: AbortSignal) => Promise<Heard> {
    let heard: number | undefined;
    const take = ({ watchOnly, backlogMs }: ListenRequest): Heard | undefined => {
      const oldest = Date.now() - backlogMs;
      const unheard = this.pieces.filter(
        (piece) => piece.serial > (heard ?? 0) && endOf(piece) >= oldest && !(watchOnly && piece.isPersons),
      );
      const gap = unheard.findIndex(({ at }, index) => Math.abs(at - endOf(unheard[index - 1] ?? { at })) > SEAM_MS);
      const stretch = gap < 0 ? unheard : unheard.slice(0, gap);
      heard = stretch.at(-1)?.serial ?? heard;
      return stretch[0] && { at: stretch[0].at, bytes: Buffer.concat(stretch.map(({ bytes }) => bytes)) };
    };
    return async (request, signal) => {
      heard ??= this.serial;
      this.askedAt = performance.now();
      if (!this.running) this.run();
      const waiting = take(request);
      if (waiting) return waiting;
      const failure = await within(SOUND_WAIT_MS, abortable(this.news.promise, signal));
      if (failure) throw failure;
      return take(request) ?? {};
    };
  }

  private async run(): Promise<void> {
    this.running = true;
    let failure: Failure | undefined;
    while (!failure && performance.now() - this.askedAt < LISTENER_GONE_MS) {
      const paced = sleep(PACE_MS);
      failure = await this.fetch().then((captured) => void this.add(captured), Failure.from);
      await paced;
    }
    [this.running, this.pieces, this.origin.capture] = [false, [], -1];
    this.announce(failure);
  }

  private add({ capture, end, bytes }: Captured): void {
    // No clock is shared with the guest. Its replies can only be late, so the earliest of them tells the truth.
    const [now, { origin }] = [Date.now(), this];
    const implied = now - end / FRAMES_PER_MS;
    const known = origin.at + (now - origin.foundAt) * DRIFT;
    const isNew = capture !== origin.capture || implied - known > MAX_BACKLOG_MS;
    this.origin = { capture, at: isNew ? implied : Math.min(implied, known), foundAt: now };
    if (this.control.holder() !== "agent") this.personUntil = now;
    if (!bytes?.length) return;
    const at = this.origin.at + end / FRAMES_PER_MS - durationMs(bytes);
    const isPersons = at < this.personUntil + SOUND_WAIT_MS;
    this.pieces.push({ serial: ++this.serial, at, bytes, isPersons });
    let room = MAX_BACKLOG_MS * FRAMES_PER_MS * FRAME_BYTES;
    const dropped = this.pieces.findLastIndex((piece) => {
      room -= piece.bytes.length;
      return room < 0 || endOf(piece) < now - MAX_BACKLOG_MS;
    });
    this.pieces.splice(0, dropped + 1);
    this.announce(undefined);
  }

  private announce(failure: Failure | undefined): void {
    this.news.resolve(failure);
    this.news = Promise.withResolvers();
  }
}

const endOf = ({ at, bytes }: { at: number; bytes?: Uint8Array }): number => at + (bytes ? durationMs(bytes) : 0);
