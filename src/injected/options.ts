import type { Controls } from "./controls.ts";
import type { Names } from "./names.ts";
import type { Tree } from "./tree.ts";
import type { Sight } from "./visibility.ts";

/** The options of a select, or of a list that the page draws itself. */
export function pageOptions(tree: Tree, sight: Sight, names: Names, controls: Controls) {
  const textOf = (one: Element) => (one instanceof HTMLOptionElement ? names.tidy(one.label) : names.textIn(one));
  const undisplayed = (one: Element | null) => one !== null && getComputedStyle(one).display === "none";

  function optionsOf(element: Element | undefined): Element[] {
    if (element instanceof HTMLSelectElement)
      return [...element.options].filter((one) => !undisplayed(one) && !undisplayed(one.closest("optgroup")));
    const all = tree.select("[role=option]").filter((one) => sight.rendered(one));
    const lists = `${element?.getAttribute("aria-controls") ?? ""} ${element?.getAttribute("aria-owns") ?? ""}`;
    const ids = lists.split(" ").filter(Boolean);
    return ids.length ? all.filter((one) => tree.closest(one, ({ id }) => ids.includes(id))) : all;
  }

  /** The option with this text: exactly, else whatever the case, else by value, else the only one that contains it. */
  function option(number: number, wanted: string) {
    const all = optionsOf(tree.byNumber(number));
    const folded = names.fold(wanted);
    const partial = folded ? all.filter((one) => names.fold(textOf(one)).includes(folded)) : [];
    const match =
      all.find((one) => textOf(one) === wanted) ??
      all.find((one) => names.fold(textOf(one)) === folded) ??
      all.find((one) => (one as HTMLOptionElement).value === wanted) ??
      (partial.length === 1 ? partial[0] : undefined);
    if (!match)
      return { options: (partial.length ? partial : all).slice(0, 40).map((one) => names.shorten(textOf(one), 80)) };
    const position = all.filter((one) => !controls.isDisabled(one)).indexOf(match);
    return { number: tree.numberOf(match), text: textOf(match), position };
  }

  /** Whether a drawn list shows a choice, as one piece of its text: `Guinea` is not in `Equatorial Guinea`. */
  function showsChoice(number: number, text: string): boolean {
    const element = tree.byNumber(number);
    if (!element) return false;
    const isOption = (one: Element) => one.role === "option";
    const pieces = [element, ...tree.select("*", element)]
      .filter((one) => sight.rendered(one) && !tree.closest(one, isOption))
      .flatMap((one) => [...one.childNodes].map((node) => names.tidy(node.textContent)));
    const selected = optionsOf(element).filter(({ ariaSelected }) => ariaSelected === "true");
    return [...pieces, ...selected.map(textOf)].some((piece) => piece === text || piece.endsWith(`: ${text}`));
  }

  return { option, showsChoice, listsOptions: (number: number) => optionsOf(tree.byNumber(number)).length > 0 };
}
