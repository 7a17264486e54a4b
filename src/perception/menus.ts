// Reads a path such as `Format > Rows > Height`, and tells from two looks at the screen which menu has opened.
import { shareInside } from "../base/geometry.ts";
import { bare, fold } from "../base/text.ts";
import type { Identified, Survey } from "../protocol/survey.ts";
import { isPixelKey } from "./merge.ts";

export const SEPARATOR = " > ";

/** The steps of a path; none for any other text. */
export function menuSteps(text: string): string[] {
  const steps = text.split(/\s>\s/).map((step) => step.trim());
  return steps.length > 1 && !steps.includes("") ? steps : [];
}

export const shownIn = ({ elements }: Survey): Identified[] =>
  elements.filter(({ covered, states }) => !covered && !states?.includes("offscreen"));

/** Whether it is known to have a menu, so that a click on it runs no command. */
export const hasMenu = ({ opensMenu, states = [] }: Identified): boolean =>
  opensMenu === true || states.includes("collapsed") || states.includes("expanded");

/**
 * The items of the menu that has opened between two looks. Other things change too, such as a status bar, so the
 * likeliest kind of element that has appeared is taken.
 */
export function openedItems(before: Identified[], after: Identified[]): Identified[] {
  const known = new Set(before.map(({ id }) => id));
  // A highlight changes how pixels read, and with that their ids.
  const isReread = ({ key, box, container }: Identified) =>
    isPixelKey(key) &&
    before.some(
      (old) =>
        isPixelKey(old.key) &&
        old.container === container &&
        Math.min(shareInside(box, old.box), shareInside(old.box, box)) > 0.7,
    );
  const fresh = after.filter((element) => !known.has(element.id) && !isReread(element));
  const kinds: ((element: Identified) => unknown)[] = [
    ({ inMenu, key }) => inMenu && !isPixelKey(key),
    ({ inMenu }) => inMenu,
    ({ key, type }) => isPixelKey(key) && type !== "icon",
    ({ interactive }) => interactive,
  ];
  return (kinds.map((kind) => fresh.filter(kind)).find((items) => items.length > 0) ?? []).map(withoutArrow);
}

/** In pixels, the arrow of an item with a menu reads as a symbol after its name. */
const withoutArrow = (item: Identified): Identified =>
  isPixelKey(item.key) ? { ...item, label: item.label.replace(/ [>»›)}]$/, "") } : item;

/** The elements out of view that line up with a menu's items: those of a menu that scrolls. */
export function scrolledAway(items: Identified[], { elements }: Survey): Identified[] {
  const linesUp = ({ source, type, box }: Identified) =>
    items.some((item) => item.source === source && item.type === type && Math.abs(item.box[0] - box[0]) <= 1);
  return elements.filter((element) => element.states?.includes("offscreen") && !element.covered && linesUp(element));
}

/** How many of the steps name the next item. That is one, unless an item's own label has the separator. */
export function stepsInLabel(items: Identified[], steps: string[]): number {
  const labels = new Set(items.map(({ label }) => bare(fold(label))));
  const last = steps.findLastIndex((_, at) => labels.has(bare(fold(steps.slice(0, at + 1).join(SEPARATOR)))));
  return Math.max(0, last) + 1;
}
