// Tells that a scan would find what the last one found. Only the browser knows whether it has worked out any style or
// layout since then, so the driver passes in its count of those. This file covers what can change without either.
import { boxOf, viewportBox } from "../../dom/boxes.ts";
import { recheckListeners } from "../../dom/listeners.ts";
import { hasShadowRoots, isAnimating } from "../../dom/tree.ts";
import { isMarkupSame } from "./changes.ts";

/** A field's states that have no attribute. */
const FIELD_STATES = [":checked", ":indeterminate", ":invalid", ":user-invalid"];

/** Changes in a shadow root are not heard of, and an animation changes styles with each frame. */
export const canKeepScan = (): boolean => !hasShadowRoots() && !isAnimating();

/** These scroll their content in a pseudo-element, whose position no script can read. */
const PSEUDO_PANES = "details[open], select";

function placeOfContent(element: Element): number[] {
  const range = new Range();
  range.selectNodeContents(element);
  return boxOf(range.getBoundingClientRect());
}

function unmarkedState(panes: Element[]): unknown[] {
  const fields = document.querySelectorAll<HTMLInputElement>("input, textarea");
  return [
    ...viewportBox(),
    ...[scrollX, scrollY, document.readyState, document.activeElement],
    ...panes.flatMap(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    ...[...document.querySelectorAll(PSEUDO_PANES)].flatMap(placeOfContent),
    ...[...fields].flatMap(({ value, files }) => [value, ...(files ?? [])]),
    ...FIELD_STATES.flatMap((state) => [state, ...document.querySelectorAll(state)]),
  ];
}

/** Returns the test for a scan that has just been made. `panes` are the elements in it that can be scrolled. */
export function watchUnchanged(panes: Element[]): () => boolean {
  const before = unmarkedState(panes);
  return () => {
    if (!isMarkupSame() || !canKeepScan()) return false;
    const now = unmarkedState(panes);
    return now.length === before.length && now.every((part, at) => part === before[at]) && recheckListeners();
  };
}
