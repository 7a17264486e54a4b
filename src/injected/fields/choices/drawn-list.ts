// Choosing from a list that the page draws itself.
import { bareCause, noOption } from "../../../base/element-errors.ts";
import { Failure, quote } from "../../../base/errors.ts";
import { fold } from "../../../base/text.ts";
import { PAGE_MS } from "../../../base/timeouts.ts";
import { isDisabled } from "../../dom/states.ts";
import { shownText, tidy } from "../../dom/text.ts";
import { closest, encloses, focusedElement, parentOf, queryAll } from "../../dom/tree.ts";
import { isRendered } from "../../dom/visibility.ts";
import { delay, waitFor } from "../../dom/wait.ts";
import type { FillRequest, Setting, Steps } from "../kind.ts";
import { focusWithoutClick, isTypable, keepingFocus, waitForAnswer } from "../steps.ts";
import { drawnOptions, scrollPane, virtualPane } from "./listed-options.ts";
import {
  type Chosen,
  clickOption,
  findOptions,
  listOptions,
  matchOf,
  optionText,
  readOptionName,
  requireOption,
} from "./options.ts";
import { idsIn, isChip, shownChoices } from "./shown-choices.ts";

const allOptions = () =>
  queryAll("[role=option], [role=listbox] [role=treeitem]").filter((option) => isRendered(option));

const hasWhole = (options: Element[], value: string) => {
  const { matches, partial } = findOptions(options, value);
  return matches.length > 0 && !partial;
};

function unanswered({ name, value }: FillRequest, why = "a request of the page is still under way"): Failure {
  const error = `whether ${name} has the option ${quote(value)} is unknown, since ${why}`;
  return new Failure("refused", error, "Try again later, or scroll to the option and click it.", { cause: "unknown" });
}

/** How often an option is looked for again, where a later answer to the search has replaced it. */
const MAX_CLICKS = 3;

/** A drop-down list, for the length of one fill. `opener` is what is clicked, and `widget` what shows the choice. */
export class DrawnList {
  /** Options that were there before it was opened are another list's. */
  private readonly foreign: Set<Element>;
  /** The page's other drop-downs. One of them may open by itself, as in late answer to a search. */
  private readonly others: Element[];
  private typedAt = Number.NEGATIVE_INFINITY;
  /** The texts of the options that it has shown. */
  private readonly seen = new Set<string>();
  private readonly focusedBefore = focusedElement();

  constructor(
    private readonly opener: Element,
    private readonly widget: Element,
  ) {
    this.foreign = new Set(this.isExpanded() ? [] : allOptions());
    const isApart = (one: Element) => [opener, widget].every((own) => !encloses(own, one) && !encloses(one, own));
    // An open list may have brought a search box of its own.
    this.others = this.isExpanded() ? [] : queryAll("[role=combobox]").filter((one) => isApart(one) && isRendered(one));
  }

  /** The options that are shown: those in the lists that the widget names, else those that have appeared. */
  options(): Element[] {
    const ids = this.parts().flatMap((part) => idsIn(part, "aria-controls", "aria-owns"));
    const all = allOptions().filter((option) => !isChip(option, this.widget));
    const named = all.filter((option) => closest(option, ({ id }) => ids.includes(id)));
    if (named.length > 0) return drawnOptions(named);
    const theirs = ids.length > 0 ? this.others.flatMap((one) => idsIn(one, "aria-controls", "aria-owns")) : [];
    const appeared = all.filter(
      (option) => !this.foreign.has(option) && !closest(option, ({ id }) => theirs.includes(id)),
    );
    if (appeared.length > 0 || ids.length > 0) return appeared;
    // A widget with no roles has the items of a list in it.
    const items = queryAll("li", this.widget).filter((item) => isRendered(item));
    return items.length > 0 || this.searchBox() ? items : all;
  }

  async *open(): Steps {
    if (!this.isExpanded() || this.options().length === 0) yield { do: "click", element: this.opener };
  }

  /**
   * Opens it, searches where it has a box for that, and clicks the option. `better` is used if the list shows it. With
   * `keeps`, an option that is held is not clicked, which would drop it.
   */
  async *choose(asked: FillRequest, better?: string, keeps = false): Steps<Chosen> {
    yield* this.open();
    try {
      const opened = await waitFor(() => this.searchBox() || this.options().length > 0, PAGE_MS.listOpens);
      // The focus may move to its search box, and its first options may come, only after it has opened.
      const isReady = () =>
        this.searchBox() ? this.options().some((one) => !isDisabled(one)) : hasWhole(this.options(), asked.value);
      yield* waitForAnswer(isReady, PAGE_MS.readBack, PAGE_MS.listOpens);
      const before = this.options();
      // A search may take these out of the document, and their texts with them.
      const offered = listOptions(before);
      for (const option of before) this.seen.add(optionText(option));
      const request = better && hasWhole(before, better) ? { ...asked, value: better } : asked;
      yield* this.search(request, before);
      if (!this.searchBox()) yield* this.scrollThrough(request);
      for (let clicks = 1; ; clicks++) {
        yield* this.awaitOption(request, opened ? PAGE_MS.listOpens : 0);
        const options = this.options();
        const { near, matches } = findOptions(options, readOptionName(request.value).text);
        // Where the search has left nothing, a refusal lists what there was.
        if (near.length + matches.length === 0 && offered.length > 0)
          throw noOption(request.name, request.value, offered);
        const chosen = requireOption(options, request);
        if (keeps && this.held().includes(chosen.text)) return chosen;
        try {
          yield clickOption(chosen.option);
          return chosen;
        } catch (cause) {
          if (chosen.option.isConnected || clicks === MAX_CLICKS) throw cause;
        }
      }
    } catch (cause) {
      // A search that is put off would open the list again, and take the focus from whatever is done next.
      await delay(Math.max(0, Math.round(this.typedAt + PAGE_MS.readBack - performance.now())));
      // With no list open, Escape could close the dialog that the field is in.
      if (this.isExpanded() || this.options().length > 0) yield { do: "press", keys: ["Escape"] };
      const { code, fix, details } = Failure.from(cause);
      throw new Failure(code, `${bareCause(cause)}: it was opened, and nothing was chosen`, fix, {
        ...details,
        opened: true,
      });
    }
  }

  /** Takes a choice out of a widget that holds several: by the button beside its text, else by a click on its option. */
  async *remove(text: string, request: FillRequest): Steps {
    const find = () => shownChoices(this.widget).find((piece) => piece.text === text)?.holder;
    const holder = find();
    const holdsOne = (one: Element) =>
      shownChoices(this.widget).filter((piece) => encloses(one, piece.holder)).length === 1;
    const button = (holder ? [holder, parentOf(holder)] : [])
      .filter((one) => one && one !== this.widget && holdsOne(one))
      .map((chip) => chip?.querySelector("button, [role=button], a, svg"))
      .find(Boolean);
    if (button) {
      yield* this.close();
      yield { do: "click", element: button, name: `the button that removes ${quote(text)}`, sets: true };
    } else if (this.seen.has(text) && (yield* this.takesSeveral())) yield* this.choose({ ...request, value: text });
    else return;
    await waitFor(() => !this.held().includes(text), PAGE_MS.readBack);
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
    for (const text of this.held()) if (!texts.includes(text)) yield* this.remove(text, request);
    yield* this.close();
    const holds = () =>
      this.held().every((text) => texts.includes(text)) && texts.every((text) => this.held().includes(text));
    return { holds, match: matchOf(chosen), ignoresReturn: true };
  }

  /** Opens it, and says whether its list is marked as one that takes several. */
  async *takesSeveral(): Steps<boolean> {
    yield* this.open();
    const option = await waitFor(() => this.options()[0], PAGE_MS.listOpens);
    return closest(option ?? null, ({ ariaMultiSelectable }) => ariaMultiSelectable === "true") !== undefined;
  }

  held(): string[] {
    return shownChoices(this.widget).flatMap(({ text }) => {
      // Some write all their choices as one text.
      const parts = text.split(", ");
      return !this.seen.has(text) && parts.every((part) => this.seen.has(part)) ? parts : text;
    });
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
      ...this.held(),
      ...(inputs.length === 0 ? selected.map(optionText) : []),
      ...inputs.filter((input) => !isOpen || input.readOnly).map(({ value }) => tidy(value)),
    ];
    return shown.some((piece) => piece === text || piece.endsWith(`: ${text}`));
  }

  private async *search({ value, name }: FillRequest, listed: Element[]): Steps {
    const isListed = listed.some((option) => optionText(option) === value);
    const text = isListed ? value : readOptionName(value).text;
    // A long list may draw only the options in view, so an input searches although it shows one. But a search may
    // drop the groups, or the order, by which an option was named.
    const isNeeded = isListed ? this.opener instanceof HTMLInputElement : text === value || !hasWhole(listed, value);
    if (!isNeeded || !this.searchBox() || !text || !isTypable(text)) return;
    yield* keepingFocus(name, async function* () {
      yield { do: "type", selectAllFirst: true, text };
    });
    this.typedAt = performance.now();
  }

  /** Scrolls a list that draws only the options in view, until it shows the whole text or has shown all. */
  private async *scrollThrough(request: FillRequest): Steps {
    const pane = virtualPane(this.options());
    const isShown = () => hasWhole(this.options(), request.value);
    if (!pane || isShown()) return;
    const end = performance.now() + PAGE_MS.listAnswers;
    await scrollPane(pane, 0);
    while (!isShown() && (await scrollPane(pane, pane.scrollTop + pane.clientHeight))) {
      if (performance.now() > end) throw unanswered(request, "its list is too long to scroll through");
      yield { do: "nothing" };
    }
  }

  /** Waits for a whole match. A part is taken, or after `ms` nothing, only once the options and requests have settled. */
  private async *awaitOption(request: FillRequest, ms: number): Steps {
    let [seen, since] = ["", performance.now()];
    const isThere = (quietMs: number) => {
      const options = this.options();
      const { matches, partial } = findOptions(options, request.value);
      const texts = options.map(({ textContent }) => textContent).join();
      if (texts !== seen) [seen, since] = [texts, performance.now()];
      return matches.length > 0 && (!partial || Math.min(quietMs, performance.now() - since) > PAGE_MS.readBack);
    };
    if (!(yield* waitForAnswer(isThere, ms, PAGE_MS.listAnswers))) throw unanswered(request);
  }

  private async *add(request: FillRequest, earlier: Chosen[]): Steps<Chosen> {
    // A click in the middle of the widget could hit the button of a choice that it holds.
    const box = this.opener instanceof HTMLInputElement && !this.opener.readOnly ? this.opener : undefined;
    if (box && !this.isExpanded()) {
      yield* focusWithoutClick(box);
      yield { do: "press", keys: ["Down"] };
    }
    try {
      const chosen = yield* this.choose(request, undefined, true);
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
    return encloses(this.widget, box) || (box !== this.focusedBefore && !this.others.includes(box)) ? box : undefined;
  }
}
