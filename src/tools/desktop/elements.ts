import { z } from "zod";
import type { Call } from "../../api/call.ts";
import { typable } from "../../api/keys/typable.ts";
import { surveyScreen, USUAL_READING } from "../../api/survey.ts";
import { Failure, quote } from "../../base/errors.ts";
import { type Point, shareInside } from "../../base/geometry.ts";
import { fold, onlyMatch } from "../../perception/match.ts";
import { isPixelKey, readPixelKey } from "../../perception/merge.ts";
import { button, defineTool } from "../../pipeline/tool.ts";
import type { Remembered, ScreenElement } from "../../protocol/elements.ts";

const FIELDS = ["input", "select", "checkbox", "radio", "slider"];
const label = z.string().trim().max(1000).optional();

function requireOne(id: number | undefined, text: string | undefined, name: string): void {
  if ((id === undefined) === !text)
    throw new Failure("usage", `give either \`id\` or \`${name}\``, "Ids come from parse_screen.");
}

/** The element that an id, or else a label, stands for. `now` is set where it has just been seen. */
async function target(
  call: Call,
  id: number | undefined,
  text = "",
  fieldsOnly = false,
): Promise<Remembered & { id: number; now?: ScreenElement }> {
  if (id !== undefined) return { id, ...(await call.ask("recall", { id })) };
  const earlier = call.warnings.length;
  const { sightings } = await surveyScreen(call, { ...USUAL_READING, source: fieldsOnly ? "a11y" : "auto" }, text);
  const elements = [...sightings].map(([id, sighting]) => ({ ...sighting, id }));
  const wanted = fieldsOnly ? elements.filter(({ type }) => FIELDS.includes(type)) : elements;
  const now = onlyMatch(wanted, text, fieldsOnly ? "field" : "element");
  // What could not be read matters only where the element was not found.
  call.warnings.length = earlier;
  return { ...now, now };
}

/** Reads the pixels again: an element that only they show has nothing else to be found by. */
async function findPixels(call: Call, { id, key, label, box }: Remembered & { id: number }): Promise<ScreenElement> {
  const { window, ...reading } = readPixelKey(key);
  const { elements, sightings } = await surveyScreen(call, reading);
  const inWindow = (element: ScreenElement) => {
    const other = sightings.get(element.id)?.key ?? "";
    return isPixelKey(other) && readPixelKey(other).window === window;
  };
  const inPlace = (element: ScreenElement) =>
    fold(element.label) === fold(label) && shareInside(element.box, box) > 0.6;
  const found = elements.find((element) => element.id === id) ?? elements.filter(inWindow).find(inPlace);
  if (found) return found;
  throw new Failure(
    "not-found",
    `element ${id}, ${quote(label)}, is gone or covered: its pixels are no longer on the screen`,
    "Call parse_screen again.",
  );
}

export const clickElement = defineTool({
  name: "click_element",
  description:
    "Click an element, by id or by its label (text; needs no parse). Finds it where it is now and scrolls to it. If it is gone, covered or disabled, says so and does not click.",
  kind: "act",
  input: { id: z.int().optional(), text: label, button },
  check: ({ id, text }) => requireOne(id, text, "text"),
  async run({ id, text, button }, call) {
    const element = await target(call, id, text);
    let clicked: { center: Point; label?: string };
    if (isPixelKey(element.key)) {
      clicked = element.now ?? (await findPixels(call, element));
      await call.ask("click", { point: clicked.center, button, count: 1, modifiers: [] });
    } else clicked = await call.ask("clickElement", { key: element.key, name: nameOf(element), button });
    const { center, label = element.label } = clicked;
    // A long list shows other rows in the same nodes as it scrolls.
    if (id !== undefined && element.type !== "text" && !`${fold(label)} `.startsWith(`${fold(element.label)} `))
      call.warnings.push(`It was labelled ${quote(element.label)} when it was last listed.`);
    return { detail: `clicked ${element.type} ${element.id}`, element: element.id, center, label };
  },
});

const nameOf = ({ id, label }: { id: number; label: string }) => `element ${id}${label && ` (${quote(label)})`}`;

export const fill = defineTool({
  name: "fill",
  description:
    'Set a field, by id or label, and read it back (verified). Takes text, a select\'s option text, "true" or "false" for a checkbox or radio, an ISO date, or a slider\'s number. submit presses Return unless verified is false.',
  kind: "act",
  input: { value: typable, id: z.int().optional(), label, submit: z.boolean().default(false) },
  check: ({ id, label }) => requireOne(id, label, "label"),
  types: () => true,
  async run({ value, id, label, submit }, call) {
    const element = await target(call, id, label, true);
    if (isPixelKey(element.key)) {
      const error = `${nameOf(element)} is known only from pixels, so it cannot be told whether it has the focus`;
      throw new Failure("refused", error, "Use click_element, look, then type_text.");
    }
    const { warnings: _, ...filled } = await call.ask("fill", {
      key: element.key,
      name: nameOf(element),
      value,
      submit,
    });
    return { element: element.id, ...filled, label: filled.label ?? element.label };
  },
});
