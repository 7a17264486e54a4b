// Decides, where controls lie within each other, which of them are really one.
import { fold } from "../../base/text.ts";
import { FIELD_TYPES, type Traits } from "../../protocol/elements.ts";
import { shownText, tidy } from "../dom/text.ts";

/** A listed control. */
export interface Control {
  element: Element;
  traits: Traits;
}

const MAX_INNER = 8;
/** A control that takes up this share of another is all of it. */
const FILLS = 0.7;

const isField = ({ type }: Traits) => FIELD_TYPES.includes(type);

function area(element: Element): number {
  const { width, height } = element.getBoundingClientRect();
  return width * height;
}

/** Whether an inferred control only wraps the controls in it. `inner` is in reverse document order. */
export function isWrapper({ element, traits }: Control, inner: Control[]): boolean {
  if (inner.length === 0) return false;
  if (traits.naming === "guess" || inner.length > MAX_INNER || inner.some((one) => one.traits.type === "input"))
    return true;
  const labels = inner.map((one) => one.traits.label).reverse();
  if (labels.includes(traits.label) || tidy(labels.join(" ")) === traits.label) return true;
  // It has no name or text of its own.
  return traits.label === contentOf(inner) && !element.ariaLabel;
}

const contentOf = (inner: Control[]) =>
  tidy(
    inner
      .map(({ element }) => shownText(element))
      .reverse()
      .join(" "),
  );

/** The controls in `outer` that only repeat it, such as the button that holds a tab's text. */
export function twinsIn<Inner extends Control>(outer: Control, inner: Inner[]): Inner[] {
  if (inner.length === 0 || inner.length > MAX_INNER || /^(input|select)$/.test(outer.traits.type)) return [];
  const text = shownText(outer.element);
  return inner.filter(({ element, traits }) => {
    if (isField(traits) && traits.type !== outer.traits.type) return false;
    if (isField(traits) && inner.length === 1) return true;
    if (!traits.naming && fold(traits.label) === fold(outer.traits.label)) return true;
    if (text) return shownText(element) === text;
    return inner.length === 1 && (traits.naming === "guess" || area(element) >= FILLS * area(outer.element));
  });
}

/** One control's traits, with the names and states of its twins. */
export function mergeTraits(traits: Traits, twins: Control[]): Traits {
  const all = [traits, ...twins.map((twin) => twin.traits)];
  const { label, naming } = all.find((one) => !one.naming) ?? traits;
  const hints = new Set(all.flatMap((one) => [one.label, ...(one.hints ?? [])]));
  hints.delete(label);
  const states = new Set(all.flatMap((one) => one.states ?? []));
  states.delete("offscreen");
  return {
    ...traits,
    label,
    naming,
    hints: hints.size ? [...hints] : undefined,
    states: states.size ? [...states] : undefined,
  };
}
