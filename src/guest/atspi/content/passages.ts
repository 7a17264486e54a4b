// The passages that have a text, in documents whose tree does not list them: paragraphs out of view, and a text view's lines.

import { findWords } from "../../../base/content/words.ts";
import { type Box, intersect } from "../../../base/geometry.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import type { Described } from "../describe.ts";
import { type Space, textBoxOf } from "../node.ts";
import { has, ROLE, roles } from "../roles.ts";
import { excerpt, offsetsIn, readWholeText, tidy } from "../text.ts";
import { type Accessible, descendants } from "../tree.ts";
import { mentions, type Searched } from "./depth.ts";
import type { TextFlows } from "./flow.ts";

const MAX_PASSAGES = 1000;
const MAX_TEXT = 1000;
const LINE_HEIGHT = 20;
const LINE_MARK = "\nline ";
const VIEWS = roles("text", "entry");

export const isTextView = ({ role, states }: Accessible): boolean =>
  VIEWS.has(role) && has(states, "multiLine") && has(states, "editable");

/** The text view's key, and the line's number from 0, in the key of one of its lines. */
export function readLineKey(key: string): { view: string; line: number } | undefined {
  const [view = "", line] = key.split(LINE_MARK);
  return line === undefined ? undefined : { view, line: Number(line) };
}

const passage = (node: Accessible, text: string, [sought = ""]: string[]): Described => ({
  node: { ...node, name: "", count: 0, children: [] },
  type: "text",
  label: tidy(excerpt(text, sought, MAX_TEXT)),
  interactive: false,
});

/** A box for what has none: so many lines below a node's box, or with a negative number above it. */
const beside = ([x, y, width, height]: Box, lines: number): Box => [
  x,
  (lines < 0 ? y : y + height) + lines * LINE_HEIGHT,
  width,
  LINE_HEIGHT,
];

export async function hiddenParagraphs(
  flows: TextFlows,
  document: Accessible,
  sought: string[],
  goesOn: () => Promise<boolean>,
): Promise<Searched<Described>> {
  const { found, complete } = await flows.paragraphs(document, goesOn);
  const listed = new Set(descendants(document).map(({ ref }) => String(ref)));
  const first = found.findIndex(({ ref }) => listed.has(String(ref)));
  const matches = found.flatMap(({ ref, text }, at) => {
    if (listed.has(String(ref)) || !mentions(text, sought)) return [];
    const place = { box: beside(document.box, at - first), visible: undefined, parent: document };
    return [passage({ ...document, ...place, ref, role: ROLE.paragraph }, text, sought)];
  });
  return { found: matches.slice(0, MAX_PASSAGES), complete: complete && matches.length <= MAX_PASSAGES };
}

/** Whether a text tells where its lines lie. Qt's plain text view puts each of them in the place of the first. */
export async function placesLines(bus: AccessibilityBus, ref: Ref, space: Space, text: string): Promise<boolean> {
  const [first, second] = [...text.matchAll(/^./gm).take(2)];
  if (!first || !second) return true;
  const offsetOf = await offsetsIn(bus, ref, text);
  const boxes = [first, second].map(({ index }) => textBoxOf(bus, ref, space, offsetOf(index), offsetOf(index) + 1));
  const [one, other] = await Promise.all(boxes);
  return one?.[1] !== other?.[1];
}

export async function matchingLines(
  bus: AccessibilityBus,
  view: Accessible,
  sought: string[],
): Promise<Searched<Described>> {
  const whole = (await readWholeText(bus, view.ref)) ?? "";
  if (!mentions(whole, sought)) return { found: [], complete: true };
  const offsetOf = await offsetsIn(bus, view.ref, whole);
  const isPlaced = await placesLines(bus, view.ref, view.space, whole);
  let next = 0;
  const lines = whole.split("\n").map((text, number) => {
    const start = next;
    next += text.length + 1;
    return { text, number, start };
  });
  const matches = lines.filter(({ text }) => mentions(text, sought));
  const found = matches.slice(0, MAX_PASSAGES).map(async ({ text, number, start }) => {
    const words = findWords(text, sought[0] ?? "")[0] ?? { start: 0, end: text.length };
    const [from, to] = [offsetOf(start + words.start), offsetOf(start + words.end)];
    const box = isPlaced ? await textBoxOf(bus, view.ref, view.space, from, to) : view.box;
    const visible = box && view.visible && intersect(box, view.visible);
    const node = { ...view, parent: view, box: box ?? beside(view.box, number), visible };
    return { ...passage(node, text, sought), key: `atspi ${view.ref.join(" ")}${LINE_MARK}${number}` };
  });
  return { found: await Promise.all(found), complete: matches.length <= MAX_PASSAGES };
}
