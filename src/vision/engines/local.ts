// The `local` engine: PaddleOCR on ONNX Runtime, with OmniParser's detector and captions where they are switched on.
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { type Box, type Frame, intersect, shareInside } from "../../base/geometry.ts";
import { Captioner } from "../icons/captioner.ts";
import { findEmptyFields } from "../icons/fields.ts";
import { findShapes } from "../icons/shapes.ts";
import { type GrayImage, toGray } from "../image/gray.ts";
import { grown } from "../image/grid.ts";
import { detectIcons, detectText } from "../models/detectors.ts";
import { chooseDevice, findHardware, OTHER_DEVICE } from "../models/device.ts";
import { IncrementalDetector } from "../models/incremental.ts";
import { OnnxModels } from "../models/onnx.ts";
import { PaddleRecogniser } from "../models/recogniser.ts";
import { type Engine, type Icon, OUT_OF_TIME, type Reading, type Word } from "../reading.ts";
import { cropLine } from "../text/line-image.ts";
import { TextReader, type TextReading } from "../text/reader.ts";
import { boxOf, splitAtGaps } from "../text/spacing.ts";
import type { LocalSetup } from "./setup.ts";

/** A larger frame is shrunk for the detectors, which bounds their time and memory. */
const TEXT_DETECTOR_PIXELS = 1_000_000;
const ICON_DETECTOR_SIDE = 640;
const LEAST_CAPTIONED = 0.05;

const lettersIn = (words: Word[]): number => words.flatMap(({ text }) => text.match(/[\p{L}\p{N}]/gu) ?? []).length;

export class LocalEngine implements Engine {
  private constructor(
    private readonly onnx: OnnxModels,
    private readonly text: TextReader,
    private readonly lines: IncrementalDetector<{ box: Box }>,
    private readonly controls: IncrementalDetector<Icon> | undefined,
    private readonly captions: { captioner: Captioner; ms: number } | undefined,
  ) {}

  static async load(setup: LocalSetup): Promise<LocalEngine> {
    if (setup.device === "cpu") return LocalEngine.loadOn(new OnnxModels(setup.folder, "cpu"), setup);
    const { devices, note } = chooseDevice(setup.device, setup.captionMs > 0, await findHardware(setup.folder));
    let failure: unknown = new Failure("backend", note, OTHER_DEVICE);
    for (const device of devices) {
      try {
        return await LocalEngine.loadOn(new OnnxModels(setup.folder, device), setup);
      } catch (cause) {
        logDropped(`loading the models on ${device}`, cause);
        failure = cause;
      }
    }
    throw failure;
  }

  private static async loadOn(onnx: OnnxModels, { icons, captionMs }: LocalSetup): Promise<LocalEngine> {
    try {
      const text = new TextReader(await PaddleRecogniser.load(onnx));
      const textModel = await onnx.open("text-detector.onnx");
      const lines = new IncrementalDetector((part, { width, height }) =>
        detectText(textModel, part, Math.min(1, Math.sqrt(TEXT_DETECTOR_PIXELS / (width * height)))),
      );
      const iconModel = icons === "omniparser" ? await onnx.open("icon-detector.onnx") : undefined;
      const controls =
        iconModel &&
        new IncrementalDetector((part, { width, height }) =>
          detectIcons(iconModel, part, Math.min(1, ICON_DETECTOR_SIDE / Math.max(width, height))),
        );
      const captions = captionMs ? { captioner: await Captioner.load(onnx), ms: captionMs } : undefined;
      return new LocalEngine(onnx, text, lines, controls, captions);
    } catch (cause) {
      await onnx.close();
      throw cause;
    }
  }

  get device(): string {
    return this.onnx.device;
  }

  async read(frame: Frame, deadline: number, signal: AbortSignal): Promise<Reading> {
    const screen = toGray(frame);
    const found = await this.text.read(screen, deadline, signal);
    for (const { box } of await this.lines.find(frame, screen)) {
      signal.throwIfAborted();
      await this.readDetectedLine(screen, box, found, deadline);
    }
    const { nonText, ...reading } = found;
    const words = reading.lines.flat().map(({ box }) => box);
    const detected = (await this.controls?.find(frame, screen)) ?? [];
    const shapes = findShapes(screen, nonText, words);
    const icons = [...shapes, ...detected].map((icon) => ({ ...icon }));
    if (this.captions) {
      const bare = icons.filter(({ box, confidence }) => {
        return confidence >= LEAST_CAPTIONED && !words.some((word) => shareInside(word, box) >= 0.8);
      });
      const until = Math.min(deadline, performance.now() + this.captions.ms);
      const uncaptioned = await this.captions.captioner.label(frame, bare, until, signal);
      reading.unfinished ??= uncaptioned;
    }
    return { ...reading, icons, emptyFields: findEmptyFields(screen) };
  }

  close(): Promise<void> {
    return this.onnx.close();
  }

  /** Edges give exact boxes on a flat background, and miss text on a photo or a texture, which the detector finds. */
  private async readDetectedLine(screen: GrayImage, box: Box, found: TextReading, deadline: number): Promise<void> {
    const middle = grown(box, 0, -box[3] / 3);
    const met = found.lines.filter((line) => intersect(boxOf(line), middle));
    const covered = met.reduce((sum, line) => sum + (intersect(boxOf(line), middle)?.[2] ?? 0), 0);
    const lineImage = cropLine(screen, box);
    // The detector's box has a margin, and often takes in an icon.
    if (lineImage.flat && met.length && box[2] - covered < Math.max(1.8 * box[3], 0.2 * box[2])) return;
    const words = await this.text.words(lineImage, deadline);
    if (!words) found.unfinished = OUT_OF_TIME;
    const sure = words?.filter(({ confidence }) => confidence >= 0.85) ?? [];
    if (lettersIn(sure) < lettersIn(met.flat()) + (met.length && lineImage.flat ? 3 : 2)) return;
    found.lines = [...found.lines.filter((line) => !met.includes(line)), ...splitAtGaps(sure)];
  }
}
