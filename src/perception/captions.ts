// Some native fields draw their own name or value, and tell their tree neither. Their pixels then do.
import { contains } from "../base/geometry.ts";
import type { FoundElement } from "../protocol/elements.ts";

const FARTHEST_TWIN = 24;

/** A lookup, which has a query, needs no values. */
export const needingCaptions = (elements: FoundElement[], query: string): FoundElement[] =>
  elements.filter(
    ({ draws, label, states, blocked }) =>
      !blocked && !states?.includes("offscreen") && (draws === "label" ? !label : draws === "value" && !query),
  );

/** Gives each of the `captioned` elements the text that was `seen` in its box. */
export function withCaptions(all: FoundElement[], captioned: FoundElement[], seen: FoundElement[]): FoundElement[] {
  return all.map((element) => {
    if (!captioned.includes(element)) return element;
    const texts = seen
      .filter(({ type, center }) => type === "text" && contains(element.box, center))
      .sort((a, b) => a.box[0] - b.box[0])
      .map(({ label }) => label);
    if (element.draws === "value") return { ...element, value: texts.join(" ") || undefined };
    return { ...element, label: texts.find((text) => /\p{L}{2}/u.test(text) && text !== element.value) ?? "" };
  });
}

/** Whether a slider and the spin button after it are one setting. */
function isTwin(slider: FoundElement, input: FoundElement): boolean {
  const gap = input.box[0] - slider.box[0] - slider.box[2];
  return (
    input.type === "input" &&
    gap >= -1 &&
    gap <= FARTHEST_TWIN &&
    Math.abs(input.center[1] - slider.center[1]) < input.box[3] / 2 &&
    Math.abs(Number.parseFloat(input.value ?? "") - Number(slider.value)) < 0.51 &&
    input.label === slider.label
  );
}

/** A setting with a slider and a spin button of one name is listed once, as the spin button, which is the more exact. */
export function withoutTwinSliders(elements: FoundElement[]): FoundElement[] {
  return elements.filter(
    (one) => one.type !== "slider" || one.source !== "atspi" || !elements.some((other) => isTwin(one, other)),
  );
}
