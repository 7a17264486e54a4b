// Screenshots of a whole page, and of one element.

import { Failure } from "../../base/errors.ts";
import { type Box, intersect } from "../../base/geometry.ts";
import { isPageKey } from "../../protocol/elements.ts";
import type { GuestParams } from "../../protocol/methods.ts";
import { decodePng } from "../../vision/picture.ts";
import type { Call } from "../call.ts";
import { nameOf } from "../desktop/targets.ts";
import { type Framing, fitPicture, LONGEST_SIDE, takeScreenshot } from "./capture.ts";
import { surveyRequest, USUAL_READING, uncovered } from "./survey.ts";

/** Below this, ordinary text cannot be read. */
const LEGIBLE = 0.6;

/** It waits for the turn at the input, since the page may be scrolled or laid out anew. */
async function askGuest(call: Call, framing: Framing, what: Pick<GuestParams<"pagePicture">, "target" | "region">) {
  await call.begin(() => ({ turn: true }));
  const { region, bytes, area, page } = await call.ask("pagePicture", {
    ...what,
    scale: framing.scale,
    longestSide: LONGEST_SIDE,
  });
  if (region) return takeRegion(call, framing, region);
  if (!bytes || !area) throw new Error("the instance sent no picture");
  const frame = await decodePng(bytes);
  const scale = Math.min(framing.scale, LONGEST_SIDE / Math.max(area[2], area[3]));
  const toFrame = (scale * area[2]) / frame.width;
  const fitted = await fitPicture(
    frame,
    { ...framing, scale: Math.abs(toFrame - 1) < 0.005 ? 1 : toFrame },
    { warnings: [] },
  );
  const used = Math.round((fitted.image_size[1] / area[3]) * 1000) / 1000;
  if (used < Math.min(LEGIBLE, framing.scale * 0.9))
    call.warnings.push(
      `The image was shrunk to ${used} of the page's size. To read a part, pass full_page and a \`region\` of the page.`,
    );
  const [x, y, width, height] = area;
  return { page_size: page, page_region: [x, y, x + width, y + height], ...fitted, scale: used };
}

/** Takes what the screen has of a box, whose edges may lie between pixels or outside it. */
async function takeRegion(call: Call, framing: Framing, box: Box) {
  const { width, height } = await call.ask("size", {});
  const [x, y, across, down] = box;
  const region = intersect([Math.round(x), Math.round(y), Math.round(across), Math.round(down)], [0, 0, width, height]);
  if (!region) throw new Failure("refused", "the element is not on the screen", "Scroll to it, or move its window.");
  return takeScreenshot(call, framing, region);
}

/** `region` is in the page's CSS pixels. */
export async function takePage(call: Call, framing: Framing, region: Box | undefined) {
  return askGuest(call, framing, { region });
}

export async function takeElement(call: Call, framing: Framing, id: number) {
  const element = (await call.begin(() => ({ find: { id } }))).found?.element;
  if (!element) throw new Error("the supervisor recalled no element");
  const { key, label } = element;
  const name = nameOf(id, label);
  // A page knows where its element is. Anything else, a run of its text too, is looked for on the screen.
  if (!/^dom \S+ \d+$/.test(key)) {
    const survey = await call.ask("survey", surveyRequest(call.settings, USUAL_READING));
    const shown = uncovered(survey).find((one) => one.id === id);
    if (shown) return takeRegion(call, framing, shown.box);
    if (!isPageKey(key))
      throw new Failure(
        "not-found",
        `${name} is gone, covered or out of view`,
        "Bring it into view, and call parse_screen again.",
      );
  }
  return askGuest(call, framing, { target: { key, name } });
}
