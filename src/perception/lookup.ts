// Chooses the one element of a survey that a label and its options mean.
import { Failure, quote } from "../base/errors.ts";
import { contains } from "../base/geometry.ts";
import { fold } from "../base/text.ts";
import { type ElementType, FIELD_TYPES } from "../protocol/elements.ts";
import type { Identified, Survey } from "../protocol/survey.ts";
import { Containers, MAX_CANDIDATES, type Placed, type Scope } from "./containers.ts";
import { listedLabel, lookingLike, resembling } from "./icons.ts";
import { bestMatches, isExact, mentions } from "./match.ts";
import { readingOrder } from "./merge.ts";
import { aimedAt } from "./words.ts";

/** The `within` that leaves out a browser's own interface. */
export const PAGE = "page";

export interface Lookup {
  text: string;
  what: "element" | "field";
  exact?: boolean;
  /** From 1, in reading order. */
  nth?: number;
  /** A container's text, or the id of a container or of an element in it. */
  within?: string | number;
  /** Only elements of this type count, and one in view is no better than its namesake out of view. */
  type?: ElementType;
  /** The header of the column that `within` must stand in, where that names a table's row. */
  column?: string;
  /** The words to aim at, where `text` is a whole paragraph or line. */
  words?: string;
  /** Whether an icon that looks like `text` will do, where nothing has that label. */
  guesses?: boolean;
}

type Listed = Pick<Survey, "elements" | "pages" | "containers" | "anchor">;

/** The part of a survey that `within` names. */
export function scopeIn(survey: Listed, within: Lookup["within"], exact = false, column?: string, sought?: Placed[]) {
  const all = (scope: Pick<Scope, "partial" | "owns"> & { has(element: Identified): boolean }) => ({
    elements: survey.elements.filter(scope.has),
    partial: scope.partial,
    owns: scope.owns,
  });
  if (within === undefined) return all({ has: () => true, partial: false });
  if (within === PAGE) {
    const { pages } = survey;
    const has = ({ source, toolbar, center }: Identified) =>
      source === "dom" || (!toolbar && (pages.length === 0 || pages.some((page) => contains(page, center))));
    return all({ has, partial: false });
  }
  const containers = new Containers(survey.containers);
  if (typeof within === "string") return all(containers.named(within, exact, column, sought));
  if (survey.anchor) return all(containers.scopeOf(survey.anchor));
  throw new Failure("not-found", `\`within\` ${within} is gone`, "Call parse_screen for the ids of what is there now.");
}

/** In reading order over the whole document, wherever it is scrolled to. */
function inDocumentOrder(elements: Identified[]): Identified[] {
  return readingOrder(elements.map((element) => ({ ...element, states: undefined, element }))).map(
    (one) => one.element,
  );
}

/** `containers` is missing where the scan found no need for them. */
function matchesAmong(elements: Identified[], { text, exact, nth, within, type }: Lookup, containers?: Containers) {
  let isMissing = false;
  const matches = bestMatches(elements, text, {
    acceptsPart(element, name) {
      // What a page could not place may be any record's.
      if (exact || (containers && element.source === "dom" && !element.container)) return false;
      const isAnother = (containers ?? new Containers()).namesAnotherRecord(element, name, fold(text));
      isMissing ||= isAnother;
      return !isAnother;
    },
    // Namesakes are counted in view or not, and a row's twin is no less meant for being scrolled away.
    heedsView: nth === undefined && within === undefined,
    countsHidden: type !== undefined,
  });
  // A message such as `Acme was deleted` does not stand in for the missing record either.
  return matches.filter((one) => !isMissing || isExact(one, text) || (one.interactive && !one.toolbar));
}

/** A cell is a field by its address alone. By its text, `fill(label="Price")` would write over a column's title. */
const isCellAt = ({ isCell, label }: Identified, text: string) => isCell && fold(label) === fold(text);

/** Throws `not-found` with the near ones as candidates, or `usage` for a tie. */
export function lookUp(survey: Listed, lookup: Lookup): { element: Identified; partial: boolean; guessed?: boolean } {
  const { text, what, exact = false, nth, within } = lookup;
  const containers = new Containers(survey.containers);
  // A flow's `within` was chosen from the containers around its target, so it knew no namesakes elsewhere.
  const sought = survey.elements.filter((one) => one.type === lookup.type && isExact(one, text));
  const scope = scopeIn(survey, within, exact, lookup.column, sought);
  const elements = scope.elements.filter(
    (one) =>
      (lookup.type ?? one.type) === one.type &&
      (what === "element" || FIELD_TYPES.includes(one.type) || isCellAt(one, text)),
  );
  const named = matchesAmong(elements, lookup, survey.containers && containers);
  const guessed = named.length === 0 && lookup.guesses;
  const all = inDocumentOrder(guessed ? lookingLike(elements, text, exact) : named);
  // A row's own button comes before those of the rows nested in it.
  const own = nth === undefined && scope.owns ? all.filter(scope.owns) : [];
  const matches = own.length === 1 ? own : all;
  const element = nth === undefined && matches.length > 1 ? undefined : matches[(nth ?? 1) - 1];
  if (element && guessed) return { element, partial: scope.partial, guessed };
  if (element)
    return { element: aimedAt(element, lookup.words ?? text), partial: scope.partial || !isExact(element, text) };

  const describe = (some: Identified[]) =>
    some.slice(0, MAX_CANDIDATES).map((one) => {
      const { id, type, center } = one;
      return { id, type, ...listedLabel(one), center, within: containers.contextOf(one) };
    });
  const where = within === undefined ? "" : ` within ${quote(within)}`;
  if (matches.length > 0) {
    const details = { candidates: describe(matches) };
    const count = `${quote(text)} matches ${matches.length} element${matches.length > 1 ? "s" : ""}${where}`;
    if (nth) throw new Failure("not-found", `${count}, and \`nth\` is ${nth}`, "Count from 1.", details);
    throw new Failure("usage", `${count} equally well`, "Pass the id of one, `within` or `nth`.", details);
  }
  const inReach = elements.filter(({ toolbar, covered, blocked }) => !toolbar && !covered && !blocked);
  const alike = lookup.guesses ? resembling(inReach, text) : [];
  const near = inReach.filter((one) => mentions(one, text) || alike.includes(one));
  const fix = near.length
    ? "Pass the whole label, or the id, of the one you mean."
    : `Call parse_screen to see what is there.${scope.owns ? " A row may show its controls only after move_mouse." : ""}`;
  throw new Failure("not-found", `no ${lookup.type ?? what} is labelled ${quote(text)}${where}`, fix, {
    ...(near.length > 0 && { candidates: describe(near) }),
    ...(what === "field" && inReach.length > 0 && { fields: describe(inReach) }),
  });
}
