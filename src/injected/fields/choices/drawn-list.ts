// Choosing from a list that the page draws itself, and reading what its widget then shows.
import { bareCause } from "../../../base/element-errors.ts";
import { Failure, quote } from "../../../base/errors.ts";
import { fold } from "../../../base/text.ts";
import { PAGE_MS } from "../../../base/timeouts.ts";
import { shownText, tidy } from "../../dom/text.ts";
import { closest, encloses, focusedElement, parentOf, queryAll } from "../../dom/tree.ts";
import { isRendered } from "../../dom/visibility.ts";
import { waitFor } from "../../dom/wait.ts";
import type { FillRequest, Setting, Steps } from "../kind.ts";
import { isOwnControl } from "../stand-in.ts";
import { focusWithoutClick, isTypable } from "../steps.ts";
import {
  type Chosen,
  clickOption,
  findOptions,
  matchOf,
  optionText,
  readOptionName,
  requireOption,
} from "./options.ts";

const idsIn = (element: Element | null, ...attributes: string[]) =>
  attributes.flatMap((name) => element?.getAttribute(name)?.split(" ") ?? []).filter(Boolean);

const allOptions = () => queryAll("[role=option]").filter((option) => isRendered(option));

/** The texts that an element shows, each with the element that it is in. */
function piecesOf(root: Element): { text: string; holder: Element }[] {
  const isAside = (one: Element) => /^(option|listbox|log|status)$/.test(one.role ?? "") || one.ariaLive !== null;
  return [root, ...queryAll("*", root)]
    .filter(
      (one) => isRendered(one) && !closest(one, (outer) => outer !== root && encloses(root, outer) && isAside(outer)),
    )
    .flatMap((holder) =>
      [...holder.childNodes].flatMap((node) => (node instanceof Text ? { text: tidy(node.data), holder } : [])),
    )
    .filter(({ text }) => text !== "");
}

/** What a widget shows as chosen: not its placeholder, nor the signs on its buttons. */
export function shownChoices(widget: Element): { text: string; holder: Element }[] {
  const hints = queryAll("input", widget).flatMap((input) => idsIn(input, "aria-describedby"));
  return piecesOf(widget).filter(
    ({ text, holder }) =>
      !/^[×✕✖▾▼]$/.test(text) &&
      !closest(
        holder,
        (one) =>
          hints.includes(one.id) ||
          (one !== widget && encloses(widget, one) && (one.localName === "svg" || isOwnControl(one, widget))),
      ),
  );
}

/** A drop-down list, for the length of one fill. `opener` is what is clicked, and `widget` what shows the choice. */
export class DrawnList {
  /** Options that were there before it was opened are another list's. */
  private readonly foreign: Set<Element>;
  private readonly focusedBefore = focusedElement();

  constructor(
    private readonly opener: Element,
    private readonly widget: Element,
  ) {
    this.foreign = new Set(this.isExpanded() ? [] : allOptions());
  }

  /** The options that are shown: those in the lists that the widget names, else those that have appeared. */
  options(): Element[] {
    const ids = this.parts().flatMap((part) => idsIn(part, "aria-controls", "aria-owns"));
    const all = allOptions();
    const named = all.filter((option) => closest(option, ({ id }) => ids.includes(id)));
    if (named.length > 0) return named;
    const appeared = all.filter((option) => !this.foreign.has(option));
    if (appeared.length > 0 || ids.length > 0) return appeared;
    // A widget with no roles has the items of a list in it.
    const items = queryAll("li", this.widget).filter((item) => isRendered(item));
    return items.length > 0 || this.searchBox() ? items : all;
  }

  /** Waits for a whole match; or for `ms`, or less where the options have stopped changing and a part matches. */
  async awaitOption(value: string, ms: number): Promise<void> {
    let [seen, since] = ["", performance.now()];
    await waitFor(() => {
      const options = this.options();
      const { matches, partial } = findOptions(options, value);
      const texts = options.map(({ textContent }) => textContent).join();
      if (texts !== seen) [seen, since] = [texts, performance.now()];
      return matches.length > 0 && (!partial || performance.now() - since > PAGE_MS.readBack);
    }, ms);
  }

  async *open(): Steps {
    if (!this.isExpanded() || this.options().length === 0) yield { do: "click", element: this.opener };
  }

  /** Opens it, searches where it has a box for that, and clicks the option. */
  async *choose(request: FillRequest): Steps<Chosen> {
    yield* this.open();
    try {
      const opened = await waitFor(() => this.searchBox() || this.options().length > 0, PAGE_MS.listOpens);
      // Some move the focus to their search box only after they have opened.
      await waitFor(() => this.searchBox() || !findOptions(this.options(), request.value).partial, PAGE_MS.readBack);
      const before = this.options();
      const { text } = readOptionName(request.value);
      const isListed = before.some((option) => optionText(option) === request.value);
      // A long list may draw only the options in view, so it is searched although it shows one.
      if (this.searchBox() && text && isTypable(text) && (!isListed || this.opener instanceof HTMLInputElement))
        yield { do: "type", selectAllFirst: true, text: isListed ? request.value : text };
      if (opened) await this.awaitOption(request.value, PAGE_MS.listOpens);
      const options = this.options();
      const hasNear = findOptions(options, text).near.length > 0;
      // Where the search has left nothing, a refusal lists what there was.
      const chosen = requireOption(hasNear || before.length === 0 ? options : before, request);
      yield clickOption(chosen.option);
      return chosen;
    } catch (cause) {
      // With no list open, Escape could close the dialog that the field is in.
      if (this.isExpanded() || this.options().length > 0) yield { do: "press", keys: ["Escape"] };
      const { code, fix, details } = Failure.from(cause);
      throw new Failure(code, `${bareCause(cause)}: it was opened, and nothing was chosen`, fix, details);
    }
  }

  /** Takes a choice out of a widget that holds several, by the button beside its text. */
  async *remove(text: string): Steps {
    const find = () => shownChoices(this.widget).find((piece) => piece.text === text)?.holder;
    const holder = find();
    if (!holder) return;
    const button = [holder, parentOf(holder)]
      .filter((one) => one && one !== this.widget && shownChoices(one).length === 1)
      .map((chip) => chip?.querySelector("button, [role=button], a, svg"))
      .find(Boolean);
    if (!button) return;
    yield { do: "click", element: button, name: `the button that removes ${quote(text)}`, sets: true };
    await waitFor(() => !find(), PAGE_MS.readBack);
  }

  /** Makes the widget hold these options and no others. Resolves to how that is read back. */
  async *chooseAll(values: string[], request: FillRequest): Steps<Setting> {
    const texts: string[] = [];
    const chosen: Chosen[] = [];
    // The old choices go last, so that a value that is refused loses none of them.
    for (const value of values) {
      const known = this.held().find((text) => fold(text) === fold(value));
      const added = known === undefined ? yield* this.add({ ...request, value }, chosen) : undefined;
      if (added) chosen.push(added);
      texts.push(known ?? added?.text ?? value);
    }
    yield* this.close();
    for (const text of this.held()) if (!texts.includes(text)) yield* this.remove(text);
    yield* this.close();
    const holds = () =>
      this.held().every((text) => texts.includes(text)) && texts.every((text) => this.held().includes(text));
    return { holds, match: matchOf(chosen), ignoresReturn: true };
  }

  held(): string[] {
    return shownChoices(this.widget).map(({ text }) => text);
  }

  async *close(): Steps {
    if (this.isExpanded() && this.options().length > 0) yield { do: "press", keys: ["Escape"] };
  }

  /** The choice must be one whole piece of its text: `Guinea` is not in `Equatorial Guinea`. */
  shows({ text, option }: Chosen): boolean {
    const selected = this.options().filter(({ ariaSelected }) => ariaSelected === "true");
    const inputs = [this.widget, ...queryAll("input", this.widget)].filter((one) => one instanceof HTMLInputElement);
    // While its list is open, an input shows what was typed, and a selected option may only be the highlighted one.
    const isOpen = option.isConnected && isRendered(option);
    const shown = [
      shownText(this.widget),
      ...shownChoices(this.widget).map((piece) => piece.text),
      ...(inputs.length === 0 ? selected.map(optionText) : []),
      ...inputs.filter((input) => !isOpen || input.readOnly).map(({ value }) => tidy(value)),
    ];
    return shown.some((piece) => piece === text || piece.endsWith(`: ${text}`));
  }

  private async *add(request: FillRequest, earlier: Chosen[]): Steps<Chosen> {
    // A click in the middle of the widget could hit the button of a choice that it holds.
    const box = this.opener instanceof HTMLInputElement && !this.opener.readOnly ? this.opener : undefined;
    if (box && !this.isExpanded()) {
      yield* focusWithoutClick(box);
      yield { do: "press", keys: ["Down"] };
    }
    try {
      const chosen = yield* this.choose(request);
      await waitFor(() => this.shows(chosen), PAGE_MS.readBack);
      return chosen;
    } catch (cause) {
      if (earlier.length === 0) throw cause;
      const { code, message, fix, details } = Failure.from(cause);
      const added = `only ${quote(earlier.map(({ text }) => text))} was added`;
      throw new Failure(code, message.replace("nothing was chosen", added), fix, details);
    }
  }

  private parts(): Element[] {
    const inner = queryAll("[role=combobox], [aria-controls], [aria-owns], [aria-expanded]", this.widget);
    const outer = parentOf(this.opener);
    return [this.opener, this.widget, ...inner, ...(outer?.role === "combobox" ? [outer] : [])];
  }

  private isExpanded(): boolean {
    return this.parts().some(({ ariaExpanded }) => ariaExpanded === "true");
  }

  /** The text field that has the focus, if it is the widget's own or one that its list has brought. */
  private searchBox(): Element | undefined {
    const box = focusedElement();
    if (!(box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement)) return undefined;
    if (box.readOnly || box.ariaReadOnly === "true" || !/^(text|search|textarea)$/.test(box.type)) return undefined;
    return encloses(this.widget, box) || box !== this.focusedBefore ? box : undefined;
  }
}
