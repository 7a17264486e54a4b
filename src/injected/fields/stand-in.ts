// Widgets that a page draws in the place of a field, which it hides. The field is what is listed and filled, and the
// widget is where it is seen and clicked.
import { boxOf } from "../dom/boxes.ts";
import { closest, labelsOf, parentOf, rootOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";

/** A field that is no wider or taller than this shows nothing. */
const TINY_PX = 6;
/** How many elements may lie between a hidden input and the outline of its widget. */
const MAX_DEPTH = 4;
const FIELDS = "input:not([type=hidden]), select, textarea";

function isTiny(element: Element): boolean {
  const [, , width, height] = boxOf(element.getBoundingClientRect());
  return width <= TINY_PX || height <= TINY_PX;
}

/** Whether a field is kept from sight: not displayed, transparent, tiny, clipped by its parent, or behind it. */
export function isConcealed(field: Element): boolean {
  if (isTiny(field)) return true;
  const { opacity, visibility, zIndex } = getComputedStyle(field);
  if (opacity === "0" || visibility === "hidden" || Number(zIndex) < 0) return true;
  const parent = parentOf(field);
  return parent !== null && isTiny(parent) && getComputedStyle(parent).overflow !== "visible";
}

function ancestors(element: Element): Element[] {
  const found: Element[] = [];
  for (let one = parentOf(element); one && one !== document.body && found.length < MAX_DEPTH; one = parentOf(one))
    found.push(one);
  return found;
}

function hasOutline(element: Element): boolean {
  const { borderBottomWidth, backgroundColor, boxShadow } = getComputedStyle(element);
  return borderBottomWidth !== "0px" || backgroundColor !== "rgba(0, 0, 0, 0)" || boxShadow !== "none";
}

/** Whether all that is in an element can belong to this one field. */
const holdsOnly = (element: Element, field: Element) =>
  !element.querySelector("label") &&
  [...element.querySelectorAll(FIELDS)].every((other) => other === field || isConcealed(other));

/** The box that is drawn around a combobox's input, and shows its choice. It is the input, where that has its own. */
export function outlineOf(input: Element): Element {
  if (!isConcealed(input) && hasOutline(input)) return input;
  const around = ancestors(input).filter((one) => !isTiny(one) && holdsOnly(one, input));
  return around.find(hasOutline) ?? around.at(-1) ?? input;
}

/** The editor for which a hidden element takes the keys. That element is moved along with the caret, so is positioned. */
function editorAround(input: Element): Element | undefined {
  if (!isRendered(input, false) || !isConcealed(input)) return undefined;
  const [parent, grandparent] = ancestors(input);
  const [moved, editor] = parent && isTiny(parent) ? [[input, parent], grandparent] : [[input], parent];
  const isMoved = moved.some((one) => /absolute|fixed/.test(getComputedStyle(one).position));
  if (!editor || isTiny(editor) || !isMoved) return undefined;
  // A text area that is only there to measure another, or to catch robots, lies among a form's own fields.
  const isForm = editor.matches("form") || editor.querySelector(":scope > label") !== null;
  const besideField = [...editor.children].some((one) => one.matches(FIELDS) && !isConcealed(one));
  return isForm || besideField || input.ariaHidden === "true" ? undefined : editor;
}

/** The first rendered elements after a hidden field. Libraries put their widget there, or after a toolbar. */
function following(field: Element): Element[] {
  const found: Element[] = [];
  for (let one = field.nextElementSibling; one && found.length < 2; one = one.nextElementSibling) {
    if (one.matches(`label, ${FIELDS}`) || one.querySelector("label")) break;
    if (isRendered(one)) found.push(one);
  }
  return found;
}

const within = (root: Element, selector: string) =>
  root.matches(selector) ? [root] : [...root.querySelectorAll(selector)];

function editorAfter(textArea: Element): Element | undefined {
  return following(textArea)
    .flatMap((one) => within(one, "textarea, [contenteditable=true], [contenteditable=''], [role=textbox]"))
    .map((input) => (input instanceof HTMLElement && input.isContentEditable ? input : editorAround(input)))
    .find(Boolean);
}

/** Whether the page names it by anything but its own content. */
function isNamed(element: Element): boolean {
  const sources = (element.getAttribute("aria-labelledby") ?? "").split(" ").filter(Boolean);
  const isOutside = (id: string) => !element.contains(rootOf(element).getElementById(id));
  return labelsOf(element).length > 0 || Boolean(element.ariaLabel) || sources.some(isOutside);
}

function dropDownFor(select: HTMLSelectElement): Element | undefined {
  const [next] = following(select);
  const drawn =
    closest(parentOf(select), (one) => one.role === "combobox") ??
    (next && within(next, "[role=combobox], [aria-haspopup=listbox]").find((one) => isRendered(one, false)));
  // One that has the label is the field, and the select only carries its value to the form.
  if (drawn && (labelsOf(drawn).length > 0 || (isNamed(drawn) && !isNamed(select)))) return undefined;
  if (drawn) return drawn.matches(FIELDS) ? outlineOf(drawn) : drawn;
  // A widget with no roles is known by the search box in it, and by showing the select's choice.
  const shown = select.selectedOptions[0]?.text ?? "";
  const searches = next?.querySelector("input") && next.querySelector("ul") && next.textContent?.includes(shown);
  return searches ? next : undefined;
}

export const isCombobox = (input: Element): boolean =>
  input.role === "combobox" ||
  /^(list|both)$/.test(input.ariaAutoComplete ?? "") ||
  parentOf(input)?.role === "combobox";

/** The widget that is drawn for a field; undefined for a field that shows itself. */
export function standInOf(field: Element): Element | undefined {
  if (field instanceof HTMLSelectElement) return isConcealed(field) ? dropDownFor(field) : undefined;
  if (field instanceof HTMLTextAreaElement)
    return isConcealed(field) ? (editorAround(field) ?? editorAfter(field)) : undefined;
  if (!(field instanceof HTMLInputElement)) return field.role === "textbox" ? editorAround(field) : undefined;
  const outline = isCombobox(field) && isRendered(field, false) && isConcealed(field) ? outlineOf(field) : field;
  return outline === field ? undefined : outline;
}

/** Whether an element in a widget is a control of its own: an option, or a small button such as one that clears it. */
export const isOwnControl = (element: Element, widget: Element): boolean =>
  element.role === "option" ||
  (element.matches("button, a[href], [role=button]") &&
    element.getBoundingClientRect().width < widget.getBoundingClientRect().width / 2);

/** Whether a click on `top` goes to a widget as a whole. */
export const landsOnWidget = (widget: Element, top: Element | null): boolean =>
  closest(top, (one) => one === widget || isOwnControl(one, widget)) === widget;
