// Finds controls that no tag or role declares, by how they behave.
import type { ElementType } from "../../protocol/elements.ts";
import { hasClickListener } from "../dom/listeners.ts";

export const PICTURES = /^(img|canvas|video|embed|object|iframe|frame)$/;
const CONTROL_CURSORS = /^(pointer|move|grab|grabbing|all-scroll|(ew|ns|col|row)-resize)$/;
const LISTS = /^(ul|ol|tbody)$/;

/** Whether its cursor or markup says that it is there to be clicked or dragged, which a listener alone does not. */
export const invitesClick = (element: Element): boolean =>
  CONTROL_CURSORS.test(getComputedStyle(element).cursor) || element.matches("[onclick], [draggable=true]");

export const actsOnClick = (element: Element): boolean => invitesClick(element) || hasClickListener(element);

const isTabStop = (element: Element & { tabIndex?: number }) =>
  element.hasAttribute("tabindex") &&
  (element.tabIndex ?? -1) >= 0 &&
  element.childElementCount < 2 &&
  element.scrollHeight <= element.clientHeight + 2 &&
  !element.role;

function isListLike({ children, localName }: Element): boolean {
  const [first, second] = children;
  const alike = first && second && first.localName === second.localName && first.classList[0] === second.classList[0];
  return (
    LISTS.test(localName) ||
    Boolean(
      alike &&
        children.length > 2 &&
        first.localName === children[children.length - 1]?.localName &&
        [...children].slice(0, 3).every((child) => child.textContent?.trim()),
    )
  );
}

export function inferredType(element: Element, style: CSSStyleDeclaration, delegated: boolean): ElementType {
  if (PICTURES.test(element.localName))
    return element.localName === "img" && element.clientWidth < 64 ? "icon" : "image";
  if (/slider.*(handle|thumb)/i.test(element.getAttribute("class") ?? "")) return "slider";
  if (element.localName === "a" || style.textDecorationLine.includes("underline")) return "link";
  const row = delegated || /^(li|tr|td|th)$/.test(element.localName) || element.childElementCount > 2;
  return row ||
    !element.textContent?.trim() ||
    style.cursor.match(/move|grab/) ||
    (element instanceof HTMLElement && element.draggable)
    ? "item"
    : "button";
}

/** What an element inherits from those around it. */
export interface Surroundings {
  cursor: string;
  /** The nearest control around it, if any. */
  within?: object;
  /** Its parent handles the clicks on all its children, as a sortable list does. */
  delegated: boolean;
}

/** Whether a click on the element does something: for the element as a whole, or for each of its children. */
export function clickHandling(
  element: Element,
  cursor: string,
  outer: Surroundings,
): "itself" | "children" | undefined {
  const hasCursor = CONTROL_CURSORS.test(cursor) && cursor !== outer.cursor && !outer.within;
  const marked = element.getAttribute("draggable") === "true" || element.hasAttribute("onclick");
  if (marked || outer.delegated) return "itself";
  if (!hasCursor && !hasClickListener(element)) return isTabStop(element) ? "itself" : undefined;
  const isList = isListLike(element) && element.localName !== "tr" && (!hasCursor || LISTS.test(element.localName));
  return isList ? "children" : "itself";
}
