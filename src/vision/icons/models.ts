// The networks that are in the executable, which `basic` and `local` use alike.
import { trainedFolder } from "../../base/assets.ts";
import { Failure } from "../../base/errors.ts";
import { area, type Box, type Frame } from "../../base/geometry.ts";
import { toGray } from "../image/gray.ts";
import { grown } from "../image/grid.ts";
import { IncrementalDetector } from "../models/incremental.ts";
import { OnnxModels } from "../models/onnx.ts";
import type { Icon, Reading } from "../reading.ts";
import { withDetected, withoutMisread } from "./combine.ts";
import { detect } from "./detector.ts";
import { isOnPlain } from "./glyph.ts";
import { IconNamer, type Patch, patchAround } from "./namer.ts";

/** The pixels of one box after another. */
export interface PackedPatches {
  boxes: Box[];
  bytes: Uint8Array;
}

function unpacked({ boxes, bytes }: PackedPatches): Patch[] {
  const isWhole = boxes.every((box) => box.every(Number.isInteger) && box[2] > 0 && box[3] > 0);
  if (!isWhole || bytes.length !== boxes.reduce((sum, box) => sum + 4 * area(box), 0)) {
    throw new Failure("usage", `${bytes.length} bytes are not the pixels of these boxes`, "Send 4 bytes a pixel.");
  }
  let end = 0;
  return boxes.map((box) => {
    end += 4 * area(box);
    return { box, picture: { width: box[2], height: box[3], data: bytes.subarray(end - 4 * area(box), end) } };
  });
}

export class IconModels {
  private constructor(
    private readonly onnx: OnnxModels,
    private readonly namer: IconNamer,
    private readonly detector: IncrementalDetector<Icon>,
  ) {}

  static async load(): Promise<IconModels> {
    const onnx = new OnnxModels(trainedFolder(), "cpu");
    const [namer, detector] = [await onnx.open("namer.onnx"), await onnx.open("detector.onnx")];
    return new IconModels(
      onnx,
      new IconNamer(namer),
      new IncrementalDetector((part) => detect(detector, part, "icon")),
    );
  }

  /** An engine's reading, with the icons that it has missed, and with names for all. */
  async improve(frame: Frame, reading: Reading): Promise<Reading> {
    const detected = (await this.detector.find(frame, toGray(frame))).filter(({ box }) => isOnPlain(frame, box));
    const { added, kept } = withDetected(reading, detected);
    const found = [...added, ...kept];
    const guesses = await this.namer.name(found.map(({ box }) => patchAround(frame, grown(box, 1))));
    const icons = found.map((icon, at) => ({ ...icon, name: guesses[at]?.name }));
    return { ...reading, icons, ...withoutMisread(reading, icons.slice(0, added.length)) };
  }

  async name(patches: PackedPatches): Promise<string[]> {
    return (await this.namer.name(unpacked(patches))).map((guess) => guess?.name ?? "");
  }

  close(): Promise<void> {
    return this.onnx.close();
  }
}
