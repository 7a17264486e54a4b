import { computeAccessibleName } from "dom-accessibility-api";
import { runsOn, shownText, tidy } from "../dom/text.ts";
import { labelsOf, rootOf } from "../dom/tree.ts";

const isFormControl = (element: Element) => element.matches("input, select, textarea");

const textOfAll = (elements: Element[]) => tidy(elements.map(shownText).join(" "));

function accessibleName(root: Element): string {
  /** The library reads only `display` and `visibility`, to find what is hidden and where words part. */
  const styleOf = (element: Element) => {
    const style = getComputedStyle(element);
    // The standard puts the values of a label's fields into the name. One may be a password, and a name must not
    // change as a form is filled in.
    const hidden = style.display === "none" || style.visibility === "hidden" || isFormControl(element);
    const display = hidden && element !== root ? "none" : runsOn(element, style) ? "inline" : "block";
    return { getPropertyValue: (name: string) => (name === "display" ? display : "") } as CSSStyleDeclaration;
  };
  return tidy(computeAccessibleName(root, { getComputedStyle: styleOf, computedStyleSupportsPseudoElements: false }));
}

/** The name that the page gives a control through ARIA or a `<label>`; empty where it gives none. */
export function declaredName(element: Element): string {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const sources = ids.flatMap((id) => (id && rootOf(element).getElementById(id)) || []);
  const ariaLabel = tidy(element.ariaLabel);
  if (sources.length === 0 && !ariaLabel) {
    // A label is taken as a person reads it, with the parts that are hidden from screen readers.
    const labels = labelsOf(element);
    return textOfAll(labels) || (labels.length ? accessibleName(element) : "");
  }
  // The library would read the value of a field that is referred to directly, and it names nothing that is `aria-hidden`.
  const name = sources.some(isFormControl) ? "" : accessibleName(element);
  return name || textOfAll(sources) || ariaLabel || textOfAll(labelsOf(element));
}
