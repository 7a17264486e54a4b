// The document as it is rendered: through shadow roots and slots.
import { memoized } from "./memo.ts";

/** Handed in by the driver, since no script can reach them. */
const closedRoots = new WeakMap<Element, ShadowRoot>();
let metShadowRoot = false;

export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  metShadowRoot = true;
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  const root = element.shadowRoot ?? closedRoots.get(element);
  metShadowRoot ||= root !== undefined;
  return root;
}

/** Whether a shadow root has been met so far. Neither an observer of the document nor `isAnimating` sees into one. */
export const hasShadowRoots = (): boolean => metShadowRoot;

export const isAnimating = (): boolean => document.getAnimations().some(({ playState }) => playState === "running");

export function childrenOf(element: Element): Node[] {
  const children: Node[] = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (children.length) return children;
  // Several times faster than iterating over `childNodes`.
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function parentOf(node: Node & Partial<Slottable>): Element | null {
  const parent = node.assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The document or shadow root that a node is in. */
export function rootOf(node: Node): Document | ShadowRoot {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

export function closest(from: Node | null, test: (element: Element) => boolean): Element | undefined {
  for (let node = from; node; node = parentOf(node)) if (node instanceof Element && test(node)) return node;
  return undefined;
}

/** Whether `inner` is `outer`, or lies in it. */
export const encloses = (outer: Element, inner: Node | null): boolean =>
  closest(inner, (element) => element === outer) !== undefined;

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

export const elementAt = (x: number, y: number): Element | null => innermost((root) => root.elementFromPoint(x, y));

export const focusedElement = (): Element | null => innermost((root) => root.activeElement);

/** `querySelectorAll`, in shadow roots too. */
export function queryAll(selector: string, root: ParentNode = document): Element[] {
  const roots = [...root.querySelectorAll("*")].map(shadowOf);
  return [...root.querySelectorAll(selector), ...roots.flatMap((inner) => (inner ? queryAll(selector, inner) : []))];
}

/** A form control's `<label>`s; none for any other element. */
export const labelsOf = (element: Element): Element[] =>
  "labels" in element ? readLabels(element) : element.id && element.localName.includes("-") ? findLabels(element) : [];

/** A custom element's `labels` are a property of its class, which this world does not see. */
const findLabels = memoized((element): Element[] =>
  [...rootOf(element).querySelectorAll<HTMLLabelElement>(`label[for="${CSS.escape(element.id)}"]`)].filter(
    ({ control }) => control === element,
  ),
);

const readLabels = memoized(({ labels }: Element & { labels?: unknown }) =>
  labels instanceof NodeList ? [...labels].filter((label) => label instanceof Element) : [],
);
