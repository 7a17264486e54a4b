import { join } from "node:path";
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { type Box, contains } from "../../base/geometry.ts";
import { compactLine } from "../../perception/compact.ts";
import { lookingLike } from "../../perception/icons.ts";
import { scopeIn } from "../../perception/lookup.ts";
import { mentions } from "../../perception/match.ts";
import { hidingAreas, unknownFailure, whyUnknown } from "../../perception/unknown.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import { entryFor } from "../../protocol/registry.ts";
import type { Observed, PixelTiming, Reading, Survey } from "../../protocol/survey.ts";
import { drawNumbered } from "../../vision/picture.ts";
import { chooseMode } from "../../vision/status.ts";
import type { Call } from "../call.ts";
import { fitItems } from "../tokens.ts";
import { fitPicture, frameOf, type Picture } from "./capture.ts";
import { toScreenElement, uncovered } from "./survey.ts";

/** The most elements in one result. */
export const MAX_LISTED = 300;
const NO_VISION =
  "No pixel model runs in vision mode none, so only accessibility elements are listed. Use screenshot for the rest.";

export interface Selection {
  query?: string;
  region?: Box;
  within?: string | number;
  offset?: number;
  compact?: boolean;
  /** In tokens. */
  budget?: number;
}

export type Parse = Partial<PixelTiming> & {
  vision: string;
  note?: string;
  granularity: Reading["granularity"];
  screen: [width: number, height: number];
  count: number;
  total: number;
  truncated: boolean;
  /** Set where a part of the screen could not be read, so that what is not listed may be there. */
  unknown?: true;
  /** Set where a part of a text named `within`. */
  match?: "partial";
  next_offset?: number;
  /** Lines where `compact` was asked for. */
  elements: (ScreenElement | string)[];
  /** Where the numbered image was saved. */
  annotated: string | null;
  scale?: number;
};

const isOnScreen = ({ states }: ScreenElement) => !states?.includes("offscreen");

function knownScope(survey: Survey, within: Selection["within"]) {
  try {
    return scopeIn(survey, within);
  } catch (cause) {
    const isAbsent = cause instanceof Failure && cause.code === "not-found";
    throw isAbsent && hidingAreas(survey).length > 0 ? unknownFailure(within) : cause;
  }
}

/** One page of a survey's elements. Where the screen was captured with it, also the picture that numbers them. */
export async function toParse(
  call: Call,
  observed: Observed & { survey: Survey },
  reading: Reading,
  { query = "", region, within, offset = 0, compact = false, budget }: Selection,
): Promise<Parse & { picture?: Picture }> {
  const { survey } = observed;
  call.warnings.push(...whyUnknown(survey));
  const { elements: inScope, partial } = knownScope(survey, within);
  const all = uncovered({ ...survey, elements: inScope });
  // A filtered list leaves the caller's picture of the rest as it was.
  if (!query && !region && within === undefined)
    (await call.lastSeen()).screen = { elements: all.filter(isOnScreen).map(toScreenElement), reading };
  const lookAlikes = lookingLike(all, query, false);
  const matching = all
    .filter((element) => !region || (isOnScreen(element) && contains(region, element.center)))
    .filter((element) => !query || mentions(element, query) || lookAlikes.includes(element));
  const wanted = matching.slice(offset, offset + MAX_LISTED).map(toScreenElement);
  const elements = fitItems<ScreenElement | string>(compact ? wanted.map(compactLine) : wanted, budget);
  const truncated = offset + elements.length < matching.length;
  const vision = chooseMode(call.settings).effective;
  const parse: Parse = {
    vision,
    ...(vision === "none" && { note: NO_VISION }),
    ...survey.pixels,
    granularity: reading.granularity,
    screen: [survey.screen.width, survey.screen.height],
    count: elements.length,
    total: matching.length,
    truncated,
    ...(hidingAreas(survey).length > 0 && { unknown: true }),
    ...(partial && { match: "partial" }),
    ...(truncated && { next_offset: offset + elements.length }),
    elements,
    annotated: null,
  };
  if (!observed.capture) return parse;
  const numbered = await drawNumbered(frameOf(observed), wanted.slice(0, elements.length).filter(isOnScreen));
  const { picture, scale } = await fitPicture(numbered, { scale: 1, quality: 80 }, call);
  return { ...parse, annotated: await save(call, picture), scale, picture };
}

async function save(call: Call, { format, bytes }: Picture): Promise<string | null> {
  const { instance, run } = await call.hello();
  const path = join(entryFor(call.settings.folders.runtime, instance, run).folder, `annotated.${format}`);
  try {
    replaceFile(path, bytes);
    return path;
  } catch (cause) {
    logDropped("saving the numbered image", cause);
    call.warnings.push("The numbered image could not be saved: the disk may be full.");
    return null;
  }
}
