// Finds a listed element again, and a point at which a click gets to it.
import type { Box, Point } from "../../base/geometry.ts";
import { shorten } from "../../base/text.ts";
import type { Succession } from "../../protocol/desktop.ts";
import { boxesOf, clipAll, findPoint, overlap, viewportBox } from "../dom/boxes.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { MAX_LABEL, tidy } from "../dom/text.ts";
import { elementAt, encloses, labelsOf } from "../dom/tree.ts";
import { ignoresPointer, isRendered, mayBeSeen } from "../dom/visibility.ts";
import { standInOf } from "../fields/stand-in.ts";
import { trustedLabel } from "../listing/controls.ts";
import { drawingsOf } from "../listing/drawn.ts";
import { aimedAreas, clickGoesTo, controlType, isUnusable, listingOf } from "../listing/listed.ts";
import { isReused, successorOf } from "../listing/successors.ts";
import { liesUnder } from "../names/shape.ts";
import { describeCover } from "./cover.ts";
import { expectClick, expectedHasMoved, missesAt, type PressTarget } from "./hit-target.ts";
import { waitUntilStill, watchPlace } from "./motion.ts";
import { painted } from "./paint.ts";
import { scrollClear } from "./scroll-clear.ts";
import { type Viewport, viewport } from "./viewport.ts";

type Place =
  | { state: "gone" | "hidden" | "disabled" }
  | { state: "clickable"; point: Point; label: string | undefined }
  /** The page itself would let a click through at `pointInHole`. `cover` is what the page has put over the element. */
  | { state: "unreachable"; pointInHole: Point | undefined; cover: string | undefined };

/** It comes with the viewport, so that the guest needs no other call to place it on the screen. */
export type Located = Place & { viewport: Viewport; scrolled?: boolean };

/** An element as it was listed. With `succession`, one that has replaced it will do. */
export interface Sought {
  ref: string;
  succession?: Succession;
}

/** An element, or with `nodes` one run of its text. */
interface Target {
  element: Element;
  nodes?: Node[];
}

export function resolve({ ref, succession }: Sought): Target | undefined {
  const found = byRef(ref);
  const same = found && succession && isReused(found.element, ref, succession) ? undefined : found;
  const successor = !same && succession && successorOf(ref, succession);
  return successor ? byRef(successor) : same;
}

function byRef(ref: string): Target | undefined {
  const [number = 0, ordinal] = ref.split("/").map(Number);
  const element = elementByNumber(number);
  if (!element) return undefined;
  if (ordinal === undefined) return { element };
  const nodes = (listingOf(element).runs.get(ordinal) ?? []).filter((node) => node.isConnected);
  if (nodes.length) return { element, nodes };
  // Setting an element's text replaces its node, and the element is still the same.
  return ordinal === 0 && element.textContent?.trim() ? { element, nodes: [element] } : undefined;
}

/** Whether a click on `top` counts as one on a text or picture. */
function landsOn({ element, nodes }: Target, top: Element | null): boolean {
  if (!top) return false;
  const inside = encloses(element, top) && (!nodes || nodes.some((node) => encloses(top, node)));
  return inside || (ignoresPointer(element) && (encloses(top, element) || liesUnder(top, element)));
}

const isDisabledNow = ({ element, nodes }: Target) =>
  isUnusable(nodes ? (element.closest("button, a, [aria-disabled]") ?? document.documentElement) : element);

function pressTarget(target: Target): PressTarget {
  const { element, nodes } = target;
  const isControl = !nodes && controlType(element);
  return { element, accepts: (top) => (isControl ? clickGoesTo(element, top) : landsOn(target, top)) };
}

function findPlace(target: Target, holes: Box[]): Place {
  const { element, nodes } = target;
  const type = nodes ? undefined : controlType(element);
  const areas = nodes ? (mayBeSeen(element) ? [nodes.flatMap(boxesOf)] : []) : aimedAreas(element);
  if (areas.flat().length === 0) return { state: "hidden" };
  if (isDisabledNow(target)) return { state: "disabled" };
  const { accepts } = pressTarget(target);
  const visible = areas.map((boxes) => clipAll(boxes, viewportBox()));
  // Where a hover makes it flicker, its lower or upper edge may hold still.
  const misses = missesAt(element);
  const edge = ([x, y, width, height]: Box): Box => [x, y + (misses % 2) * height * 0.7, width, height * 0.3];
  const tried = [...(misses ? visible.map((boxes) => boxes.map(edge)) : []), ...visible];
  const pointOutside = (avoided: Box[]) =>
    tried
      .values()
      .map((boxes) => findPoint(boxes, avoided, (at) => accepts(elementAt(...at))))
      .find(Boolean);
  const point = pointOutside(holes);
  if (!point) {
    const [first] = visible.flat();
    const cover = first && describeCover(element, [first[0] + first[2] / 2, first[1] + first[3] / 2]);
    return { state: "unreachable", pointInHole: pointOutside([]), cover };
  }
  const text = nodes && shorten(tidy(nodes.map((node) => node.textContent).join("")), MAX_LABEL);
  return { state: "clickable", point, label: type ? trustedLabel(element, type) : text };
}

/** `holes` are the parts of the frame that other windows cover. With `willClick`, the next press is checked. */
export function locate(sought: Sought, holes: Box[], willClick: boolean): Located {
  const target = resolve(sought);
  const place: Place = target ? findPlace(target, holes) : { state: "gone" };
  const successor = () => {
    const now = resolve(sought);
    return now && !isDisabledNow(now) ? pressTarget(now) : undefined;
  };
  if (target && willClick && place.state === "clickable")
    expectClick({ ...pressTarget(target), point: place.point, successor: sought.succession && successor });
  return { ...place, viewport: viewport() };
}

/** As `locate`, for the guest. An element that has moved since it was last located is first waited for. */
export async function locateAtRest(sought: Sought, holes: Box[], willClick: boolean): Promise<Located> {
  const element = expectedHasMoved() ? resolve(sought)?.element : undefined;
  if (element) await waitUntilStill(element);
  return locate(sought, holes, willClick);
}

/** Where in its panes an element is put. `clear` is wherever nothing that is fixed or sticky lies over it. */
export type ScrollPlace = ScrollLogicalPosition | "clear";

/**
 * Scrolls every pane around it, and waits until that is drawn. A run of text in a long block goes by its own box.
 * Resolves to whether that moved it.
 */
export async function scrollTo(sought: Sought, place: ScrollPlace): Promise<boolean> {
  const target = resolve(sought);
  if (!target) return false;
  const { element, nodes } = target;
  const hasSize = boxesOf(element).some((box) => box[2] > 2);
  const shown =
    standInOf(element) ??
    drawingsOf(element)[0] ??
    (hasSize ? element : (labelsOf(element).find((label) => isRendered(label)) ?? element));
  const hasMoved = watchPlace(shown);
  shown.scrollIntoView({ block: place === "clear" ? "center" : place, inline: "center", behavior: "instant" });
  const [box] = nodes?.flatMap(boxesOf) ?? [];
  if (box && !overlap(box, viewportBox())) scrollBy({ top: box[1] - innerHeight / 2, behavior: "instant" });
  if (place === "clear") scrollClear(shown, () => findPlace(target, []).state === "clickable");
  const scrolled = hasMoved();
  await painted();
  return scrolled;
}

/** Both in one call, for a tab's own document. */
export async function scrollAndLocate(sought: Sought, place: ScrollPlace, holes: Box[], willClick: boolean) {
  const scrolled = await scrollTo(sought, place);
  const element = resolve(sought)?.element;
  const hasMoved = element && watchPlace(element);
  // One more frame, for what the page does when it is scrolled.
  await painted();
  if (element && hasMoved?.()) await waitUntilStill(element);
  return { ...locate(sought, holes, willClick), scrolled };
}
