import { Failure } from "../base/errors.ts";
import { type Box, type Frame, intersect } from "../base/geometry.ts";
import { keyPixels, merge, type Reading, readingOrder } from "../grounding/merge.ts";
import type { ScreenElement, Sighting } from "../protocol/elements.ts";
import { chooseMode } from "../vision/status.ts";
import type { Call } from "./call.ts";
import { grab } from "./capture.ts";

export const USUAL_READING: Reading = { source: "auto", granularity: "line", boxThreshold: 0.05 };

export interface Survey {
  elements: ScreenElement[];
  /** How to find each element again, by id. */
  keys: Map<number, string>;
  /** How the pixels were read, or why they were not. */
  details: Record<string, unknown>;
  frame?: Frame;
  /** Whether some window could not be read, so that what is not listed may still be there. */
  partial: boolean;
}

/** The one list of what is on the screen: from the trees, and from pixels where those are blind. */
export async function surveyScreen(call: Call, reading: Reading, query = ""): Promise<Survey> {
  const mode = chooseMode(call.settings);
  if (reading.source !== "a11y" && !mode.ready)
    throw new Failure("backend", mode.reason, mode.fix ?? "Run `glovebox check`.");
  const scan = await call.ask("scan", { trees: reading.source !== "vision", query });
  const details: Survey["details"] = { vision: mode.effective };
  let sightings: Sighting[] = scan.elements;
  let frame: Frame | undefined;
  if (mode.effective === "none") {
    details.note =
      "No pixel model runs in vision mode none, so only accessibility elements are listed. Use screenshot for the rest.";
  } else if (reading.source === "vision" || (reading.source === "auto" && scan.blind.length)) {
    frame = await grab(call);
    const screen: Box = [0, 0, frame.width, frame.height];
    const areas =
      reading.source === "auto"
        ? scan.blind.flatMap((box) => (intersect(box, screen) ? [intersect(box, screen) as Box] : []))
        : undefined;
    const { elements, warnings, ...timing } = await call.session.pixels.read(frame, { ...reading, areas }, call.signal);
    call.warnings.push(...warnings);
    Object.assign(details, timing);
    sightings = merge(scan.elements, keyPixels(elements, scan.layers, reading), scan.blind);
  }
  const partial = scan.warnings.length > 0 && !frame;
  const ordered = readingOrder(sightings);
  const { ids } = await call.ask("identify", {
    elements: ordered.map(({ key, type, label, box }) => ({ key, type, label, box })),
  });
  const elements = ordered.map(({ key: _, type, label, interactive, center, box, source, ...rest }, index) => {
    return { id: ids[index] as number, type, label, interactive, center, box, source, ...rest };
  });
  return {
    elements,
    keys: new Map(ordered.map(({ key }, index) => [ids[index] as number, key])),
    details,
    frame,
    partial,
  };
}
