// The text that a person reads on an element.

import { memoized } from "./memo.ts";
import { isSecret } from "./states.ts";
import { childrenOf } from "./tree.ts";

export const MAX_LABEL = 200;
const NOT_READ = /^(script|style|select|textarea|title|desc|noscript)$/;

/** Collapses white space, and drops the private-use characters with which icon fonts draw their glyphs. */
export const tidy = (text: string | null | undefined): string =>
  (text ?? "").replace(/[\s\p{Co}\u200b\ufeff]+/gu, " ").trim();

/** The first text that is not empty. */
export function firstText<T>(items: Iterable<T>, read: (item: T) => string | null | undefined): string {
  for (const item of items) {
    const text = tidy(read(item));
    if (text) return text;
  }
  return "";
}

/** Whether an inline element's text runs on from the text before it, with no gap between them. */
const runsOn = (element: Element): boolean =>
  element.localName !== "br" && Number.parseFloat(getComputedStyle(element).marginLeft) < 2;

/** The styles that decide whether an element's text is read. A control's name and its shown text both go by them. */
export const textStyleOf = memoized((element) => {
  const style = getComputedStyle(element);
  return { display: style.display, visibility: style.visibility, secret: isSecret(element, style) };
});

/** The text that an element shows, in one line, with its pictures' descriptions. It stops well past `MAX_LABEL`. */
export const shownText = (root: Element): string => shownWithout(root, () => false);

/** As `shownText`, but for the parts that pass a test. */
export function shownWithout(root: Element, isLeftOut: (part: Element) => boolean): string {
  let text = "";
  const add = (node: Node) => {
    if (text.length > 4 * MAX_LABEL) return;
    if (node instanceof Text) text += node.data.slice(0, 8 * MAX_LABEL).replace(/\s+/g, " ");
    if (!(node instanceof Element) || NOT_READ.test(node.localName) || isLeftOut(node)) return;
    const { display, visibility, secret } = textStyleOf(node);
    if (secret || (node !== root && (display === "none" || visibility === "hidden"))) return;
    const gap = node !== root && display === "inline" && runsOn(node) ? "" : " ";
    text += gap;
    if (node instanceof HTMLImageElement) text += ` ${node.alt} `;
    for (const child of childrenOf(node)) add(child);
    text += gap;
  };
  add(root);
  return tidy(text);
}

export const innerText = (element: Element): string =>
  element instanceof HTMLElement ? element.innerText : (element.textContent ?? "");
