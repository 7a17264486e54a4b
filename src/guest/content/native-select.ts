// Selects words in a native document or field, through its Text interface.
import { noWords, onlyPixels } from "../../base/content/errors.ts";
import { chooseOccurrence, findWords } from "../../base/content/words.ts";
import { until } from "../../base/deadline.ts";
import { Failure, quote } from "../../base/errors.ts";
import { area } from "../../base/geometry.ts";
import type { SelectRequest } from "../../protocol/content.ts";
import type { AccessibilityBus, Ref } from "../atspi/bus.ts";
import type { Searched } from "../atspi/content/depth.ts";
import { PARAGRAPHS } from "../atspi/content/flow.ts";
import { readLineKey } from "../atspi/content/passages.ts";
import { ROLE } from "../atspi/roles.ts";
import { offsetsIn, readWholeText, selectedText } from "../atspi/text.ts";
import { type Accessible, ancestors, descendants } from "../atspi/tree.ts";
import type { Actor } from "../elements/actor.ts";
import { takeKeyboard } from "./holder.ts";
import { findPart, isDocument, MAIN_SHARE, type Part, paragraphsOf } from "./native-part.ts";
import { type ContentParts, type Selection, unknownWords } from "./selection.ts";
import { refOf, reveal, type Stretch } from "./words-target.ts";

const SELECTED = { ms: 1000 };

/** An object's whole text, and the node that it shows in. */
interface Source {
  ref: Ref;
  text: string;
  pane: Accessible;
}

const sourceOf = async (bus: AccessibilityBus, ref: Ref, pane: Accessible): Promise<Source> => ({
  ref,
  pane,
  text: (await readWholeText(bus, ref)) ?? "",
});

async function inDocument(part: Part, pane: Accessible, signal: AbortSignal): Promise<Searched<Source>> {
  const { bus } = part.native;
  if (pane.role !== ROLE.documentText) return { found: [await sourceOf(bus, pane.ref, pane)], complete: true };
  const { found, complete } = await paragraphsOf(part, pane, signal);
  const inBody = new Set(found.map(({ ref }) => String(ref)));
  // Headers, footnotes and frames, where they are in view.
  const apart = [...descendants(pane)].filter(({ role, ref }) => PARAGRAPHS.has(role) && !inBody.has(String(ref)));
  const others = await Promise.all(apart.map(({ ref }) => sourceOf(bus, ref, pane)));
  return { found: [...found.map((paragraph) => ({ ...paragraph, pane })), ...others], complete };
}

/** The texts to search, in groups. A later group counts only where no earlier one has the words. */
async function sourcesIn(part: Part, { target }: SelectRequest, signal: AbortSignal): Promise<Searched<Source[]>> {
  const { node, elements, native } = part;
  if (target && part.isPassage) {
    const source = await sourceOf(native.bus, refOf(target.key), node);
    const line = readLineKey(target.key)?.line;
    // The other lines are blanked, so that indexes stay those of the whole text.
    const lines = source.text
      .split("\n")
      .map((text, at) => (at === (line ?? at) ? text : text.replace(/[^\u{10000}-\u{10ffff}]/gu, "\0")));
    return { found: [[{ ...source, text: lines.join("\n") }]], complete: true };
  }
  const documents = [node, ...descendants(node)].filter((one) => isDocument(one) && one.role !== ROLE.documentWeb);
  const read = await Promise.all(documents.map((one) => inDocument(part, one, signal)));
  const others = elements.filter(({ node: own, type, value }) => {
    const around = [...ancestors(own)];
    const hasText = type === "text" || (type === "input" && value !== undefined);
    return hasText && around.includes(node) && !documents.some((one) => around.includes(one));
  });
  const group = (type: string) =>
    Promise.all(others.filter((one) => one.type === type).map((one) => sourceOf(native.bus, one.node.ref, one.node)));
  return {
    found: [read.flatMap(({ found }) => found), await group("input"), await group("text")],
    complete: !part.isCut && read.every(({ complete }) => complete),
  };
}

/** Some toolkits change a selection only where there is one, and others add one only where there is none. */
async function select(bus: AccessibilityBus, { ref, start, end }: Stretch): Promise<void> {
  await bus.call(ref, "Text.SetCaretOffset", "i", start);
  await bus.call(ref, "Text.SetSelection", "iii", 0, start, end);
  if (!(await selectedText(bus, ref))) await bus.call(ref, "Text.AddSelection", "ii", start, end);
}

export async function selectNative(parts: ContentParts, actor: Actor, request: SelectRequest): Promise<Selection> {
  const { text: words, nth, target } = request;
  const part = await findPart(parts, actor, target, "select");
  const { native, name, node, blind } = part;
  const { bus } = native;
  const { found, complete } = await sourcesIn(part, request, actor.signal);
  const groups = found.map((sources) =>
    sources.flatMap((source) => findWords(source.text, words).map((one) => ({ ...one, source }))),
  );
  const chosen = chooseOccurrence(groups.find((group) => group.length > 0) ?? [], words, nth);
  if (!complete && (!chosen || chosen.partial || nth))
    throw unknownWords(words, `a part of ${name} could not be read in time`);
  if (!chosen) {
    if (!target && blind.some((box) => area(box) >= MAIN_SHARE * area(node.box)))
      throw onlyPixels(`the main part of ${name}`, "select");
    if (![node, ...descendants(node)].some(({ grid }) => grid)) throw noWords(words, name);
    throw new Failure(
      "not-found",
      `${name} does not have the text ${quote(words)} outside its tables`,
      "A cell is selected with click_element.",
    );
  }
  const { ref, pane, text } = chosen.source;
  const offsetOf = await offsetsIn(bus, ref, text);
  const stretch = { ref, pane, start: offsetOf(chosen.start), end: offsetOf(chosen.end) };
  await takeKeyboard(parts, part, name);
  await bus.call(ref, "Component.GrabFocus");
  await reveal(native, stretch);
  await select(bus, stretch);
  const selected = await until(() => selectedText(bus, ref), SELECTED);
  if (selected) return { occurrence: chosen, selected };
  throw new Failure(
    "refused",
    `${quote(words)} stands in a text that cannot be selected`,
    "read_element gives its text.",
  );
}
