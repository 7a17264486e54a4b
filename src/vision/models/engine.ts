// The `local` engine: PaddleOCR on ONNX Runtime, with OmniParser's detector and captions where they are switched on.
import { Failure } from "../../base/errors.ts";
import { type Box, type Frame, intersect, shareInside } from "../../base/geometry.ts";
import { grown } from "../grid.ts";
import { Captioner } from "../icons/captioner.ts";
import { findShapes } from "../icons/shapes.ts";
import { brightness, type Plane } from "../plane.ts";
import { type Engine, type Icon, OUT_OF_TIME, type Reading, type Word } from "../reading.ts";
import type { LocalSetup } from "../setup.ts";
import { TextReader, type TextReading } from "../text/reader.ts";
import { boxOf, splitAtGaps } from "../text/spacing.ts";
import { stripAt } from "../text/strip.ts";
import { detectIcons, detectText } from "./detectors.ts";
import { chooseDevice, findHardware, OTHER_DEVICE } from "./device.ts";
import { Runtime } from "./onnx.ts";
import { PaddleRecogniser } from "./recogniser.ts";
import { Regional } from "./regional.ts";

/** A larger frame is shrunk for the detectors, which bounds their time and memory. */
const TEXT_DETECTOR_PIXELS = 1_000_000;
const ICON_DETECTOR_SIDE = 640;
const LEAST_CAPTIONED = 0.05;

const lettersIn = (words: Word[]): number => words.flatMap(({ text }) => text.match(/[\p{L}\p{N}]/gu) ?? []).length;

export class LocalEngine implements Engine {
  private constructor(
    private readonly runtime: Runtime,
    private readonly text: TextReader,
    private readonly lines: Regional<{ box: Box }>,
    private readonly controls: Regional<Icon> | undefined,
    private readonly captions: { captioner: Captioner; ms: number } | undefined,
  ) {}

  static async load(setup: LocalSetup): Promise<LocalEngine> {
    if (setup.device === "cpu") return LocalEngine.loadOn(new Runtime(setup.folder, "cpu"), setup);
    const { devices, note } = chooseDevice(setup.device, setup.captionMs > 0, await findHardware(setup.folder));
    let failure: unknown = new Failure("backend", note, OTHER_DEVICE);
    for (const device of devices) {
      try {
        return await LocalEngine.loadOn(new Runtime(setup.folder, device), setup);
      } catch (cause) {
        failure = cause;
      }
    }
    throw failure;
  }

  private static async loadOn(runtime: Runtime, { icons, captionMs }: LocalSetup): Promise<LocalEngine> {
    try {
      const text = new TextReader(await PaddleRecogniser.load(runtime));
      const textModel = await runtime.open("text-detector.onnx");
      const lines = new Regional((part, { width, height }) =>
        detectText(textModel, part, Math.min(1, Math.sqrt(TEXT_DETECTOR_PIXELS / (width * height)))),
      );
      const iconModel = icons === "omniparser" ? await runtime.open("icon-detector.onnx") : undefined;
      const controls =
        iconModel &&
        new Regional((part, { width, height }) =>
          detectIcons(iconModel, part, Math.min(1, ICON_DETECTOR_SIDE / Math.max(width, height))),
        );
      const captions = captionMs ? { captioner: await Captioner.load(runtime), ms: captionMs } : undefined;
      return new LocalEngine(runtime, text, lines, controls, captions);
    } catch (cause) {
      await runtime.close();
      throw cause;
    }
  }

  get device(): string {
    return this.runtime.device;
  }

  async read(frame: Frame, deadline: number, signal: AbortSignal): Promise<Reading> {
    const screen = brightness(frame);
    const found = await this.text.read(screen, deadline, signal);
    for (const { box } of await this.lines.find(frame, screen)) {
      signal.throwIfAborted();
      await this.readAgain(screen, box, found, deadline);
    }
    const { loose, ...reading } = found;
    const words = reading.lines.flat().map(({ box }) => box);
    const detected = (await this.controls?.find(frame, screen)) ?? [];
    const shapes = findShapes(screen, loose, words);
    const icons = [...shapes, ...detected].map((icon) => ({ ...icon }));
    if (this.captions) {
      const bare = icons.filter(({ box, confidence }) => {
        return confidence >= LEAST_CAPTIONED && !words.some((word) => shareInside(word, box) >= 0.8);
      });
      const until = Math.min(deadline, performance.now() + this.captions.ms);
      const uncaptioned = await this.captions.captioner.label(frame, bare, until, signal);
      reading.unfinished ??= uncaptioned;
    }
    return { ...reading, icons };
  }

  close(): Promise<void> {
    return this.runtime.close();
  }

  /** Edges give exact boxes on a flat background, and miss text on a photo or a texture, which the detector finds. */
  private async readAgain(screen: Plane, box: Box, found: TextReading, deadline: number): Promise<void> {
    const middle = grown(box, 0, -box[3] / 3);
    const met = found.lines.filter((line) => intersect(boxOf(line), middle));
    const covered = met.reduce((sum, line) => sum + (intersect(boxOf(line), middle)?.[2] ?? 0), 0);
    const strip = stripAt(screen, box);
    // The detector's box has a margin, and often takes in an icon.
    if (strip.flat && met.length && box[2] - covered < Math.max(1.8 * box[3], 0.2 * box[2])) return;
    const words = await this.text.words(strip, deadline);
    if (!words) found.unfinished = OUT_OF_TIME;
    const sure = words?.filter(({ confidence }) => confidence >= 0.85) ?? [];
    if (lettersIn(sure) < lettersIn(met.flat()) + (met.length && strip.flat ? 3 : 2)) return;
    found.lines = [...found.lines.filter((line) => !met.includes(line)), ...splitAtGaps(sure)];
  }
}
