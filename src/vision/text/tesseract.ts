import type { EventEmitter } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Worker } from "tesseract.js";
import { ocrWorkerFile } from "../../base/assets.ts";
import { abortable } from "../../base/deadline.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { type GrayImage, padded, resized } from "../image/gray.ts";
import { mapBox } from "../image/grid.ts";
import type { Word } from "../reading.ts";
import { type Language, languageFile } from "./languages.ts";
import type { Recogniser } from "./reader.ts";

/** A line of ordinary screen text is about this high, so `ocr_scale` enlarges such text by its value. */
const USUAL_HEIGHT = 15;
const WORD_ROW = "5";

const asPgm = ({ width, height, data }: GrayImage): Buffer =>
  Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data]);

/**
 * When no language loads, the worker answers twice, and tesseract.js throws from its listener, which would end the
 * process. So data from outside is loaded only behind this guard. Aborts when the worker or the listener fails.
 */
function guard(worker: Worker): AbortSignal {
  // tesseract.js has the thread in a field that its types leave out.
  const thread = (worker as unknown as { worker: EventEmitter }).worker;
  const crashed = new AbortController();
  const reject = (cause: unknown) => crashed.abort(cause);
  const listeners = thread.listeners("message");
  thread.removeAllListeners("message").on("error", reject);
  for (const listener of listeners)
    thread.on("message", (message) => Promise.try(() => listener(message)).catch(reject));
  return crashed.signal;
}

/** tesseract.js in its worker thread, reading one line of text at a time. */
export class Tesseract implements Recogniser {
  readonly minConfidence = { long: 0.3, short: 0.7 };

  private constructor(
    private readonly worker: Worker,
    private readonly crashed: AbortSignal,
    private readonly scale: number,
  ) {}

  static async load(languages: Language[], scale: number): Promise<Tesseract> {
    const { createWorker, OEM, PSM } = (await import("tesseract.js")).default;
    const codes = languages.map(({ code }) => code);
    const files = new Map([{ code: "eng" }, ...languages].map((language) => [language.code, languageFile(language)]));
    const workerPath = ocrWorkerFile();
    // It takes all languages from one folder.
    const langPath = mkdtempSync(join(tmpdir(), "glovebox-tessdata-"));
    const refused = Promise.withResolvers<never>();
    let worker: Worker | undefined;
    try {
      for (const [code, file] of files) symlinkSync(file, join(langPath, `${code}.traineddata`));
      const options = { langPath, workerPath, gzip: false, cacheMethod: "none", errorHandler: refused.reject };
      const foreign = languages.some(({ file }) => file);
      worker = await Promise.race([createWorker(foreign ? ["eng"] : codes, OEM.LSTM_ONLY, options), refused.promise]);
      const crashed = guard(worker);
      if (foreign) await abortable(worker.reinitialize(codes.join("+")), crashed);
      await worker.setParameters({
        tessedit_pageseg_mode: PSM.SINGLE_LINE,
        tessedit_do_invert: "0",
        user_defined_dpi: "200",
      });
      return new Tesseract(worker, crashed, scale);
    } catch (cause) {
      await worker?.terminate();
      throw new Failure(
        "backend",
        `tesseract cannot load ${codes.map((code) => files.get(code)).join(", ")}: ${messageOf(cause)}`,
        "Install that language's data again, or leave it out of GLOVEBOX_TESS_LANG.",
      );
    } finally {
      rmSync(langPath, { recursive: true, force: true });
    }
  }

  async read(lineImage: GrayImage): Promise<Word[]> {
    const margin = Math.ceil(lineImage.height / 3);
    const framed = padded(lineImage, margin, margin, 255);
    const zoom = Math.min(2 * this.scale, (this.scale * USUAL_HEIGHT) / lineImage.height);
    const image = asPgm(resized(framed, framed.width * zoom, framed.height * zoom));
    const { data } = await abortable(this.worker.recognize(image, {}, { text: false, tsv: true }), this.crashed);
    return (data.tsv ?? "").split("\n").flatMap((row): Word[] => {
      const cells = row.split("\t");
      const text = cells[11]?.trim();
      if (cells[0] !== WORD_ROW || !text) return [];
      const [x = 0, y = 0, width = 0, height = 0] = cells.slice(6, 10).map((cell) => Number(cell) / zoom);
      const box = mapBox([x - margin, y - margin, width, height], Math.round);
      return [{ text, box, confidence: Number(cells[10]) / 100 }];
    });
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}
