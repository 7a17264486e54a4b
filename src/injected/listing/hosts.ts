// Which elements to ask the driver about, since no script can tell whether one has a closed shadow root.
import type { Box } from "../../base/geometry.ts";
import { numberOf } from "../dom/numbers.ts";
import { shadowOf } from "../dom/tree.ts";

/** The elements that can have one, beside custom elements. */
const HOST_TAGS = /^(div|span|section|article|aside|blockquote|body|footer|h[1-6]|header|main|nav|p)$/;
const MAX_HOSTS = 100;
const MAX_ASKS = 3;
/** A document of up to this many elements is searched whole, once. */
const SMALL_DOCUMENT = 1500;

/** A root may be attached later, which changes its host's size. */
const asked = new WeakMap<Element, { size: string; times: number }>();
let searched = false;

const sizeOf = (element: Element) => `${element.clientWidth} ${element.clientHeight} ${element.matches(":defined")}`;

/** A custom element; an empty box that is too large for an icon; or one whose child has no style, as if left out by a root. */
export function mayHaveClosedRoot(element: Element, [, , width, height]: Box): boolean {
  const { localName } = element;
  if (!localName.includes("-")) {
    if (!HOST_TAGS.test(localName) || width <= 24 || height <= 14) return false;
    const child = element.firstElementChild;
    if (child ? child.checkVisibility() || getComputedStyle(child).display : element.textContent?.trim()) return false;
  }
  return !shadowOf(element);
}

/** The next hosts to ask about, and whether others are left. */
export function takeHosts(suspects: Element[]): { hosts: number[]; moreHosts: boolean } {
  const due = suspects.filter((host) => {
    const last = asked.get(host);
    return !last || (last.times < MAX_ASKS && last.size !== sizeOf(host));
  });
  const hosts = due.slice(0, MAX_HOSTS);
  for (const host of hosts) asked.set(host, { size: sizeOf(host), times: (asked.get(host)?.times ?? 0) + 1 });
  return { hosts: hosts.map(numberOf), moreHosts: due.length > hosts.length };
}

/** Whether to search the whole document now. That finds the roots which give no sign of themselves. */
export function takeSearch(): boolean {
  if (searched || document.readyState !== "complete") return false;
  searched = true;
  return document.getElementsByTagName("*").length <= SMALL_DOCUMENT;
}
