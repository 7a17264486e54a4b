// A checkbox, radio button or slider whose real input is hidden, and which the page draws in its place.
import { boxesOf } from "../dom/boxes.ts";
import { memoized } from "../dom/memo.ts";
import { labelsOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { actsOnClick } from "./infer.ts";

/** A drawing lies within this many ancestors of its input. */
const NEAR = 3;
const MAX_HEIGHT = 64;
const CONTROLS =
  "input:not([type=hidden]), select, textarea, button, a[href], [role=checkbox], [role=switch], [role=radio], [role=slider]";

const hasSize = (element: Element) => boxesOf(element).some(([, , width, height]) => width > 2 && height > 2);

function withAncestors(element: Element): Element[] {
  const all = [element];
  for (
    let outer = element.parentElement;
    outer && outer !== document.body && all.length <= NEAR;
    outer = outer.parentElement
  )
    all.push(outer);
  return all;
}

/** The ways in which pages hide an element and keep it for screen readers. */
function hidesContent(element: Element): boolean {
  const { clip, clipPath, overflow, display } = getComputedStyle(element);
  if (/^rect\(([01]px,? ?){4}\)$|^inset\((50|100)%\)$/.test(clip === "auto" ? clipPath : clip)) return true;
  if (overflow === "visible" || display === "contents") return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 2 && height <= 2;
}

/** Whether it is cut away, or put far off the page, so that no click can get to it. */
export const isClippedAway = (element: Element): boolean =>
  withAncestors(element).some(hidesContent) ||
  (getComputedStyle(element).position === "absolute" && element.getBoundingClientRect().right + scrollX < -500);

/** Whether it is such an input, and nothing of it can be seen. */
const isHiddenInput = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement &&
  /^(checkbox|radio|range)$/.test(element.type) &&
  (!isRendered(element) || !hasSize(element) || isClippedAway(element));

/** The nearest small element beside or around the input that holds no other control, and that a click can work. */
function neighbour(input: HTMLInputElement): Element | undefined {
  const isSlider = input.type === "range";
  if (isSlider && !input.checkVisibility()) return undefined;
  const isDrawing = (one: Element | null) =>
    one !== null &&
    !one.matches(CONTROLS) &&
    hasSize(one) &&
    isRendered(one) &&
    !hidesContent(one) &&
    one.getBoundingClientRect().height <= MAX_HEIGHT &&
    (isSlider || actsOnClick(one));
  const [, ...ancestors] = withAncestors(input);
  let inner: Element = input;
  for (const outer of ancestors) {
    if (outer.matches(CONTROLS) || outer.querySelectorAll(CONTROLS).length > 1) return undefined;
    const beside = [inner.nextElementSibling, inner.previousElementSibling].filter(
      (one) => one instanceof HTMLLabelElement || !one?.textContent?.trim(),
    );
    const found = (isSlider ? [outer] : [...beside, outer]).find(isDrawing);
    if (found) return found;
    inner = outer;
  }
  return undefined;
}

/** What a concealed input is drawn as, the best first. Empty for any other element. */
export const drawingsOf = (element: Element): Element[] => (element.localName === "input" ? findDrawings(element) : []);

const findDrawings = memoized((element): Element[] => {
  if (!isHiddenInput(element)) return [];
  const labels = labelsOf(element).filter((label) => isRendered(label) && hasSize(label) && !hidesContent(label));
  // A slider's label is only its name.
  const near = labels.length === 0 || element.type === "range" ? neighbour(element) : undefined;
  return near ? [near, ...labels] : labels;
});
