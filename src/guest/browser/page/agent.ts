import { inputWatch } from "./input-watch.ts";

// The functions in this folder run inside pages, as their own source text. Each may use only its arguments and the DOM.

export const WORLD = "glovebox";
export const VISIBILITY_BINDING = "gloveboxVisibility";

function pageAgent(binding: string, watch: ReturnType<typeof inputWatch>) {
  if (window === top) {
    const report = () =>
      (globalThis as unknown as Record<string, (state: string) => void>)[binding]?.(document.visibilityState);
    addEventListener("visibilitychange", report, true);
    addEventListener("pageshow", report, true);
    report();
  }

  function select(selector: string, root: ParentNode = document): Element[] {
    const inner = [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) =>
      shadowRoot ? select(selector, shadowRoot) : [],
    );
    return [...root.querySelectorAll(selector), ...inner];
  }

  return {
    received: watch.received,
    painted: watch.painted,
    state: () => ({
      url: location.href,
      loaded: document.readyState === "complete",
      width: innerWidth,
      height: innerHeight,
      pixelRatio: devicePixelRatio,
      hoverIsStale: watch.hoverIsStale(),
    }),
    count: (selector: string) => select(selector).length,
    select: (selector: string) => select(selector)[0],
    isFileInput: (node: Node) => node instanceof HTMLInputElement && node.type === "file",
  };
}

export type PageAgent = ReturnType<typeof pageAgent>;

export const agentSource = (): string =>
  `globalThis.glovebox ??= (${pageAgent})(${JSON.stringify(VISIBILITY_BINDING)}, (${inputWatch})());`;
