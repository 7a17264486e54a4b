import { covered } from "../../base/element-errors.ts";
import { type Failure, quote } from "../../base/errors.ts";
import { contains, type Point } from "../../base/geometry.ts";
import type { ClickResult } from "../../injected/input/hit-target.ts";
import type { PageAt } from "../browser/tab.ts";
import type { Stack } from "./stack.ts";

/** A point on the screen at which a click gets to an element. */
export interface ClickPoint {
  point: Point;
  /** Missing where the element's own label is only a guess. */
  label: string | undefined;
  page?: PageAt;
  /** Whether something had to be scrolled to bring it into view. */
  scrolled?: boolean;
}

/** `unhandled`: the page has not answered, so it is not known whether the click hit. */
export type ClickOutcome = ClickResult | "unhandled";

/** An element that has been found again by its key, as `Actor.click` needs it. */
export interface Clickable {
  readonly name: string;
  /** Scrolls to it if need be, and throws where no click gets to it. With `willClick`, the next press is checked. */
  locate(willClick?: boolean): Promise<ClickPoint>;
  /** What became of the click that was sent since a time. Without this, every click is taken to hit. */
  clickOutcome?(since: number): Promise<ClickOutcome>;
  /** Undoes `willClick`, where no press was checked. */
  cancelClick?(): void;
  /** The pointer must be moved there first and the element located again, since not every miss can be seen. */
  readonly needsHoverFirst?: boolean;
  /** `clickOutcome` itself waits until the page has handled the click. */
  readonly awaitsClick?: boolean;
}

/** What filling a field came to. */
export interface FillOutcome {
  label: string | undefined;
  /** Null where the field cannot be read back. */
  verified: boolean | null;
  value: string | undefined;
  /** An option was chosen by a part of its text. */
  match?: "partial";
  /** The keys of the fields over which a secret was spread. */
  fields?: string[];
  /** Submits its form, or throws the reason why that did not happen. */
  submit(): Promise<void>;
}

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
