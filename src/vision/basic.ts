// The `basic` engine: text lines found by their edges, and read by tesseract unless their pixels were read before.
import { type Frame, intersect } from "../base/geometry.ts";
import { findBlobs } from "./blobs.ts";
import type { Language } from "./languages.ts";
import { findRuns } from "./lines.ts";
import { brightness } from "./plane.ts";
import { type Engine, moved, OUT_OF_TIME, type Reading, splitAtGaps, type Word } from "./reading.ts";
import { Recent } from "./recent.ts";
import { stripAt } from "./strip.ts";
import { Tesseract } from "./tesseract.ts";

const REMEMBERED_STRIPS = 20_000;

const isText = ({ text, confidence }: Word): boolean => confidence >= (text.length > 2 ? 0.3 : 0.7);

export class BasicEngine implements Engine {
  private readonly known = new Recent<Word[]>(REMEMBERED_STRIPS);

  private constructor(private readonly tesseract: Tesseract) {}

  static async load(languages: Language[], scale: number): Promise<BasicEngine> {
    return new BasicEngine(await Tesseract.load(languages, scale));
  }

  async read(frame: Frame, deadline: number, signal: AbortSignal): Promise<Reading> {
    const screen = brightness(frame);
    const reading: Reading = { lines: [], icons: [] };
    for (const run of findRuns(findBlobs(screen))) {
      signal.throwIfAborted();
      if (run.box[3] < 6 || run.box[2] < 3) continue;
      const strip = stripAt(screen, run.box);
      if (strip.clutter > 0.3) continue;
      let words = this.known.get(strip.key);
      if (!words && performance.now() > deadline) reading.unfinished = OUT_OF_TIME;
      else words ??= this.known.set(strip.key, await this.tesseract.read(strip));
      const placed = (words ?? []).filter(isText).flatMap((word) => {
        const box = intersect(moved(word, [strip.box[0], strip.box[1]]).box, run.box);
        return box ? [{ ...word, box }] : [];
      });
      reading.lines.push(...splitAtGaps(placed));
    }
    return reading;
  }

  close(): Promise<void> {
    return this.tesseract.close();
  }
}
