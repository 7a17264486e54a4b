import { Failure, quote } from "../../base/errors.ts";
import { type Point, shareInside } from "../../base/geometry.ts";
import { fold } from "../../base/text.ts";
import { onlyMatch } from "../../perception/match.ts";
import { isPixelKey, readPixelKey } from "../../perception/merge.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { FIELD_TYPES, type Remembered } from "../../protocol/elements.ts";
import type { Identified, Survey } from "../../protocol/survey.ts";
import { chooseMode } from "../../vision/status.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { surveyRequest, USUAL_READING, uncovered } from "../screen/survey.ts";

/** An element to act on. `center` is known where the screen has just been read for it. */
type Target = Remembered & { id: number; center?: Point };

const nameOf = ({ id, label }: Target) => `element ${id}${label && ` (${quote(label)})`}`;

/** An element that only pixels show, in a new reading of them: by its id, else by its label and place in its window. */
function findAgain(survey: Survey, { id, key, label, box }: Target): Identified {
  const { window } = readPixelKey(key);
  const inPlace = (other: Identified) =>
    isPixelKey(other.key) &&
    readPixelKey(other.key).window === window &&
    fold(other.label) === fold(label) &&
    shareInside(other.box, box) > 0.6;
  const elements = uncovered(survey);
  const found = elements.find((other) => other.id === id) ?? elements.find(inPlace);
  if (found) return found;
  throw new Failure(
    "not-found",
    `element ${id}, ${quote(label)}, is gone or covered: its pixels are no longer on the screen`,
    "Call parse_screen again.",
  );
}

/** Acting on an element, named by its id or its label. */
export class Elements {
  constructor(private readonly call: Call) {}

  click({
    id,
    text,
    button,
    count,
    modifiers,
    ...after
  }: { id?: number; text?: string; button: number; count: number; modifiers: Chord } & ObserveOptions) {
    const { call } = this;
    return Action.run(call, after, async (action) => {
      const element = await this.find(action, id ?? text ?? "", "element");
      const { key, center: point } = element;
      const { center, label = element.shown } =
        point && isPixelKey(key)
          ? await action
              .perform("click", { point, button, count, modifiers })
              .then(() => ({ center: point, label: undefined }))
          : await action.perform("clickElement", { key, name: nameOf(element), button, count, modifiers });
      // A long list shows other rows in the same nodes as it scrolls.
      if (id !== undefined && element.type !== "text" && !`${fold(label)} `.startsWith(`${fold(element.label)} `))
        call.warnings.push(`It was labelled ${quote(element.label)} when it was last listed.`);
      call.target = { id: element.id, type: element.type, label };
      return { detail: `clicked ${element.type} ${element.id}`, element: element.id, center, label };
    });
  }

  fill(options: { id?: number; label?: string; value: string; submit: boolean } & ObserveOptions) {
    const { call } = this;
    const { id, value, submit } = options;
    return Action.run(call, { ...options, typed: true }, async (action) => {
      const element = await this.find(action, id ?? options.label ?? "", "field");
      const name = nameOf(element);
      if (isPixelKey(element.key)) {
        const error = `${name} is known only from pixels, so it cannot be told whether it has the focus`;
        throw new Failure("refused", error, "Use click_element, look, then type_text.");
      }
      const { warnings: _, ...filled } = await action.perform("fill", { key: element.key, name, value, submit });
      const label = filled.label ?? element.label;
      call.target = { id: element.id, type: element.type, label };
      return { element: element.id, ...filled, label };
    });
  }

  /** The element that an id or a label stands for. `shown` is its label as it was last read. */
  private async find(
    action: Action,
    wanted: number | string,
    what: "element" | "field",
  ): Promise<Target & { shown: string }> {
    const { settings, warnings } = this.call;
    if (typeof wanted === "number") {
      const pixels = what === "element" ? { readsPixels: chooseMode(settings).effective !== "none" } : {};
      const { element, survey } = (await action.begin({ id: wanted, ...pixels })).found ?? {};
      if (!element) throw new Error("the supervisor recalled no element");
      const target = { id: wanted, ...element };
      warnings.push(...(survey?.warnings ?? []));
      const now = survey && findAgain(survey, target);
      return { ...target, center: now?.center, shown: now?.label ?? target.label };
    }
    const reading = { ...USUAL_READING, source: what === "field" ? ("a11y" as const) : ("auto" as const) };
    const { survey } = (await action.begin(surveyRequest(settings, reading, wanted))).found ?? {};
    const elements = (survey?.elements ?? []).filter(({ type }) => what === "element" || FIELD_TYPES.includes(type));
    try {
      const element = onlyMatch(elements, wanted, what);
      return { ...element, shown: element.label };
    } catch (cause) {
      // What could not be read matters only where the element was not found.
      warnings.push(...(survey?.warnings ?? []));
      throw cause;
    }
  }
}
