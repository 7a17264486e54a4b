// A page's listeners cannot be seen from this world, so main-world/listener-probe.ts is asked, by an event that it cancels.
import { isReading, memoized } from "./memo.ts";

let probeEvent = "";
let answers = new WeakMap<Element, boolean>();

export function useListenerProbe(event: string): void {
  probeEvent = event;
}

const ask = (target: Node) => !target.dispatchEvent(new Event(probeEvent, { cancelable: true, composed: true }));

/** An event costs more than its answer. So a scan asks once, of the document, whether all earlier answers still hold. */
const checkAnswers = memoized(({ ownerDocument }) => {
  if (!ask(ownerDocument)) answers = new WeakMap();
});

export function hasClickListener(element: Element): boolean {
  if (!isReading()) return ask(element);
  checkAnswers(document.documentElement);
  const answer = answers.get(element) ?? ask(element);
  answers.set(element, answer);
  return answer;
}
