// The numbers by which the guest names nodes. A number is never given twice, and does not keep its node alive.

const numbers = new WeakMap<Node, number>();
const nodes = new Map<number, WeakRef<Node>>();
const collected = new FinalizationRegistry<number>((number) => nodes.delete(number));
let last = 0;

export function numberOf(node: Node): number {
  const known = numbers.get(node);
  if (known) return known;
  numbers.set(node, ++last);
  nodes.set(last, new WeakRef(node));
  collected.register(node, last);
  return last;
}

/** Undefined once it has left the document. */
export function elementByNumber(number: number): Element | undefined {
  const element = nodes.get(number)?.deref();
  return element instanceof Element && element.isConnected ? element : undefined;
}
