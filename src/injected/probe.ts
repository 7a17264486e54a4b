declare const getEventListeners: (target: EventTarget) => Record<string, unknown[] | undefined>;

type JQueryEvents = Record<string, { selector?: string }[] | undefined>;

/**
 * Runs in the page's own world, with DevTools' `getEventListeners`. It cancels the probe event on each element that
 * acts on a click: through a listener of its own, or one that jQuery delegates to it.
 */
export function listenerProbe(probeEvent: string): void {
  const TYPES = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick"];
  /** A framework's root listens to everything. */
  const ROOT_TYPES = 16;
  const listenersOf = getEventListeners;
  /** For one scan: the selectors that each node and its ancestors delegate to. */
  const delegated = new Map<Node, string>();

  function jQueryEvents(node: Node): JQueryEvents | undefined {
    return (window as { jQuery?: { _data?(node: Node, name: string): JQueryEvents } }).jQuery?._data?.(node, "events");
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

  function acts(element: Element): boolean {
    const listeners = listenersOf(element);
    const isOwn = (type: string) => {
      const handlers = (listeners[type] && jQueryEvents(element)?.[type]) || [];
      // jQuery adds one listener for each type, whether its handlers are direct or delegated.
      return (
        (listeners[type]?.length ?? 0) > Math.min(1, handlers.length) || handlers.some(({ selector }) => !selector)
      );
    };
    if (TYPES.some(isOwn)) return Object.keys(listeners).length < ROOT_TYPES;
    const selectors = "jQuery" in window && selectorsFrom(element.parentNode);
    // `:is` passes over the selectors that only jQuery understands.
    return Boolean(selectors) && element.matches(`:is(${selectors})`);
  }

  const answer = (event: Event) => {
    event.stopImmediatePropagation();
    try {
      if (acts(event.composedPath()[0] as Element)) event.preventDefault();
    } catch {
      // A page that has replaced the built-ins must not see errors that are not its own.
    }
  };
  const attach = () => addEventListener(probeEvent, answer, true);
  // `document.open` erases every listener, and no observer.
  new MutationObserver(attach).observe(document, { childList: true });
  attach();
}
