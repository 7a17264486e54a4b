// Says how to find an element again in another run: by its label, its type, and the record or dialog that it is in.
import { Failure } from "../base/errors.ts";
import { bare, fold } from "../base/text.ts";
import type { RecordedTarget } from "../protocol/flows/memory.ts";
import type { Identified, Survey } from "../protocol/survey.ts";
import { Containers, isRecord } from "./containers.ts";
import { type Lookup, lookUp } from "./lookup.ts";
import { isExact } from "./match.ts";

const MAX_CONTEXTS = 12;
const MAX_NAMESAKES = 50;

function finds(survey: Survey, lookup: Lookup, { id }: Identified): boolean {
  try {
    return lookUp(survey, lookup).element.id === id;
  } catch (cause) {
    if (cause instanceof Failure) return false;
    throw cause;
  }
}

/** Tells whether a text is in view. Beside an element that is out of view itself, that is not known, and any text passes. */
function shownTest({ elements }: Survey, element: Identified): (text: string) => boolean {
  const isInView = ({ states }: Identified) => !states?.includes("offscreen");
  const squeezed = (text: string) => fold(text).replaceAll(" ", "");
  let shown: string | undefined;
  return (text) => {
    shown ??= squeezed(
      elements
        .filter(isInView)
        .map(({ label }) => label)
        .join(""),
    );
    return !isInView(element) || shown.includes(squeezed(text));
  };
}

/** `given` is the lookup that found it, where that was by label. */
export function describeTarget(survey: Survey, element: Identified, given?: Lookup): RecordedTarget {
  const { type, states = [] } = element;
  const label = given && isExact(element, given.text) ? given.text : element.label;
  const lookup: Lookup = { text: label, what: "element", exact: true, type };
  const isAlone = finds(survey, lookup, element);
  // A cell's address names it, whatever its row holds.
  if (isAlone && element.isCell && fold(label) === fold(element.label) && given?.within === undefined)
    return { label, type, contexts: [], needsContext: false };
  const takesAim = (type === "text" && element.source === "atspi") || element.wordBoxes !== undefined;
  const isAimed = takesAim && given && !isExact(element, given.text);
  const chain = new Containers(survey.containers).chain(element.container);
  // Every record has the same buttons, and what a field holds is about to change.
  const unfit = new Set(survey.elements.flatMap((one) => [/^(button|icon)$/.test(one.type) && one.label, one.value]));
  const isShown = shownTest(survey, element);
  const saidIn = (container: (typeof chain)[number]) => {
    // A text that only a keyboard or a screen reader gets, such as a skip link's, names nothing. But the cell that names a
    // row may only be scrolled away.
    const texts = /^(row|item)$/.test(container.kind) ? container.texts : container.texts.filter(isShown);
    const said = [container.name, ...texts].filter((text) => text && !text.includes("…"));
    const hasLetters = (text: string) => Number(/\p{L}/u.test(text));
    return said.sort((a, b) => hasLetters(b) - hasLetters(a));
  };

  const record = chain.find(isRecord);
  const [recordName = ""] = record ? saidIn(record).filter((text) => text === element.label || !unfit.has(text)) : [];
  const namesItself = bare(fold(label)).includes(bare(fold(recordName)));
  const dialog = chain.find(({ kind }) => kind === "dialog");
  const around = isAlone ? [record, dialog && { ...dialog, texts: [] }] : chain;
  const written = typeof given?.within === "string" ? [given.within] : [];
  const said = around.flatMap((one) => (one ? saidIn(one) : [])).filter((text) => text !== label && !unfit.has(text));
  const headed = record?.texts.map((text, at) => [text, record.columns?.[at]] as const) ?? [];
  const columns = new Map(
    headed.toReversed().flatMap(([text, header]) => (header && /\p{L}/u.test(header) ? [[text, header]] : [])),
  );
  const contexts = [...new Set([...written, ...said])]
    .slice(0, MAX_CONTEXTS)
    .filter((within) => finds(survey, { ...lookup, within, column: columns.get(within) }, element));

  // The caller counted every match, and a run counts only those with this type and this whole label.
  const isCounted = given?.nth !== undefined;
  const counted = isCounted ? { ...lookup, within: written[0] } : lookup;
  const isKnown = isCounted ? finds(survey, counted, element) : isAlone || contexts.length > 0;
  const places = isKnown ? [] : Array.from({ length: Math.max(MAX_NAMESAKES, given?.nth ?? 0) }, (_, at) => at + 1);
  const nth = places.find((place) => finds(survey, { ...counted, nth: place }, element));
  return {
    label,
    type,
    words: isAimed ? given.text : given?.words,
    contexts: isCounted && (nth || !isAlone) ? written : contexts,
    columns: Object.fromEntries(columns),
    needsContext: !isAlone || written.length > 0 || (record && recordName ? !namesItself : dialog !== undefined),
    nth,
    checked: type === "checkbox" && !states.includes("mixed") ? states.includes("checked") : undefined,
  };
}
