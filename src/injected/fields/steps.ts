// Steps that several kinds of field share.
import { focusTaken, gone, notFocused } from "../../base/element-errors.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { hasKeyboard } from "../dom/states.ts";
import { encloses, focusedElement } from "../dom/tree.ts";
import { delay, nextTask, waitFor } from "../dom/wait.ts";
import { endKeyGuard, lastFocused, startKeyGuard } from "../input/key-guard.ts";
import type { FillRequest, KeyName, Steps } from "./kind.ts";

export const MAX_KEYS = 2000;

export const repeat = (key: KeyName, count: number): KeyName[] => Array.from({ length: count }, () => key);

/** Refuses to go on unless keys would get to the field. One that had the focus, and lost it, gets it back. */
export async function requireKeyboard(field: Element, name: string): Promise<void> {
  if (await waitFor(() => hasKeyboard(field), PAGE_MS.readBack)) return;
  const last = lastFocused();
  if (last && encloses(field, last)) focus(last);
  if (!hasKeyboard(field)) throw field.isConnected ? notFocused(name) : gone(name);
}

const WRITE_TRIES = 3;

/** Runs steps that replace the focused field's text, and runs them again where the page took the focus meanwhile. */
export async function* keepingFocus<Result>(name: string, write: () => Steps<Result>): Steps<Result> {
  const field = focusedElement() ?? undefined;
  for (let tries = 0; tries < WRITE_TRIES; tries++) {
    if (tries > 0) focus(field);
    const guard = startKeyGuard();
    try {
      const result = yield* write();
      if (!guard.heldBack) return result;
    } finally {
      endKeyGuard();
    }
    if (!field?.isConnected) throw gone(name);
  }
  throw focusTaken(name);
}

/** How often a wait asks after the page's requests. */
const CHECK_REQUESTS_MS = 100;

/**
 * Waits until `isDone` for `ms`, and then for as long as the page's requests take, up to `longest` in all. `isDone` is
 * told how long no request has been under way. Resolves to false where one still is at the end.
 */
export async function* waitForAnswer(
  isDone: (quietMs: number) => boolean,
  ms: number,
  longest: number,
): Steps<boolean> {
  const begun = performance.now();
  let requestingAt = Number.NEGATIVE_INFINITY;
  // Only the guest sees requests, so time counts as quiet once it has been asked.
  for (let quietMs = 0; !(await waitFor(() => isDone(quietMs), CHECK_REQUESTS_MS)); ) {
    const requesting = yield { do: "checkRequests" };
    const now = performance.now();
    if (requesting) requestingAt = now;
    quietMs = now - Math.max(begun, requestingAt);
    if (now - begun > longest) return !requesting;
    // An answer takes a moment to be drawn.
    if (now - begun > ms && now - requestingAt > PAGE_MS.readBack) break;
  }
  return true;
}

export function focus(element: Element | undefined): void {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
}

/** Focuses a field on which a click would do more than that. */
export async function* focusWithoutClick(field: Element): Steps {
  yield { do: "activate" };
  focus(field);
}

/** Makes a change just after its step has been returned: a dialog that it opens would hold that answer back. */
export async function* byScript(change: () => void): Steps {
  const changed = nextTask().then(change);
  yield { do: "nothing", sets: true };
  await changed;
}

/** Tells the page of a value that was assigned, as the browser does of one that a person has set. */
export function announceChange(field: Element): void {
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** Takes the focus from the field that has it. Tab would indent in an editor, and choose in a list of suggestions. */
export async function* leave(): Steps {
  const focused = focusedElement();
  yield* byScript(() => (focused instanceof HTMLElement || focused instanceof SVGElement) && focused.blur());
  await delay(PAGE_MS.afterBlur);
}

/** Whether keys can carry a text. A tab would leave the field, and a line break could send a message. */
export const isTypable = (text: string): boolean => !/[\n\t]/.test(text) && text.length <= MAX_KEYS;

/** Clicks an `<input>` or `<textarea>`, and replaces all its text. */
export async function* replaceText(field: Element, { value, name }: FillRequest): Steps<string> {
  const hadKeyboard = hasKeyboard(field);
  yield { do: "click", element: field };
  // Some drop-downs shut at a second click, and give up the focus.
  if (hadKeyboard && focusedElement() === document.body) focus(field);
  await requireKeyboard(field, name);
  yield* keepingFocus(name, async function* () {
    if (isTypable(value)) yield { do: "type", selectAllFirst: true, sets: true };
    else {
      yield { do: "press", keys: ["SelectAll"] };
      yield { do: "insert", sets: true };
    }
  });
  return value;
}
