import { join } from "node:path";
import { replaceFile } from "../base/files.ts";
import { type Box, contains } from "../base/geometry.ts";
import { compactLine } from "../perception/compact.ts";
import { mentions } from "../perception/match.ts";
import type { Reading } from "../perception/merge.ts";
import type { Reply } from "../pipeline/tool.ts";
import { entryFor } from "../protocol/registry.ts";
import { drawNumbered } from "../vision/picture.ts";
import type { Call } from "./call.ts";
import { fitPicture, grab } from "./capture.ts";
import { surveyScreen } from "./survey.ts";
import { fitItems } from "./tokens.ts";

const PAGE = 300;

interface Selection {
  query?: string;
  region?: Box;
  offset?: number;
  image?: boolean;
  compact?: boolean;
  /** In tokens. */
  budget?: number;
}

/** One page of the element list, and the picture that numbers it. */
export async function parseScreen(call: Call, reading: Reading, selection: Selection = {}): Promise<Reply> {
  const { query = "", region, offset = 0, image = true, compact = false, budget } = selection;
  const [survey, { width, height }] = await Promise.all([surveyScreen(call, reading, query), call.ask("size", {})]);
  const onScreen = survey.elements.filter(({ states }) => !states?.includes("offscreen"));
  // A filtered list leaves the caller's picture of the rest as it was.
  const told = await call.told();
  if (!query && !region) told.screen = { elements: onScreen, reading };
  const matching = (region ? onScreen.filter(({ center }) => contains(region, center)) : survey.elements).filter(
    (element) => !query || mentions(survey.sightings.get(element.id) ?? element, query),
  );
  const wanted = matching.slice(offset, offset + PAGE);
  const elements = fitItems<unknown>(compact ? wanted.map(compactLine) : wanted, budget);
  const truncated = offset + elements.length < matching.length;
  const reply = {
    ...survey.details,
    granularity: reading.granularity,
    screen: [width, height],
    count: elements.length,
    total: matching.length,
    truncated,
    ...(truncated && { next_offset: offset + elements.length }),
    elements,
  };
  if (!image) return { ...reply, annotated: null };
  const marks = wanted.slice(0, elements.length).filter((element) => onScreen.includes(element));
  const numbered = await drawNumbered(await grab(call), marks);
  const { picture, scale } = await fitPicture(numbered, { scale: 1, quality: 80 }, call);
  const { instance, run } = (await call.connect()).hello;
  const annotated = join(entryFor(call.settings.folders.runtime, instance, run).folder, `annotated.${picture.format}`);
  try {
    replaceFile(annotated, picture.bytes);
  } catch {
    call.warnings.push("The numbered image could not be saved: the disk may be full.");
    return { ...reply, annotated: null, scale, picture };
  }
  return { ...reply, annotated, scale, picture };
}
