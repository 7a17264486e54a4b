import { abortable } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { type Box, crop, type Frame, intersect } from "../../base/geometry.ts";
import { hasPlaceholder } from "../../base/secrets/masking.ts";
import type { Size } from "../../protocol/desktop.ts";
import type { Call } from "../../protocol/link.ts";
import type { GuestApi } from "../../protocol/methods.ts";
import type { FrontEndApi, Reading } from "../../protocol/survey.ts";
import type { Framebuffer } from "../screen/framebuffer.ts";
import { PngEncoder } from "../screen/png.ts";
import type { UsedSecrets } from "./used-secrets.ts";

/** OCR is least sure of what is no word, such as a good password. */
const BY_WORD: Reading = { source: "vision", granularity: "word", boxThreshold: 1, unsure: true };
const MARGIN = 3;
const TITLE_BAR = 32;
const GREY = 0x40;

/** Pixels that may leave the instance. */
export interface Shown {
  frame: Frame;
  /** The framebuffer's, when they were taken. */
  version: number;
  /** At the size of the frame, unless a smaller one is given. */
  png(size?: Size): Uint8Array;
  warnings: string[];
}

export function paintOver(frame: Frame, boxes: Box[]): void {
  for (const [x, y, width, height] of boxes) {
    const wider: Box = [
      Math.floor(x) - MARGIN,
      Math.floor(y) - MARGIN,
      Math.ceil(width) + 2 * MARGIN,
      Math.ceil(height) + 2 * MARGIN,
    ];
    const [left = 0, top = 0, across = 0, down = 0] = intersect(wider, [0, 0, frame.width, frame.height]) ?? [];
    for (let row = top; row < top + down; row++)
      frame.data.fill(GREY, (row * frame.width + left) * 4, (row * frame.width + left + across) * 4);
  }
}

/**
 * The screen of an instance that has secrets, with a box over each. Pages and trees say exactly where one is, but not
 * at the moment of the picture. OCR reads the very picture, but may misread. So both are asked.
 */
export class MaskedScreen {
  private last: (Shown & { masker: object }) | undefined;

  constructor(private readonly parts: { secrets: UsedSecrets; framebuffer: Framebuffer; call: Call<GuestApi> }) {}

  async take(frontEnd: Call<FrontEndApi>, signal: AbortSignal): Promise<Shown> {
    const { secrets, framebuffer } = this.parts;
    do {
      await abortable(secrets.typing ?? Promise.resolve(), signal);
      await framebuffer.refresh();
    } while (secrets.typing);
    const [{ version }, { masker }] = [framebuffer, secrets];
    if (this.last?.version === version && this.last.masker === masker && !this.last.warnings.length) return this.last;
    const frame = crop(framebuffer.frame, [0, 0, framebuffer.frame.width, framebuffer.frame.height]);
    const [listed, read] = await Promise.all([this.listedBoxes(signal), this.readBoxes(frame, frontEnd, signal)]);
    paintOver(frame, [...listed.boxes, ...(read ?? listed.unlisted)]);
    const warnings = read
      ? []
      : ["The pixels could not be searched for secrets, so what no page or tree describes is covered."];
    const png = (size?: Size) => new PngEncoder().encode(frame, new Uint32Array(frame.height), size);
    this.last = { frame, version, masker, png, warnings };
    return this.last;
  }

  /** Where OCR finds a secret. Undefined where it cannot read all of the frame. */
  async readBoxes(frame: Frame, frontEnd: Call<FrontEndApi>, signal: AbortSignal): Promise<Box[] | undefined> {
    const { width, height, data: bytes } = frame;
    const reading = frontEnd(
      "readPixels",
      { width, height, bytes, areas: [[0, 0, width, height]], reading: BY_WORD },
      signal,
    );
    const read = await abortable(reading, signal).catch(dropped("searching pixels for secrets"));
    signal.throwIfAborted();
    if (!read || read.unfinished) return undefined;
    const words = this.parts.secrets.inPixels(read.elements);
    return words.filter(({ label }) => hasPlaceholder(label)).map(({ box }) => box);
  }

  private async listedBoxes(signal: AbortSignal): Promise<{ boxes: Box[]; unlisted: Box[] }> {
    const { secrets, call } = this.parts;
    const [scan, { windows }] = await Promise.all([
      call("scan", { trees: true, query: "" }, signal),
      call("windows", {}, signal),
    ]);
    const elements = secrets
      .inFields(scan.elements)
      .filter(({ label, value = "", hints = [] }) => [label, value, ...hints].some(hasPlaceholder));
    const passwords = scan.elements.filter((element) => secrets.mayShowUnlisted(element));
    const titles = windows
      .filter(({ id, title }) => hasPlaceholder(title) && scan.layers.some(({ window }) => window === id))
      .map(({ x, y, width }): Box => [x, y - TITLE_BAR, width, TITLE_BAR]);
    // The rest of a long text is on the screen, but not in its label.
    const cut = scan.elements.filter(({ label, value = "" }) => (label + value).includes("…"));
    return {
      boxes: [...[...elements, ...passwords].map(({ box }) => box), ...titles],
      unlisted: [...scan.blind, ...[...(scan.unknown ?? []), ...cut].map(({ box }) => box)],
    };
  }
}
