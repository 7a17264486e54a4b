declare const getEventListeners: (target: EventTarget) => Record<string, unknown[] | undefined>;

interface JQueryHandler {
  selector?: string;
}

/**
 * Runs in the page's own world, with DevTools' `getEventListeners`. It cancels the probe event on each element that
 * acts on a click: through a listener of its own, or one that jQuery delegates to it.
 */
export function listenerProbe(probeEvent: string): void {
  const TYPES = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick"];
  /** A framework's root listens to everything. */
  const ROOT_TYPES = 16;
  const listenersOf = getEventListeners;

  function jQueryHandlers(node: EventTarget): JQueryHandler[][] {
    const { jQuery } = window as {
      jQuery?: { _data?(node: EventTarget, name: string): Record<string, JQueryHandler[]> | undefined };
    };
    const events = jQuery?._data?.(node, "events");
    return events ? TYPES.map((type) => events[type] ?? []) : [];
  }

  function acts(element: Element, ancestors: EventTarget[]): boolean {
    const listeners = listenersOf(element);
    const viaJQuery = jQueryHandlers(element);
    const own = TYPES.some((type, at) => {
      const handlers = viaJQuery[at] ?? [];
      // jQuery adds one listener for each type, whether its handlers are direct or delegated.
      return (
        (listeners[type]?.length ?? 0) > Math.min(1, handlers.length) || handlers.some(({ selector }) => !selector)
      );
    });
    if (own) return Object.keys(listeners).length < ROOT_TYPES;
    const matches = ({ selector }: JQueryHandler) => {
      try {
        return Boolean(selector) && element.matches(selector as string);
      } catch {
        return false;
      }
    };
    return ancestors.some((node) => jQueryHandlers(node).some((handlers) => handlers.some(matches)));
  }

  addEventListener(
    probeEvent,
    (event) => {
      const [element, ...ancestors] = event.composedPath();
      try {
        if (acts(element as Element, ancestors)) event.preventDefault();
      } catch {
        // A page that has replaced the built-ins must not see errors that are not its own.
      }
    },
    true,
  );
}
