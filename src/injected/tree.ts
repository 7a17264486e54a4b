export type Tree = ReturnType<typeof pageTree>;

/** The document as it is rendered, through shadow roots and slots, and lasting numbers for its nodes. */
export function pageTree() {
  /** Handed in through DevTools, since no script can reach them. */
  const closedRoots = new WeakMap<Element, ShadowRoot>();
  const numbers = new WeakMap<Node, number>();
  const elements = new Map<number, WeakRef<Node>>();
  const forgetter = new FinalizationRegistry<number>((number) => elements.delete(number));
  let last = 0;

  let shadowed = false;

  function shadowOf(element: Element): ShadowRoot | undefined {
    const root = element.shadowRoot ?? closedRoots.get(element);
    shadowed ||= root !== undefined;
    return root;
  }

  function childrenOf(element: Element): Iterable<Node> {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
  }

  function parentOf(node: Node): Element | null {
    const parent = (node as Element).assignedSlot ?? node.parentNode;
    return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }

  function closest(from: Node | null, test: (element: Element) => boolean): Element | undefined {
    for (let node = from; node; node = parentOf(node)) if (node instanceof Element && test(node)) return node;
    return undefined;
  }

  /** Follows `pick` down through shadow roots. */
  function innermost(pick: (root: DocumentOrShadowRoot) => Element | null): Element | null {
    let found = pick(document);
    for (;;) {
      const root = found && shadowOf(found);
      const inner = root && pick(root);
      if (!inner || inner === found || inner.getRootNode() !== root) return found;
      found = inner;
    }
  }

  function select(selector: string, root: ParentNode = document): Element[] {
    const hosts = [...root.querySelectorAll("*")].map(shadowOf);
    return [...root.querySelectorAll(selector), ...hosts.flatMap((inner) => (inner ? select(selector, inner) : []))];
  }

  function numberOf(element: Node): number {
    if (!numbers.has(element)) {
      numbers.set(element, ++last);
      elements.set(last, new WeakRef(element));
      forgetter.register(element, last);
    }
    return numbers.get(element) as number;
  }

  return {
    shadowOf,
    childrenOf,
    parentOf,
    closest,
    select,
    numberOf,
    holds: (outer: Element, inner: Node | null) => closest(inner, (element) => element === outer) !== undefined,
    elementAt: (x: number, y: number) => innermost((root) => root.elementFromPoint(x, y)),
    elementsAt: (root: DocumentOrShadowRoot, x: number, y: number) => root.elementsFromPoint(x, y),
    animated: () => document.getAnimations().some(({ playState }) => playState === "running"),
    /** Whether a shadow root has been met. Neither an observer nor `animated` sees into one. */
    shadowed: () => shadowed,
    focused: () => innermost((root) => root.activeElement),
    byNumber(number: number): Element | undefined {
      const element = elements.get(number)?.deref();
      return element instanceof Element && element.isConnected ? element : undefined;
    },
    adoptRoot: (root: Node) => void closedRoots.set((root as ShadowRoot).host, root as ShadowRoot),
  };
}
