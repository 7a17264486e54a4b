// Opens the menus on a path such as `Format > Rows > Height`, one after another, as a person would.
import { until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { bareCause } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import { type Lookup, lookUp } from "../../perception/lookup.ts";
import { isExact, mentions } from "../../perception/match.ts";
import {
  hasMenu,
  menuSteps,
  openedItems,
  SEPARATOR,
  scrolledAway,
  shownIn,
  stepsInLabel,
} from "../../perception/menus.ts";
import { isPixelKey } from "../../perception/merge.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import type { Identified, Survey } from "../../protocol/survey.ts";
import type { Action } from "../action.ts";
import type { Call } from "../call.ts";
import { surveyRequest, USUAL_READING } from "../screen/survey.ts";
import { type LabelOptions, type Target, targetOf, withTargets } from "./targets.ts";

const MENU_MS = {
  /** For a menu to open. Under a resting pointer, toolkits open one within half a second. */
  click: 3000,
  hover: 1000,
  /** A menu that has stayed the same for this long has all its items. */
  complete: 500,
  close: 600,
};
const MAX_LISTED = 60;
const LEFT_CLICK = { button: 1, count: 1, modifiers: [] };

export { menuSteps, SEPARATOR };

type Found = ReturnType<typeof lookUp>;

/** One walk down a path of menus. */
export class MenuWalk {
  /** The items of each menu that it has opened. */
  private readonly opened: Identified[][] = [];
  private readonly walked: Identified[] = [];
  /** Each step's whole name, for a flow. */
  private readonly names: string[] = [];
  /** Pixels are slow to read, and are left out while the menus are in a page or a tree. */
  private readsPixels = true;
  private partial = false;
  private shown: Identified[] = [];

  constructor(
    private readonly call: Call,
    private readonly action: Action,
    private readonly options: LabelOptions,
  ) {}

  /** Calls `act` with the last item, or with the element that has the whole path as its label, if there is one. */
  async run<Result>(steps: string[], act: (target: Target) => Promise<Result>): Promise<Result> {
    const { call, action, options } = this;
    const [text, [first = "", ...rest]] = [steps.join(SEPARATOR), steps];
    let start: Found | undefined;
    const choose = (survey: Survey, lookup: Lookup) => {
      this.shown = shownIn(survey);
      const isLabel = survey.elements.some((element) => mentions(element, text));
      start = isLabel ? undefined : firstMenu(survey, lookup, text);
      // A line of pixels may be the whole menu bar.
      if (start && isPixelKey(start.element.key)) start.element = { ...start.element, label: first };
      return start ?? lookUp(survey, { ...lookup, text });
    };
    return withTargets(call, action, [{ ...options, text: first, choose }], async ([target]) => {
      const [found] = call.found;
      if (found && !start) found.lookup = { ...found.lookup, text };
      if (!start) return act(target);
      try {
        this.noteName(start, first);
        const item = await this.descend(start, rest);
        if (found) found.path = this.names.join(SEPARATOR);
        return await act(item);
      } catch (cause) {
        if (this.opened.length === 0 || !(cause instanceof Failure)) throw cause;
        const isClosed = await this.close(this.opened.flat()).catch(dropped("closing a menu"));
        const error = `${bareCause(cause)}. The menu ${isClosed ? "was closed again" : "is still open"}`;
        throw new Failure(cause.code, error, cause.fix, cause.details);
      }
    });
  }

  private async descend(start: Found, path: string[]): Promise<Target> {
    await this.closeOthers(start.element);
    let found = start;
    for (let steps = path; steps.length > 0; ) {
      this.partial ||= found.partial;
      this.walked.push(found.element);
      const items = await this.open(found.element, steps[0] ?? "");
      const count = stepsInLabel(items, steps);
      const text = steps.slice(0, count).join(SEPARATOR);
      found = await this.pick(items, text);
      this.noteName(found, text);
      steps = steps.slice(count);
    }
    return targetOf(found.element, this.partial || found.partial);
  }

  /** A line of pixels may be a whole menu bar, so its label is no menu's name. */
  private noteName({ element }: Found, text: string): void {
    this.names.push(isExact(element, text) || isPixelKey(element.key) ? text : element.label);
  }

  /** A click on a menu that is open closes it, and one beside it may only do that. */
  private async closeOthers(first: Identified): Promise<void> {
    if (first.inMenu) return;
    const open = this.shown.filter(({ inMenu }) => inMenu);
    if (open.length > 0) await this.close(open);
    else if (first.states?.includes("expanded")) {
      await this.send("click", first);
      await this.awaitChange(MENU_MS.close, () => !this.now(first)?.states?.includes("expanded"));
    }
  }

  /** Opens an element's menu. What may be a command or a link is only pointed at, since a click would run it. */
  private async open(element: Identified, next: string): Promise<Identified[]> {
    const before = this.shown;
    const isFirst = this.walked.length === 1 && !element.inMenu;
    const mayClick = hasMenu(element) || (isFirst && element.type !== "link");
    const mayOpenOnHover = !hasMenu(element) && (!mayClick || (element.source === "dom" && element.type !== "button"));
    this.readsPixels = isPixelKey(element.key);
    let items: Identified[] = [];
    let changedAt = 0;
    const awaitItems = (ms: number) =>
      this.awaitChange(ms, () => {
        const now = openedItems(before, this.shown);
        if (String(labelsOf(now)) !== String(labelsOf(items))) changedAt = performance.now();
        items = now;
        this.readsPixels ||= items.length === 0;
        const isComplete = items.length > 0 && performance.now() - changedAt > MENU_MS.complete;
        return isComplete || items.some((item) => mentions(item, next));
      });
    if (mayOpenOnHover) await this.send("hover", element).then(() => awaitItems(MENU_MS.hover));
    if (mayClick && items.length === 0) await this.send("click", element).then(() => awaitItems(MENU_MS.click));
    if (items.length > 0) {
      this.opened.push(items);
      return items;
    }
    const error = `${quote(this.path)} was ${mayClick ? "clicked" : "pointed at"}, and opened no menu`;
    const fix = mayClick ? "Look at the screen." : "End the path there to click it.";
    throw new Failure("not-found", error, fix, { items: labelsOf(this.opened.at(-1) ?? []) });
  }

  private async pick(items: Identified[], text: string): Promise<Found> {
    const survey = items.some((item) => mentions(item, text)) ? undefined : await this.look(text);
    const elements = [...items, ...(survey ? scrolledAway(items, survey) : [])];
    // Pixels do not tell an item from the words around it, so there a part stands for nothing.
    const exact = this.options.exact || this.call.strict !== undefined || items.some(({ key }) => isPixelKey(key));
    try {
      return lookUp({ elements, pages: [] }, { text, what: "element", exact });
    } catch (cause) {
      if (!(cause instanceof Failure)) throw cause;
      const error = `the menu ${quote(this.path)} has no single item ${quote(text)}`;
      throw new Failure(cause.code, error, "Use one of `items`.", { items: labelsOf(items) });
    }
  }

  /** Resolves to whether these items have gone. Escape is pressed only while they show, since it also closes dialogs. */
  private async close(items: Identified[]): Promise<boolean> {
    const left = () => items.filter((item) => this.now(item)).length;
    const closesSome = async (input: () => Promise<unknown>) => {
      const before = left();
      await input();
      return this.awaitChange(MENU_MS.close, () => left() < before);
    };
    await this.look();
    while (left() > 0 && (await closesSome(() => this.call.act("press", { chords: [[KEYSYM.Escape]] }))));
    const [first] = this.walked;
    // A page's menu may follow only the pointer, or its button.
    if (left() > 0 && first?.source === "dom") {
      await closesSome(() => this.call.act("move", { point: [0, 0] }));
      if (left() > 0 && first.type !== "link") await closesSome(() => this.send("click", first));
    }
    return left() === 0;
  }

  private get path(): string {
    return this.walked.map(({ label }) => label).join(SEPARATOR);
  }

  private now({ id }: Identified): Identified | undefined {
    return this.shown.find((element) => element.id === id);
  }

  /** The first look does not count towards the time, since on a busy machine it can take all of it. */
  private async awaitChange(ms: number, isDone: () => boolean): Promise<boolean> {
    const probe = () => this.look().then(isDone);
    return (await probe()) || ((await until(probe, { ms, every: 40, signal: this.call.signal })) ?? false);
  }

  private async look(query = ""): Promise<Survey> {
    const reading = { ...USUAL_READING, source: this.readsPixels ? ("auto" as const) : ("a11y" as const) };
    const survey = await this.call.ask("survey", surveyRequest(this.call.settings, reading, query));
    this.shown = shownIn(survey);
    return survey;
  }

  private send(input: "click" | "hover", element: Identified): Promise<unknown> {
    const { call } = this;
    const { key, name, center: point = element.center } = targetOf(element, false);
    if (input === "hover")
      return isPixelKey(key) ? call.act("move", { point }) : call.act("hoverElement", { key, name });
    return isPixelKey(key)
      ? call.act("click", { point, ...LEFT_CLICK })
      : call.act("clickElement", { key, name, ...LEFT_CLICK });
  }
}

const labelsOf = (items: Identified[]) => items.slice(0, MAX_LISTED).map(({ label }) => label);

/** The element that a path starts at. One that is known to have a menu comes before its namesakes. */
function firstMenu(survey: Survey, lookup: Lookup, path: string): Found {
  const { elements } = survey;
  const withMenus = elements.filter((element) => hasMenu(element) && isExact(element, lookup.text));
  const among = withMenus.length ? withMenus : elements.filter((one) => one.interactive || one.source !== "atspi");
  try {
    const found = lookUp({ ...survey, elements: among }, lookup);
    if (!found.partial || hasMenu(found.element) || isPixelKey(found.element.key)) return found;
    return lookUp({ ...survey, elements: among }, { ...lookup, exact: true });
  } catch (cause) {
    if (!(cause instanceof Failure) || cause.code !== "not-found") throw cause;
    const error = `no element is labelled ${quote(path)}, and no menu ${quote(lookup.text)}`;
    const menus = labelsOf(shownIn(survey).filter(({ opensMenu }) => opensMenu));
    throw new Failure("not-found", error, cause.fix, { ...cause.details, ...(menus.length > 0 && { items: menus }) });
  }
}
