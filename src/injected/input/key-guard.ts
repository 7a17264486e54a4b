// A page may move the focus at any moment, as a dialog does once it has opened. Keys that are on their way to replace
// one field's text would then replace another's, so they are held back. It cannot guard a field in another frame.
import { PAGE_MS } from "../../base/timeouts.ts";
import { listen } from "../dom/listen.ts";
import { encloses, focusedElement } from "../dom/tree.ts";

export interface KeyGuard {
  /** The element that the keys are for. */
  holder: Element | null;
  hasTakenText: boolean;
  heldBack: boolean;
  usedAt: number;
}

let guard: KeyGuard | undefined;
let lastKeyEvent: Event | undefined;
let lastMouseEvent: Event | undefined;
let lastBlurred: Element | undefined;

/** Until `endKeyGuard`, keys get only to the element that has the focus now, and to where typing leads from there. */
export function startKeyGuard(): KeyGuard {
  guard = { holder: focusedElement(), hasTakenText: false, heldBack: false, usedAt: performance.now() };
  return guard;
}

export function endKeyGuard(): void {
  guard = lastBlurred = undefined;
}

/** The element that last lost the focus since `endKeyGuard`, unless a page's answer to a click took it. */
export const lastFocused = (): Element | undefined => lastBlurred;

const isFull = (box: Element) =>
  box instanceof HTMLInputElement && (box.value.length === 1 || box.value.length === box.maxLength);

/** A code goes on in the next box, and a field that is drawn anew hands over to its successor. */
function isSuccessor({ holder, hasTakenText }: KeyGuard, focused: Element | null): boolean {
  if (!holder?.isConnected) return focused !== document.body;
  return hasTakenText && isFull(holder) && focused instanceof HTMLInputElement;
}

function check(event: Event): void {
  // A fill that broke off must not block whoever types next.
  if (guard && performance.now() - guard.usedAt > PAGE_MS.keyGuard) guard = undefined;
  if (!guard) return;
  guard.usedAt = performance.now();
  const focused = focusedElement();
  if (!guard.holder || !encloses(guard.holder, focused)) {
    if (isSuccessor(guard, focused)) guard.holder = focused;
    else guard.heldBack = true;
  }
  if (!guard.heldBack) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watchKeys(): void {
  for (const type of ["keydown", "keyup", "input"] as const) listen(type, (event) => (lastKeyEvent = event));
  for (const type of ["pointerup", "mouseup", "click"] as const) listen(type, (event) => (lastMouseEvent = event));
  listen("input", () => {
    if (guard) guard.hasTakenText = true;
  });
  listen("focusout", (event) => {
    const [target] = event.composedPath();
    lastBlurred = target instanceof Element && !lastMouseEvent?.eventPhase ? target : undefined;
  });
  listen("focusin", () => {
    // The page has moved the focus in answer to a key.
    if (guard && lastKeyEvent?.eventPhase) guard.holder = focusedElement();
  });
  listen("pointerdown", () => (guard = undefined));
  listen("keydown", check);
  listen("beforeinput", check);
}
