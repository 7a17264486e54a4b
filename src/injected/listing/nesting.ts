// Decides, where controls lie within each other, which of them are really one.
import { fold } from "../../base/text.ts";
import { FIELD_TYPES, type Traits } from "../../protocol/elements.ts";
import { boxesOf } from "../dom/boxes.ts";
import { shownText, tidy } from "../dom/text.ts";
import { closest } from "../dom/tree.ts";
import { labellingElements } from "../names/accessible.ts";
import { isCard } from "./controls.ts";
import { invitesClick } from "./infer.ts";
import { listingOf } from "./listed.ts";
import type { Candidate } from "./walk.ts";

/** A listed control. */
export interface Control {
  element: Element;
  traits: Traits;
}

const PANE_ROLES =
  /^(toolbar|tablist|tabpanel|menubar|menu|tree|grid|listbox|navigation|complementary|region|main|dialog)$/;
const MAX_INNER = 8;
/** A control that takes up this share of another is all of it. */
const FILLS = 0.7;

const isField = ({ type }: Traits) => FIELD_TYPES.includes(type);

function area(element: Element): number {
  const { width, height } = element.getBoundingClientRect();
  return width * height;
}

/** A part of the page's layout, which listens only to learn of the clicks on what is in it. */
function isPane(element: Element, holdsControls: boolean): boolean {
  const hasRole = PANE_ROLES.test(element.role ?? "");
  if (!hasRole && !(isCard(element) && !element.matches("li, tr, article"))) return false;
  return (hasRole && holdsControls) || !invitesClick(element);
}

/** Whether an inferred control only wraps the controls in it. `inner` is in reverse document order. */
export function isWrapper({ element, traits }: Control, inner: Control[]): boolean {
  if (isPane(element, inner.length > 0)) return true;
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

/** Without what only seemed a control of its own, because it is a field's label and passes its clicks on. */
export function withoutLabels(candidates: Candidate[]): Candidate[] {
  const fields = candidates.filter(({ type }) => FIELD_TYPES.includes(type));
  const labels = new Set(fields.flatMap(({ element }) => labellingElements(element)));
  return candidates.filter(({ element, inferred }) => {
    if (!inferred || !labels.has(element) || !element.matches("label, [class*=label i]")) return true;
    listingOf(element).type = undefined;
    return false;
  });
}

/** Without what only seemed a control of its own, because it draws a hidden input. */
export function withoutDrawings(candidates: Candidate[]): Candidate[] {
  const drawings = new Set(candidates.flatMap((candidate) => candidate.drawings ?? []));
  if (drawings.size === 0) return candidates;
  return candidates.filter(({ element, inferred }) => {
    const drawing = inferred && closest(element, (one) => drawings.has(one));
    if (!drawing) return true;
    // A link or a help icon in a label has a name of its own.
    const name = shownText(element) || element.ariaLabel || element.getAttribute("title");
    if (drawing !== element && name && name !== shownText(drawing)) return true;
    listingOf(element).type = undefined;
    return false;
  });
}

/** The first text in an element that can be seen, and passes a test. */
export function textNodeIn(element: Element, test: (text: string) => boolean): Node | undefined {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode())
    if (test(tidy(node.textContent)) && boxesOf(node).length) return node;
  return undefined;
}
