// Runs among the page's own scripts, where DevTools' `getEventListeners` can see their listeners. dom/listeners.ts sends
// an event to an element, and the probe cancels it if that element acts on a click: through a listener of its own, or
// one that jQuery delegates to it.

declare const getEventListeners: (target: EventTarget) => Record<string, unknown[] | undefined>;
declare const window: { jQuery?: { _data?(node: Node, name: string): JQueryEvents } };

type JQueryEvents = Record<string, { selector?: string }[] | undefined>;

const TYPES = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick"];
/** A framework's root listens to everything. */
const ROOT_TYPES = 16;
/** It exists only while this script is first run. */
const listenersOf = getEventListeners;
/** For one scan: the selectors that each node and its ancestors delegate to. */
const delegated = new Map<Node, string>();
/** More answers take longer to check than a scan takes to ask for those that it needs. */
const MAX_KEPT = 1500;
/** The answers that the other world may have kept. Undefined where they cannot all be vouched for. */
let given: Map<Element, boolean> | undefined;

function jQueryEvents(node: Node): JQueryEvents | undefined {
  return window.jQuery?._data?.(node, "events");
}

function selectorsFrom(node: Node | null): string {
  if (!node) return "";
  if (delegated.size === 0) queueMicrotask(() => delegated.clear());
  let selectors = delegated.get(node);
  if (selectors === undefined) {
    const events = jQueryEvents(node);
    const own = events ? TYPES.flatMap((type) => events[type] ?? []).flatMap(({ selector }) => selector || []) : [];
    selectors = [selectorsFrom(node.parentNode), ...new Set(own)].filter(Boolean).join();
    delegated.set(node, selectors);
  }
  return selectors;
}

function actsOnClick(element: Element): boolean {
  const listeners = listenersOf(element);
  const isOwn = (type: string) => {
    const handlers = (listeners[type] && jQueryEvents(element)?.[type]) || [];
    // jQuery adds one listener for each type, whether its handlers are direct or delegated.
    return (listeners[type]?.length ?? 0) > Math.min(1, handlers.length) || handlers.some(({ selector }) => !selector);
  };
  if (TYPES.some(isOwn)) return Object.keys(listeners).length < ROOT_TYPES;
  const selectors = "jQuery" in window && selectorsFrom(element.parentNode);
  // `:is` ignores the selectors that only jQuery understands.
  return Boolean(selectors) && element.matches(`:is(${selectors})`);
}

function answerFor(element: Element): boolean {
  const answer = actsOnClick(element);
  if (given?.get(element) === !answer || given?.size === MAX_KEPT) given = undefined;
  given?.set(element, answer);
  return answer;
}

/** Whether every answer since the last "no" would be the same now. */
function answersHold(): boolean {
  const hold = given && [...given].every(([element, answer]) => element.isConnected && actsOnClick(element) === answer);
  if (!hold) given = new Map();
  return hold === true;
}

/** Resolves to the probe's first error, if it ever has one. That reaches the debug log, and the page sees nothing. */
export function start(probeEvent: string): Promise<string> {
  return new Promise((report) => {
    const answer = (event: Event) => {
      event.stopImmediatePropagation();
      try {
        const [target] = event.composedPath();
        if (target instanceof Element ? answerFor(target) : answersHold()) event.preventDefault();
      } catch (cause) {
        // The page may have replaced the built-ins.
        report(`${cause}`);
      }
    };
    const attach = () => addEventListener(probeEvent, answer, true);
    // `document.open` erases every listener, and no observer.
    new MutationObserver(attach).observe(document, { childList: true });
    attach();
  });
}
