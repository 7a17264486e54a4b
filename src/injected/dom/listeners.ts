// A page's listeners cannot be seen from this world, so main-world/listener-probe.ts is asked, by an event that it cancels.
import { isReading, memoized } from "./memo.ts";

let probeEvent = "";
let answers = new WeakMap<Element, boolean>();

export function useListenerProbe(event: string): void {
  probeEvent = event;
}

const ask = (target: Node) => !target.dispatchEvent(new Event(probeEvent, { cancelable: true, composed: true }));

/** Returns whether all earlier answers still hold, and forgets them if not. */
export function recheckListeners(): boolean {
  const same = ask(document);
  if (!same) answers = new WeakMap();
  return same;
}

/** An event costs more than its answer, so a scan asks that once. */
const checkAnswers = memoized(recheckListeners);

export function hasClickListener(element: Element): boolean {
  if (!isReading()) return ask(element);
  checkAnswers(document.documentElement);
  const answer = answers.get(element) ?? ask(element);
  answers.set(element, answer);
  return answer;
}
