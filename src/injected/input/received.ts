// Notes the real input that reaches this document, so that an action can wait until its own has arrived.
import { PAGE_MS } from "../../base/timeouts.ts";
import { listen } from "../dom/listen.ts";
import { delay, nextTask, queuedTasks, waitFor } from "../dom/wait.ts";

export type InputKind = "key" | "press" | "release" | "wheel";

const KEPT_TIMES = 400;
/** The events in whose listeners pages act on input. */
const ACTING_EVENTS = ["keydown", "keyup", "input", "mousedown", "mouseup", "click", "wheel"] as const;
const times: Record<InputKind, number[]> = { key: [], press: [], release: [], wheel: [] };
const waiters = new Set<() => void>();
let keys = 0;
let hoverIsStale = false;
let lastEvent: Event | undefined;

function note(kind: InputKind): void {
  if (kind === "key") keys++;
  if (times[kind].push(Date.now()) > KEPT_TIMES) times[kind].shift();
  for (const waiter of waiters) waiter();
}

export function watchInput(): void {
  listen("keydown", ({ key }) => /^(Shift|Control|Alt|Meta)$/.test(key) || note("key"));
  listen("pointerdown", () => note("press"));
  listen("pointerup", () => note("release"));
  listen("wheel", () => note("wheel"));
  for (const type of ACTING_EVENTS) listen(type, (event) => (lastEvent = lastEvent?.eventPhase ? lastEvent : event));
  listen("mouseover", () => (hoverIsStale = true));
  listen("mousemove", () => (hoverIsStale = false));
}

/** Resolves once no listener of an input is running. Firefox runs other tasks while one is in a synchronous request. */
export const listenersEnded = (): Promise<boolean> => waitFor(() => !lastEvent?.eventPhase, PAGE_MS.listeners);

/** Whether something has come under the resting pointer, and the page has seen no motion since. */
export const isHoverStale = (): boolean => hoverIsStale;

/** How many keys this document has had, other than modifiers. */
export const keyCount = (): number => keys;

export const countSince = (kind: InputKind, since: number): number =>
  times[kind].filter((time) => time >= since).length;

/** Resolves within the listener of the event that makes `arrived` true; or to false, once input has stopped coming. */
function waitForInput(arrived: () => boolean): Promise<boolean> {
  return new Promise((resolve) => {
    let checks = 0;
    const finish = (result: boolean) => {
      waiters.delete(check);
      resolve(result);
    };
    const check = () => {
      const mine = ++checks;
      if (arrived()) finish(true);
      else delay(PAGE_MS.inputGap).then(() => mine === checks && finish(false));
    };
    waiters.add(check);
    check();
  });
}

export async function waitForKeys(arrived: () => boolean): Promise<boolean> {
  if (!arrived() && !document.hasFocus()) return false;
  const result = await waitForInput(arrived);
  // A key's text comes in a later task, and a framework may take that into its state in later ones still.
  await nextTask();
  await queuedTasks(PAGE_MS.queuedTasks);
  return result;
}

/** Whether `count` events have come since a time. For the pointer, the page's own listeners may not have run yet. */
export function received(kind: InputKind, since: number, count: number): Promise<boolean> {
  return (kind === "key" ? waitForKeys : waitForInput)(() => countSince(kind, since) >= count);
}
