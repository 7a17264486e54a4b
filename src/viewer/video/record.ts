// Records an instance. Its pixels come only from a watch-only view, which hides a takeover and masks secrets.
import { aborted, sleep, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import type { Connected } from "../../instances/connect.ts";
import { LinkClosed } from "../../protocol/link.ts";
import { Encoder, TICKS_PER_SECOND } from "./encoder.ts";
import { Scene } from "./scene.ts";
import { recordSound, Soundtrack } from "./soundtrack.ts";

/** The least time between two frames. */
const FRAME_MS = 80;
/** A still screen is written again this often, so that a video which is cut short loses no more. */
const STILL_MS = 400;
const RETRY_MS = 300;
/** For what was done just before the end to arrive. A picture that is searched for secrets takes seconds. */
const LAST_UPDATE_MS = 15_000;
const LAST_SOUND_MS = 1000;

export interface Recording {
  ffmpeg: string;
  path: string;
  /** Without it, it runs until `stop`, or until the instance ends. */
  seconds?: number;
  stop: AbortSignal;
  /** Called once the first frame is taken. */
  onStart(): void;
}

/** Keeps a scene up to date, through a restart or a frozen display, until it has all that came before the `end`. */
async function follow({ link }: Connected, scene: Scene, end: AbortSignal): Promise<void> {
  for (let isLast = false; !isLast; ) {
    isLast = end.aborted;
    // More updates than two for each frame would never be seen.
    const paced = sleep(isLast ? 0 : FRAME_MS / 2);
    try {
      await scene.apply(await link.call("watch", { watchOnly: true, waitMs: isLast ? 0 : STILL_MS }));
      await paced;
    } catch (cause) {
      if (cause instanceof LinkClosed) return;
      scene.stalled = `No picture: ${Failure.from(cause).message}`;
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Each frame carries the time at which it was made. So a still screen needs few, and an encoder that falls behind costs
 * frames, never time.
 */
export async function recordVideo(connected: Connected, { ffmpeg, path, seconds = Infinity, ...run }: Recording) {
  const scene = new Scene();
  const closed = new AbortController();
  connected.link.closed.then(() => closed.abort());
  // The pointer may not move for a long time. It is not given while a person has control.
  const [first, windows] = await Promise.all([
    connected.call("watch", { watchOnly: true }),
    connected.call("windows", {}).catch(dropped("finding the pointer")),
  ]);
  await scene.apply({ ...first, steps: [] });
  scene.pointer = windows?.pointer;
  const end = new AbortController();
  const following = follow(connected, scene, end.signal);

  const hasSound = connected.hello.sound === true;
  const encoder = new Encoder(ffmpeg, path, first, hasSound);
  const begun = performance.now();
  const elapsed = () => performance.now() - begun;
  let endMs = seconds * 1000;
  const over = aborted(AbortSignal.any([run.stop, closed.signal])).then(() => {
    endMs = Math.min(endMs, elapsed());
  });
  const track = new Soundtrack((bytes) => encoder.writeSound(bytes));
  // If ffmpeg fails, the next frame says so.
  const sound = (hasSound ? recordSound(connected, track, { elapsed, endMs: () => endMs }) : Promise.resolve())
    .catch(dropped("recording the sound"))
    .then(() => encoder.endSound());
  let tick = -1;
  const write = async (ms: number) => {
    tick = Math.max(tick + 1, Math.floor((ms * TICKS_PER_SECOND) / 1000));
    await encoder.write(await scene.frame(ms), tick);
  };
  run.onStart();
  await write(0);
  for (let last = 0, now = elapsed(); now < endMs; now = elapsed()) {
    if (now - last < (scene.changed ? FRAME_MS : STILL_MS)) await within(Math.min(FRAME_MS / 2, endMs - now), over);
    else {
      last = now;
      await write(now);
    }
  }
  const instanceEnded = closed.signal.aborted;
  end.abort();
  await Promise.all([within(scene.stalled ? 0 : LAST_UPDATE_MS, following), within(LAST_SOUND_MS, sound)]);
  connected.link.close();
  await following;
  // The last frame lasts for a tick.
  do await write(endMs - 1);
  while (scene.behind);
  await encoder.finish();
  return { seconds: (tick + 1) / TICKS_PER_SECOND, instanceEnded };
}
