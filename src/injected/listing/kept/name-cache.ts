// Working out names is a quarter of a scan's cost, so a control's is kept from scan to scan until something in or
// around it changes. A click reads the name afresh.
import { hasShadowRoots, labelsOf } from "../../dom/tree.ts";
import { cssWordsRead } from "../../names/accessible.ts";
import { type Name, nameOf } from "../../names/name.ts";
import type { Changes, Layout } from "./changes.ts";

const names = new Map<Element, Name>();

/** Whether its name comes from its own markup and content alone. */
const isSelfContained = (control: Element) =>
  !control.hasAttribute("aria-labelledby") && labelsOf(control).length === 0;

/** A shape is also named by the texts that its drawing lays over it. */
const extentOf = (control: Element) => (control instanceof SVGElement && control.ownerSVGElement) || control;

/** Returns `nameOf` for one scan. */
export function cachedNames(layout: Layout, changes: Changes): typeof nameOf {
  // No change in a shadow root is heard of.
  if (!changes || hasShadowRoots()) names.clear();
  for (const control of names.keys())
    if (changes?.elements.some((one) => one.contains(control) || extentOf(control).contains(one)))
      names.delete(control);
  return (control, isField) => {
    const kept = !isField && names.get(control);
    if (kept) return kept;
    const earlierWords = cssWordsRead();
    const name = nameOf(control, isField);
    // A style sheet can change with no sign in the markup, and a guess may rest on a colour or a background picture.
    const isFromStyles = cssWordsRead() !== earlierWords || name.naming === "guess";
    if (!isField && !isFromStyles && layout.has(control) && isSelfContained(control)) names.set(control, name);
    return name;
  };
}
