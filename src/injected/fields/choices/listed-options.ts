// The options of a drawn list that does not show them all to a plain query: it keeps its roles in a hidden copy, or
// draws only those in view.
import { closest, parentOf, queryAll } from "../../dom/tree.ts";
import { isRendered } from "../../dom/visibility.ts";
import { painted } from "../../input/paint.ts";

/** The rows that are drawn beside a list which is only there for screen readers. Any other options are left as they are. */
export function drawnOptions(options: Element[]): Element[] {
  const list = options[0] && closest(options[0], ({ role }) => role === "listbox");
  const popup = list && parentOf(list);
  if (!list || !popup || list.clientHeight > 0 || getComputedStyle(list).overflow === "visible") return options;
  const drawn = queryAll("*", popup).filter((one) => !list.contains(one) && isRendered(one) && one.textContent.trim());
  const isRow = (one: Element) => one.hasAttribute("aria-selected") || getComputedStyle(one).cursor === "pointer";
  const first = drawn.find(isRow);
  return first ? drawn.filter((one) => one.parentElement === first.parentElement) : [];
}

/** The pane that scrolls these options, where it keeps room for many more than it draws. */
export function virtualPane(options: Element[]): Element | undefined {
  const [first, last] = [options[0], options.at(-1)];
  const scrolls = (one: Element) =>
    one.scrollHeight > one.clientHeight && getComputedStyle(one).overflowY !== "visible";
  const pane = first && closest(parentOf(first), scrolls);
  if (!first || !last || !pane || pane === document.documentElement || pane === document.body) return undefined;
  const drawn = last.getBoundingClientRect().bottom - first.getBoundingClientRect().top;
  const isList = pane.clientHeight <= drawn + 2 * first.clientHeight;
  return isList && pane.scrollHeight > drawn + 3 * first.clientHeight ? pane : undefined;
}

/** Scrolls a pane, and waits for it to draw its rows. False where it has not moved. */
export async function scrollPane(pane: Element, top: number): Promise<boolean> {
  const before = pane.scrollTop;
  pane.scrollTo({ top, behavior: "instant" });
  await painted();
  await painted();
  return pane.scrollTop !== before;
}
