import { Failure, quote } from "../../base/errors.ts";
import { contains, type Point } from "../../base/geometry.ts";
import type { Verdict } from "../../injected/hit-target.ts";
import type { PageAt } from "../browser/tab.ts";
import type { Stack } from "./stack.ts";

export interface Spot {
  point: Point;
  /** Missing where the element's own label is only a guess. */
  label: string | undefined;
  page?: PageAt;
}

/** An element that has been found again by its key. */
export interface Reachable {
  readonly name: string;
  /** Where a click gets to it, after any scrolling. Throws where there is no such point. `aiming` announces that click. */
  locate(aiming?: boolean): Promise<Spot>;
  /** What became of that click: `lost` went to something outside its page, and `unread` has no answer yet. */
  outcome(since: number): Promise<NonNullable<Verdict> | "lost" | "unread">;
  /** Takes the announcement back. */
  withdraw?(): void;
}

const NOTHING_DONE = "so nothing was done";

/** A failure's message, for when something was done before it. */
export const bareCause = (cause: unknown): string => Failure.from(cause).message.replace(`, ${NOTHING_DONE}`, "");

export const gone = (name: string, how = "is gone"): Failure =>
  new Failure("not-found", `${name} ${how}, ${NOTHING_DONE}`, "Call parse_screen to see what is there now.", {
    cause: "gone",
  });

export const disabled = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} is disabled, ${NOTHING_DONE}`,
    "Do what enables it first, such as filling in the form.",
    { cause: "disabled" },
  );

export const covered = (
  name: string,
  by: string,
  fix = "Close or move what covers it: parse_screen lists what is on top.",
): Failure => new Failure("refused", `${name} is covered by ${by}, ${NOTHING_DONE}`, fix, { cause: "covered" });

export const outOfReach = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} could not be brought into view, ${NOTHING_DONE}`,
    "Scroll to it, or enlarge its window with manage_window.",
    { cause: "offscreen" },
  );

/** The failure for a point that another window hides, if one does. */
export function coveredByWindow(name: string, stack: Stack, layer: number, point: Point): Failure | undefined {
  const top = stack.above(layer).findLast(({ box }) => contains(box, point));
  if (!top) return undefined;
  if (!top.window) return covered(name, "an open menu or popup", 'Close that with press_keys("Escape").');
  return covered(
    name,
    `the window ${quote(top.window.title)}`,
    'Answer or close that window, or raise this one with manage_window(action="focus").',
  );
}
