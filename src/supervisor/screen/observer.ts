import { sleep } from "../../base/deadline.ts";
import { dropped, timed } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { type Box, crop, scaled, shareInside } from "../../base/geometry.ts";
import { PAGE_DRAWN_MS, settle } from "../../perception/settle.ts";
import type { Call } from "../../protocol/link.ts";
import type { GuestReply } from "../../protocol/methods.ts";
import type {
  Capture,
  CaptureRequest,
  FrontEndApi,
  Observed,
  ObserveRequest,
  SettleRule,
} from "../../protocol/survey.ts";
import type { Instance } from "../instance.ts";
import type { Shown } from "../secrets/masked-screen.ts";
import type { PartWatcher } from "./framebuffer.ts";
import { startPixelMeter } from "./pixel-meter.ts";
import type { Surveyor } from "./surveyor.ts";

type Idle = Promise<GuestReply<"pageIdle"> | undefined> | undefined;

/** Sends the first question of settling behind the action that is under way, which saves a round trip. */
export function askIdleAhead({ call }: Instance, after: string, { settle }: ObserveRequest, signal: AbortSignal): Idle {
  if (!settle?.trustsIdlePage || !settle.actions) return undefined;
  return call("pageIdle", { actions: settle.actions, after }, signal).catch(
    dropped("asking ahead whether the page is idle"),
  );
}

export function awaitSettled({ framebuffer, call }: Instance, rule: SettleRule, signal: AbortSignal, idle?: Idle) {
  const signals = {
    meter: () => startPixelMeter(framebuffer),
    activity: (actions: number, readAhead: boolean) => call("activity", { actions, readAhead }, signal),
    pageIdle: async (actions: number) => ((await idle) ?? (await call("pageIdle", { actions }, signal))).idle,
  };
  return timed("settle", () => settle(rule, signals, signal));
}

/** The screen as it may leave the instance: masked, once that has used a secret. */
export async function showScreen(
  { framebuffer, png, secrets, maskedScreen }: Instance,
  frontEnd: Call<FrontEndApi>,
  signal: AbortSignal,
  afterPart?: PartWatcher,
): Promise<Shown> {
  const frame = secrets.any ? undefined : await framebuffer.refresh(afterPart);
  // The first secret may have come meanwhile.
  if (!frame || secrets.any) return maskedScreen.take(frontEnd, signal);
  const { version, rowVersions } = framebuffer;
  return { frame, version, png: (size) => png.encode(frame, rowVersions, size), warnings: [] };
}

export async function capture(
  instance: Instance,
  surveyor: Surveyor,
  { region, png }: CaptureRequest,
  signal: AbortSignal,
): Promise<{ capture: Capture; bytes: Uint8Array }> {
  const { framebuffer } = instance;
  // The first rows are encoded while the guest still reads the later ones.
  const encodePart: PartWatcher = (readyRows) => {
    const { frame, rowVersions } = framebuffer;
    if (png) instance.png.update(frame, rowVersions, scaled(frame, 1, png.longestSide), readyRows);
  };
  const { frame, warnings, ...shown } = await showScreen(instance, surveyor.frontEnd, signal, encodePart);
  const screen = { width: frame.width, height: frame.height };
  const size = png && scaled(screen, 1, png.longestSide);
  const encoded = size && shown.png(size);
  if (png && size && encoded && encoded.length <= png.maxBytes)
    return { capture: { ...size, screen, format: "png", warnings }, bytes: encoded };
  const whole: Box = [0, 0, screen.width, screen.height];
  if (region && shareInside(region, whole) < 1)
    throw new Failure("backend", "the display was resized", "Call it again.");
  // A copy: the framebuffer may change while the socket is still sending.
  const { width, height, data } = crop(frame, region ?? whole);
  return {
    capture: { width, height, screen, format: "raw", pngTooLarge: encoded !== undefined, warnings },
    bytes: data,
  };
}

/** Waits and looks as asked. It never throws, since the action that it follows has happened. */
export async function observe(
  instance: Instance,
  surveyor: Surveyor,
  request: ObserveRequest,
  signal: AbortSignal,
  idle?: Idle,
): Promise<Observed> {
  const observed: Observed = {};
  const askEvents = (after?: string) =>
    request.events && instance.call("events", { ...request.events, after }, signal).catch(dropped("reading events"));
  let behindScan: ReturnType<typeof askEvents>;
  try {
    if (request.sleepMs !== undefined) observed.slept = await sleep(request.sleepMs, signal).then(() => true);
    const settled = request.settle && (await awaitSettled(instance, request.settle, signal, idle));
    observed.settled = settled?.stable;
    const drawn = settled?.idlePage && sleep(PAGE_DRAWN_MS);
    const surveying = request.survey && surveyor.survey(request.survey, signal, drawn);
    // Where the scan is the last thing that takes time, the events are asked for behind it.
    const ahead = surveying && !request.capture ? askEvents("scan") : undefined;
    const survey = await surveying;
    if (!survey?.pixels) behindScan = ahead;
    const captured = request.capture && (await capture(instance, surveyor, request.capture, signal));
    // What is on the screen after a person has taken control is theirs.
    signal.throwIfAborted();
    Object.assign(observed, { survey }, captured);
  } catch (cause) {
    observed.failure = Failure.from(signal.aborted ? signal.reason : cause).fields();
  }
  const events = await (behindScan ?? askEvents());
  return signal.aborted ? observed : { ...observed, events };
}
