import type { Frame } from "../../base/geometry.ts";
import { findEmptyFields } from "../icons/fields.ts";
import { findShapes } from "../icons/shapes.ts";
import { toGray } from "../image/gray.ts";
import type { Engine, Reading } from "../reading.ts";
import type { Language } from "../text/languages.ts";
import { TextReader } from "../text/reader.ts";
import { Tesseract } from "../text/tesseract.ts";

/** The `basic` engine: tesseract for text, and geometry for icons. */
export class BasicEngine implements Engine {
  private readonly text: TextReader;

  private constructor(private readonly tesseract: Tesseract) {
    this.text = new TextReader(tesseract);
  }

  static async load(languages: Language[], scale: number): Promise<BasicEngine> {
    return new BasicEngine(await Tesseract.load(languages, scale));
  }

  async read(frame: Frame, deadline: number, signal: AbortSignal): Promise<Reading> {
    const screen = toGray(frame);
    const { nonText, ...text } = await this.text.read(screen, deadline, signal);
    const words = text.lines.flat().map(({ box }) => box);
    return { ...text, icons: findShapes(screen, nonText, words), emptyFields: findEmptyFields(screen) };
  }

  close(): Promise<void> {
    return this.tesseract.close();
  }
}
