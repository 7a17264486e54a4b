import { Failure } from "../base/errors.ts";
import { labelFields } from "../perception/labels.ts";
import { keyPixels, merge, type Reading, readingOrder } from "../perception/merge.ts";
import type { FoundElement, ScreenElement } from "../protocol/elements.ts";
import { chooseMode } from "../vision/status.ts";
import type { Call } from "./call.ts";
import { readPixels } from "./pixels.ts";

export const USUAL_READING: Reading = { source: "auto", granularity: "line", boxThreshold: 0.05 };

export interface Survey {
  elements: ScreenElement[];
  /** By id: how to find each element again, and what else it answers to. */
  sightings: Map<number, FoundElement>;
  /** How the pixels were read, or why they were not. */
  details: Record<string, unknown>;
  /** Whether some window could not be read, so that what is not listed may still be there. */
  partial: boolean;
}

/** The one list of what is on the screen: from the trees, and from pixels where those are blind, once `drawn`. */
export async function surveyScreen(
  call: Call,
  reading: Reading,
  query = "",
  drawn?: Promise<unknown>,
): Promise<Survey> {
  const mode = chooseMode(call.settings);
  if (reading.source !== "a11y" && !mode.ready)
    throw new Failure("backend", mode.reason, mode.fix ?? "Run `glovebox check`.");
  const scan = await call.ask("scan", { trees: reading.source !== "vision", query });
  const details: Survey["details"] = { vision: mode.effective };
  let sightings = labelFields(scan.elements);
  let unread = scan.warnings.length > 0;
  if (mode.effective === "none") {
    details.note =
      "No pixel model runs in vision mode none, so only accessibility elements are listed. Use screenshot for the rest.";
  } else if (reading.source === "vision" || (reading.source === "auto" && scan.blind.length)) {
    await drawn;
    const { elements, warnings, ...timing } = await readPixels(
      call,
      reading,
      reading.source === "auto" ? scan.blind : undefined,
    );
    call.warnings.push(...warnings);
    unread = warnings.length > 0;
    Object.assign(details, timing);
    sightings = merge(sightings, keyPixels(elements, scan.layers, reading), scan);
  }
  const partial = unread || scan.unlisted === true;
  const ordered = readingOrder(sightings);
  const { ids } = await call.ask("identify", {
    elements: ordered.map(({ key, type, label, box }) => ({ key, type, label, box })),
  });
  const byId = new Map(ordered.map((sighting, index) => [ids[index] as number, sighting]));
  const elements = [...byId]
    .filter(([, { covered }]) => !covered)
    .map(([id, { type, label, interactive, center, box, source, value, states, options, confidence }]) => {
      return { id, type, label, interactive, center, box, source, value, states, options, confidence };
    });
  return { elements, sightings: byId, details, partial };
}
