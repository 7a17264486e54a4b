// Finds what a step acts on, by id or by label, and waits for it to be there.

import { parseRange } from "../../base/content/cell-range.ts";
import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { leftUntouched } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import { contains, type Point, shareInside } from "../../base/geometry.ts";
import { fold } from "../../base/text.ts";
import { LOOKUP_MS } from "../../base/timeouts.ts";
import { followsUnseenTwin, isAnotherIcon, isUnmoved } from "../../perception/icons.ts";
import { type Lookup, lookUp, PAGE, scopeIn } from "../../perception/lookup.ts";
import { isExact } from "../../perception/match.ts";
import { isPixelKey, readPixelKey } from "../../perception/merge.ts";
import { hidingAreas, isLoading, isPassing, unknownFailure, whyUnknown } from "../../perception/unknown.ts";
import type { Succession } from "../../protocol/desktop.ts";
import { isPageKey, type Remembered, type Seeks } from "../../protocol/elements.ts";
import type { Identified, Survey, SurveyRequest } from "../../protocol/survey.ts";
import { chooseMode } from "../../vision/status.ts";
import type { Action } from "../action.ts";
import type { Call } from "../call.ts";
import { containersFor, surveyRequest, USUAL_READING, uncovered } from "../screen/survey.ts";

/** What narrows a label, and how long its element is waited for. */
export interface LabelOptions extends Pick<Lookup, "exact" | "nth" | "within"> {
  timeout_ms?: number;
}

const usualChoice: (survey: Survey, lookup: Lookup) => ReturnType<typeof lookUp> = lookUp;

/** An element by its id, else by its label. */
export interface Wanted extends LabelOptions {
  id?: number;
  text?: string;
  what?: Lookup["what"];
  /** Picks the element from a survey for `text`, in place of the usual rules. */
  choose?: typeof usualChoice;
}

export interface Target extends Remembered {
  id: number;
  /** What an error calls it. */
  name: string;
  /** Its label as it was last read. */
  shown: string;
  /** Known where the screen has just been read for it. */
  center?: Point;
  /** For the step's result. */
  match?: "partial" | "guess";
  succession?: Succession;
  /** The part of its label that named it. */
  words?: string;
}

export const nameOf = (id: number, label: string) => `element ${id}${label && ` (${quote(label)})`}`;

/** What the guest needs to find it again. */
export const forGuest = ({ key, name, type, succession, words }: Target) => ({
  succession,
  key,
  name,
  words: type === "text" ? words : undefined,
});

export function targetOf(element: Identified, partial: boolean): Target {
  const { id, label } = element;
  return { ...element, name: nameOf(id, label), shown: label, match: partial ? "partial" : undefined };
}

/** An element that only pixels show, in a new reading of them: by its id, else by its label and place in its window. */
function findAgain(survey: Survey, id: number, before: Remembered): Identified {
  const { key, label, box } = before;
  const { window } = readPixelKey(key);
  const inPlace = (other: Identified) =>
    isPixelKey(other.key) &&
    readPixelKey(other.key).window === window &&
    fold(other.label) === fold(label) &&
    !isAnotherIcon(before, other) &&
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

/** Whether what was not read could change the choice: it may hold an earlier namesake, or the row that pixels show. */
const isInDoubt = (survey: Survey, { key, center }: Identified, partial: boolean, nth: number | undefined) =>
  hidingAreas(survey).some(
    ({ state, box }) =>
      state === "unread" && (nth !== undefined || (partial && isPixelKey(key) && contains(box, center))),
  );

/** Whether a page's select lacks an option, and was not opened to find that out. */
const lacksOption = ({ details }: Failure, { key }: Target) =>
  details.options !== undefined && isPageKey(key) && !details.opened;

/** An id names one node, so what lies within that has no successor. */
const successionOf = ({ within, nth }: Lookup): Succession | undefined =>
  typeof within === "number" ? undefined : { within: within === PAGE ? undefined : within, counted: nth !== undefined };

/** Namesakes out of view count for `nth` and `within`, and in a flow. A spreadsheet takes seconds to search for them. */
function seeksFor({ text, what, nth, within }: Lookup, strict: Call["strict"]): Seeks | undefined {
  const isAddress = parseRange(text) !== undefined;
  if (nth === undefined && within === undefined && (!strict || isAddress)) return what;
  if (!strict || isAddress) return undefined;
  const mayBeCell = what === "element" && !strict.path?.length && (strict.type ?? "item") === "item";
  return mayBeCell ? undefined : "controls";
}

/** One step's search for its targets. */
class Search {
  /** When the first look ended: the wait for the turn at the input does not count. */
  private begun: number | undefined;
  /** When a page was last seen loading. */
  private loadingAt = 0;
  /** Whether the last look found a page loading. */
  sawLoading = false;
  /** Why the last look may have missed something. */
  doubts: string[] = [];

  constructor(
    private readonly call: Call,
    private readonly action: Action,
    private readonly timeoutMs: number | undefined,
  ) {}

  /** The default wait starts anew while a page loads. One that the caller gave does not. */
  get timeLeft(): number {
    const { begun = performance.now(), loadingAt, timeoutMs } = this;
    const usual = Math.min(Math.max(begun, loadingAt) + LOOKUP_MS.usual, begun + LOOKUP_MS.whileLoading);
    return (timeoutMs === undefined ? usual : begun + timeoutMs) - performance.now();
  }

  async byId(id: number, what: Lookup["what"]): Promise<Target> {
    const { settings, warnings } = this.call;
    const pixels = what === "element" ? { readsPixels: chooseMode(settings).effective !== "none" } : {};
    const { element, survey } = await this.action.find({ id, ...pixels });
    if (!element) throw new Error("the supervisor recalled no element");
    warnings.push(...(survey?.warnings ?? []));
    const now = survey && findAgain(survey, id, element);
    return { ...element, id, name: nameOf(id, element.label), center: now?.center, shown: now?.label ?? element.label };
  }

  /** Returns the failures that waiting may mend, and throws the others. */
  async byLabel({ choose = usualChoice, ...asked }: Lookup & Pick<Wanted, "choose">): Promise<Target | Failure> {
    const { strict, client, found } = this.call;
    // A flow runs with nobody to see that a guess was wrong.
    const guesses = !strict && choose === usualChoice && asked.what === "element";
    const lookup = strict ? { ...asked, ...strict, exact: true } : { ...asked, guesses };
    const { text, what, within } = lookup;
    const reading = { ...USUAL_READING, source: what === "field" ? ("a11y" as const) : ("auto" as const) };
    const containers = {
      ...containersFor(within),
      always: client.recording !== "labels" || strict?.column !== undefined,
    };
    const request = {
      ...surveyRequest(this.call.settings, reading, text),
      containers,
      seeks: seeksFor(lookup, strict),
      readsCaptions: chooseMode(this.call.settings).ready,
      namesIcons: guesses ? ("sought" as const) : undefined,
    };
    const { survey } = await this.action.find(request);
    if (!survey) throw new Error("the supervisor sent no survey");
    this.begun ??= performance.now();
    const loading = isLoading(survey);
    this.sawLoading = loading;
    if (loading) this.loadingAt = performance.now();
    this.doubts = whyUnknown(survey);
    const elements = survey.elements.filter((element) => !isPassing(survey, element));
    try {
      const { element, partial, guessed } = choose({ ...survey, elements }, lookup);
      if (guessed) {
        // What could not be read, or is still to come, may have that very label.
        if (hidingAreas(survey).length > 0 || (loading && this.timeLeft > 0)) return unknownFailure(text);
        if (!isPixelKey(element.key)) {
          if (!(await this.isAtRest(element, request))) return unknownFailure(text);
          if (lookup.nth) await this.requireCountable(element, lookup, request);
        }
        found.push({ survey, element, lookup: { text: element.label, what, within } });
        return { ...targetOf(element, partial), match: "guess" };
      }
      // The page may yet bring an exact match, or one of its own for what the toolbar has.
      const isChanging = survey.unknown.some(({ state }) => state === "changing");
      if (isInDoubt(survey, element, partial, lookup.nth)) return unknownFailure(text);
      if (loading && (partial || element.toolbar) && (this.timeLeft > 0 || (partial && isChanging)))
        return unknownFailure(text);
      found.push({ survey, element, lookup });
      const words = lookup.words ?? (isExact(element, text) ? undefined : text);
      return { ...targetOf(element, partial), succession: successionOf(lookup), words };
    } catch (cause) {
      if (!(cause instanceof Failure)) throw cause;
      if (cause.code === "not-found")
        return hidingAreas(survey).length > 0 ? unknownFailure(text).with(cause.details) : cause;
      // A tie fails at once, unless it is among partial matches that an exact one may yet beat.
      if (loading && !elements.some((element) => isExact(element, text))) return cause;
      throw cause;
    }
  }

  /** A control's box and its picture are not read at one moment, so one that moves may get its neighbour's name. */
  private async isAtRest(element: Identified, request: SurveyRequest): Promise<boolean> {
    await sleep(LOOKUP_MS.every, this.call.signal);
    const { survey } = await this.action.find(request);
    if (survey && isUnmoved(element, survey.elements)) return true;
    this.doubts.push("The control with that picture is moving.");
    return false;
  }

  /** `nth` counts what is scrolled away too, but only what is in view has a picture. */
  private async requireCountable(element: Identified, { text, within }: Lookup, request: SurveyRequest): Promise<void> {
    const { survey } = await this.action.find({ ...request, query: element.label, readsPixels: false });
    if (survey && !followsUnseenTwin(element, scopeIn(survey, within).elements)) return;
    throw new Failure(
      "usage",
      `\`nth\` cannot count the icons that look like ${quote(text)}: some may be scrolled out of view`,
      "Pass the id of one, or `within`.",
    );
  }
}

/**
 * Finds a step's targets, and calls `act` with them in the same order. Those that are named by label are waited for,
 * for the first one's `timeout_ms`. They are looked up again where `act` finds one of them gone, disabled or covered
 * before it has done anything.
 */
export async function withTargets<const All extends Wanted[], Result>(
  call: Call,
  action: Action,
  wanted: All,
  act: (targets: { [At in keyof All]: Target }) => Promise<Result>,
): Promise<Result> {
  const asked = wanted.find(({ timeout_ms }) => timeout_ms !== undefined)?.timeout_ms;
  const search = new Search(call, action, asked && call.clamp("timeout_ms", asked, 0, LOOKUP_MS.longest));

  async function attempt(): Promise<{ result: Result } | Failure> {
    const targets: Target[] = [];
    call.found = [];
    for (const { id, text = "", what = "element", ...options } of wanted) {
      const target = await (id === undefined ? search.byLabel({ ...options, text, what }) : search.byId(id, what));
      if (target instanceof Failure) return target;
      targets.push(target);
    }
    // What kept a tree or page from being read is why pixels had to do.
    const whyPixels = targets.some(({ key }) => isPixelKey(key)) ? search.doubts : [];
    search.doubts = [];
    try {
      // There is one target for each that was wanted.
      const result = await act(targets as { [At in keyof All]: Target });
      call.warnings.push(...whyPixels);
      return { result };
    } catch (cause) {
      const labelled = targets.filter((_, at) => wanted[at]?.id === undefined);
      if (cause instanceof Failure && labelled.some(({ name }) => leftUntouched(cause, name))) return cause;
      // The page's scripts may yet give a select its options, or put a widget in its place.
      if (cause instanceof Failure && cause.details.options && search.sawLoading) return cause;
      // So may the answer to an earlier choice, as a country's towns.
      if (cause instanceof Failure && labelled.some((one) => lacksOption(cause, one))) return cause;
      throw cause;
    }
  }

  for (;;) {
    const looked = performance.now();
    // On a busy machine a look takes seconds, and one that began in time says nothing of the time's end.
    const isLast = search.timeLeft <= 0;
    const outcome = await attempt();
    if (!(outcome instanceof Failure)) return outcome.result;
    if (isLast && search.timeLeft <= 0) {
      call.warnings.push(...search.doubts);
      throw outcome;
    }
    logDropped("waiting for an element", outcome);
    // A node that was replaced has a successor already. Otherwise a slow screen is left time for its own work.
    const pause = outcome.details.cause === "gone" ? 0 : Math.max(LOOKUP_MS.every, (performance.now() - looked) / 2);
    await sleep(Math.max(0, Math.min(pause, LOOKUP_MS.longestPause, search.timeLeft)), call.signal);
  }
}
