// What is done with a name that was guessed from a picture. It is listed and can be clicked by, but is never a label:
// waits, changes and flows do not see it, and any real name comes before it.
import { fold } from "../base/text.ts";
import { FIELD_TYPES, type FoundElement, type ScreenElement } from "../protocol/elements.ts";
import type { SurveyRequest } from "../protocol/survey.ts";
import SYNONYMS from "./icon-synonyms.json" with { type: "json" };
import { isExact } from "./match.ts";

/** The label of a control that has no name. */
export const NAMELESS = "icon";
const LARGEST = { width: 160, height: 96 };
const MAX_NAMED = 300;
const SWATCH = /^(black|grey|white|red|orange|brown|yellow|green|cyan|blue|purple|magenta|pink)( swatch| colou?r)?$/;
/** Actions that are drawn as another one is: a control that its markup calls `reply` does not undo. */
const SHARING_A_PICTURE = /\b(reply|forward|justify)\b/;

type Guessed = Pick<FoundElement, "label" | "looksLike">;

/** The names that a text may mean, in two ranks: its own, and those of which it is a synonym. */
function meaningsOf(text: string): [own: string[], others: string[]] {
  const folded = fold(text).replace(/\bgray\b/, "grey");
  const spellings = [folded, folded.replace(/ (icon|button|tool)$/, "")];
  const colour = SWATCH.exec(folded)?.[1];
  const all = Object.entries<string[]>(SYNONYMS);
  return [
    colour ? [`${colour} swatch`] : spellings.filter((name) => Object.hasOwn(SYNONYMS, name)),
    all.filter(([, synonyms]) => synonyms.some((word) => spellings.includes(word))).map(([name]) => name),
  ];
}

/** Whether a control's markup gives it another meaning than its picture, as with a cross of the class `delete`. */
function isContradicted({ label, looksLike = "" }: Guessed): boolean {
  if (SHARING_A_PICTURE.test(label)) return true;
  const meanings = [label, ...label.split(" ")].flatMap((words) => meaningsOf(words).flat());
  const akin = meaningsOf(looksLike).flat();
  // A label's colour may be that of the button's face.
  return !meanings.some((name) => akin.includes(name)) && meanings.some((name) => Object.hasOwn(SYNONYMS, name));
}

function pictured<Element extends Guessed>(elements: Element[], names: string[]): Element[] {
  return elements.filter((one) => names.includes(one.looksLike ?? "") && !isContradicted(one));
}

/** The elements whose pictures `text` may mean, however loosely. */
export const resembling = <Element extends Guessed>(elements: Element[], text: string): Element[] =>
  pictured(elements, meaningsOf(text).flat());

/** The elements whose pictures mean `text` best. With `exact`, a synonym is not enough. */
export function lookingLike<Element extends Guessed>(elements: Element[], text: string, exact: boolean): Element[] {
  const [own, others] = meaningsOf(text);
  const best = pictured(elements, own);
  // `redo` has a picture of its own. While any icon has no name, that one may be it, and `refresh` will not do.
  const mayBeUnnamed = own.length > 0 && elements.some(({ label, looksLike }) => label === NAMELESS && !looksLike);
  return exact || best.length > 0 || mayBeUnnamed ? best : pictured(elements, others);
}

/** Whether a control like this one lies before it, out of view, where its picture cannot be seen. */
export const followsUnseenTwin = ({ type, label, box: [left, top] }: FoundElement, elements: FoundElement[]): boolean =>
  elements.some(({ states, box: [x, y], ...other }) => {
    const isTwin = other.type === type && other.label === label;
    return isTwin && states?.includes("offscreen") && (y < top || (y === top && x < left));
  });

/** Whether a later look has a control in the same place, with the same picture. */
export const isUnmoved = ({ key, box, looksLike }: FoundElement, later: FoundElement[]): boolean =>
  later.some((one) => one.key === key && String(one.box) === String(box) && one.looksLike === looksLike);

/** Whether two looks at one place saw different icons. A name may also just come and go, with a highlight. */
export const isAnotherIcon = (before: Guessed, now: Guessed): boolean =>
  Boolean(before.looksLike && now.looksLike) && before.looksLike !== now.looksLike;

/** A guess is shown only in place of no name at all. */
export const listedLabel = ({ label, looksLike }: Guessed): Pick<ScreenElement, "label" | "guessed"> =>
  looksLike && label === NAMELESS ? { label: looksLike, guessed: true } : { label };

/**
 * The controls of pages and trees whose pictures are worth a look. A list needs those with no name. A query needs any
 * only if a picture could mean it, and then also those whose label is just a word from their markup.
 */
export function needingIconNames(elements: FoundElement[], { namesIcons, query, containers }: SurveyRequest) {
  if (!namesIcons) return [];
  const isNarrowed = containers?.text !== undefined || containers?.id !== undefined;
  const isAnswered = !isNarrowed && elements.some((one) => !one.toolbar && isExact(one, query));
  const isSought = meaningsOf(query).flat().length > 0 && (namesIcons === "listed" || !isAnswered);
  return elements
    .filter(({ naming, label }) => naming === "guess" && (isSought || (namesIcons === "listed" && label === NAMELESS)))
    .filter(({ type, covered, blocked }) => !FIELD_TYPES.includes(type) && !covered && !blocked)
    .filter(({ states, box }) => !states?.includes("offscreen") && box[2] <= LARGEST.width && box[3] <= LARGEST.height)
    .slice(0, MAX_NAMED);
}
