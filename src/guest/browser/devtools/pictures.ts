// Pictures of a whole page, or of one of its elements.
import { gone } from "../../../base/element-errors.ts";
import { Failure } from "../../../base/errors.ts";
import { type Box, intersect, shareInside } from "../../../base/geometry.ts";
import type { GuestParams, GuestReply } from "../../../protocol/methods.ts";
import type { PageTarget } from "../../elements/page-target.ts";
import type { Tab } from "../tab.ts";
import { withTop } from "./in-page.ts";

/** In CSS pixels. A browser draws no larger surface. */
const LONGEST_AREA = 16_384;

type Request = GuestParams<"pagePicture">;
type Reply = GuestReply<"pagePicture">;

/** Without a `region`, all of the page. */
export function picturePage(tab: Tab, { region, scale, longestSide, masked }: Request): Promise<Reply> {
  if (masked) {
    const error = "this instance has used a secret, which can be masked only in pictures of the screen";
    throw new Failure("refused", error, "Scroll, and take screenshots without `full_page`.");
  }
  const driver = tab.devtools.require("capture", "take a picture beyond what the screen shows");
  return withTop(tab, async (top) => {
    const { size, pixelRatio } = await top.call("pageGeometry", []);
    const wanted = intersect(region ?? [0, 0, ...size], [0, 0, ...size]);
    if (!wanted)
      throw new Failure("usage", `the region lies outside the page, which is ${size.join("x")}`, "Give one within it.");
    const [x, y, width, height] = wanted;
    const area: Box = [x, y, Math.min(width, LONGEST_AREA), Math.min(height, LONGEST_AREA)];
    const warnings =
      String(area) === String(wanted)
        ? []
        : [`Only ${LONGEST_AREA} px of it were taken. Ask for the rest with \`region\`.`];
    const fitting = Math.min(scale, longestSide / Math.max(area[2], area[3]));
    return { bytes: await driver.capture(area, fitting / pixelRatio), area, page: size, warnings };
  });
}

/** An element is scrolled into view. One that the screen cannot show whole is drawn by the browser. */
export function pictureElement(target: PageTarget, request: Request): Promise<Reply> {
  const { tab, name } = target;
  return target.ask(async (frame) => {
    const look = async () => {
      const { placement, stack, layer } = await target.measuredPosition();
      const own = await frame.call("elementBox", [target.number]);
      if (!own) throw gone(name, "is gone or hidden");
      const box = placement.boxToScreen(own.box);
      const shown = own.visible && placement.shown && intersect(placement.boxToScreen(own.visible), placement.shown);
      const uncovered = shown ? stack.shown(layer.id, shown) : [];
      return { shown, own, isWhole: uncovered.some((part) => shareInside(box, part) > 0.98) };
    };
    let seen = await look();
    if (!seen.isWhole) {
      await frame.call("reveal", [target.number]);
      await tab.painted();
      seen = await look();
    }
    const { shown, own, isWhole } = seen;
    if (isWhole && shown) return { region: shown, warnings: [] };
    const { top } = tab;
    if (top && frame === top && !own.isClipped && tab.driver.capture && !request.masked) {
      const { scroll } = await top.call("pageGeometry", []);
      const [x, y, width, height] = own.box;
      const region: Box = [Math.round(x + scroll[0]), Math.round(y + scroll[1]), Math.ceil(width), Math.ceil(height)];
      return picturePage(tab, { ...request, region });
    }
    if (!shown) throw gone(name, "cannot be brought into view");
    return { region: shown, warnings: ["The picture has only the part of it that is in view."] };
  });
}
