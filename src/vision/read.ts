import { hash } from "node:crypto";
import { abortable } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { area, type Box, crop, type Frame, intersect, shareInside } from "../base/geometry.ts";
import { Recent } from "../base/recent.ts";
import type { Settings } from "../base/settings/settings.ts";
import { VISION_MS } from "../base/timeouts.ts";
import type { Handlers, Link } from "../protocol/link.ts";
import type { FrontEndApi, ReadPixels } from "../protocol/survey.ts";
import { EnginePool, type Parse } from "./engines/pool.ts";
import type { Setup } from "./engines/setup.ts";
import { mapBox } from "./image/grid.ts";
import { pixelKey } from "./image/pixel-key.ts";
import { type ElementOptions, moved, type PixelElement, type Reading, toElements } from "./reading.ts";
import { MAX_PIXELS, type ServiceApi } from "./service/api.ts";
import { inService, ServiceUnreachable } from "./service/client.ts";
import { setupFor } from "./setup.ts";
import { chooseMode } from "./status.ts";

export type { PixelElement };

export interface PixelRead {
  elements: PixelElement[];
  via: "service" | "in-process";
  queued_ms: number;
  parse_ms: number;
  load_seconds: number;
  unfinished?: boolean;
  warnings: string[];
}

const RETRY_SERVICE_MS = 60_000;
const SMALLEST_SIDE = 6;
const REMEMBERED_AREAS = 256;

/** Whole pixels inside the frame, the largest first, without those that another one holds. */
function distinctAreas(areas: Box[], whole: Box): Box[] {
  const sorted = areas
    .map((box) => intersect(mapBox(box, Math.round), whole))
    .filter((box): box is Box => box !== undefined && Math.min(box[2], box[3]) >= SMALLEST_SIDE)
    .sort((a, b) => area(b) - area(a));
  return sorted.filter((box, index) => !sorted.slice(0, index).some((larger) => shareInside(box, larger) === 1));
}

/** Reads text and icons from pixels for one front end: in the shared service where it can, else here. */
export class PixelReader implements AsyncDisposable {
  private readonly engines = new EnginePool();
  private readonly known = new Recent<{ reading: Reading; via: PixelRead["via"] }>(REMEMBERED_AREAS);
  private readonly knownIcons = new Recent<{ names: string[] }>(REMEMBERED_AREAS);
  private readonly closing = new AbortController();
  private outage: { reason: string; until: number } | undefined;
  private idle: NodeJS.Timeout | undefined;

  constructor(private readonly settings: Settings) {}

  async read(frame: Frame, options: ElementOptions & { areas?: Box[] }, signal: AbortSignal): Promise<PixelRead> {
    const setup = setupFor(this.settings);
    if (frame.width * frame.height > MAX_PIXELS) {
      const size = `${frame.width}x${frame.height}`;
      throw new Failure("usage", `a frame of ${size} has more than ${MAX_PIXELS} pixels`, "Give a smaller `region`.");
    }
    const stop = AbortSignal.any([signal, this.closing.signal]);
    const deadline = performance.now() + VISION_MS.read;
    const whole: Box = [0, 0, frame.width, frame.height];
    const via = this.settings.vision_service ? "service" : "in-process";
    const result: PixelRead = { elements: [], via, queued_ms: 0, parse_ms: 0, load_seconds: 0, warnings: [] };
    const warnings = new Set<string>();
    for (const box of distinctAreas(options.areas ?? [whole], whole)) {
      const part = area(box) === area(whole) ? frame : crop(frame, box);
      const key = `${JSON.stringify(setup)} ${pixelKey(part)}`;
      let seen = this.known.get(key);
      if (!seen) {
        const parse = await abortable(this.parse(setup, part, deadline, stop, warnings), stop);
        for (const figure of ["queued_ms", "parse_ms", "load_seconds"] as const) result[figure] += parse[figure];
        seen = parse;
        result.unfinished ||= parse.reading.unfinished !== undefined;
        if (parse.reading.unfinished) warnings.add(parse.reading.unfinished);
        else this.known.set(key, seen);
      }
      if (seen.via === "in-process") result.via = seen.via;
      const earlier = result.elements.filter((element) => intersect(element.box, box));
      const placed = <Item extends { box: Box }>(item: Item) => moved(item, [box[0], box[1]]);
      for (const found of toElements(seen.reading, options)) {
        const element = { ...placed(found), wordBoxes: found.wordBoxes?.map(placed) };
        if (!earlier.some((other) => shareInside(element.box, other.box) > 0.7)) result.elements.push(element);
      }
    }
    return {
      ...result,
      queued_ms: Math.round(result.queued_ms),
      parse_ms: Math.round(result.parse_ms),
      load_seconds: Math.round(result.load_seconds * 100) / 100,
      warnings: [...warnings],
    };
  }

  /** Answers a supervisor that has pixels to read. */
  readonly serve: ReadPixels = ({ bytes, areas, reading, ...size }, signal) => {
    if (chooseMode(this.settings).effective === "none")
      throw new Failure("refused", "no pixels are read in vision mode none", "Unset GLOVEBOX_VISION.");
    return this.read({ ...size, data: bytes }, { ...reading, areas }, signal);
  };

  /** Answers a supervisor that has controls without names. */
  readonly nameIcons: Handlers<FrontEndApi>["nameIcons"] = async (patches, signal) => {
    const key = `${patches.boxes} ${hash("sha256", patches.bytes, "base64")}`;
    const stop = AbortSignal.any([signal, this.closing.signal]);
    const { names } =
      this.knownIcons.get(key) ??
      (await this.wherePossible(stop, new Set(), {
        inService: (link) => link.call("nameIcons", patches, stop),
        here: () => this.engines.nameIcons(patches),
      }));
    return this.knownIcons.set(key, { names });
  };

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async close(): Promise<void> {
    this.closing.abort(new Failure("backend", "the server is closing", "Start it again."));
    clearTimeout(this.idle);
    await this.engines.release();
  }

  private parse(setup: Setup, frame: Frame, deadline: number, signal: AbortSignal, warnings: Set<string>) {
    const { data: bytes, ...size } = frame;
    const { debug } = this.settings;
    return this.wherePossible<Parse>(signal, warnings, {
      inService: (link) =>
        link.call("read", { setup, ...size, budgetMs: deadline - performance.now(), debug, bytes }, signal),
      here: () => this.engines.read(setup, frame, deadline - performance.now(), signal),
    });
  }

  private async wherePossible<Reply>(
    signal: AbortSignal,
    warnings: Set<string>,
    work: { inService(link: Link<ServiceApi>): Promise<Reply>; here(): Promise<Reply> },
  ): Promise<Reply & Pick<PixelRead, "via">> {
    if (this.settings.vision_service) {
      if (performance.now() >= (this.outage?.until ?? 0)) {
        try {
          const reply = await inService(this.settings, work.inService);
          if (this.outage) this.engines.release();
          this.outage = undefined;
          return { ...reply, via: "service" };
        } catch (cause) {
          if (!(cause instanceof ServiceUnreachable)) throw cause;
          this.outage = { reason: cause.message, until: cause.lasting ? performance.now() + RETRY_SERVICE_MS : 0 };
        }
      }
      warnings.add(`Read without the vision service: ${this.outage?.reason}.`);
    }
    signal.throwIfAborted();
    clearTimeout(this.idle);
    this.idle = setTimeout(() => this.engines.release(), this.settings.vision_idle_min * 60_000);
    this.idle.unref();
    return { ...(await work.here()), via: "in-process" };
  }
}
