// What could not be read is unknown, never absent.
import { Failure, quote } from "../base/errors.ts";
import { contains } from "../base/geometry.ts";
import type { ScreenElement, UnknownArea } from "../protocol/elements.ts";
import type { Identified, Survey } from "../protocol/survey.ts";

/** The areas that may hold something which a survey does not list. A browser's toolbar holds nothing of its page. */
export const hidingAreas = ({ unknown }: Survey): UnknownArea[] => unknown.filter(({ part }) => part !== "toolbar");

/** Whether a page is on its way: what is missing from it may yet come. */
export const isLoading = ({ unknown }: Survey): boolean => unknown.some(({ state }) => state !== "unread");

/** Whether an element is of a page that is being left, or is only the picture of one that is on its way. */
export const isPassing = ({ unknown }: Survey, { source, center, toolbar }: Identified): boolean =>
  !toolbar && unknown.some(({ state, box }) => state === "changing" && (source === "dom" || contains(box, center)));

/** The areas of pages that are being replaced, or are too busy loading to be read. */
export function areasOnTheirWay(unknown: UnknownArea[]): UnknownArea[] {
  const isUnread = (area: UnknownArea) =>
    unknown.some(({ box, part, state }) => part === "page" && state === "unread" && String(box) === String(area.box));
  return unknown.filter((area) => area.state === "changing" || (area.state === "loading" && isUnread(area)));
}

/** The warnings that say why something that is not listed may be there all the same. */
export const whyUnknown = (survey: Survey): string[] => [
  ...survey.warnings,
  ...(isLoading(survey) ? ["The page is still loading."] : []),
];

/** What is said in place of `not-found`. The result's warnings name the part. */
export function unknownFailure(wanted: string | number | undefined): Failure {
  const error = `whether ${quote(wanted)} is there is unknown: a part of the screen could not be read, or is still loading`;
  return new Failure("refused", error, "See `warnings` for the part. Deal with it or wait, then try again.", {
    cause: "unknown",
  });
}

/** The elements of an earlier look that a survey does not list, but that may still be there. */
export function unseen(survey: Survey, before: ScreenElement[]): ScreenElement[] {
  if (survey.unknown.length === 0) return [];
  const listed = new Set(survey.elements.map(({ id }) => id));
  return before.filter((element) => !listed.has(element.id) && mayRemain(survey, element));
}

function mayRemain({ unknown }: Survey, { source, center }: ScreenElement): boolean {
  return unknown.some(({ box, part, state }) => {
    // A page that was read while it loads has truly lost what it does not list.
    if (state === "loading" || !contains(box, center)) return false;
    return source === "dom" ? part === "page" : source !== "atspi" ? part === "pixels" : /window|toolbar/.test(part);
  });
}
