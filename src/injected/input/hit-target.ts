// Checks a click's target at the moment of the press: the pointer's own arrival can open a menu over an element, or
// move it. A press that would land on something else is kept from the page.
import type { Point } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { listen } from "../dom/listen.ts";
import { elementAt, encloses, hasShadowRoots, shadowOf } from "../dom/tree.ts";
import { waitFor } from "../dom/wait.ts";
import { watchPlace } from "./motion.ts";
import { lastChangeAt } from "./mutations.ts";

/**
 * - `hit`: the element got the click.
 * - `blocked`: something else had come under the pointer, so the page's listeners got none of the click.
 * - `moved`: the element got the press, and had moved away or been replaced by the release.
 * - `lost`: no press came to this frame.
 */
export type ClickResult = "hit" | "blocked" | "moved" | "lost";

export interface PressTarget {
  element: Element;
  /** Whether a press on this node counts as one on the element. */
  accepts(top: Element | null): boolean;
}

interface ExpectedClick extends PressTarget {
  point: Point;
  /** What stands for the element now: itself, unless it has been replaced or given to another record. */
  successor?: (() => PressTarget | undefined) | undefined;
}

/** A press that is later or further away than this is a person's. */
const EXPECTED_MS = PAGE_MS.slowFirstPaint + 5000;
const NEAR_PX = 3;
const DOUBLE_CLICK_MS = 500;
const RELEASE_MS = { least: 4, most: 100 };
/** A document that has not changed for this long is unlikely to change within a click. */
const AT_REST_MS = 1000;
const CLICK_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
] as const;

let expected: (ExpectedClick & { until: number; hasMoved(): boolean }) | undefined;
let result: ClickResult | undefined;
let hasMovedAway: (() => boolean) | undefined;
let checkedAt = 0;
let blocking = false;
const misses = new WeakMap<Element, number>();

/** How many presses at this element have been blocked since the last that hit it. */
export const missesAt = (element: Element): number => misses.get(element) ?? 0;

export function expectClick(click: ExpectedClick): void {
  const hasLeftPlace = watchPlace(click.element);
  const hasMoved = () => (click.element.isConnected ? hasLeftPlace() : !click.successor);
  [expected, result] = [{ ...click, until: Date.now() + EXPECTED_MS, hasMoved }, undefined];
}

/** Whether the element of the expected click has moved since it was located. */
export const expectedHasMoved = (): boolean => expected?.hasMoved() ?? false;

export function cancelExpectedClick(): void {
  expected = undefined;
}

/** What became of the expected click. It waits for a press that is late. */
export const clickResult = async (): Promise<ClickResult> => (await waitFor(() => result, PAGE_MS.lateClick)) ?? "lost";

function isAtRest(): boolean {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const isAsLoaded = lastChangeAt() <= (load?.loadEventEnd ?? 0);
  return window === top && !hasShadowRoots() && (isAsLoaded || performance.now() - lastChangeAt() > AT_REST_MS);
}

/**
 * Keeps the page's thread until the release is queued. A node that is replaced between the two gets no click.
 * Chromium tells of no pending input inside a rounded clip, so a page at rest is held only for as long as the press took.
 */
function holdForRelease({ timeStamp }: PointerEvent): void {
  const { scheduling } = navigator as { scheduling?: { isInputPending(): boolean } };
  const ms = isAtRest() ? Math.max(RELEASE_MS.least, performance.now() - timeStamp) : RELEASE_MS.most;
  const end = performance.now() + Math.min(ms, RELEASE_MS.most);
  while (scheduling?.isInputPending() === false && performance.now() < end);
}

function checkPress(event: PointerEvent): void {
  // The later presses of a double click go where its first one went.
  blocking &&= !expected && event.timeStamp - checkedAt < DOUBLE_CLICK_MS;
  if (!expected || Date.now() > expected.until) return;
  const { point, successor } = expected;
  const now = successor ? successor() : expected;
  const { element, accepts } = now ?? expected;
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return;
  // A hover may have moved things since the browser chose the target, so that is what counts. But the target in a
  // closed shadow root is given as its host.
  const top = elementAt(...point);
  const hit = now !== undefined && accepts(shadowOf(target) && encloses(target, top) ? top : target);
  if (!hit && Math.hypot(event.clientX - point[0], event.clientY - point[1]) > NEAR_PX) return;
  [expected, result, blocking] = [undefined, hit ? "hit" : "blocked", !hit];
  checkedAt = event.timeStamp;
  misses.set(element, hit ? 0 : missesAt(element) + 1);
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const pressedAt = place();
  // A control that acts on the press may well be covered or gone by the release, so only a move counts.
  hasMovedAway = () =>
    element.isConnected
      ? place() !== pressedAt && element.checkVisibility() && !accepts(elementAt(...point))
      : successor?.()?.accepts(elementAt(...point)) === true;
  if (hit && event.pointerType === "mouse") holdForRelease(event);
}

export function watchPresses(): void {
  listen("pointerdown", checkPress);
  listen("pointerup", () => {
    if (result === "hit" && hasMovedAway?.()) result = "moved";
    hasMovedAway = undefined;
  });
  listen("keydown", () => (blocking = false));
  for (const type of CLICK_EVENTS) {
    listen(type, (event) => {
      if (!blocking) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
}
